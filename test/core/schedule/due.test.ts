import { expect, test } from "vitest";
import { nextExpected } from "../../../src/core/schedule/due.ts";
import { formatLocal } from "../../../src/time/zone.ts";
import { check, world } from "../../support/world.ts";
import { underEachHostZone } from "../../support/zones.ts";

const berlin = (checks, start?) => world(`[settings]\ntimezone = "Europe/Berlin"\ntick = "1m"\n${checks}`, start);
const probesUntil = async (w, time) => {
  await w.until(time);
  return w.probes.splice(0);
};

test("the scheduler's jitter skips no turn", async () => {
  const w = berlin(check("a", "interval_minutes = 5"));
  const start = w.now;
  for (const offset of [1200, 240_300, 300_400, 600_000]) {
    w.now = start + offset;
    await w.run();
  }
  expect(w.probes).toEqual(["09:00 a", "09:05 a", "09:10 a"]);
});

test("after a long gap each check runs once, and a clock set back keeps its pace", async () => {
  const w = berlin(check("a", 'every = "10m"') + check("b", 'schedule = "30 * * * *"'));
  await probesUntil(w, "09:00");
  w.now += 72 * 3_600_000;
  expect(await probesUntil(w, "09:05")).toEqual(["09:01 a", "09:01 b"]);
  w.now -= 3_600_000;
  expect(await probesUntil(w, "08:30")).toEqual(["08:11 a", "08:21 a", "08:30 b"]);
});

test('no interval, or 0 minutes, is every run; "0m" is off', async () => {
  const w = berlin(check("a") + check("b", "interval_minutes = 0") + check("c", 'every = "0m"'));
  expect(await probesUntil(w, "09:01")).toEqual(["09:00 a", "09:00 b", "09:01 a", "09:01 b"]);
});

test("a check whose probe was edited runs at once; one whose alerts were does not", async () => {
  const w = berlin(check("a", 'every = "1h"') + check("b", 'every = "1h"'));
  await probesUntil(w, "09:05");
  w.edit(
    `[settings]\ntimezone = "Europe/Berlin"\n${check("a", 'every = "1h"\ncondition = "< 5"')}${check("b", 'every = "1h"\nurgent = true')}`,
  );
  expect(await probesUntil(w, "09:10")).toEqual(["09:06 a"]);
});

test("a rotation gives each run to the check that has been due longest", async () => {
  const w = berlin(
    ["a", "b", "c"].map((name) => check(name, `rotation = "r"\nevery = "${name === "c" ? 6 : 2}m"`)).join("") +
      check("free", 'every = "1h"'),
  );
  expect((await probesUntil(w, "09:09")).map((probe) => probe.slice(6))).toEqual("a free b c a b a b a b c".split(" "));
});

test("a wake passes schedule, active hours and rotation, once", async () => {
  const w = berlin(
    check("a", 'active_hours = "12:00-13:00"\nrotation = "r"') + check("b", 'rotation = "r"\nevery = "1h"'),
  );
  await probesUntil(w, "09:00");
  w.state.services.get("a").check.wake = { count: 2 };
  expect(await probesUntil(w, "09:05")).toEqual(["09:01 a"]);
});

underEachHostZone(() => {
  test.each([
    ["skipped", "2031-03-30 01:00", ["03:00 a"]],
    ["repeated", "2031-10-26 01:00", ["02:30 a"]],
  ])("a fixed time in a %s hour runs once", async (_, start, expected) => {
    const w = berlin(check("a", 'schedule = "30 2 * * *"'), start);
    await probesUntil(w, "01:00");
    expect(await probesUntil(w, "05:00")).toEqual(expected);
  });

  test("an interval counts real time through a repeated hour", async () => {
    const w = berlin(check("a", 'every = "1h"') + check("b", 'schedule = "0 * * * *"'), "2031-10-26 01:00");
    expect((await probesUntil(w, "03:00")).join()).toBe(
      "01:00 a,01:00 b,02:00 a,02:00 b,02:00 a,02:00 b,03:00 a,03:00 b",
    );
  });

  test("on Friday evening a weekday check is next expected on Monday", async () => {
    const w = berlin(check("a", 'every = "30m"\nactive_hours = "Mon-Fri 09:00-17:00"'), "2031-03-28 16:30");
    expect(await probesUntil(w, "18:00")).toEqual(["16:30 a"]);
    expect(formatLocal(nextExpected(w.snapshot(), w.snapshot().config.checks.get("a")), "Europe/Berlin")).toBe(
      "2031-03-31 09:00",
    );
  });
});
