import { expect, test } from "vitest";
import { addMaintenance, endMaintenancePeriods } from "../../../src/core/incidents/ad-hoc-maintenance.ts";
import { historyOf } from "../../../src/core/report/uptime.ts";
import { DAY, HOUR, MINUTE } from "../../../src/time/duration.ts";
import { channel, check, world } from "../../support/world.ts";

const host = (keys = "interval_minutes = 0") => world(check("web", keys) + check("db", keys) + channel("chat"));
const plan = (w, id, start, length) =>
  w.transact((tx) =>
    addMaintenance(tx, [id], { since: w.now + start, until: w.now + start + length, planned: start > 0 }),
  );
const minutesDown = (w) =>
  historyOf(w.snapshot(), w.journal).uptime(w.state.services.get("web"), 0, w.now).failed / MINUTE;

test("a one-off covers its service, and only in its time", async () => {
  const w = host();
  plan(w, "web", 10 * MINUTE, 20 * MINUTE);
  await w.until("09:10");
  expect(await w.set("failed", "web", "db").until("09:40")).toEqual(["09:11 failing db", "09:30 failing web"]);
  expect(minutesDown(w)).toBe(10);
});

test("a failure that is over by its end leaves no trace, and runs no action", async () => {
  const w = host('interval_minutes = 0\non_fail = "restart"');
  plan(w, undefined, 0, 20 * MINUTE);
  expect(await w.set("failed", "web", "db").until("09:19")).toEqual([]);
  expect(await w.set("ok", "web", "db").until("09:30")).toEqual([]);
  expect(w.journal).toEqual({ notices: [], spans: [] });
  expect(w.state.services.get("web").action).toBeUndefined();
});

test("the part of an older incident that falls in it is no downtime", async () => {
  const w = host();
  await w.set("failed", "web").until("09:10");
  plan(w, "web", 0, 20 * MINUTE);
  await w.until("09:34");
  await w.set("ok", "web").until("09:40");
  expect(minutesDown(w)).toBe(15);
});

test("a probe that began in it and ended after it opens no incident, and is repeated", async () => {
  const w = host('every = "6h"').set("failed", "web");
  plan(w, "web", 0, 5000);
  const slow = ({ probe }) => {
    const start = w.now;
    return {
      probe,
      clock: { now: () => start + (w.probes.length > 0 ? 9000 : 0), stopwatch: () => () => 0, after: () => () => {} },
    };
  };
  expect(await w.run(slow)).toEqual([]);
  expect(await w.until("09:02")).toEqual(["09:01 failing web"]);
});

test("its end repeats a failing check even in quiet hours, so that on_fail need not wait for the morning", async () => {
  const web = check("web", 'every = "6h"\non_fail = "restart"\non_fail_limit = "1 in 1h"');
  const w = world(`[settings]\nquiet_hours = ["08:00-09:30"]\n${web}${channel("chat")}`).set("failed", "web");
  plan(w, "web", 0, 5 * MINUTE);
  expect(await w.until("09:30")).toEqual(["09:30 failing web"]);
  expect(w.attempts).toEqual(["09:05 web 1"]);
  expect(w.probes).toEqual(["09:00 web", "09:05 web", "09:06 web", "09:30 web"]);
});

test("one with an owner lasts as long as that process", async () => {
  const w = host().set("failed", "web");
  w.transact((tx) => addMaintenance(tx, ["web"], { since: w.now, owner: "deploy" }));
  expect(await w.run(() => ({ isAlive: () => true }))).toEqual([]);
  expect(await w.until("09:01")).toEqual(["09:01 failing web"]);
});

test("when the clock is set back, one under way keeps the time it had left, and one that is over stays over", async () => {
  const w = host();
  plan(w, "web", 0, 30 * MINUTE);
  plan(w, "db", 0, 15 * MINUTE);
  await w.until("09:20");
  w.now -= 30 * MINUTE;
  expect(await w.set("failed", "web", "db").until("09:30")).toEqual(["08:51 failing db", "09:00 failing web"]);
});

test("one that is over is forgotten, but not before the incident in it is logged", async () => {
  const w = host();
  await w.set("failed", "web").run();
  plan(w, "web", 0, HOUR);
  plan(w, "db", 0, HOUR);
  const passDays = async () => {
    for (let day = 0; day < 3; day++) {
      w.now += DAY;
      await w.run();
    }
  };
  await passDays();
  expect(w.state.maintenance.map(({ service }) => service)).toContain("web");
  w.set("ok", "web");
  await passDays();
  expect(w.state.maintenance).toBeUndefined();
  expect(w.journal.spans.map(({ status }) => status)).toEqual(["maintenance", "failed"]);
});

test("a dated window is open once, across midnight", async () => {
  const w = world(check("web", 'maintenance = "2031-04-12 22:00-02:00"') + channel("chat"), "2031-04-12 23:50");
  expect(await w.set("failed", "web").until("02:00")).toEqual(["02:00 failing web"]);
  await w.set("ok", "web").until("03:00");
  w.now += 7 * DAY - 4 * HOUR;
  expect(await w.set("failed", "web").run()).toEqual(["23:00 failing web"]);
});

test.each([
  ["2031-02-30 22:00-02:00", /2031-02-30 does not/],
  ["2031-4-12 22:00-02:00", /such as/],
  ["2031-04-12 22:00", /such as/],
])("the window %s is refused", (window, why) => {
  expect(() => world(check("web", `maintenance = "${window}"`))).toThrow(why);
});

test("one that was ended while the clock was years ahead stays ended", async () => {
  const w = host();
  plan(w, "web", 0, 10_000 * DAY);
  await w.until("09:05");
  w.now += 730 * DAY;
  await w.run();
  w.transact((tx) => endMaintenancePeriods(tx, () => true));
  w.now -= 730 * DAY;
  expect(await w.set("failed", "web").until("09:10")).toEqual(["09:06 failing web"]);
});
