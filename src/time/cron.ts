import { Cron } from "croner";
import { attempt, InputError } from "../text/errors.ts";
import { DAY } from "./duration.ts";
import { clockChange, fromWall, offsetAt, toWall, type Zone } from "./zone.ts";

export const AT_BOOT = "@reboot";

const parsed = new Map<string, Cron>();

/** The next wall time after this one. */
type NextWall = (wall: number) => number;

/** croner only ever sees wall times, so that the rules for clock changes are ours: those of Debian's cron. */
function wallTimes(schedule: string, draw: Draw): NextWall {
  const key = `${draw} ${schedule}`;
  const cron = parsed.get(key) ?? compile(fieldsOf(schedule), draw);
  parsed.set(key, cron);
  return (wall) => cron.nextRun(new Date(wall))?.getTime() ?? Infinity;
}

/** A `-` in front only keeps cronie from logging the job. */
function fieldsOf(schedule: string): string[] {
  return schedule.replace(/^-/, "").split(/\s+/);
}

function compile(fields: string[], draw: Draw): Cron {
  const pattern = fields.length === 1 ? fields : FIELDS.map((field, at) => spellOut(fields[at] ?? "", field, draw));
  // cron takes the day of the month or that of the week, but both where either starts with `*`, even with a step.
  const domAndDow = [fields[2], fields[4]].some((field) => field?.startsWith("*"));
  return new Cron(pattern.join(" "), { utcOffset: 0, domAndDow });
}

/** Returns the schedule if it is one that cron takes and that comes round. */
export function parseSchedule(text: string): string {
  const schedule = text.trim();
  const fields = fieldsOf(schedule);
  if (fields.length === FIELDS.length) fields.forEach(checkField);
  else if (!/^@\w+$/.test(schedule) || !compiles(fields))
    throw new InputError('must be a cron expression of five fields, such as "0 3 * * *"');
  if (wallTimes(schedule, "first")(0) === Infinity) throw new InputError("must name a date that exists");
  return schedule;
}

function checkField(written: string, position: number): void {
  const field = FIELDS[position];
  if (!field || written === "*") return;
  const place = `has "${written}" for the ${field.name}`;
  if (spellOut(written, field, "any") === "")
    throw new InputError(
      `${place}, a range that runs backwards and so never comes; split it in two, as in "22-23,0-2"`,
    );
  if (written.includes(":") || !compiles(FIELDS.map((other) => (other === field ? written : "*"))))
    throw new InputError(`${place}, which takes ${field.lowest} to ${field.highest}, as in "*", "1,3", "1-5" or "*/2"`);
}

/** croner's own words for a fault name its internals. */
function compiles(fields: string[]): boolean {
  return attempt(() => compile(fields, "any").nextRun(new Date(0))) !== undefined;
}

/** A job may also run at boot, which sets it no deadline. */
export function parseJobSchedule(text: string): string {
  return text.trim() === AT_BOOT ? AT_BOOT : parseSchedule(text);
}

/** The first time after `after` that the schedule names, or `Infinity`. Of a random range, that is its end. */
export function nextScheduled(schedule: string, after: number, zone: Zone): number {
  const earliest = nextDrawn(schedule, "first", after, zone);
  return schedule.includes("~") && earliest < Infinity ? nextDrawn(schedule, "last", earliest - 1, zone) : earliest;
}

function nextDrawn(schedule: string, draw: Draw, after: number, zone: Zone): number {
  if (schedule === AT_BOOT) return Infinity;
  const followsClock = /^(-?\*|\S+\s+\*|@hourly)/i.test(schedule);
  const nextWall = wallTimes(schedule, draw);
  return followsClock ? nextOnClock(nextWall, after + 1, zone) : nextFixed(nextWall, after, zone);
}

/** A fixed time happens once: right after the change if the clock skips it, and not again if the clock repeats it. */
function nextFixed(nextWall: NextWall, after: number, zone: Zone): number {
  let wall = toWall(after, zone);
  do wall = nextWall(wall);
  while (fromWall(wall, zone) <= after);
  const next = fromWall(wall, zone);
  const skipped = toWall(next, zone) - wall;
  return skipped === 0 ? next : (clockChange(next - skipped, next, zone) ?? next);
}

/** With `*` for the minute or the hour, a schedule fires whenever the clock shows a match, at `from` or later. */
function nextOnClock(nextWall: NextWall, from: number, zone: Zone): number {
  const offset = offsetAt(from, zone);
  const next = nextWall(from - 1 + offset) - offset;
  // The first day is looked at by itself: a clock that is about to go back will show today's matches again.
  const change = (next > from + DAY && clockChange(from, from + DAY, zone)) || clockChange(from, next, zone);
  return change === undefined ? next : nextOnClock(nextWall, change, zone);
}

// The fields of a schedule as Debian's cron and cronie read them, spelt out for croner, which takes fewer forms.

interface CronField {
  name: string;
  lowest: number;
  highest: number;
  names?: string[];
}

/** In the order in which they are written. */
const FIELDS: readonly CronField[] = [
  { name: "minute", lowest: 0, highest: 59 },
  { name: "hour", lowest: 0, highest: 23 },
  { name: "day of the month", lowest: 1, highest: 31 },
  { name: "month", lowest: 1, highest: 12, names: "jan feb mar apr may jun jul aug sep oct nov dec".split(" ") },
  { name: "day of the week", lowest: 0, highest: 7, names: "sun mon tue wed thu fri sat".split(" ") },
];

/** For `0~30`, cronie draws one value of the range, and tells nobody which. */
type Draw = "first" | "last" | "any";

const ITEM = /^(?:\*|(?<first>\w*)(?:(?<join>[-~])(?<last>\w*))?)(?:\/(?<step>\d+))?$/;

/** A list of plain numbers, which is empty if all its ranges run backwards. What cron does not take stays as it is. */
function spellOut(written: string, field: CronField, draw: Draw): string {
  if (written === "*") return written;
  return written
    .split(",")
    .flatMap((item): (string | number)[] => valuesOf(item, field, draw) ?? [item])
    .join();
}

function valuesOf(item: string, field: CronField, draw: Draw): number[] | undefined {
  const parts = ITEM.exec(item)?.groups;
  if (!parts) return undefined;
  const { first, join, last, step } = parts;
  const isRandom = join === "~";
  const from = first === undefined || (isRandom && !first) ? field.lowest : numberOf(first, field);
  const isOpen = join ? isRandom && !last : first === undefined || step !== undefined;
  const to = isOpen ? field.highest : join ? numberOf(last ?? "", field) : from;
  const stride = Number(step ?? 1);
  if (from === undefined || to === undefined || stride === 0) return undefined;
  // Sunday is both 0 and 7, so "6-0" is the weekend.
  const end = field.highest === 7 && to === 0 && from > 0 ? 7 : to;
  const values = Array.from({ length: Math.floor((end - from) / stride) + 1 }, (_, index) => from + index * stride);
  if (!isRandom || draw === "any") return values;
  return draw === "first" ? values.slice(0, 1) : values.slice(-1);
}

function numberOf(word: string, { lowest, highest, names = [] }: CronField): number | undefined {
  const value = /^\d+$/.test(word) ? Number(word) : names.indexOf(word.toLowerCase()) + lowest;
  return value >= lowest && value <= highest ? value : undefined;
}
