import { expect, test } from "vitest";
import { observeSelf, ownFaults } from "../../src/engine/run/self.ts";
import { ConfigError } from "../../src/text/faults.ts";
import { channel, check, world } from "../support/world.ts";

test("a second channel that dies is told at once, and once", async () => {
  const w = world(check("web") + check("db") + channel("chat") + channel("mail") + channel("phone"));
  const aboutItself = async (time) => (await w.until(time)).filter((line) => line.includes("heartbeat"));
  w.down.add("mail");
  await w.set("failed", "web").until("09:20");
  w.down.add("phone");
  w.set("failed", "db");
  expect(await aboutItself("09:50")).toEqual([expect.stringContaining("failing heartbeat -> chat")]);
  expect(w.accepted.at(-1).message).toMatch(/^new: channel "phone" keeps refusing/);
});

test("a fault that only moves to another line is not new", () => {
  const w = world(check("web"));
  const onLine = (line) => ({ at: { path: "a.toml", line }, text: "not valid TOML" });
  for (const fault of [onLine(3), onLine(14), "the disk is full"])
    w.transact((tx) => {
      const loaded = { loadStatus: "broken", config: tx.config, error: new ConfigError([fault]) };
      observeSelf(tx, ownFaults({ loaded }), w.now);
    });
  expect(w.journal.notices.map(({ message }) => message)).toEqual(["a.toml:3: not valid TOML", "the disk is full"]);
});
