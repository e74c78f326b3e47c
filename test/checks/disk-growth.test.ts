import { expect, test } from "vitest";
import { disk } from "../../src/checks/disk.ts";
import { forecastDisk, forecastGrowth } from "../../src/checks/host/disk-forecast.ts";
import { DAY, HOUR, MINUTE } from "../../src/time/duration.ts";
import { probe } from "../support/probe.ts";

/** The hours at which the disk is said to be full within two days. */
function warnings(freeAt, hours, every = 5 * MINUTE) {
  let [samples, stretches] = [undefined, undefined];
  const found = [];
  for (let now = 0; now <= hours * HOUR; now += every) {
    const free = freeAt(now / HOUR);
    samples = forecastDisk(samples, free, now).memo;
    const { forecast, memo } = forecastGrowth(stretches, samples, free, now);
    stretches = memo;
    if (forecast?.fullIn <= 2 * DAY) found.push(now / HOUR);
  }
  return found;
}

const backup = (hour, takes = 1) => (hour % 24 < 12 ? 60 * Math.min(1, Math.max(0, (hour % 24) - 2.5) / takes) : 0);

test.each([0.1, 1, 3])("a nightly backup that takes %d h, and goes again, is no growth", (takes) => {
  expect(warnings((hour) => 100 - backup(hour, takes), 240)).toEqual([]);
  expect(warnings((hour) => 100 - backup(hour, takes) - hour / 100, 240)).toEqual([]);
});

test("nor is one large copy that stays", () => {
  expect(warnings((hour) => (hour < 80 ? 100 : 20), 240)).toEqual([]);
});

test.each([5 * MINUTE, HOUR])(
  "steady growth is told after 5 hours, and from then on, with a probe every %d ms",
  (every) => {
    const found = warnings((hour) => 100 - 3 * hour, 30, every);
    expect(found[0]).toBeLessThanOrEqual(5);
    expect(found.length).toBe(Math.round(((30 - found[0]) * HOUR) / every) + 1);
  },
);

test("backups that pile up are told before the night that fills the disk", () => {
  const [first] = warnings((hour) => 110 - 20 * Math.floor(hour / 24), 143);
  expect(first).toBeGreaterThanOrEqual(96);
  expect(first).toBeLessThan(120);
});

test("the check is degraded only with full_within", async () => {
  const keys = { warn_percent: 100, fail_percent: 100 };
  const [now, free] = [Date.now(), (await probe(disk, keys)).details.free_bytes];
  const memo = { "/": [5, 4, 3, 2, 1].map((hours) => [now - hours * HOUR, free * (1 + hours / 20)]) };
  expect((await probe(disk, keys, { now, memo })).status).toBe("ok");
  expect(await probe(disk, { ...keys, full_within: "2d" }, { now, memo })).toMatchObject({
    status: "degraded",
    message: expect.stringContaining("it will be full in"),
  });
});
