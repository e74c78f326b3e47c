import { InputError } from "../text/errors.ts";
import { DAY, MINUTE } from "./duration.ts";
import { clockChange, fromWall, toWall, WEEKDAYS, weekdaysBetween, type Zone } from "./zone.ts";

/** A span of local time that comes round every week or month, or has a date. The start is in it, the end is not. */
export interface Window {
  text: string;
  /** The days on which it starts; Sunday is 0. */
  days: number[];
  /** In place of `days`: the one day on which it starts, counted from 1970. */
  date?: number;
  /** It starts only on these days of the month: the 7th is 7 to 7, and a second Tuesday 8 to 14. */
  ofMonth?: { first: number; last: number };
  /** Milliseconds from that day's midnight. The end is over a day where the window crosses midnight. */
  start: number;
  end: number;
}

/** From one instant up to another. */
export interface Stretch {
  since: number;
  until: number;
}

const DATE_OR_DAYS = /(\d{4}-\d\d-\d\d)(?:[ T]|$)|([a-z][a-z,\s-]*)/;
const TIMES = /(\d\d?):(\d\d)-(\d\d?):(\d\d)/;
const WINDOW = new RegExp(`^(?:${DATE_OR_DAYS.source})?(?:${TIMES.source})?$`, "i");
const SHAPE = 'must be a window such as "22:00-07:00", "Mon-Fri 09:00-17:00" or "2031-04-12 22:00-02:00"';

export function parseWindow(text: string): Window {
  const plain = text
    .trim()
    .replace(/\s+/g, " ")
    .replace(/ ?[-‐-―−] ?/g, "-");
  const [ordinal = "", nth] = /^(\d\d?)(?:st|nd|rd|th)(?: |$)/i.exec(plain) ?? [];
  const match = WINDOW.exec(plain.slice(ordinal.length));
  if (!match || plain === "") throw new InputError(SHAPE);
  const [, date, days = "Sun-Sat", startHour = "0", startMinute = "0", endHour = "24", endMinute = "0"] = match;
  const start = timeOfDay(startHour, startMinute);
  const end = timeOfDay(endHour, endMinute) || DAY;
  if (start === DAY) throw new InputError("must start before 24:00");
  if (start === end) throw new InputError('must not start and end at the same time (all day is "00:00-24:00")');
  const on = date === undefined ? { days: parseDays(days) } : { days: [], date: parseDayNumber(date) };
  if (nth !== undefined && date !== undefined) throw new InputError(SHAPE);
  const monthly = nth !== undefined && { ofMonth: daysOfMonth(Number(nth), match[2] !== undefined) };
  return { text: plain, ...on, ...monthly, start, end: end < start ? end + DAY : end };
}

function daysOfMonth(nth: number, isOfWeekday: boolean): Window["ofMonth"] {
  if (nth < 1 || nth > (isOfWeekday ? 5 : 31))
    throw new InputError(
      `must have a ${isOfWeekday ? "weekday from the 1st to the 5th" : "day from the 1st to the 31st"}`,
    );
  return isOfWeekday ? { first: 7 * nth - 6, last: 7 * nth } : { first: nth, last: nth };
}

function parseDayNumber(date: string): number {
  const midnight = new Date(`${date}T00:00Z`);
  if (!midnight.toJSON()?.startsWith(date)) throw new InputError(`must have a date that exists, and ${date} does not`);
  return midnight.getTime() / DAY;
}

function timeOfDay(hour: string, minute: string): number {
  const time = (Number(hour) * 60 + Number(minute)) * MINUTE;
  if (Number(minute) > 59 || time > DAY) throw new InputError("must have times from 00:00 to 24:00");
  return time;
}

function parseDays(text: string): number[] {
  return text
    .split(/[\s,]+/)
    .filter(Boolean)
    .flatMap((range) => {
      const [first = 0, last = first, extra] = range.split("-").map(parseDay);
      if (extra !== undefined) throw new InputError(SHAPE);
      return weekdaysBetween(first, last);
    });
}

function parseDay(name: string): number {
  const day = WEEKDAYS.findIndex((full) => name.length >= 3 && full.toLowerCase().startsWith(name.toLowerCase()));
  if (day === -1) throw new InputError(SHAPE);
  return day;
}

/** 1 January 1970 was a Thursday. */
const weekdayOf = (day: number): number => (((day + 4) % 7) + 7) % 7;

export function inWindows(windows: readonly Window[], at: number, zone: Zone): boolean {
  if (windows.length === 0) return false;
  const wall = toWall(at, zone);
  const today = Math.floor(wall / DAY);
  return windows.some((window) =>
    [today, today - 1].some(
      (day) => startsOn(window, day) && wall >= day * DAY + window.start && wall < day * DAY + window.end,
    ),
  );
}

function startsOn({ days, date, ofMonth }: Window, day: number): boolean {
  if (!days.includes(weekdayOf(day))) return day === date;
  if (!ofMonth) return true;
  const number = new Date(day * DAY).getUTCDate();
  return number >= ofMonth.first && number <= ofMonth.last;
}

/** When `inWindows` next gives the other answer, or `undefined` if it never does. */
export function nextEdge(windows: readonly Window[], at: number, zone: Zone): number | undefined {
  const inside = inWindows(windows, at, zone);
  const times = windows.flatMap(({ start, end }) => [start, end]);
  // Two weeks, since a clock that goes forward can skip the whole of a weekly window.
  // A fifth Sunday may be four months away, and the next likewise.
  const horizon = (windows.some(({ ofMonth }) => ofMonth) ? 250 : 15) * DAY;
  for (let edge = at; edge < at + horizon; ) {
    const wall = toWall(edge, zone);
    const next = edge + Math.min(DAY, ...times.map((time) => DAY - ((wall - time) % DAY)));
    edge = clockChange(edge, next, zone) ?? next;
    if (inWindows(windows, edge, zone) !== inside) return edge;
  }
  // The weekly windows never change the answer, so only a later date can.
  const eves = windows.flatMap(({ date }) => (date === undefined ? [] : [fromWall((date - 1) * DAY, zone)]));
  const later = eves.filter((eve) => eve > at);
  return inside || later.length === 0 ? undefined : nextEdge(windows, Math.min(...later), zone);
}

/** The parts of that time which are in the windows. */
export function stretchesBetween(windows: readonly Window[], from: number, to: number, zone: Zone): Stretch[] {
  const stretches: Stretch[] = [];
  for (let since = from; windows.length > 0 && since < to; ) {
    const until = Math.min(nextEdge(windows, since, zone) ?? to, to);
    if (inWindows(windows, since, zone)) stretches.push({ since, until });
    since = until;
  }
  return stretches;
}

/** The time that the window is open now, or else will be next. It has no `until` if it never closes. */
export function presentOrNext(window: Window, at: number, zone: Zone): { since: number; until?: number } | undefined {
  const since = inWindows([window], at, zone)
    ? stretchesBetween([window], at - 7 * DAY, at + 1, zone).at(-1)?.since
    : nextEdge([window], at, zone);
  return since === undefined ? undefined : { since, until: nextEdge([window], since, zone) };
}

export function formatWindows(windows: readonly Window[]): string {
  return windows.map((window) => window.text).join(", ");
}
