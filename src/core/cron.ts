import { Cron } from "croner";
import { MINUTE } from "./duration.ts";
import { InputError } from "./errors.ts";
import { fromWall, offsetAt, toWall, type Zone } from "./zone.ts";

const parsed = new Map<string, Cron>();

/** croner only ever sees wall times, so that the rules for clock changes are ours: those of Debian's cron. */
function nextWall(schedule: string, wall: number): number {
  const cron = parsed.get(schedule) ?? new Cron(schedule, { utcOffset: 0 });
  parsed.set(schedule, cron);
  return cron.nextRun(new Date(wall))?.getTime() ?? Infinity;
}

/** Returns the schedule if it is one that cron takes and that comes round. */
export function parseSchedule(text: string): string {
  const schedule = text.trim();
  let first: number | undefined;
  try {
    if (/^(@\w+|[^\s:]+(\s+[^\s:]+){4})$/.test(schedule)) first = nextWall(schedule, 0);
  } catch {
    // croner's own words name its internals.
  }
  if (first === undefined) throw new InputError('must be a cron expression of five fields, such as "0 3 * * *"');
  if (first === Infinity) throw new InputError("must name a date that exists");
  return schedule;
}

/** The first time after `after` that the schedule names. */
export function nextScheduled(schedule: string, after: number, zone: Zone): number {
  const followsClock = /^(\*|\S+\s+\*|@hourly)/.test(schedule);
  return followsClock ? nextOnClock(schedule, after, zone) : nextFixed(schedule, after, zone);
}

/** A fixed time happens once: late if the clock skips it, and not again if the clock repeats it. */
function nextFixed(schedule: string, after: number, zone: Zone): number {
  let wall = toWall(after, zone);
  do wall = nextWall(schedule, wall);
  while (fromWall(wall, zone) <= after);
  return fromWall(wall, zone);
}

/** With `*` for the minute or the hour, a schedule fires whenever the clock shows a match. */
function nextOnClock(schedule: string, after: number, zone: Zone, offset = offsetAt(after, zone)): number {
  const next = nextWall(schedule, after + offset) - offset;
  if (offsetAt(next, zone) === offset) return next;
  let [before, changed] = [Math.floor(after / MINUTE), next / MINUTE];
  while (changed - before > 1) {
    const middle = Math.floor((before + changed) / 2);
    if (offsetAt(middle * MINUTE, zone) === offset) before = middle;
    else changed = middle;
  }
  return nextOnClock(schedule, changed * MINUTE - 1, zone, offsetAt(changed * MINUTE, zone));
}
