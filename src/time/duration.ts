import { InputError } from "../text/errors.ts";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Longer than anyone means, and short enough that every sum of times is still a date. */
export const MAX_DURATION = 36_500 * DAY;

const UNITS: [string[], number][] = [
  [["ms"], 1],
  [["s", "sec", "secs", "second", "seconds"], SECOND],
  [["m", "min", "mins", "minute", "minutes"], MINUTE],
  [["h", "hr", "hrs", "hour", "hours"], HOUR],
  [["d", "day", "days"], DAY],
  [["w", "week", "weeks"], 7 * DAY],
];

/** Milliseconds of "90s", "1h30m", "1.5 hours". */
export function parseDuration(text: string): number {
  let total = 0;
  const spelt = text.trim().toLowerCase();
  const rest = spelt.replace(/(\d+(?:\.\d+)?)\s*([a-z]+)\s*/gy, (part, amount: string, unit: string) => {
    const size = UNITS.find(([names]) => names.includes(unit))?.[1];
    if (size === undefined) return part;
    total += Number(amount) * size;
    return "";
  });
  if (rest !== "" || spelt === "") throw new InputError('must be a duration with its unit, such as "90s" or "1h30m"');
  if (total > MAX_DURATION) throw new InputError("must be under 100 years");
  return Math.round(total);
}

const SPOKEN = [
  { name: "d", size: DAY },
  { name: "h", size: HOUR },
  { name: "min", size: MINUTE },
  { name: "s", size: SECOND },
  { name: "ms", size: 1 },
];

/** "5 h 12 min": the largest unit, and the next if it is not zero. `parseDuration` reads it back. */
export function formatDuration(ms: number, units = 2): string {
  let rest = Math.max(0, Math.round(ms));
  const first = SPOKEN.findIndex(({ size }) => rest >= size);
  if (first === -1) return "0 s";
  if (units === 2 && rest >= SECOND && rest < MINUTE) return `${Math.floor(rest / 10) / 100} s`;
  const parts: string[] = [];
  for (const { name, size } of SPOKEN.slice(first, first + units)) {
    if (rest >= size) parts.push(`${Math.floor(rest / size)} ${name}`);
    rest %= size;
  }
  return parts.join(" ");
}

/** How long something lasted is rounded down, wherever it is shown, so that it never overstates. */
export function wholeSeconds(ms: number): number {
  return Math.floor(ms / SECOND);
}

export function formatLasted(ms: number, units = 2): string {
  return formatDuration(wholeSeconds(ms) * SECOND, units);
}

/** "5 h ago", "just now", "in 3 min". */
export function formatAge(ms: number): string {
  if (Math.abs(ms) < SECOND) return "just now";
  return ms < 0 ? `in ${formatDuration(-ms, 1)}` : `${formatDuration(ms, 1)} ago`;
}

/** How far ahead a stored time may lie before we conclude that the clock was set back. */
export const CLOCK_TOLERANCE = 5 * MINUTE;

/** Time since `then`. A time that never was, or that lies well ahead, is long past: waiting for it would be silence. */
export function elapsed(then: number | undefined, now: number): number {
  return then === undefined || then > now + CLOCK_TOLERANCE ? Infinity : now - then;
}

/** Whether `period` is over, with enough slack that a scheduler's jitter never skips a probe. */
export function hasPassed(period: number, since: number | undefined, now: number): boolean {
  return elapsed(since, now) >= period - Math.min(period / 4, 20 * SECOND);
}
