/** The grammar of a time in a checklist, such as "every 30 minutes, Mon-Fri 9 AM - 9 PM". It reads all of a text, or none. */
import { InputError } from "../text/errors.ts";
import { DAY, HOUR, parseDuration } from "../time/duration.ts";
import { parseWindow } from "../time/window.ts";
import { isZone } from "../time/zone.ts";
import type { CalendarPace, SectionTiming, TimeSlot } from "./timing.ts";

const SYNONYMS: [RegExp, string][] = [
  [/[‐-―−]/g, "-"],
  [/\b([ap])\.m\b\.?/g, "$1m"],
  [/\b(12 )?noon\b/g, "12pm"],
  [/\bmidnight\b/g, "12am"],
  [/\bbetween ([\d: apm]+) and\b/g, "$1 -"],
  [/ ?(-|\b(to|through)\b) ?(?=\d|mon|tue|wed|thu|fri|sat|sun)/g, "-"],
  [/\b(weekdays?|m-f)\b/g, "mon-fri"],
  [/\bweekends?\b/g, "sat-sun"],
  [/\b(each|once (an?|per))\b/g, "every"],
  [/\bevery other\b/g, "every 2"],
  [/\bend of (the )?month\b/g, "monthly 31st"],
  [/\b(?:first|1st) (\w+day) of (the|every) month\b/g, "monthly $1"],
  [/\bof (the|every) month\b/g, "monthly"],
  [/\bquarterly\b/g, "every 3 months"],
  [/\b(hour|week|month|night)ly\b/g, "every $1"],
  [/\bdaily\b/g, "every day"],
  [/\btwice\b/g, "2 times"],
];

const hours = (start: number, end: number): TimeSlot => ({ start: start * HOUR, end: end * HOUR });
const PARTS: Record<string, TimeSlot> = {
  morning: hours(5, 12),
  afternoon: hours(12, 17),
  evening: hours(17, 24),
  night: hours(21, 29),
};

const ZONES = Object.entries({
  UTC: "utc|gmt",
  "America/New_York": "e[sd]?t|eastern",
  "America/Chicago": "cd?t|central",
  "America/Denver": "m[sd]?t|mountain",
  "America/Los_Angeles": "p[sd]?t|pacific",
  "Europe/Berlin": "ces?t",
  "Europe/London": "bst",
  "Asia/Singapore": "sgt",
  "Asia/Hong_Kong": "hkt",
  "Asia/Tokyo": "jst",
  "Asia/Seoul": "kst",
});

const WEEKDAY = "(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|mon|tues?|wed|thu(?:rs?)?|fri|sat|sun)";
const CLOCK = String.raw`\d\d?(?::\d\d)?(?: ?[ap]m)?`;
/** The first that fits is taken. */
const TERMS = {
  rate: String.raw`(?:\d-)?[1-9]\d? ?(?:x|times) (?:an?|per|every) (?:hour|day|week)`,
  pace: String.raw`every (?:\d[\d.]*(?:-\d+|\+)? ?[a-z]+(?: ?\d+ ?m(?:in)?)?|hour|day|week|month)`,
  days: `(?:every )?${WEEKDAY}(?:-${WEEKDAY})?`,
  part: `(?:every )?(?:${Object.keys(PARTS).join("|")})s?`,
  date: "(?:[12]?[1-9]|[123]0|31)(?:st|nd|rd|th)",
  range: `${CLOCK}-${CLOCK}`,
  clock: CLOCK,
  zone: `[a-z]{2,}(?:/[a-z_-]+){1,2}|(?:${ZONES.map(([, names]) => names).join("|")}|cst|ist)(?: time)?`,
  and: "and",
  filler: "at|on|in|the|from|only|anytime",
};
type Kind = keyof typeof TERMS | "other";
const KINDS: Kind[] = [...(Object.keys(TERMS) as Kind[]), "other"];
const TERM = new RegExp(
  `${Object.values(TERMS)
    .map((term) => String.raw`(${term})(?![\p{L}\p{N}]|:\d)`)
    .join("|")}|([^\\s,;:()[\\]/&]+)`,
  "gu",
);

export interface Term {
  kind: Kind;
  text: string;
}

export function termsOf(phrase: string): Term[] {
  const lower = phrase.toLowerCase().replace(/\s+/g, " ");
  const usual = SYNONYMS.reduce((text, [pattern, word]) => text.replace(pattern, word), lower);
  return [...usual.matchAll(TERM)]
    .map(([text, ...groups]) => ({ kind: KINDS[groups.findIndex(Boolean)] as Kind, text }))
    .filter(({ kind }) => kind !== "filler");
}

/** Days and hours each stand together, since a timing has the same hours on all its days. */
const MISFIT = /O|P.*P|Z.*Z|M.*M|D.*T.*D|T.*D.*T|D&[^D]|T&[^T]|(^|[^DT])&|&$|^[^T]*Z/;
const SHAPES: Partial<Record<Kind, string>> = {
  ...{ rate: "P", pace: "P", days: "D", date: "M", zone: "Z", and: "&" },
  ...{ part: "T", range: "T", clock: "T" },
};

const LONGEST_LINE = 300;
const FINAL_BRACKET = /[([]([^()[\]]*)[)\]]$/;
const LABELLED_BULLET = /^[-*+] +(?:\[ \] +)?([^:]+): +(.+)$/;

/** Without bold marks, emoji, a number before it, and a colon or hashes after it. */
export function plain(line: string): string {
  if (line.length > LONGEST_LINE) return "";
  return line.replace(/[*`~]|\b_+|_+\b/g, "").replace(/^[^\p{L}\p{N}([]*(\d+[.)] )?|[^\p{L}\p{N})\]]+$/gu, "");
}

/** A time counts as the whole heading or the whole of its final bracket, so a doubt never keeps a section back. */
export function readHeading(heading: string): SectionTiming | undefined {
  const text = plain(heading);
  return readTimePhrase(text) ?? readTimePhrase(FINAL_BRACKET.exec(text)?.[1] ?? "");
}

/** "- Email: every 30 minutes". */
export function readBullet(line: string): { label: string; timing: SectionTiming } | undefined {
  if (line.length > LONGEST_LINE || !line.includes(":")) return undefined;
  const [, label, time] = LABELLED_BULLET.exec(line.replace(/(?<!^)\*/g, "")) ?? [];
  const timing = time && readHowOften(time);
  return label && timing ? { label: plain(label), timing } : undefined;
}

/** A time that starts with how often. "Dentist: Monday 9 AM" only states a fact. */
export function readHowOften(phrase: string): SectionTiming | undefined {
  const [first] = termsOf(plain(phrase));
  return first?.kind === "rate" || first?.text.startsWith("every ") ? readTimePhrase(plain(phrase)) : undefined;
}

export function readTimePhrase(phrase: string): SectionTiming | undefined {
  const terms = termsOf(phrase);
  const shape = terms.map(({ kind }) => SHAPES[kind] ?? "O").join("");
  if (shape === "" || MISFIT.test(shape)) return undefined;
  return ifReadable(() => timingOf((kind) => terms.filter((term) => term.kind === kind).map(({ text }) => text)));
}

export function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function timingOf(all: (kind: Kind) => string[]): SectionTiming {
  const [[every], [rate], [date], [zone]] = [all("pace"), all("rate"), all("date"), all("zone")];
  // "Every 24 hours at 3 AM" is daily: counted from the last sending, it might never fall at 3.
  const interval = every === undefined ? undefined : paceOf(all("clock").length > 0 ? inDays(every) : every);
  const calendar = typeof interval === "object" ? interval : undefined;
  const names = all("days").map((text) => text.replace("every ", "").replace(/\b(\w{3})\w+/g, "$1"));
  const days = names.length > 0 ? [...new Set(parseWindow(names.join()).days)] : undefined;
  if (date && (calendar?.unit !== "month" || days)) throw new InputError("a date needs a month");

  const parts = all("part").map((text) => PARTS[text.replace(/^every |s$/g, "")] as TimeSlot);
  const times = all("clock").map((clock) => slotAt(clock, parts));
  const named = [...all("range").map(slotBetween), ...times];
  const slots = [...named, ...parts.filter((part) => !named.some((slot) => isNear(slot, part)))];

  // A span of hours or days says when the section applies. Anything else names an occasion.
  const isSpan = names.some((name) => name.includes("-"));
  const isOccasion = parts.length + times.length > 0 || (days !== undefined && !isSpan && named.length === 0);
  const isEachSlot =
    calendar?.count === 1 && (calendar.unit === "day" || (calendar.unit === "week" && days && !isSpan));
  const pace = isEachSlot ? "once" : (interval ?? (isOccasion ? "once" : rate && rateOf(rate)));
  const dayOfMonth = date === undefined ? undefined : Number.parseInt(date, 10);
  return { days, dayOfMonth, slots, pace: pace || undefined, ...(zone && zoneOf(zone)) };
}

/** Of "every 2-4 hours" the first number counts. */
function paceOf(text: string): number | CalendarPace {
  const length = text.replace(/^every |-\d+|\+/g, "").replace(/^(?=[a-z])/, "1 ");
  const [, count, name] = /^([1-9]\d{0,3}) ?(d|days?|w|weeks?|months?)$/.exec(length) ?? [];
  const unit = (["day", "week", "month"] as const).find((unit) => unit[0] === name?.[0]);
  return unit ? { count: Number(count), unit } : parseDuration(length);
}

function inDays(pace: string): string {
  return pace.replace(/ (\d+) ?h(ours|rs)?$/, (written, count) => (count % 24 === 0 ? ` ${count / 24} days` : written));
}

/** "2-4 times a day" is every 6 hours. */
function rateOf(text: string): number {
  return parseDuration(`1 ${text.split(" ").at(-1)}`) / Number(text.match(/\d+/g)?.at(-1));
}

const halfOf = (clock: string): string | undefined => /[ap]m/.exec(clock)?.[0];

/** As a window spells it. With no AM or PM, "7" could be either, and "5:00" is seldom meant for the night. */
function spell(clock: string, half = halfOf(clock)): string {
  const [hour, minute = "00"] = clock.match(/\d+/g) ?? [];
  if (half ? Number(hour) > 12 : !/^(0\d|[7-9]|\d\d):/.test(clock)) throw new InputError("it could be AM or PM");
  return `${half ? (Number(hour) % 12) + (half === "pm" ? 12 : 0) : hour}:${minute}`;
}

const timeOf = (clock: string, half?: string): number => parseWindow(`${spell(clock, half)}-24:00`).start;

/** A time lasts until the day ends, and at least an hour, since no check-in may fall on the minute itself. */
function slotAt(clock: string, parts: TimeSlot[]): TimeSlot {
  const from = (start: number): TimeSlot => ({ start, end: Math.max(DAY, start + HOUR) });
  const [part] = parts;
  if (!part || !/^([1-9]|1[0-2])(:\d\d)?$/.test(clock)) return from(timeOf(clock));
  const readings = ["am", "pm"].map((half) => from(timeOf(clock, half)));
  return readings.find((slot) => isNear(slot, part)) ?? from(timeOf(clock));
}

function slotBetween(range: string): TimeSlot {
  const [from = "", to = ""] = range.split("-");
  // "7-9 PM" begins in the evening, and "9-5 PM" in the morning.
  const shared = /^([1-9]|1[0-2])(:\d\d)?$/.test(from) ? halfOf(to) : undefined;
  const half = shared && timeOf(from, shared) > timeOf(to) ? { am: "pm", pm: "am" }[shared] : shared;
  const { start, end } = parseWindow(`${spell(from, half)}-${spell(to)}`);
  if (end > DAY && start < 13 * HOUR && !/m|^0/.test(to)) throw new InputError("it may end in the evening");
  return { start, end };
}

/** In "Morning (4 AM)" the time takes the place of the part. In "Morning and 6 PM" it does not. */
function isNear({ start }: TimeSlot, part: TimeSlot): boolean {
  return [start, start + DAY].some((time) => time >= part.start - 3 * HOUR && time < part.end + HOUR);
}

function zoneOf(text: string): Pick<SectionTiming, "zone" | "sharedZone"> {
  const name = text.replace(" time", "");
  if (name === "cst" || name === "ist") return { sharedZone: name };
  const zone =
    ZONES.find(([, names]) => new RegExp(`^(${names})$`).test(name))?.[0] ??
    name.replace(/(?<![a-z])[a-z]/g, (letter) => letter.toUpperCase());
  if (!isZone(zone)) throw new InputError("no such zone");
  return { zone };
}
