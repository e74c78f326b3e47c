/** Which checks a run probes, and when the others come next. */

import { nextScheduled } from "../../time/cron.ts";
import { elapsed, SECOND } from "../../time/duration.ts";
import { nextEdge } from "../../time/window.ts";
import { awaitsResult } from "../incidents/actions.ts";
import { dependenciesOf } from "../incidents/holds.ts";
import { backOffAfter } from "../model/attempts.ts";
import { type CheckConfig, isInActiveHours, isTimed } from "../model/config.ts";
import type { CheckState, Service } from "../model/service.ts";
import { type Snapshot, tickOf } from "../model/snapshot.ts";
import { heldUntil } from "../model/trigger.ts";
import { isOlder, NEXT, neededForAlert, neededOfDependency, neededToDecide } from "./needed.ts";
import { isIntervalOver } from "./pace.ts";
import { pendingCall, retryAt } from "./retries.ts";

/** A `recheck` is an extra look that an alert or `on_fail` waits for. It moves no schedule and calls no agent. */
export type DueReason = "wake" | "forced" | "new" | "changed" | "schedule" | "undecided" | "recheck" | "retry";
type NotDueReason = "off" | "running" | "active hours" | "back-off" | "schedule" | "rotation";

export type DueDecision = { due: true; reason: DueReason } | { due: false; reason: NotDueReason };

/** Whether each check is due in a run that starts now. Of those due in one rotation, only the one due longest goes. */
export function decideDue<C extends CheckConfig>(
  snapshot: Snapshot,
  checks: Iterable<C>,
  force = false,
): Map<C, DueDecision> {
  const decisions = new Map<C, DueDecision>();
  const leaders = new Map<string, C>();
  const awaited = awaitedChecks(snapshot);
  for (const check of checks) {
    const decision = decideOne(snapshot, check, force, awaited);
    decisions.set(check, decision);
    if (check.rotation === undefined || !decision.due || !["new", "schedule"].includes(decision.reason)) continue;
    const leader = leaders.get(check.rotation);
    const leads = !leader || dueAt(snapshot, check) < dueAt(snapshot, leader);
    if (leads) leaders.set(check.rotation, check);
    const passedOver = leads ? leader : check;
    if (passedOver)
      decisions.set(passedOver, extraProbe(snapshot, passedOver, awaited) ?? { due: false, reason: "rotation" });
  }
  return decisions;
}

function decideOne(snapshot: Snapshot, check: CheckConfig, force: boolean, awaited: Set<string>): DueDecision {
  const own = stateOf(snapshot, check);
  if (!isEnabled(snapshot, check)) return { due: false, reason: "off" };
  if (own?.claim) return { due: false, reason: "running" };
  if (own?.wake) return { due: true, reason: "wake" };
  if (own?.pending && retryAt(snapshot, check) <= snapshot.now) return { due: true, reason: "retry" };
  if (force) return { due: true, reason: "forced" };
  if (!isInActiveHours(check, snapshot.now, snapshot.config.zone)) return { due: false, reason: "active hours" };
  if (check.isLimited && isBackingOff(snapshot, check)) return { due: false, reason: "back-off" };
  if (heldUntil(check.policy, own?.trigger, snapshot.now) <= snapshot.now) return { due: true, reason: "retry" };
  if (check.at !== undefined || check.waitsForSchedule) {
    if (dueAt(snapshot, check) <= snapshot.now) return { due: true, reason: "schedule" };
    return extraProbe(snapshot, check, awaited) ?? { due: false, reason: "schedule" };
  }
  if (own?.startedAt === undefined) return { due: true, reason: "new" };
  const scheduled =
    check.schedule === undefined
      ? isIntervalOver(check.every, own.startedAt, snapshot.now, snapshot.config.tick) || check.every === 0
      : dueAt(snapshot, check) <= snapshot.now;
  if (scheduled || (check.schedule === undefined && isTimeStuck(snapshot))) return { due: true, reason: "schedule" };
  if (own.probed !== check.probeFingerprint && !check.isLimited) return { due: true, reason: "changed" };
  return extraProbe(snapshot, check, awaited) ?? { due: false, reason: "schedule" };
}

/** Where a step back of the clock cannot be saved, each run finds it anew, and no interval would ever end. */
function isTimeStuck(snapshot: Snapshot): boolean {
  return snapshot.canRemember === false && snapshot.now - (snapshot.state.setBack?.to ?? 0) < tickOf(snapshot);
}

function extraProbe(snapshot: Snapshot, { id, isLimited }: CheckConfig, awaited: Set<string>): DueDecision | undefined {
  const service = snapshot.state.services.get(id);
  if (!service?.check || isLimited) return undefined;
  if (neededToDecide(snapshot, service) === NEXT) return { due: true, reason: "undecided" };
  const isActedOn = awaitsResult(snapshot, service) && canRecheck(snapshot, service);
  return isActedOn || awaited.has(id) ? { due: true, reason: "recheck" } : undefined;
}

/** The ids of the checks of which the alerts of these services need a newer result. */
export function awaitedChecks(
  snapshot: Snapshot,
  services: Iterable<Service> = snapshot.state.services.values(),
): Set<string> {
  const awaited = new Set<string>();
  const need = (service: Service, since: number): void => {
    if (isAwaited(snapshot, service, since)) awaited.add(service.id);
  };
  for (const service of services) {
    if (service.recheck) need(service, service.recheck.since);
    if (!service.incident) {
      need(service, neededToDecide(snapshot, service));
      continue;
    }
    for (const channel of snapshot.config.channels) need(service, neededForAlert(snapshot, service, channel));
    for (const dependency of dependenciesOf(snapshot, service))
      need(dependency, neededOfDependency(snapshot, dependency, service));
  }
  return awaited;
}

/** Whether the service's last result is older than needed, and a probe can bring a newer one. */
export function isAwaited(snapshot: Snapshot, service: Service, needed: number): boolean {
  return isOlder(service, needed) && canRecheck(snapshot, service);
}

function canRecheck(snapshot: Snapshot, { id }: Service): boolean {
  const check = snapshot.config.checks.get(id);
  if (!check || check.isLimited || check.at !== undefined) return false;
  return isEnabled(snapshot, check) && isInActiveHours(check, snapshot.now, snapshot.config.zone);
}

export function isEnabled(snapshot: Pick<Snapshot, "state">, check: CheckConfig): boolean {
  return stateOf(snapshot, check)?.enabled ?? check.enabled;
}

export function stateOf({ state }: Pick<Snapshot, "state">, { id }: CheckConfig): CheckState | undefined {
  return state.services.get(id)?.check;
}

/** When its interval or schedule next makes it due. That may be in the past, and for most new checks is `-Infinity`. */
function dueAt(snapshot: Snapshot, check: CheckConfig): number {
  const { startedAt: last, armed, ranFor, pending } = stateOf(snapshot, check) ?? {};
  if (check.at !== undefined) return ranFor === check.at || pending?.due === check.at ? Infinity : check.at;
  if (check.waitsForSchedule)
    return dueAfter(snapshot, check, Math.max(last ?? 0, ranFor ?? 0, armed?.since ?? last ?? snapshot.now));
  return last === undefined || elapsed(last, snapshot.now) === Infinity ? -Infinity : dueAfter(snapshot, check, last);
}

function dueAfter({ config }: Snapshot, { schedule, every }: CheckConfig, start: number): number {
  return schedule === undefined ? start + every : nextScheduled(schedule, start, config.zone);
}

/** When its agent may be called again after errors: a pause on top of the check's own interval. */
function backOffEnd(snapshot: Snapshot, check: CheckConfig): number {
  const backoff = stateOf(snapshot, check)?.backoff;
  if (!backoff || elapsed(backoff.at, snapshot.now) === Infinity) return -Infinity;
  return dueAfter(snapshot, check, backoff.at) + backOffAfter(backoff.errors);
}

export function isBackingOff(snapshot: Snapshot, check: CheckConfig): boolean {
  // Two of the pauses are whole minutes, which a run that starts a moment early would miss.
  return backOffEnd(snapshot, check) - 5 * SECOND > snapshot.now;
}

/** The earliest time at which a run would probe it, or `Infinity`. */
export function nextDue(snapshot: Snapshot, check: CheckConfig): number {
  const held = heldUntil(check.policy, stateOf(snapshot, check)?.trigger, snapshot.now);
  const due = Math.max(
    snapshot.now,
    Math.min(dueAt(snapshot, check), held),
    check.isLimited ? backOffEnd(snapshot, check) : -Infinity,
  );
  return Math.min(whenActive(snapshot, check, due), Math.max(snapshot.now, retryAt(snapshot, check)));
}

/** The set time that a probe of the check would be for, if one has come. */
export function timeDue(snapshot: Snapshot, check: CheckConfig): number | undefined {
  const due = isTimed(check) ? dueAt(snapshot, check) : Infinity;
  // A call that is pending stays due, though the clock is set back to before its time.
  return pendingCall(snapshot, check)?.due ?? (Number.isFinite(due) && due <= snapshot.now ? due : undefined);
}

/** Whether it is a reminder that has been given. */
export function isSpent(snapshot: Snapshot, { id, at, isLimited }: CheckConfig): boolean {
  const service = snapshot.state.services.get(id);
  return isLimited && at !== undefined && service?.check?.ranFor === at && !service.incident;
}

/** The time by which a run will have come for it, if runs keep coming. Staleness counts from here. */
export function nextExpected(snapshot: Snapshot, check: CheckConfig): number {
  const tick = tickOf(snapshot);
  const started = stateOf(snapshot, check)?.startedAt ?? snapshot.now;
  const queue = (check.rotationSize - 1) * tick;
  if (dueAt(snapshot, check) === Infinity) return Infinity;
  const due = whenActive(snapshot, check, Math.max(nextDue(snapshot, check), started + tick));
  // A check that falls due just before the active hours end may find no run left in them.
  const lastChance = due + queue + tick;
  const missable = !isInActiveHours(check, lastChance, snapshot.config.zone);
  return (missable ? whenActive(snapshot, check, lastChance) : due) + queue;
}

function whenActive(snapshot: Snapshot, check: CheckConfig, at: number): number {
  return at === Infinity || isInActiveHours(check, at, snapshot.config.zone)
    ? at
    : (nextEdge(check.activeHours, at, snapshot.config.zone) ?? at);
}
