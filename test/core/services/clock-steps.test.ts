import { describe, expect, test } from "vitest";
import { addMaintenance } from "../../../src/core/incidents/ad-hoc-maintenance.ts";
import { addMute } from "../../../src/core/incidents/mutes.ts";
import { agentToday, countCall } from "../../../src/core/model/budget.ts";
import { readClock } from "../../../src/core/services/clock-steps.ts";
import { withExpectation, withReport } from "../../../src/core/services/job-events.ts";
import { DAY, HOUR, MINUTE } from "../../../src/time/duration.ts";
import { check, world } from "../../support/world.ts";

const CONFIG = `[settings]\ntick = "1m"\n${check("web", 'on_fail = "restart"')}${check("muted")}${check("mended")}${check("db")}`;

/** At 10:10, "web" has failed for 10 min and is at its limit, and two others are held until 10:30 and 10:40. */
async function inTrouble() {
  const w = world(CONFIG, "2031-04-07 08:50");
  await w.until("09:59");
  await w.set("failed", "web").until("10:00");
  w.transact((tx) => {
    addMute(tx, [tx.state.services.get("muted")], { since: tx.now, until: tx.now + 30 * MINUTE });
    addMaintenance(tx, ["mended"], { since: tx.now, until: tx.now + 40 * MINUTE });
    countCall(tx, "main", "web", { token: "call", at: tx.now, ok: true });
  });
  await w.set("failed", "muted", "mended").until("10:10");
  expect(w.attempts).toHaveLength(3);
  return w;
}

const alerts = (sent) => sent.filter((line) => line.includes("failing"));
const calls = (w) => w.transact((tx) => agentToday(tx, "main").calls);

describe("with the clock years behind", () => {
  test("one run changes no hold, limit or downtime, and alerts as at the true time", async () => {
    const w = await inTrouble();
    const { since } = w.state.services.get("web").incident;
    w.now -= 4000 * DAY;
    expect(await w.set("failed", "db").run()).toEqual(["10:10 failing db"]);
    expect(calls(w)).toBe(1);
    w.now += 4000 * DAY;
    expect(alerts(await w.until("10:50"))).toEqual(["10:30 failing muted", "10:40 failing mended"]);
    expect(w.attempts).toHaveLength(3);
    expect(w.state.services.get("web").incident.since).toBe(since);
    expect(w.state.services.get("db").incident.since - since).toBe(11 * MINUTE);
    expect(w.state.coverage).toEqual([[since - 70 * MINUTE, w.now]]);
  });

  test("an incident that ends in that run keeps its length", async () => {
    const w = await inTrouble();
    w.now -= 4000 * DAY;
    await w.set("ok", "web").run();
    expect(w.journal.spans.map(({ since, until }) => Math.round((until - since) / MINUTE))).toEqual([11]);
  });
});

test("one run with the clock years ahead ends no hold, and renews no limit", async () => {
  const w = await inTrouble();
  const { since } = w.state.services.get("web").incident;
  w.now += 730 * DAY;
  expect(await w.run()).toEqual([]);
  expect(calls(w)).toBe(1);
  w.now -= 730 * DAY;
  const sent = await w.until("10:50");
  expect(alerts(sent)).toEqual(["10:30 failing muted", "10:40 failing mended"]);
  expect(w.attempts).toHaveLength(3);
  expect(w.state.services.get("web").incident.since).toBe(since);
});

test.each([
  ["two hours", 2 * HOUR, ["08:11", "08:30", "08:40", "08:55", "09:30"]],
  ["two years", 730 * DAY, ["10:11", "10:30", "10:40", "10:55", "11:30"]],
  ["two years ahead", -730 * DAY, ["10:11", "10:30", "10:40", "10:55", "11:30"]],
])("a clock that is corrected by %s: all keeps its age, and nothing waits for it", async (_, step, times) => {
  const [next, muteEnd, maintenanceEnd, stillLimited, end] = times;
  const w = await inTrouble();
  w.now -= step;
  expect(alerts(await w.set("failed", "db").until(stillLimited))).toEqual([
    `${next} failing db`,
    `${muteEnd} failing muted`,
    `${maintenanceEnd} failing mended`,
  ]);
  expect(w.attempts).toHaveLength(3);
  await w.until(end);
  expect(w.attempts).toHaveLength(6);
  expect(w.state.lastRun).toBe(w.now);
  expect(w.now - w.state.services.get("web").incident.since).toBe(90 * MINUTE - Math.min(0, step));
});

test("a clock that steps back and returns ends no hold early, and renews no limit", async () => {
  const w = await inTrouble();
  w.now -= 2 * HOUR;
  await w.until("08:15");
  w.now += 2 * HOUR;
  expect(alerts(await w.until("10:50"))).toEqual(["10:30 failing muted", "10:40 failing mended"]);
  expect(w.attempts).toHaveLength(3);
});

test("a call under a wrong clock counts for the day that it turns out to be", async () => {
  const w = await inTrouble();
  w.now += 731 * DAY;
  w.transact((tx) => countCall(tx, "main", "web", { token: "second", at: tx.now, ok: true }));
  w.now -= 730 * DAY;
  expect(calls(w)).toBe(1);
});

test("after more than a year without runs, a reader sees how long it has been", async () => {
  const w = await inTrouble();
  expect(readClock(w.snapshot(), w.now + 730 * DAY)).toBe(w.now + 730 * DAY);
});

test("a clock that is years ahead and then years behind renews no limit", async () => {
  const w = await inTrouble();
  for (const days of [730, -4730, 4000]) {
    w.now += days * DAY + MINUTE;
    expect(await w.run()).not.toContainEqual(expect.stringContaining("web"));
  }
  expect([w.attempts.length, calls(w)]).toEqual([3, 1]);
});

test("a clock that steps back and returns makes no outage longer", async () => {
  const w = await inTrouble();
  w.now -= 2 * HOUR;
  await w.until("08:15");
  w.now += 2 * HOUR;
  await w.set("ok", "web").until("10:16");
  const { since, until } = w.accepted.findLast(({ kind }) => kind === "recovered");
  expect(until - since).toBe(16 * MINUTE);
});

test("a mute from before a gap and a wrong clock does not outlast the gap", async () => {
  const w = world(CONFIG);
  await w.until("09:05");
  w.now += MINUTE;
  w.transact((tx) => addMute(tx, [tx.state.services.get("db")], { since: tx.now, until: tx.now + 10 * MINUTE }));
  w.now += HOUR - 4000 * DAY;
  await w.run();
  w.now += 4000 * DAY;
  expect(await w.set("failed", "db").until("10:08")).toEqual(["10:07 failing db"]);
});

test("a gap after a wrong clock does not begin the cooldown of a missed failure again", async () => {
  const w = world(`[settings]\ntick = "1m"\n[[services]]\nname = "backup"\nmax_age = "1d"\n`);
  function failBriefly() {
    for (const status of ["failed", "ok"]) {
      const record = withExpectation(w.store.readRecord("backup").record, {});
      w.store.writeRecord("backup", withReport(record, { status, detail: "" }, [], w.now));
    }
  }
  await w.until("09:05");
  w.now += 730 * DAY;
  failBriefly();
  expect(await w.run()).toEqual(["09:05 missed backup"]);
  w.now += 9 * HOUR - 730 * DAY;
  failBriefly();
  expect(await w.run()).toEqual(["18:05 missed backup"]);
});

test("a job's report from a gap that a wrong clock hides is no fault, nor is it after a step back", async () => {
  const w = world(`[settings]\ntick = "1m"\n[[services]]\nname = "backup"\nmax_age = "1h"\n`);
  const report = (lastRun) => w.store.writeRecord("backup", { kind: "job", status: "ok", detail: "", lastRun });
  report(w.now);
  await w.until("09:05");
  w.now += 9 * HOUR;
  report(w.now);
  w.now -= 4000 * DAY;
  expect(await w.run()).toEqual([]);
  w.now += 4000 * DAY - 20 * MINUTE;
  expect(await w.until("19:10")).toEqual(["19:06 failing backup"]);
});
