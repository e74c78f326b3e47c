import fc from "fast-check";
import { expect, test } from "vitest";
import { emptyConfig } from "../../../src/config/load.ts";
import { emptyState } from "../../../src/core/model/state.ts";
import { formatShare, historyOf, shareUp } from "../../../src/core/report/uptime.ts";
import { DAY, MINUTE } from "../../../src/time/duration.ts";

const TICK = 10;
const span = (status, since, until, more = {}) => ({
  service: "db",
  name: "db",
  status,
  since,
  until,
  watchedSince: since,
  ...more,
});

/** The time is 1000. Unless told otherwise, "db" has been watched and runs have come since 0. */
function history({ coverage = [[0, 1000]], spans = [], ...own } = {}) {
  const service = { id: "db", name: "db", watchedSince: 0, streak: {}, ...own };
  const state = { ...emptyState("test"), coverage, services: new Map([["db", service]]) };
  const { uptime, outages } = historyOf({ config: { ...emptyConfig(""), tick: TICK }, state, now: 1000 }, { spans });
  return { uptime: (from = 0, to = Infinity) => uptime(service, from, to), outages: () => outages(service) };
}

test("ended and open incidents both count, and only inside the period", () => {
  const { uptime } = history({
    spans: [span("degraded", 100, 150), span("failed", 150, 200)],
    incident: { id: "b", status: "failed", statusSince: 900 },
  });
  expect(uptime()).toEqual({ ok: 800, degraded: 50, failed: 150 });
  expect(uptime(175, 950)).toEqual({ ok: 700, degraded: 0, failed: 75 });
});

test("time in which nothing ran is neither up nor down", () => {
  const coverage = [
    [0, 90],
    [500, 590],
  ];
  expect(history({ coverage }).uptime()).toEqual({ ok: 200, degraded: 0, failed: 0 });
  expect(history({ coverage, spans: [span("failed", 50, 550)] }).uptime()).toEqual({
    ok: 100,
    degraded: 0,
    failed: 100,
  });
  expect(shareUp(history({ coverage }).uptime(100, 500))).toBeUndefined();
});

test("nor is the time before a service was watched, while it was off, or before it ever reported", () => {
  expect(history({ watchedSince: 300, spans: [span("unwatched", 400, 600)], unwatchedSince: 900 }).uptime().ok).toBe(
    400,
  );
  expect(history({ streak: undefined }).uptime().ok).toBe(0);
});

test("with no tick set, a long gap between the last two runs is not taken for one", () => {
  const service = { id: "db", watchedSince: 0, streak: {} };
  const state = {
    ...emptyState("test"),
    coverage: [
      [0, 0],
      [DAY, DAY],
    ],
    previousRun: 0,
    lastRun: DAY,
  };
  expect(historyOf({ config: {}, state, now: DAY }, { spans: [] }).uptime(service, 0, DAY).ok).toBe(5 * MINUTE);
});

test("a span that a crash logged twice counts once", () => {
  expect(history({ spans: [span("failed", 100, 200), span("failed", 100, 210)] }).uptime().failed).toBe(110);
});

test("it agrees with counting every moment", () => {
  const edges = fc
    .uniqueArray(fc.nat(1000), { maxLength: 20 })
    .map((points) =>
      points.sort((a, b) => a - b).flatMap((point, index) => (index % 2 ? [[points[index - 1], point]] : [])),
    );
  const property = fc.property(edges, edges, fc.nat(1000), fc.nat(1000), (coverage, failures, from, to) => {
    const counted = { ok: 0, degraded: 0, failed: 0 };
    for (let at = from; at < to; at++) {
      if (coverage.some(([first, last]) => first <= at && at < last + TICK))
        counted[failures.some(([since, until]) => since <= at && at < until) ? "failed" : "ok"]++;
    }
    const spans = failures.map((times) => span("failed", ...times)).reverse();
    expect(history({ coverage, spans }).uptime(from, to)).toEqual(counted);
  });
  fc.assert(property, { seed: 1 });
});

test("the spans of an incident are one outage, with its worst status", () => {
  const { outages } = history({
    spans: [
      span("degraded", 100, 150, { incident: "a", message: "slow" }),
      span("failed", 150, 200, { incident: "a", message: "down" }),
      span("degraded", 200, 220, { incident: "a", message: "slow again" }),
      span("unwatched", 300, 400),
    ],
    incident: { id: "b", status: "degraded", statusSince: 900, message: "slow" },
  });
  expect(outages()).toEqual([
    { name: "db", status: "failed", since: 100, until: 220, lasted: 50, message: "down" },
    { name: "db", status: "degraded", since: 900, until: undefined, lasted: 100, message: "slow" },
  ]);
});

test("an outage did not last through maintenance, nor twice for being logged twice", () => {
  const [before, during, after] = [
    span("failed", 100, 110, { incident: "a" }),
    span("maintenance", 110, 500, { incident: "a" }),
    span("failed", 500, 505, { incident: "a" }),
  ];
  const { outages } = history({ spans: [before, before, during, after] });
  expect(outages()).toMatchObject([{ since: 100, until: 505, lasted: 15 }]);
});

test("degraded is up, and only a clean record reads 100%", () => {
  expect(shareUp({ ok: 2, degraded: 1, failed: 1 })).toBe(0.75);
  expect([1, 0.999_999_999_999, 0.9957, 0].map(formatShare)).toEqual(["100%", "99.99%", "99.57%", "0.00%"]);
});
