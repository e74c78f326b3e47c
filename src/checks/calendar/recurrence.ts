/**
 * Recurrence rules (RFC 5545, 3.3.10), on wall times as zone.ts defines them.
 *
 * ical.js has an iterator, but it can only begin at a rule's first day, never returns from a rule such as
 * `FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30`, and gets week numbers and most uses of BYSETPOS wrong.
 *
 * rrule-temporal 2.3 reads the public calendars as well as this file does. In its place it adds 180 KB, and the larger
 * calendar of test/bench/files.mjs takes 1.5 times as long. For a lax rule such as `FREQ=DAILY;BYDAY=SU,-1FR`, what it
 * finds on a day depends on where the search began.
 */
import { DAY, HOUR, MINUTE, SECOND } from "../../time/duration.ts";

type Frequency = "SECONDLY" | "MINUTELY" | "HOURLY" | "DAILY" | "WEEKLY" | "MONTHLY" | "YEARLY";

type Part = `BY${"MONTH" | "WEEKNO" | "YEARDAY" | "MONTHDAY" | "HOUR" | "MINUTE" | "SECOND" | "SETPOS"}`;

/** Weekdays count from Sunday, 0. A negative position counts from the end. */
export interface Rule extends Partial<Record<Part, number[]>> {
  frequency: Frequency;
  interval: number;
  count?: number;
  weekStart: number;
  BYDAY?: { weekday: number; nth?: number }[];
}

/** From `start` up to, but not including, `end`. */
export interface TimeRange {
  start: number;
  end: number;
}

const WEEK = 7 * DAY;
const LENGTHS = { SECONDLY: SECOND, MINUTELY: MINUTE, HOURLY: HOUR, DAILY: DAY, WEEKLY: WEEK };
const TIME_PARTS = [
  ["BYHOUR", HOUR],
  ["BYMINUTE", MINUTE],
  ["BYSECOND", SECOND],
] as const;
/** Enough for a thousand years of days, and little enough that one rule cannot hold the thread for long. */
const MOST_STEPS = 400_000;

/** The times within `span` that a rule gives when it begins at `first`, in order. Where it ends is up to the span. */
export function expandRule(written: Rule, first: number, span: TimeRange): number[] {
  const rule = withDefaults(written, new Date(first));
  const { periodOf, startOf, slotLength } = periodsOf(rule);
  const offsets = offsetsInSlot(rule, first, slotLength);
  // Each period stands alone, so those before the span can be skipped, unless their times must be counted.
  const behind = rule.count === undefined ? Math.max(0, periodOf(span.start) - periodOf(first)) : 0;
  const firstPeriod = periodOf(first) + behind - (behind % rule.interval);

  const found: number[] = [];
  let left = rule.count ?? Infinity;
  let steps = 0;
  for (let period = firstPeriod; left > 0 && startOf(period) < span.end; period += rule.interval) {
    const slots = multiples(startOf(period), startOf(period + 1), slotLength);
    const allowed = slots.filter((slot) => allowsTime(rule, slot, slotLength) && allowsDay(rule, slot));
    const total = allowed.length * offsets.length;
    steps += Math.max(slots.length, total);
    if (steps > MOST_STEPS) throw new Error("its rule repeats too often to follow");
    let index = 0;
    for (const slot of allowed) {
      for (const offset of offsets) {
        const time = slot + offset;
        if (!isListed(rule.BYSETPOS, index++, total) || time < first) continue;
        if (left-- > 0 && time >= span.start && time < span.end) found.push(time);
      }
    }
  }
  return found;
}

/** A rule that names no day repeats on the day of its first time. */
function withDefaults(rule: Rule, first: Date): Rule {
  if (rule.BYDAY || rule.BYMONTHDAY || rule.BYYEARDAY) return rule;
  if (rule.frequency === "WEEKLY" || rule.BYWEEKNO) return { ...rule, BYDAY: [{ weekday: first.getUTCDay() }] };
  if (rule.frequency === "MONTHLY") return { ...rule, BYMONTHDAY: [first.getUTCDate()] };
  if (rule.frequency !== "YEARLY") return rule;
  return { ...rule, BYMONTHDAY: [first.getUTCDate()], BYMONTH: rule.BYMONTH ?? [first.getUTCMonth() + 1] };
}

/** Time cut into numbered periods of the rule's frequency. A period consists of slots: its days, or just itself. */
interface Periods {
  periodOf(wall: number): number;
  startOf(period: number): number;
  slotLength: number;
}

function periodsOf({ frequency, weekStart }: Rule): Periods {
  if (frequency === "MONTHLY" || frequency === "YEARLY") {
    const months = frequency === "YEARLY" ? 12 : 1;
    const monthOf = (date: Date): number => (date.getUTCFullYear() - 1970) * 12 + date.getUTCMonth();
    return {
      periodOf: (wall) => Math.floor(monthOf(new Date(wall)) / months),
      startOf: (period) => Date.UTC(1970, period * months),
      slotLength: DAY,
    };
  }
  const length = LENGTHS[frequency];
  const origin = frequency === "WEEKLY" ? startOfWeek(0, weekStart) : 0;
  return {
    periodOf: (wall) => Math.floor((wall - origin) / length),
    startOf: (period) => origin + period * length,
    slotLength: Math.min(length, DAY),
  };
}

/** Parts of the time of day that are finer than a slot multiply it. */
function offsetsInSlot(rule: Rule, first: number, slotLength: number): number[] {
  let offsets = [0];
  for (const [part, unit] of TIME_PARTS.filter(([, unit]) => unit < slotLength)) {
    const listed = [...new Set(rule[part] ?? [partOf(first, unit)])].sort((a, b) => a - b);
    offsets = offsets.flatMap((offset) => listed.map((value) => offset + value * unit));
  }
  return offsets;
}

/** The other parts of the time of day choose among slots. */
function allowsTime(rule: Rule, slot: number, slotLength: number): boolean {
  return TIME_PARTS.every(([part, unit]) => unit < slotLength || (rule[part]?.includes(partOf(slot, unit)) ?? true));
}

/** The hour, minute or second of a wall time. */
function partOf(wall: number, unit: number): number {
  const inDay = wall - Math.floor(wall / DAY) * DAY;
  return Math.floor(inDay / unit) % 60;
}

function allowsDay(rule: Rule, wall: number): boolean {
  const date = new Date(wall);
  if (rule.BYMONTH && !rule.BYMONTH.includes(date.getUTCMonth() + 1)) return false;
  if (rule.BYMONTHDAY && !isListed(rule.BYMONTHDAY, ...placeIn(monthAround(date), wall, DAY))) return false;
  if (rule.BYYEARDAY && !isListed(rule.BYYEARDAY, ...placeIn(yearAround(date), wall, DAY))) return false;
  if (rule.BYWEEKNO) {
    // A week belongs to the year that holds its fourth day.
    const middle = startOfWeek(wall, rule.weekStart) + 3 * DAY;
    if (!isListed(rule.BYWEEKNO, ...placeIn(yearAround(new Date(middle)), middle, WEEK))) return false;
  }
  return (
    rule.BYDAY?.some(({ weekday, nth }) => weekday === date.getUTCDay() && (!nth || isNth(rule, date, nth))) ?? true
  );
}

/** Whether this is, say, the second Monday of its month or year. */
function isNth({ frequency, BYMONTH }: Rule, date: Date, nth: number): boolean {
  if (frequency !== "MONTHLY" && frequency !== "YEARLY") return true;
  const within = frequency === "YEARLY" && !BYMONTH ? yearAround(date) : monthAround(date);
  return isListed([nth], ...placeIn(within, date.getTime(), WEEK));
}

/** Among the times in the span that lie whole steps from `wall`: which one it is, from 0, and how many there are. */
function placeIn(span: TimeRange, wall: number, step: number): [index: number, total: number] {
  const index = Math.floor((wall - span.start) / step);
  return [index, index + Math.ceil((span.end - wall) / step)];
}

function isListed(positions: number[] | undefined, index: number, total: number): boolean {
  return !positions || positions.includes(index + 1) || positions.includes(index - total);
}

function monthAround(date: Date): TimeRange {
  const [year, month] = [date.getUTCFullYear(), date.getUTCMonth()];
  return { start: Date.UTC(year, month), end: Date.UTC(year, month + 1) };
}

function yearAround(date: Date): TimeRange {
  return { start: Date.UTC(date.getUTCFullYear(), 0), end: Date.UTC(date.getUTCFullYear() + 1, 0) };
}

function startOfWeek(wall: number, weekStart: number): number {
  return (Math.floor(wall / DAY) - ((new Date(wall).getUTCDay() - weekStart + 7) % 7)) * DAY;
}

function multiples(start: number, end: number, step: number): number[] {
  const all: number[] = [];
  for (let value = start; value < end; value += step) all.push(value);
  return all;
}
