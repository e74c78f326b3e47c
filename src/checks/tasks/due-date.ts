/** Dates as people write them after a deadline's marker. */
import { DAY, HOUR, MINUTE, SECOND } from "../../time/duration.ts";
import { fromWall, type Zone } from "../../time/zone.ts";

export interface DueDate {
  /** The last instant that is still in time. */
  due: number;
  /** Whether a time of day was given. */
  timed: boolean;
}

/** `length` is how much of the text the date takes up. A fault finishes the sentence "The date …". */
type DateReading = (DueDate & { length: number }) | { fault: string };

const MONTHS = "january february march april may june july august september october november december".split(" ");

const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+/i;
/** In any language, between the date and the time. */
const ORG_WEEKDAY = /^ \p{L}{1,4}\.?(?=(?: [\d.+-][^<>]*)?>)/u;
/** Not 26-12-01, which may as well begin with its year. */
const YEAR_LAST = /^(?<first>\d\d?)(?<mark>[-/.])(?<second>\d\d?)[-/.](?<year>\d{4}|(?<!-)\d\d)(?!\d)/;
const DATES = [
  /^(?<year>\d{4})[-/.‐-–](?<month>\d\d?)[-/.‐-–](?<day>\d\d?)(?!\d)/,
  /^(?<month>[a-z]{3,9})\.?\s+(?<day>\d\d?)(?:st|nd|rd|th)?(?:,\s*|\s+)(?<year>\d{4})(?!\d)/i,
  /^(?<day>\d\d?)(?:st|nd|rd|th|\.)?(?:\s+of)?[\s-](?<month>[a-z]{3,9})\.?,?[\s-](?<year>\d{4})(?!\d)/i,
  /^(?<day>\d\d?)-(?<month>[a-z]{3,9})-(?<year>\d\d)(?!\d)/i,
  /^(?<day>\d\d?)\.? (?<month>[a-z]{3,9})\.? (?<year>\d\d)(?![\d:.]|\s?[ap]\.?m\b)/i,
  YEAR_LAST,
];
/** A number after a date is a time only if minutes, "am" or "pm" follow it. */
const LOOKS_LIKE_A_TIME = /\d\d?(?::\d|(?:\.\d\d)?\s?[ap]\.?m\b)/;
const BEFORE_TIME = /T|,?\s+(?:at\s+|@\s?)?/;
const HOURS_MINUTES_SECONDS = /(\d\d?)(?:[:.](\d\d)(?::(\d\d)(?:\.\d+)?)?)?/;
const AM_OR_PM = /\s?([ap])\.?m\b\.?/;
const TIME = new RegExp(
  `^(?:${BEFORE_TIME.source})(?=${LOOKS_LIKE_A_TIME.source})${HOURS_MINUTES_SECONDS.source}(?:${AM_OR_PM.source})?`,
  "i",
);
const UTC = /\s?(?:Z|UTC|GMT)\b/;
/** Hours of one digit count only after "UTC" or "GMT". */
const FROM_UTC = /\s?([+-])(\d\d|(?<=[CT].)\d)(?::?(\d\d))?(?![\d\p{L}])/u;
const OFFSET = new RegExp(`^(?:${UTC.source})?(?:${FROM_UTC.source})?`, "iu");
const RANGE_END = /^\s?[-–]\s?(\d\d?):\d\d/;
const ZONE_NAME = /^\s(?:[ECMP][SD]?T|[CEW]ES?T|[A-Z]{1,2}[SD]T)\b/;

const UNREADABLE = { fault: "is not a date such as 2031-04-05 or 2031-04-05 09:30" };

/** Reads the date at the start of `text`. One without a time lasts to the end of that day in `zone`. */
export function readDueDate(text: string, zone: Zone): DateReading {
  const weekday = WEEKDAY.exec(text)?.[0] ?? "";
  const date = DATES.map((form) => form.exec(text.slice(weekday.length))).find(Boolean);
  if (!date?.groups) return UNREADABLE;
  const midnight = readDay(date.groups);
  if (typeof midnight !== "number") return midnight;

  const length =
    weekday.length + date[0].length + (ORG_WEEKDAY.exec(text.slice(weekday.length + date[0].length))?.[0].length ?? 0);
  const rest = text.slice(length);
  const time = TIME.exec(rest);
  if (time) return readTime(time, midnight, length, zone);
  if (/^(?:[a-z]|[-/.:]\d|\s\d\d?[.h]\d\d\b)/i.test(rest)) return UNREADABLE;
  return { due: fromWall(midnight + DAY, zone) - 1, timed: false, length };
}

/** The dates of one column share an order: if 25/11/2026 is among them, 01/12/2026 becomes 2026-12-01. */
export function inOrderOfColumn(cells: string[]): string[] {
  const dates = cells.map((cell) => YEAR_LAST.exec(cell)?.groups);
  const isDayFirst = dates.some((date) => Number(date?.first) > 12);
  if (isDayFirst === dates.some((date) => Number(date?.second) > 12)) return cells;
  return cells.map((cell, row) => {
    const { first, second, year = "" } = dates[row] ?? {};
    if (!(Number(first) <= 12 && Number(second) <= 12)) return cell;
    return cell.replace(YEAR_LAST, [readYear(year), ...(isDayFirst ? [second, first] : [first, second])].join("-"));
  });
}

function readDay(parts: Record<string, string>): number | { fault: string } {
  const [first, second, year] = [Number(parts.first), Number(parts.second), readYear(parts.year ?? "")];
  // Those who write dots put the day first.
  if (first <= 12 && second <= 12 && first !== second && parts.mark !== ".")
    return { fault: "is ambiguous: write year-month-day" };
  const [likelyDay, likelyMonth] = second > 12 ? [second, first] : [first, second];
  const month = parts.month === undefined ? likelyMonth : readMonth(parts.month);
  const day = parts.day === undefined ? likelyDay : Number(parts.day);
  if (month === undefined) return UNREADABLE;
  const date = new Date(Date.UTC(year, month - 1, day));
  const exists = date.getUTCFullYear() === year && date.getUTCMonth() === month - 1;
  return exists ? date.getTime() : { fault: "is not a day that exists" };
}

function readYear(written: string): number {
  return Number(written) + (written.length === 2 ? 2000 : 0);
}

function readMonth(written: string): number | undefined {
  if (/^\d/.test(written)) return Number(written);
  return MONTHS.findIndex((name) => name.startsWith(written.toLowerCase())) + 1 || undefined;
}

function readTime(time: RegExpExecArray, midnight: number, dateLength: number, zone: Zone): DateReading {
  const [written, hours, minutes = 0, seconds = 0, half] = time;
  const hour = half ? (Number(hours) % 12) + (half.toLowerCase() === "p" ? 12 : 0) : Number(hours);
  const sinceMidnight = hour * HOUR + Number(minutes) * MINUTE + Number(seconds) * SECOND;
  const exists = sinceMidnight <= DAY && Number(minutes) < 60 && Number(seconds) < 60 && !(half && Number(hours) > 12);
  if (!exists) return { fault: "is not a time that exists" };

  const wall = midnight + sinceMidnight;
  const length = dateLength + written.length;
  const after = time.input.slice(written.length);
  // "09:30-10:30" is an hour in the morning, not a time in the Pacific. ISO 8601, with its T, knows no such ranges.
  const [range = "", lastHour] = RANGE_END.exec(after) ?? [];
  const isRange = Number(lastHour) >= hour && !/^T/i.test(written) && time[3] === undefined;
  if (isRange) return { due: fromWall(wall, zone), timed: true, length: length + range.length };

  const [suffix = "", sign, offsetHours = 0, offsetMinutes = 0] = OFFSET.exec(after) ?? [];
  const rest = after.slice(suffix.length);
  if (ZONE_NAME.test(rest)) return { fault: "names a zone by letters: write an offset such as -05:00" };
  if (/^:?\d/.test(rest) || Number(offsetHours) > 14) return UNREADABLE;
  const offset = (sign === "-" ? -1 : 1) * (Number(offsetHours) * HOUR + Number(offsetMinutes) * MINUTE);
  return { due: suffix ? wall - offset : fromWall(wall, zone), timed: true, length: length + suffix.length };
}
