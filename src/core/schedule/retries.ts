/** A call that was due at a set time stays in the state until its agent has answered, or the user has had the plain text. */

import { elapsed, SECOND } from "../../time/duration.ts";
import { muteOn } from "../incidents/mutes.ts";
import { backOffAfter } from "../model/attempts.ts";
import type { CheckConfig } from "../model/config.ts";
import type { OwedCall, PendingCall } from "../model/service.ts";
import { type Snapshot, tickOf } from "../model/snapshot.ts";

/** A run that starts a moment early must not miss a pause of whole minutes. */
const EARLY = 5 * SECOND;

/** A reminder that was moved to another time is no longer owed for the old one. */
export function pendingCall({ state }: Pick<Snapshot, "state">, { id, at }: CheckConfig): PendingCall | undefined {
  const pending = state.services.get(id)?.check?.pending;
  return at === undefined || pending?.due === at ? pending : undefined;
}

/** When the pending call is tried next: after its back-off or at the end of its grace, and after any mute. */
export function retryAt(snapshot: Snapshot, check: CheckConfig): number {
  const pending = pendingCall(snapshot, check);
  if (!pending) return Infinity;
  const { at, tries, until = at } = pending;
  const paused = elapsed(at, snapshot.now) === Infinity ? -Infinity : Math.min(at + backOffAfter(tries), until) - EARLY;
  return Math.max(paused, muteOn(snapshot, snapshot.state.services.get(check.id) ?? {})?.until ?? -Infinity);
}

/**
 * The entry, with a try that starts now. Grace counts from the first, so a host that slept gets all of it. It ends
 * while there is still a run to come before an event starts.
 */
export function withTry(snapshot: Snapshot, check: CheckConfig, owed: OwedCall): PendingCall {
  const { now } = snapshot;
  const { tries = 0, until = now + (check.grace ?? 0) } = pendingCall(snapshot, check) ?? {};
  const lastChance = (owed.outdated?.at ?? Infinity) - tickOf(snapshot);
  return { ...owed, tries: tries + 1, at: now, until: Math.min(until, lastChance) };
}

export function hasHadLastTry({ at, until = Infinity }: PendingCall): boolean {
  return at >= until - EARLY;
}
