/** `fail_on`: so many matching lines in so long a time. A line counts from the run that read it. */
import * as v from "valibot";
import { InputError } from "../../text/errors.ts";
import { plural } from "../../text/text.ts";
import { elapsed, formatDuration, parseDuration } from "../../time/duration.ts";
import { countLines } from "./tally.ts";

export const HitSchema = v.object({ at: v.number(), count: v.number() });
type Hit = v.InferOutput<typeof HitSchema>;

interface Rate {
  lines: number;
  period: number;
}

export function toRate(written: string): Rate {
  const [, lines, time] = /^\s*([1-9]\d*) +in +(\d.*[a-z])\s*$/i.exec(written) ?? [];
  const period = time ? parseDuration(time) : 0;
  if (period <= 0) throw new InputError('must be a number of lines and a duration, such as "5 in 10m"');
  return { lines: Number(lines), period };
}

/** Gives the hits to remember and, if the rate is reached, what was seen. */
export function judgeRate(
  rate: Rate | undefined,
  earlier: Hit[],
  count: number,
  now: number,
): { hits?: Hit[]; excess?: string } {
  if (!rate) return {};
  const hits = [...earlier, { at: now, count }].filter((hit) => hit.count > 0 && elapsed(hit.at, now) < rate.period);
  const total = countLines(hits);
  if (total < rate.lines) return { hits };
  return {
    hits,
    excess: `${plural(total, "matching line")} in ${formatDuration(rate.period)} (fails at ${rate.lines})`,
  };
}
