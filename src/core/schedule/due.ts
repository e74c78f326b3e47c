/** Which checks a run probes, and when the others come next. */

import { nextScheduled } from "../../time/cron.ts";
import { elapsed, SECOND } from "../../time/duration.ts";
import { nextEdge } from "../../time/window.ts";
import { awaitsResult } from "../incidents/actions.ts";
import { escalationTime } from "../incidents/escalation.ts";
import { holdOn, isQuiet, isRouted } from "../incidents/holds.ts";
import { isUndecided } from "../incidents/incidents.ts";
import { inMaintenance } from "../incidents/maintenance.ts";
import { backOffAfter } from "../model/attempts.ts";
import { type ChannelConfig, type CheckConfig, isInActiveHours } from "../model/config.ts";
import type { CheckState, Service } from "../model/service.ts";
import { type Snapshot, tickOf } from "../model/snapshot.ts";
import { isIntervalOver } from "./pace.ts";

/** A `recheck` is an extra look that an alert or `on_fail` waits for. It moves no schedule and calls no agent. */
export type DueReason = "wake" | "forced" | "new" | "changed" | "schedule" | "undecided" | "recheck";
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
  for (const check of checks) {
    const decision = decideOne(snapshot, check, force);
    decisions.set(check, decision);
    if (check.rotation === undefined || !decision.due || !["new", "schedule"].includes(decision.reason)) continue;
    const leader = leaders.get(check.rotation);
    const leads = !leader || dueAt(snapshot, check) < dueAt(snapshot, leader);
    if (leads) leaders.set(check.rotation, check);
    const passedOver = leads ? leader : check;
    if (passedOver) decisions.set(passedOver, extraProbe(snapshot, passedOver) ?? { due: false, reason: "rotation" });
  }
  return decisions;
}

function decideOne(snapshot: Snapshot, check: CheckConfig, force: boolean): DueDecision {
  const own = stateOf(snapshot, check);
  if (!isEnabled(snapshot, check)) return { due: false, reason: "off" };
  if (own?.claim) return { due: false, reason: "running" };
  if (own?.wake) return { due: true, reason: "wake" };
  if (force) return { due: true, reason: "forced" };
  if (!isInActiveHours(check, snapshot.now, snapshot.config.zone)) return { due: false, reason: "active hours" };
  if (check.isLimited && isBackingOff(snapshot, check)) return { due: false, reason: "back-off" };
  if (check.at !== undefined || check.waitsForSchedule) {
    if (dueAt(snapshot, check) <= snapshot.now) return { due: true, reason: "schedule" };
    return extraProbe(snapshot, check) ?? { due: false, reason: "schedule" };
  }
  if (own?.startedAt === undefined) return { due: true, reason: "new" };
  const scheduled =
    check.schedule === undefined
      ? isIntervalOver(check.every, own.startedAt, snapshot.now, snapshot.config.tick) || check.every === 0
      : dueAt(snapshot, check) <= snapshot.now;
  if (scheduled) return { due: true, reason: "schedule" };
  if (own.probed !== check.probeFingerprint && !check.isLimited) return { due: true, reason: "changed" };
  return extraProbe(snapshot, check) ?? { due: false, reason: "schedule" };
}

function extraProbe(snapshot: Snapshot, check: CheckConfig): DueDecision | undefined {
  const service = snapshot.state.services.get(check.id);
  if (!service?.check) return undefined;
  if (isUndecided(snapshot, service)) return { due: true, reason: "undecided" };
  const isActedOn = awaitsResult(snapshot, service) && canRecheck(snapshot, service);
  return isActedOn || isAwaited(snapshot, check) ? { due: true, reason: "recheck" } : undefined;
}

/** Whether an alert is waiting for an extra probe of this check. */
export function isAwaited(snapshot: Snapshot, { id }: CheckConfig): boolean {
  const service = snapshot.state.services.get(id);
  if (!service?.check) return false;
  const { wanted, held } = service.check;
  if (wanted || (held && isReleased(snapshot, service))) return canRecheck(snapshot, service);
  return snapshot.config.channels.some((channel) => isOutdatedFor(snapshot, service, channel));
}

/** A failure in maintenance has opened no incident, so its probe does not wait for the other holds to end too. */
function isReleased(snapshot: Snapshot, service: Service): boolean {
  return service.incident ? !holdOn(snapshot, service) : !inMaintenance(snapshot, service.id);
}

/**
 * Whether the channel's `after` or quiet hours have ended since the last probe, so that its alert needs a fresh one.
 */
export function isOutdatedFor(snapshot: Snapshot, service: Service, channel: ChannelConfig): boolean {
  const last = service.incident && service.check?.last;
  if (!last || !isRouted(snapshot, service, channel)) return false;
  const wasTooYoung = escalationTime(snapshot, service, channel, last.at) !== undefined;
  const hasWaited = wasTooYoung || (channel.style !== "repeat" && isQuiet(snapshot, service, channel, last.at));
  if (!hasWaited || escalationTime(snapshot, service, channel) !== undefined) return false;
  return !holdOn(snapshot, service, channel) && canRecheck(snapshot, service);
}

/** Whether an alert may wait for an extra probe of this service. */
export function canRecheck(snapshot: Snapshot, { id }: Service): boolean {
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
  const { startedAt: last, armed, ranFor } = stateOf(snapshot, check) ?? {};
  if (check.at !== undefined) return ranFor === check.at ? Infinity : check.at;
  if (check.waitsForSchedule)
    return dueAfter(snapshot, check, Math.max(last ?? 0, armed?.since ?? last ?? snapshot.now));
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
  const due = Math.max(snapshot.now, dueAt(snapshot, check), check.isLimited ? backOffEnd(snapshot, check) : -Infinity);
  return whenActive(snapshot, check, due);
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
