/** Intervals under a minute. */

import { elapsed, hasPassed, MINUTE, SECOND } from "../../time/duration.ts";
import type { Config } from "../model/config.ts";

/** How often `run --loop` starts a run. Without `tick`, that is the longest step that meets every short interval. */
export function loopTick({ tick, checks }: Config): number {
  if (tick !== undefined) return tick;
  const short = [...checks.values()].filter(({ every, schedule }) => schedule === undefined && every < MINUTE);
  return short.map(({ every }) => Math.ceil(every / SECOND) * SECOND).reduce(commonDivisor, MINUTE);
}

function commonDivisor(a: number, b: number): number {
  return b === 0 ? a : commonDivisor(b, a % b);
}

/** Whether a check's interval is over. The usual slack is made for cron, and would be several of the shorter ticks. */
export function isIntervalOver(every: number, since: number | undefined, now: number, tick = MINUTE): boolean {
  return tick < MINUTE ? elapsed(since, now) >= every - 0.45 * tick : hasPassed(every, since, now);
}
