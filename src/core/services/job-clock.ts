/** A job's turns. Its schedule is read in its own `timezone`, or else in the host's, as cron reads it. */
import { nextScheduled } from "../../time/cron.ts";
import { MINUTE } from "../../time/duration.ts";
import type { Expectation } from "../model/config.ts";

export const DEFAULT_GRACE = 15 * MINUTE;

/** A host whose clock is fast starts a job before its time. */
const EARLY_START = 3 * MINUTE;

export function nextTurn({ schedule, timezone }: Expectation, after: number): number {
  return schedule === undefined ? Infinity : nextScheduled(schedule, after, timezone);
}

/** The turn after the one that a start was for. A start just before a turn is for that one, unless the last is nearer. */
export function turnAfterStart(expectation: Expectation, start: number): number {
  const next = nextTurn(expectation, start);
  const isEarly = next - start <= EARLY_START && nextTurn(expectation, start - (next - start)) === next;
  return isEarly ? nextTurn(expectation, next) : next;
}
