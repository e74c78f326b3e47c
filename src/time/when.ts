/** Times as people type them. */
import { InputError } from "../text/errors.ts";
import { DAY, MINUTE, parseDuration } from "./duration.ts";
import { fromWall, localDay, type Zone } from "./zone.ts";

const TIME_OF_DAY = /^([01]?\d|2[0-3]):([0-5]\d)$/;

/** "2031-04-05 22:00" on the zone's clock, any ISO 8601 form, or "22:00" for the first such time from `after` on. */
export function parseWhen(text: string, zone: Zone, after: number): number {
  const plain = text.trim().toUpperCase();
  const [, hour, minute] = TIME_OF_DAY.exec(plain) ?? [];
  if (hour === undefined) return readDate(plain, zone, '"22:00" or "2031-04-05 22:00"');
  const on = (day: number): number => fromWall(day * DAY + (Number(hour) * 60 + Number(minute)) * MINUTE, zone);
  const today = localDay(after, zone);
  return on(today) >= after ? on(today) : on(today + 1);
}

/** "15:00", "tomorrow 09:00", or "20m" from now, to the next whole minute. Any other text gives nothing. */
export function parseRelative(text: string, zone: Zone, now: number): number | undefined {
  const [, day, time = ""] = /^\s*(?:(today|tomorrow)\s+(?:at\s+)?)?(.*)$/is.exec(text) ?? [];
  const start = (days: number): number => fromWall((localDay(now, zone) + days) * DAY, zone);
  if (TIME_OF_DAY.test(time.trim()))
    return parseWhen(time, zone, day === undefined ? now : start(Number(/^tom/i.test(day))));
  const [, duration] = /^\s*(?:in\s+|\+)?(\d+(?:\.\d+)?\s*[a-su-z][\w\s]*)$/i.exec(text) ?? [];
  return duration === undefined ? undefined : Math.ceil((now + parseDuration(duration)) / MINUTE) * MINUTE;
}

/** A time with its date. */
export function parseDate(text: string, zone: Zone): number {
  return readDate(text, zone, '"2031-04-05 22:00"');
}

function readDate(text: string, zone: Zone, examples: string): number {
  const time = parseIso(
    text
      .trim()
      .toUpperCase()
      .replace(/[T ]+(\d):/, " 0$1:"),
    zone,
  );
  if (Number.isNaN(time)) throw new InputError(`must be a time such as ${examples}`);
  return time;
}

/** Any ISO 8601 form, in capitals, or `NaN`. One with no offset of its own is on the zone's clock. */
export function parseIso(text: string, zone: Zone): number {
  if (!/^\d{4}-?[\dW]/.test(text)) return NaN;
  // The form in every job's record needs no library. A day that does not exist comes back as another.
  const plain = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/.test(text) ? new Date(text) : undefined;
  if (plain?.getUTCDate() === Number(text.slice(8, 10))) return plain.getTime();
  // Loaded here, since it starts `Intl` as it loads, which would make an idle run a sixth slower.
  const { toDate }: typeof import("date-fns-tz/toDate") = require("date-fns-tz/toDate");
  const readIn = (timeZone: string): number => toDate(text, { timeZone }).getTime();
  // The library takes 24:00 for the start of the day, where it is the end.
  const time = readIn("Z") + (/[T ]24/.test(text) ? DAY : 0);
  const hasOffset = readIn("Z") === readIn("+01:00");
  return hasOffset || Number.isNaN(time) ? time : fromWall(time, zone);
}
