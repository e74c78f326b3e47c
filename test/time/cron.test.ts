import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../src/text/errors.ts";
import { nextScheduled, parseSchedule } from "../../src/time/cron.ts";
import { forAll, jumble, oneOf } from "../support/seeded.ts";
import { firstThatFits, nearClockChange, readClock } from "../support/wall-clock.ts";
import { underEachHostZone } from "../support/zones.ts";

const STEP = 5;
const schedule = fc
  .tuple(
    oneOf("0", "30", "15,45", "10-50/20", "*/15", "*/25", "*/90"),
    oneOf("0", "1", "2", "2", "3", "1-3", "2,23", "*", "*/2"),
    oneOf("*", "*", "*", "*/2", "1-10", "26,30"),
    oneOf("*", "*", "*", "3,10", "2-11"),
    oneOf("*", "*", "*", "0", "1-5", "*/2"),
  )
  .map((fields) => fields.join(" "));

function names(field, value, lowest = 0) {
  return field.split(",").some((item) => {
    const [range, step = 1] = item.split("/");
    const [first, last = first] = range === "*" ? [lowest, 59] : range.split("-").map(Number);
    return value >= first && value <= last && (value - first) % step === 0;
  });
}

/** Whether Debian's cron starts the job at this instant, as cron(8) and crontab(5) have it. */
function fires(schedule, at, zone) {
  const [minute, hour, day, month, weekday] = schedule.split(" ");
  const matches = (wall) => {
    const date = new Date(wall);
    const days = [names(day, date.getUTCDate(), 1), names(weekday, date.getUTCDay())];
    const isDay = day.startsWith("*") || weekday.startsWith("*") ? days.every(Boolean) : days.some(Boolean);
    const isTime = names(minute, date.getUTCMinutes()) && names(hour, date.getUTCHours());
    return isTime && isDay && names(month, date.getUTCMonth() + 1, 1);
  };
  const shown = (minutesAgo) => readClock(at - minutesAgo * 60_000, zone).shown.getTime();
  const wall = shown(0);
  if (minute.startsWith("*") || hour.startsWith("*")) return matches(wall);
  // A fixed time is caught up on when the clock skips it, and runs only the first time when the clock repeats it.
  for (let passed = shown(STEP) + STEP * 60_000; passed <= wall; passed += STEP * 60_000)
    if (matches(passed)) return shown(30) !== wall && shown(60) !== wall;
  return false;
}

function expectAsCronDoes(schedule, { at, zone }, askedZone = zone) {
  const expected = firstThatFits(at, { step: STEP, days: 2 }, (time) => fires(schedule, time, zone));
  const next = nextScheduled(parseSchedule(schedule), at, askedZone ?? undefined);
  if (expected !== undefined) return expect(new Date(next)).toEqual(new Date(expected));
  expect(next).toBeGreaterThan(at + 2 * 86_400_000);
  expect(fires(schedule, next, zone)).toBe(true);
}

test("the next time is the one at which cron would start the job, even as the clock changes", () => {
  forAll([schedule, nearClockChange], (schedule, moment) => expectAsCronDoes(schedule, moment), 600);
});

underEachHostZone((host) => {
  test("the host's zone counts only where none is named", () => {
    forAll(
      [schedule, nearClockChange],
      (schedule, moment) => expectAsCronDoes(schedule, moment, moment.zone === host ? null : moment.zone),
      40,
    );
  });
});

test.each([
  ["30 2 * * *", "2025-03-30T00:00Z", "2025-03-30T01:00Z"],
  ["30 2 * * *", "2025-10-26T00:30Z", "2025-10-27T01:30Z"],
  ["*/30 2 26 10 *", "2025-10-26T00:45Z", "2025-10-26T01:00Z"],
  ["@HOURLY", "2025-10-26T00:00Z", "2025-10-26T01:00Z"],
  ["0 3 */2 * mon", "2025-06-01T12:00Z", "2025-06-09T01:00Z"],
  ["0 3 15 * mon", "2025-06-01T12:00Z", "2025-06-02T01:00Z"],
])("in Berlin, %j after %s comes at %s", (schedule, after, next) => {
  expect(new Date(nextScheduled(schedule, Date.parse(after), "Europe/Berlin"))).toEqual(new Date(next));
});

test.each([
  ["*/90 * * * *", ["Mon 10:00", "Mon 11:00"]],
  ["7/30 * * * *", ["Mon 09:37", "Mon 10:07"]],
  ["0 */36 * * *", ["Tue 00:00", "Wed 00:00"]],
  ["0 3 * * 6-0", ["Sat 03:00", "Sun 03:00", "Sat 03:00"]],
  ["0 3 * * SAT-sun", ["Sat 03:00", "Sun 03:00", "Sat 03:00"]],
  ["0 3 * * 5-7/2", ["Fri 03:00", "Sun 03:00", "Fri 03:00"]],
  ["0 12,22-2 * * *", ["Mon 12:00", "Tue 12:00"]],
  ["-00 03 * apr-dec *", ["Tue 03:00"]],
  ["0~30 9 * * *", ["Tue 09:30", "Wed 09:30"]],
  ["~ 12~ * * *", ["Mon 23:59", "Tue 23:59"]],
  ["0 3 L * *", ["Wed 03:00", "Sat 03:00"]],
  ["0 3 ? * fri#2", ["Fri 03:00"]],
])("from a Monday at 09:10, %j comes at %j", (schedule, times) => {
  let at = Date.parse("2031-04-07T09:10Z");
  const next = () => {
    at = nextScheduled(parseSchedule(schedule), at, "UTC");
    return new Date(at).toUTCString().replace(/,.* (\d\d:\d\d).*/, " $1");
  };
  expect(times.map(next)).toEqual(times);
});

test.each([
  ["60 3 * * *", 'has "60" for the minute, which takes 0 to 59'],
  ["*/0 3 * * *", 'has "*/0" for the minute'],
  ["0 22-2 * * *", 'has "22-2" for the hour, a range that runs backwards'],
  ["0 3 0 * *", 'has "0" for the day of the month, which takes 1 to 31'],
  ["0 3 * foo *", 'has "foo" for the month'],
  ["0 3 * * 1,,2", 'has "1,,2" for the day of the week'],
])("the error for %j names the field", (text, error) => expect(() => parseSchedule(text)).toThrow(error));

test.each(["", "@reboot", "0 3 * *", "0 0 3 * * *", "60 3 * * *", "0 3 30 2 *", "2031-04-05T09:30:00"])(
  "%j is refused",
  (text) => expect(() => parseSchedule(text)).toThrow(InputError),
);

test("any five fields give a schedule that comes round, or an error for the user", () => {
  const field = fc.oneof(
    { arbitrary: oneOf("*", "1", "2"), weight: 6 },
    jumble("*", "/", "-", ",", "0", "31", "L", "#"),
  );
  forAll([fc.array(field, { minLength: 5, maxLength: 5 }), nearClockChange], (fields, { at, zone }) => {
    try {
      const next = nextScheduled(parseSchedule(fields.join(" ")), at, zone);
      expect(Number.isFinite(next) && next > at).toBe(true);
    } catch (error) {
      expect(error).toBeInstanceOf(InputError);
    }
  });
});
