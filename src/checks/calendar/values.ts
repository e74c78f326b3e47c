/** The values that iCalendar has for time. */

import ICAL from "ical.js";
import { DAY, HOUR, MAX_DURATION, MINUTE, SECOND } from "../../time/duration.ts";
import type { Rule } from "./recurrence.ts";

/** A date or a time, as it is written. */
export interface Stamp {
  wall: number;
  /** A TZID, or "UTC". Without one the time floats. */
  zone?: string;
  isDate: boolean;
}

/** Days pass on the wall clock, so that one may have 23 hours; the rest is exact. */
export interface Length {
  days: number;
  exact: number;
}

export interface BoundedRule extends Rule {
  until?: Stamp;
}

const STAMP = /^(\d{4})-?(\d\d)-?(\d\d)(?:T([01]\d|2[0-4]):?([0-5]\d)(?::?([0-5]\d|60))?)?(Z)?$/i;
const WEEKDAYS = ["SU", "MO", "TU", "WE", "TH", "FR", "SA"];
const RULE_PART =
  /^(FREQ|UNTIL|COUNT|INTERVAL|WKST|X-[\w-]+|BY(SECOND|MINUTE|HOUR|(MONTH|YEAR)?DAY|WEEKNO|MONTH|SETPOS))=/;

export function parseStamp(text: string, zone?: string): Stamp {
  const [, year, month, day, hours, minutes = 0, seconds = 0, utc] = STAMP.exec(text.trim()) ?? [];
  const midnight = new Date(Date.UTC(Number(year), Number(month) - 1, Number(day)));
  if (midnight.getUTCMonth() !== Number(month) - 1) throw new Error(`"${text}" is not a date or time`);
  if (hours === undefined) return { wall: midnight.getTime(), isDate: true };
  const wall = midnight.getTime() + Number(hours) * HOUR + Number(minutes) * MINUTE + Number(seconds) * SECOND;
  return { wall, zone: utc ? "UTC" : zone?.trim() || undefined, isDate: false };
}

export function parseLength(text: string): Length {
  const written = text.trim().toUpperCase();
  // ical.js would read the month of "P1M" as a minute.
  if (!/^\+?P(?=.*\d)(\d+W)?(\d+D)?(T(\d+H)?(\d+M)?(\d+S)?)?$/.test(written))
    throw new Error(`"${text}" is not a duration`);
  const { weeks, days, hours, minutes, seconds } = ICAL.Duration.fromString(written);
  const length = { days: weeks * 7 + days, exact: hours * HOUR + minutes * MINUTE + seconds * SECOND };
  if (roughly(length) > MAX_DURATION) throw new Error(`"${text}" is longer than 100 years`);
  return length;
}

export function roughly({ days, exact }: Length): number {
  return days * DAY + exact;
}

export function parseRule(text: string): BoundedRule {
  const written = text.toUpperCase().replace(/\s|RSCALE=GREGORIAN|SKIP=OMIT/g, "");
  const parts = written.split(";").filter(Boolean);
  try {
    const stranger = parts.find((part) => !RULE_PART.test(part));
    const recur = ICAL.Recur.fromString(parts.join(";"));
    if (stranger || !recur.freq) throw new Error("ical.js passes over what it does not know");
    const until = parts.find((part) => part.startsWith("UNTIL="))?.slice("UNTIL=".length);
    return {
      ...recur.parts,
      frequency: recur.freq as Rule["frequency"],
      interval: recur.interval,
      count: recur.count && recur.count > 0 ? recur.count : undefined,
      until: until === undefined ? undefined : parseStamp(until),
      weekStart: recur.wkst - 1,
      BYDAY: recur.parts.BYDAY?.map((day) => ({
        weekday: WEEKDAYS.indexOf(day.slice(-2)),
        nth: Number(day.slice(0, -2)) || undefined,
      })),
    };
  } catch {
    throw new Error(`the rule "${text}" is not understood`);
  }
}

/** "+0530". */
export function parseOffset(text: string): number {
  const [, sign, hours, minutes, seconds = 0] = /^([+-]?)(\d\d):?(\d\d)(\d\d)?$/.exec(text.trim()) ?? [];
  if (hours === undefined) throw new Error(`"${text}" is not an offset from UTC`);
  return (sign === "-" ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE + Number(seconds) * SECOND);
}
