import fc from "fast-check";
import { oneOf } from "./seeded.ts";

const MINUTE = 60_000;
const formats = new Map();

/** What a clock and a calendar in the zone show, asked of `Intl` and not of our code. Sunday is 0. */
export function readClock(at: number, timeZone: string) {
  if (!formats.has(timeZone))
    formats.set(timeZone, new Intl.DateTimeFormat("sv", { timeZone, dateStyle: "short", timeStyle: "medium" }));
  const text = formats.get(timeZone).format(at).replace(" ", "T");
  const shown = new Date(`${text}Z`);
  return { text, shown, weekday: shown.getUTCDay(), minutes: shown.getUTCHours() * 60 + shown.getUTCMinutes() };
}

/** Changes by an hour and by half of one, at night and at midnight, in both directions; and a zone that has none. */
export const CLOCK_CHANGES = [
  ["Europe/Berlin", "2025-03-30T01:00Z"],
  ["Europe/Berlin", "2025-10-26T01:00Z"],
  ["America/New_York", "2025-03-09T07:00Z"],
  ["America/New_York", "2025-11-02T06:00Z"],
  ["Australia/Lord_Howe", "2024-04-06T15:00Z"],
  ["Australia/Lord_Howe", "2024-10-05T15:30Z"],
  ["America/Havana", "2024-03-10T05:00Z"],
  ["America/Havana", "2024-11-03T05:00Z"],
  ["Asia/Kathmandu", "2024-02-28T18:15Z"],
].map(([zone, at]) => ({ zone, at: Date.parse(at) }));

/** A zone, and a moment that is mostly within hours of a change of its clock. */
export const nearClockChange = fc
  .tuple(
    oneOf(...CLOCK_CHANGES),
    fc.oneof(
      fc.integer({ min: -150, max: 90 }),
      fc.integer({ min: -150, max: 90 }),
      fc.integer({ min: -3000, max: 1500 }),
    ),
    oneOf(0, 0, 1, 30_000, 59_999),
  )
  .map(([{ zone, at }, minutes, ms]) => ({ zone, at: at + minutes * MINUTE + ms }));

/** The first time after `at`, of those on a grid of `step` minutes and within `days`, that fits. */
export function firstThatFits(at: number, { step, days }, fits) {
  const size = step * MINUTE;
  for (let time = (Math.floor(at / size) + 1) * size; time <= at + days * 1440 * MINUTE; time += size)
    if (fits(time)) return time;
  return undefined;
}
