import { expect, test } from "vitest";
import { acknowledge } from "../../../src/core/incidents/acks.ts";
import { askForFix } from "../../../src/core/services/fixes.ts";
import { channel, check, world } from "../../support/world.ts";

test("a fix that is asked for runs once under an ack, is answered, and counts towards the limit", async () => {
  const keys = 'interval_minutes = 0\non_fail = "restart"\non_fail_limit = "2 in 1h"';
  const w = world(`${check("web", keys)}${channel("chat")}${channel("phone")}`).set("failed", "web");
  const ask = () => w.transact((tx) => askForFix(tx, "web", { by: "bob", channel: "phone" }));
  await w.run();
  w.transact((tx) => acknowledge(tx, "web"));
  await w.until("09:02");
  expect([ask(), ask()]).toEqual([undefined, undefined]);
  expect(await w.until("09:05")).toEqual(["09:03 news web -> phone"]);
  expect(w.accepted.at(-1).message).toContain("(attempt 2 of 2, asked for by bob): exit 0");
  expect(w.attempts).toEqual(["09:00 web 1", "09:03 web 2"]);
  expect(ask()).toBe("on_fail_limit is reached until 10:00");
});
