import { expect, test } from "vitest";
import { forecastDisk } from "../../src/checks/host/disk-forecast.ts";
import { DAY, HOUR, MINUTE } from "../../src/time/duration.ts";

/** Probes from time 0 to `end`, and gives the last outcome. */
function watch(freeAt, end, every = MINUTE) {
  let last = {};
  for (let now = 0; now <= end; now += every) last = forecastDisk(last.memo, freeAt(now / HOUR), now);
  return last;
}

test.each([
  ["a steady leak", (hours) => 100 - hours, 10 * HOUR, 90 * HOUR],
  ["a flood after a calm day", (hours) => 100 - Math.max(0, hours - 24) * 20, 25 * HOUR, 4 * HOUR],
  ["a leak that takes over a week", (hours) => 200 - hours, 10 * HOUR, undefined],
  ["a disk that empties", (hours) => 100 + hours, 10 * HOUR, undefined],
  ["a disk that is full already", (hours) => Math.max(0, 5 - hours), 6 * HOUR, undefined],
  ["a large file of yesterday", (hours) => (hours < 1 ? 100 : 10), DAY, undefined],
  ["too short a look", (hours) => 100 - hours * 50, 5 * MINUTE, undefined],
])("%s", (_, freeAt, end, fullIn) => {
  expect(watch(freeAt, end).forecast?.fullIn).toBe(fullIn);
});

test("a daily check goes by the day before", () => {
  expect(watch((hours) => 120 - hours, 2 * DAY, DAY).forecast).toEqual({ fullIn: 3 * DAY, span: DAY });
});

test("the samples stay few, and those of a clock that was ahead, or of no known shape, are dropped", () => {
  expect(watch(() => 1, 3 * DAY).memo.length).toBeLessThan(50);
  for (const stored of [[[DAY, 900]], { mailbox: "a" }])
    expect(forecastDisk(stored, 5, HOUR)).toEqual({ memo: [[HOUR, 5]] });
});
