/** Who probes what, and what a finished probe does to the state. */

import { cut, keepEnds } from "../../text/text.ts";
import { MAX_DURATION, MINUTE } from "../../time/duration.ts";
import type { Observation } from "../incidents/incidents.ts";
import { inMaintenance } from "../incidents/maintenance.ts";
import { noteProof } from "../incidents/proof.ts";
import { type CheckConfig, policyOf } from "../model/config.ts";
import { measureOf } from "../model/measure.ts";
import type { ServiceRecord } from "../model/record.ts";
import type { Result } from "../model/result.ts";
import type { CheckState, Claim, Service } from "../model/service.ts";
import { newId, type Snapshot, type Transaction, tickOf } from "../model/snapshot.ts";
import { type DueReason, isEnabled, nextExpected, timeDue } from "../schedule/due.ts";
import { gapBefore } from "./coverage.ts";
import { observe } from "./observe.ts";
import { enrol } from "./sync.ts";

/** A check that one run has claimed, to probe it. */
export interface ClaimedCheck<C extends CheckConfig = CheckConfig> {
  check: C;
  token: string;
  reason: DueReason;
  /** The start of the run. */
  at: number;
  /** The time of its `at` or `schedule` that this probe is for. */
  timedFor?: number;
  /** What the check remembered when it was claimed. */
  before: CheckState;
}

const VALUE_KEPT = 500;
const VALUE_SHARED = 10_000;
const EARLIER_SHARED = 30_000;
const REASONS_KEPT = 4000;

export function claim<C extends CheckConfig>(
  tx: Transaction,
  check: C,
  reason: DueReason,
  holder: Omit<Claim, "token">,
  at: number,
): ClaimedCheck<C> {
  const { own } = enrol(tx, check);
  const token = newId(tx);
  own.claim = { token, wakes: own.wake?.count ?? 0, ...holder };
  return {
    check,
    token,
    reason,
    at,
    timedFor: check.grace === undefined ? undefined : timeDue(tx, check),
    before: { ...own },
  };
}

/** The network is often not back yet when a host wakes, so a failure that is new then needs a second look. */
export function needsConfirming(snapshot: Snapshot, { streak }: Service, { status }: Result, at: number): boolean {
  return status !== "ok" && (streak?.status ?? "ok") === "ok" && gapBefore(snapshot, at) !== undefined;
}

/** The claimed check's service, unless the check was changed, removed or taken over meanwhile. */
export function findClaimed(
  { state }: Transaction,
  { check, token }: ClaimedCheck,
): { service: Service; own: CheckState } | undefined {
  const service = state.services.get(check.id);
  return service?.check?.claim?.token === token ? { service, own: service.check } : undefined;
}

export function noteResult(
  tx: Transaction,
  service: Service,
  own: CheckState,
  result: Result,
  at: number,
  duration: number,
  seenAs: Partial<Pick<Observation, "decisive" | "results" | "message">> = {},
): void {
  const lasting = lastingFailure(tx, service, own, result);
  const { status, message } = lasting ?? result;
  observe(tx, service, {
    at,
    status,
    message,
    items: result.items,
    // A failure that stands has been counted, unless it was still to be confirmed.
    results: lasting && service.streak?.count ? 0 : 1,
    ...seenAs,
  });
  if (policyOf(tx.config, service.id).action) noteProof(service, own, result, at, seenAs.results !== 0);
  own.last = {
    at,
    status,
    message,
    value: result.value && cut(result.value, VALUE_KEPT),
    amount: measureOf(result)?.amount,
    duration,
  };
  if (status === "ok") own.lastSuccess = at;
  own.abandoned = undefined;
}

/**
 * An inconclusive result lets the last failure stand. Short of an incident, that must not hide trouble that the result
 * does show, nor bring back a failure that maintenance excused.
 */
function lastingFailure(
  snapshot: Snapshot,
  service: Service,
  { last }: CheckState,
  result: Result,
): CheckState["last"] {
  if (!result.inconclusive || !last || last.status === "ok") return undefined;
  const stands = service.incident || (result.status === "ok" && !inMaintenance(snapshot, service.id, last.at));
  return stands ? last : undefined;
}

/** The value that a `context` shows. Mail is a value only in the probe that finds it, so the latest such news is kept. */
export function sharedAfter(
  before: CheckState["shared"],
  { value }: Result,
  at: number,
  isNews?: boolean,
): CheckState["shared"] {
  if (!value) return before?.isNews ? before : undefined;
  const earlier = isNews && before?.isNews ? [...(before.earlier ?? []), { at: before.at, value: before.value }] : [];
  while (earlier.reduce((sum, one) => sum + one.value.length, 0) > EARLIER_SHARED) earlier.shift();
  return { at, value: keepEnds(value, VALUE_SHARED), isNews, earlier: earlier.length > 0 ? earlier : undefined };
}

/** Asks the next run to probe the check. The reasons of earlier wakes that no run has taken are kept. */
export function addWake(own: CheckState, reason: string | undefined): void {
  const count = own.wake?.count ?? 0;
  const earlier = count > (own.claim?.wakes ?? 0) ? own.wake?.reason : undefined;
  const reasons = new Set([...(earlier?.split("; ") ?? []), ...(reason?.split("; ") ?? [])]);
  own.wake = { count: count + 1, reason: keepEnds([...reasons].join("; "), REASONS_KEPT) || undefined };
}

/** Removes the wakes that the claim answers. One that came during the probe is left for the next run. */
export function useWakes(own: CheckState): void {
  if (!own.claim || !own.wake) return;
  own.wake.count -= own.claim.wakes;
  own.claim.wakes = 0;
  if (own.wake.count <= 0) own.wake = undefined;
}

export function finishClaim(own: CheckState, { check, reason, at }: ClaimedCheck): void {
  useWakes(own);
  own.claim = undefined;
  if (reason !== "recheck") Object.assign(own, { startedAt: at, probed: check.probeFingerprint });
}

/** The public record of a check that is on and has run. */
export function recordOf(snapshot: Snapshot, check: CheckConfig): ServiceRecord | undefined {
  const own = snapshot.state.services.get(check.id)?.check;
  if (!own?.last || !isEnabled(snapshot, check)) return undefined;
  const { at, status, message, duration } = own.last;
  const next = nextExpected(snapshot, check);
  return {
    kind: "check",
    lastRun: at,
    lastSuccess: own.lastSuccess,
    nextExpected: next === Infinity ? undefined : next,
    // A check that has had its one run never goes stale.
    maxAge: next === Infinity ? MAX_DURATION : undefined,
    status,
    detail: message,
    tick: tickOf(snapshot),
    duration,
  };
}

/** Puts off the deadlines of `owner`'s claims on these checks, which wait for a call of this `timeout` and are not stuck. */
export function extendClaims({ state, now }: Transaction, ids: Iterable<string>, owner: string, timeout: number): void {
  for (const id of ids) {
    const claim = state.services.get(id)?.check?.claim;
    if (claim?.owner === owner && claim.deadline < now + timeout + MINUTE) claim.deadline = now + timeout + 2 * MINUTE;
  }
}
