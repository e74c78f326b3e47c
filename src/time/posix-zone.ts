/**
 * A `TZ` that spells out its rules, such as `EST5` or `CET-1CEST,M3.5.0,M10.5.0/3` (see tzset(3)). The C library, and so
 * cron and `date`, follow it. The runtimes take most such values for UTC.
 */
import { DAY, HOUR, MINUTE, SECOND } from "./duration.ts";

/** How far the clock is ahead of UTC at an instant. */
export type Offsets = (at: number) => number;

const NAME = String.raw`(?:[A-Za-z]{3,}|<[\w+-]{3,}>)`;
const TIME = String.raw`[+-]?\d{1,3}(?::\d\d?){0,2}`;
const CHANGE = String.raw`,(M\d\d?\.[1-5]\.[0-6]|J?\d{1,3})(?:/(${TIME}))?`;
const POSIX = new RegExp(`^:?${NAME}(${TIME})(?:(${NAME})(${TIME})?(?:${CHANGE}${CHANGE})?)?$`);
/** These are also names in the tz database, which knows their history. */
const NAMED = /^:?(?:EST5EDT|CST6CDT|MST7MDT|PST8PDT)$/;

export function readPosixZone(text: string): Offsets | undefined {
  const parts = NAMED.test(text) ? null : POSIX.exec(text);
  if (!parts) return undefined;
  // Summer time without rules follows those of the United States.
  const [, behind = "", summerName, summerBehind, from = "M3.2.0", fromTime = "2", to = "M11.1.0", toTime = "2"] =
    parts;
  const standard = 0 - readTime(behind);
  if (!summerName) return () => standard;
  const summer = summerBehind ? 0 - readTime(summerBehind) : standard + HOUR;
  return (at) => {
    const year = new Date(at + standard).getUTCFullYear();
    const start = dayIn(year, from) + readTime(fromTime) - standard;
    const end = dayIn(year, to) + readTime(toTime) - summer;
    const isSummer = start < end ? at >= start && at < end : at >= start || at < end;
    return isSummer ? summer : standard;
  };
}

function readTime(text: string): number {
  const [hours = 0, minutes = 0, seconds = 0] = text.split(":").map((part) => Math.abs(Number(part)));
  return (text.startsWith("-") ? -1 : 1) * (hours * HOUR + minutes * MINUTE + seconds * SECOND);
}

/** `M3.5.0` is the last Sunday in March. `J60` is always 1 March, and a bare number counts from 0, with leap days. */
function dayIn(year: number, rule: string): number {
  if (rule.startsWith("J")) {
    const day = Number(rule.slice(1));
    return day < 60 ? Date.UTC(year, 0, day) : Date.UTC(year, 2, day - 59);
  }
  if (!rule.startsWith("M")) return Date.UTC(year, 0, Number(rule) + 1);
  const [month = 1, week = 1, weekday = 0] = rule.slice(1).split(".").map(Number);
  const first = Date.UTC(year, month - 1);
  const day = first + (((weekday - new Date(first).getUTCDay() + 7) % 7) + 7 * (week - 1)) * DAY;
  return day < Date.UTC(year, month) ? day : day - 7 * DAY;
}
