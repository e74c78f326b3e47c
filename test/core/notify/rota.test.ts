import { expect, test } from "vitest";
import { acknowledge, withdrawAck } from "../../../src/core/incidents/acks.ts";
import { endSwap, nextDuties, swapDuty } from "../../../src/core/incidents/rota.ts";
import { MINUTE } from "../../../src/time/duration.ts";
import { formatLocal } from "../../../src/time/zone.ts";
import { channel, check, world } from "../../support/world.ts";

const ROTA = 'channels = ["alice", "bob", "carol"]\nevery = "1w"\nfrom = "2031-04-07 09:00"';
const team = ({ settings = "", keys = "", rota = ROTA, bob = "", start = undefined } = {}) =>
  world(
    `[settings]\ntick = "1m"\ntimezone = "Europe/Berlin"\n${settings}\n[rota]\n${rota}\n${check("web", `interval_minutes = 0\n${keys}`)}` +
      `${channel("alice")}${channel("bob", bob)}${channel("carol")}`,
    start,
  ).set("failed", "web");
const ack = (w, request?) => w.transact((tx) => acknowledge(tx, "web", request));
const alerts = (...times) => times.map((time, index) => `${time} failing web -> ${["alice", "bob", "carol"][index]}`);

test.each([
  ["an urgent service", { keys: "urgent = true" }, alerts("09:00", "09:15", "09:30")],
  ["quiet hours", { settings: 'quiet_hours = "08:00-09:20"' }, alerts("09:20", "09:35", "09:50")],
  ["a long fail_after", { keys: "fail_after = 21" }, alerts("09:20", "09:35", "09:50")],
  ["a service that is not for all", { keys: 'channels = ["carol"]' }, ["09:00 failing web -> carol"]],
])("alerts one after another: %s", async (_, setup, sent) => {
  expect(await team(setup).until("09:55")).toEqual(sent);
});

test("skips a channel that cannot be reached, in the same run", async () => {
  const w = team();
  w.down.add("alice");
  const sent = (await w.until("09:15")).filter((line) => line.includes(" web "));
  expect(sent).toEqual(["09:00 failing web -> bob", "09:15 failing web -> carol"]);
});

test("an ack stops it, and its end wakes only the next", async () => {
  const w = team();
  await w.run();
  ack(w, { for: 40 * MINUTE });
  expect(await w.until("09:55")).toEqual([
    "09:01 acknowledged web -> alice",
    "09:40 reminder web -> alice",
    "09:40 failing web -> bob",
    "09:55 failing web -> carol",
  ]);
});

test("a withdrawn ack is told, and wakes only the next", async () => {
  const w = team();
  await w.run();
  ack(w);
  await w.until("09:39");
  w.transact((tx) => withdrawAck(tx, "web"));
  expect(await w.until("09:55")).toEqual([
    "09:40 reminder web -> alice",
    "09:40 failing web -> bob",
    "09:54 failing web -> carol",
  ]);
});

test("the newcomer hears of what is open, and all who had the alert hear of its end", async () => {
  const w = team({ start: "2031-04-14 08:50" });
  await w.run();
  ack(w);
  expect(await w.until("09:30")).toEqual([
    "08:51 acknowledged web -> alice",
    "09:00 failing web -> bob",
    "09:00 acknowledged web -> bob",
  ]);
  expect(await w.set("ok", "web").run()).toEqual(["09:30 recovered web -> alice", "09:30 recovered web -> bob"]);
});

test("a swap and its end are handovers", async () => {
  const w = team();
  await w.run();
  w.transact((tx) => swapDuty(tx, "carol", tx.now + 60 * MINUTE));
  expect(await w.until("09:05")).toEqual(["09:01 failing web -> carol"]);
  w.transact(endSwap);
  expect(await w.until("09:10")).toEqual(["09:06 reminder web -> alice"]);
});

test("news goes to the channel on duty", async () => {
  const w = team({ start: "2031-04-15 09:00" }).set("ok", "web");
  await w.run();
  w.news("web", "a letter");
  expect(await w.run()).toEqual(["09:00 news web -> bob"]);
});

test("handovers keep their local time, also before the first", () => {
  const snapshot = team({ start: "2031-03-20 12:00" }).snapshot();
  const duties = nextDuties(snapshot, snapshot.config.rota, 4);
  expect(duties.map(({ channel, since }) => `${formatLocal(since, "Europe/Berlin")} ${channel}`)).toEqual([
    "2031-03-17 09:00 alice",
    "2031-03-24 09:00 bob",
    "2031-03-31 09:00 carol",
    "2031-04-07 09:00 alice",
  ]);
});

test.each([
  [{ rota: ROTA.replace('"bob"', '"bop"') }, /unknown channel "bop".*"bob"/],
  [{ rota: ROTA.replace('"bob"', '"alice"') }, /twice/],
  [{ rota: ROTA.replace(/from.*/, "") }, /"from" is missing/],
  [{ bob: 'after = "5m"' }, /channel "bob": it is on the rota/],
])("refuses %j", (setup, why) => {
  expect(() => team(setup)).toThrow(why);
});
