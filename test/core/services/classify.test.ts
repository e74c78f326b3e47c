import { describe, expect, test } from "vitest";
import { classify } from "../../../src/core/services/classify.ts";
import { HOUR, MINUTE, SECOND } from "../../../src/time/duration.ts";

// A Sunday.
const now = Date.parse("2031-04-06T12:00:00Z");
const ago = (ms, more = {}) => ({ status: "ok", detail: "", lastRun: now - ms, ...more });
const row = (evidence) => classify({ name: "job", ...evidence }, { now, zone: "UTC", tick: MINUTE });

test.each([
  ["parse_error", { error: "not JSON" }],
  ["failed", { record: ago(99 * HOUR, { status: "failed" }) }],
  ["stale", { record: ago(36 * HOUR + SECOND, { status: "degraded" }) }],
  ["degraded", { record: ago(HOUR, { status: "degraded" }) }],
  ["degraded", { record: ago(HOUR, { status: "sleepy" }) }],
  ["never_seen", { job: { maxAge: HOUR } }],
  ["unknown_age", { record: { status: "ok", detail: "", unreadableTime: "yesterday" } }],
  ["unknown_age", { record: ago(-6 * MINUTE) }],
  ["ok", { record: ago(-4 * MINUTE) }],
  ["ok", { record: ago(36 * HOUR, { status: "" }) }],
])("%s: %j", (expected, evidence) => {
  expect(row(evidence).class).toBe(expected);
});

test("the threshold is the first that is found", () => {
  const record = ago(0, { maxAge: 3 * HOUR, nextExpected: now + 4 * HOUR });
  const thresholds = [
    { record, threshold: 2 * HOUR, job: { maxAge: HOUR } },
    { record, threshold: 2 * HOUR, job: {} },
    { record },
    { record: { ...record, kind: "check", maxAge: undefined } },
    { record: { ...record, maxAge: undefined } },
    { record: ago(0) },
  ].map((evidence) => row(evidence).threshold);
  expect(thresholds).toEqual([HOUR, 2 * HOUR, 3 * HOUR, 4 * HOUR + 2 * MINUTE, 5 * HOUR, 36 * HOUR]);
});

describe("a job on a schedule", () => {
  test("of weekdays is not stale on Sunday", () => {
    expect(row({ record: ago(57 * HOUR), job: { schedule: "0 3 * * 1-5" } }).class).toBe("ok");
  });

  test.each([
    ["45 11 * * *", undefined, "ok"],
    ["44 11 * * *", undefined, "stale"],
    ["44 11 * * *", HOUR, "ok"],
  ])("%s with a grace of %s is %s at noon", (schedule, grace, expected) => {
    expect(row({ record: ago(20 * HOUR), job: { schedule, grace } }).class).toBe(expected);
  });

  const runner = { owner: "it", since: now - 2 * HOUR };
  const running = (status) => ago(25 * HOUR, { status, startedAt: runner.since, running: [runner] });
  const job = { schedule: "0 10 * * *" };

  test("is satisfied by a start, which clears no failure", () => {
    expect(row({ record: running("ok"), job })).toMatchObject({ class: "ok", reason: "running since 10:00" });
    expect(row({ record: running("failed"), job }).class).toBe("failed");
  });

  test("fails past max_runtime, when the next run is due, or by dying", () => {
    expect(row({ record: running("ok"), job: { ...job, maxRuntime: HOUR } }).reason).toMatch(/still running/);
    expect(row({ record: running("ok"), job: { schedule: "0 * * * *" } }).reason).toMatch(/still running/);
    expect(row({ record: running("ok"), job, dead: [runner] }).reason).toMatch(/died without reporting/);
  });
});

test("one that was never seen is overdue only once its threshold has passed", () => {
  const overdue = (hours) => row({ job: { maxAge: 2 * HOUR }, expectedSince: now - hours * HOUR }).overdue;
  expect([overdue(1), overdue(3)]).toEqual([false, true]);
});
