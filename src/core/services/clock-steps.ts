/** What becomes of stored times when the clock is set back. */
import { DAY, SECOND } from "../../time/duration.ts";
import { setMaintenanceBack } from "../incidents/ad-hoc-maintenance.ts";
import { type Snapshot, type Transaction, tickOf } from "../model/snapshot.ts";
import type { SetBack } from "../model/state.ts";

/** Stored times come from our own clock, so they get less leeway than those of other writers. */
const SMALLEST_STEP = 30 * SECOND;

/** The latest step back, which may be one that no run has seen yet. */
export function latestSetBack(snapshot: Snapshot): SetBack | undefined {
  const { state, now } = snapshot;
  const { lastRun = now } = state;
  if (lastRun <= now + SMALLEST_STEP) return state.setBack;
  // The old clock may have gone on for up to a tick after the last run.
  return { from: Math.max(lastRun + tickOf(snapshot), state.setBack?.from ?? 0), to: now };
}

/**
 * Moves what began "in the future" to now, so that nothing waits for the clock to catch up. Times that only pace
 * something need no such care: `elapsed` takes them for long past.
 */
export function followClock(tx: Transaction): void {
  const { state, now } = tx;
  const isAhead = (time: number): boolean => time > now + SMALLEST_STEP;
  const past = (time: number): number => (isAhead(time) ? now : time);

  for (const service of state.services.values()) {
    const { unwatchedSince, streak, incident, ending, action } = service;
    service.watchedSince = past(service.watchedSince);
    service.unwatchedSince = unwatchedSince && past(unwatchedSince);
    // As the clock caught up, that probe would come to seem recent, and put off the next.
    const own = service.check;
    if (own?.armed && isAhead(Math.max(own.armed.since, own.startedAt ?? now))) own.armed.since = now;
    // A clock that was days ahead must not use up an `at` that is still to come.
    if (own?.ranFor && isAhead(own.ranFor) && (own.startedAt ?? now) > now + DAY) own.ranFor = undefined;
    if (own && isAhead(own.startedAt ?? now)) own.startedAt = undefined;
    if (streak) streak.since = past(streak.since);
    if (incident) Object.assign(incident, { since: past(incident.since), statusSince: past(incident.statusSince) });
    if (ending) ending.at = past(ending.at);
    // They must go on counting toward the limit.
    if (action)
      action.attempts = action.attempts.map(({ at, end, ...rest }) => ({
        ...rest,
        at: past(at),
        end: end && { ...end, at: Math.min(end.at, now) },
      }));
  }
  setMaintenanceBack(tx, isAhead);

  if (state.lastRun === undefined || !isAhead(state.lastRun)) return;
  const step = state.lastRun - now;
  const holders = [...[...state.services.values()].map(({ check }) => check), ...state.channels.values()];
  for (const holder of holders) if (holder?.claim) holder.claim.deadline -= step;
  state.setBack = latestSetBack(tx);
  state.coverage = state.coverage.filter(([first]) => first <= now).map(([first, last]) => [first, past(last)]);
  if (state.gap && isAhead(state.gap.until)) state.gap = undefined;
  state.previousRun &&= Math.min(state.previousRun, now);
  state.lastRun = now;
}
