/** When runs came, and when they did not. */
import { HOUR, MINUTE } from "../../time/duration.ts";
import { HISTORY_SPAN } from "../model/history.ts";
import { INTERVALS_KEPT, type Snapshot, type Transaction, tickOf } from "../model/snapshot.ts";
import type { Gap } from "../model/state.ts";

const MOST_STRETCHES = 1000;

/** Notes a whole run, for the tick and for telling "up" from "nobody was looking". */
export function noteRun(tx: Transaction): void {
  const { state, now } = tx;
  state.gap = latestGap(tx);
  const latest = state.coverage.at(-1);
  if (latest && isSteady(tx, latest[1])) latest[1] = Math.max(latest[1], now);
  else {
    // Age counts from the run before, since this one's clock may be years ahead.
    const kept = state.coverage.filter(([, last]) => (latest?.[1] ?? now) - last < HISTORY_SPAN);
    state.coverage = [...kept.slice(1 - MOST_STRETCHES), [now, now]];
  }
  if (state.lastRun !== undefined)
    state.intervals = [...(state.intervals ?? []), now - state.lastRun].slice(-INTERVALS_KEPT);
  state.previousRun = state.lastRun;
  state.lastRun = now;
}

/** The latest gap in runs, which may be one that a run would end now. It takes a known tick to miss one. */
export function latestGap(snapshot: Snapshot): Gap | undefined {
  const { config, state, now } = snapshot;
  const [first, last] = state.coverage.at(-1) ?? [now, now];
  const isTickKnown = config.tick !== undefined || last - first >= HOUR;
  const { gap: before } = state;
  if (!isTickKnown || isSteady(snapshot, last)) return before;
  const earlierSince = before && last - before.until <= HOUR ? before.since : undefined;
  return { since: last, until: now, earlierSince };
}

/** A run of a few named checks vouches for no time. But it looks at the jobs too, so it begins their grace after a gap. */
export function notePartialRun(tx: Transaction): void {
  const gap = latestGap(tx);
  if (gap?.since !== tx.state.gap?.since) tx.state.gap = gap;
}

/** All the times since the first run that no run vouches for, the oldest first. */
export function gapsInRuns(snapshot: Snapshot): Gap[] {
  const { state, now } = snapshot;
  const tick = tickOf(snapshot);
  return state.coverage.flatMap(([, last], index) => {
    const [until = isSteady(snapshot, last) ? last : now] = state.coverage[index + 1] ?? [];
    return last + tick < until ? [{ since: last + tick, until }] : [];
  });
}

/** The gap that ended with the run that started at `at`, if one did. */
export function gapBefore({ state: { gap } }: Snapshot, at: number): Gap | undefined {
  return gap && gap.since < at && at <= gap.until ? gap : undefined;
}

/** Whether a run now follows that one with no gap. A busy host can miss a few of the shortest ticks. */
export function isSteady(snapshot: Snapshot, lastRun: number): boolean {
  return snapshot.now - lastRun <= Math.max(3 * tickOf(snapshot), MINUTE);
}
