/**
 * The time since which a result is needed. While a check's last result is older, what turns on it waits, and the check
 * is due. Nothing is stored for this: each time follows from the holds, the incidents and the results.
 */
import { DAY } from "../../time/duration.ts";
import type { Stretch } from "../../time/window.ts";
import { ackEnd } from "../incidents/acks.ts";
import { afterOf, escalationTime } from "../incidents/escalation.ts";
import { dependenciesOf, holdOn, isDown, isRouted, quietBetween } from "../incidents/holds.ts";
import { inMaintenance, maintenanceBetween } from "../incidents/maintenance.ts";
import { failsTooOften } from "../incidents/tally.ts";
import { type ChannelConfig, policyOf } from "../model/config.ts";
import type { Service } from "../model/service.ts";
import type { Snapshot } from "../model/snapshot.ts";

/** Any result will do. */
const ANY = -Infinity;
/** No result so far will do. */
export const NEXT = Infinity;
/** Every window comes round within this. */
const LOOK_BACK = 8 * DAY;

export function isOlder({ check }: Service, needed: number): boolean {
  return (check?.last?.at ?? ANY) < needed;
}

/**
 * For an incident to open or close: the next result, while a few more will decide it. An incident from
 * `fail_after = "3 of 10"` needs none: a burst of probes would push out the bad results, and prove nothing.
 */
export function neededToDecide(snapshot: Snapshot, service: Service): number {
  const { id, streak, incident } = service;
  if (!streak || (streak.status === "ok") === !incident) return ANY;
  const policy = policyOf(snapshot.config, id);
  if (incident) return failsTooOften(service, policy) ? ANY : NEXT;
  if (streak.count < policy.failAfter) return NEXT;
  // Only maintenance can have kept it from opening.
  return inMaintenance(snapshot, id) ? ANY : snapshot.now;
}

/** For an alert on this channel: a result from after all that kept the alert back. */
export function neededForAlert(snapshot: Snapshot, service: Service, channel: ChannelConfig): number {
  const { state, now } = snapshot;
  const last = service.check?.last;
  if (!last || !service.incident || !isRouted(snapshot, service, channel)) return ANY;
  if (holdOn(snapshot, service, channel) || escalationTime(snapshot, service, channel) !== undefined) return ANY;
  // An acknowledgement holds a reminder or an escalation, and no other first alert.
  const isTold = service.subscriptions.some((one) => one.channel === channel.name && one.phase === "alerted");
  const isAckAwaited = isTold || afterOf(snapshot, service, channel);
  return latest(snapshot, [
    // An escalation is due a moment early, so that a run which starts early does not miss it.
    Math.min(escalationTime(snapshot, service, channel, last.at) ?? ANY, now),
    isAckAwaited ? ackEnd(snapshot, service) : ANY,
    service.mute?.until,
    state.muteAll?.until,
    maintenanceEnded(snapshot, service.id, service),
    lastEnd(snapshot, service, (from, to) => quietBetween(snapshot, service, channel, from, to)),
    ...dependenciesOf(snapshot, service).map((dependency) => upAgainAt(snapshot, dependency, service)),
  ]);
}

/**
 * Of a dependency, to know whether it explains the dependent's incident: a result from when that was raised. One that is
 * down has to keep up with the dependent's results, since its recovery lets the alert go.
 */
export function neededOfDependency(snapshot: Snapshot, dependency: Service, { incident, resultAt }: Service): number {
  if (!incident) return ANY;
  if (dependency.streak?.status === "failed" && neededToDecide(snapshot, dependency) === NEXT) return NEXT;
  return latest(snapshot, [incident.raisedAt ?? incident.since, isDown(snapshot, dependency) ? resultAt : ANY]);
}

/** When the dependency last ceased to be down: it recovered, it eased, or its failure was no longer expected. */
function upAgainAt(snapshot: Snapshot, dependency: Service, dependent: Service): number {
  const { id, incident, ending, streak } = dependency;
  return latest(snapshot, [
    ending?.at,
    incident?.status === "degraded" && incident.revision > 0 ? incident.statusSince : ANY,
    streak && inMaintenance(snapshot, id, streak.since) ? streak.since : ANY,
    maintenanceEnded(snapshot, id, dependent),
  ]);
}

function maintenanceEnded(snapshot: Snapshot, id: string, probed: Service): number {
  return lastEnd(snapshot, probed, (from, to) => maintenanceBetween(snapshot, id, from, to));
}

/** The end of the latest stretch that has ended since the check's last result. */
function lastEnd(snapshot: Snapshot, { check }: Service, between: (from: number, to: number) => Stretch[]): number {
  const { now } = snapshot;
  const from = Math.max(check?.last?.at ?? now, now - LOOK_BACK);
  return latest(
    snapshot,
    between(from, now + 1).map(({ until }) => until),
  );
}

/** The latest of the times that have come. One that is ahead of the clock could not be met, and would silence an alert. */
function latest({ now }: Snapshot, times: (number | undefined)[]): number {
  return Math.max(ANY, ...times.map((time = ANY) => (time <= now ? time : ANY)));
}
