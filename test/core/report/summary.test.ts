import { expect, test } from "vitest";
import { UnreadableHistoryError } from "../../../src/store/log-file.ts";
import { channel, check, world } from "../../support/world.ts";

const hourly = (keys = "") =>
  world(`[settings]\ntick = "1m"${check("shop")}${check("db")}${channel("phone", `summary = "0 * * * *"\n${keys}`)}`);
const summaries = (w) => w.accepted.filter(({ kind }) => kind === "news").map(({ message }) => message.split("\n"));

test("each summary tells of the time since the last, and says when all was well", async () => {
  const w = hourly('min_status = "failed"');
  await w.until("09:09");
  await w.set("failed", "shop").until("09:15");
  await w.set("ok", "shop").until("11:30");
  expect(summaries(w)).toEqual([
    ["1 incident since 09:00", "shop: 1 incident, down 6 min, 90.00% up", "1 other service had no incident"],
    ["all was well since 10:00", "2 services had no incident"],
  ]);
});

test("one that fell into a gap comes once, and does not call the gap well", async () => {
  const w = hourly();
  await w.until("09:29");
  w.now += 3 * 3_600_000;
  await w.set("degraded", "db").until("12:40");
  expect(summaries(w)).toEqual([
    [
      "1 incident since 09:00",
      "db: 1 incident, no downtime, still degraded",
      "1 other service had no incident",
      "heartbeat did not run for 3 h",
    ],
  ]);
});

test("those that quiet hours hold come as one, which tells how things stand when it is sent", async () => {
  const w = hourly('quiet_hours = "09:30-12:30"');
  await w.until("12:19");
  await w.set("failed", "shop").until("12:40");
  expect(summaries(w)).toEqual([
    [
      "1 incident since 09:00",
      "shop: 1 incident, down 10 min, 95.23% up, still failed",
      "1 other service had no incident",
    ],
  ]);
});

test("a history that cannot be read is not taken for a calm one", async () => {
  const w = hourly();
  w.store.readPast = () => {
    throw new UnreadableHistoryError("cannot read it");
  };
  await w.until("10:00");
  expect(summaries(w)).toEqual([[expect.stringContaining("the history cannot be read")]]);
});

test("a pager cannot have one", () => {
  const pager = '[[channels]]\ntype = "pagerduty"\nrouting_key = "key"\nsummary = "@daily"';
  expect(() => world(pager)).toThrow('cannot get a "summary"');
});
