import { inWindows, nextEdge, type Stretch, stretchesBetween, type Window } from "../../time/window.ts";
import { type ChannelConfig, isInActiveHours, policyOf } from "../model/config.ts";
import { hostId } from "../model/host-report.ts";
import type { Mute, Service } from "../model/service.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { ackOn } from "./acks.ts";
import { inMaintenance, maintenanceEnd } from "./maintenance.ts";
import { muteOn } from "./mutes.ts";
import { exclusionOf } from "./routing.ts";

/** Why a service's notices must wait. */
export type Hold =
  | { reason: "maintenance" }
  | { reason: "mute"; mute: Mute }
  | { reason: "dependency"; on: Service }
  | { reason: "quiet hours"; of: ChannelConfig[] };

/**
 * The first hold that applies on this channel. Without a channel, a dependency counts if it holds any of the service's
 * channels, and quiet hours count if they hold all of them.
 */
export function holdOn(snapshot: Snapshot, service: Service, channel?: ChannelConfig): Hold | undefined {
  if (inMaintenance(snapshot, service.id)) return { reason: "maintenance" };
  const mute = muteOn(snapshot, service);
  if (mute) return { reason: "mute", mute };
  const channels = channel ? [channel] : snapshot.config.channels.filter((one) => isRouted(snapshot, service, one));
  const isHeldBy = channel ? holdsAlert : holds;
  const failed = dependenciesOf(snapshot, service).find((dependency) =>
    channels.some((one) => isHeldBy(snapshot, dependency, service, one)),
  );
  if (failed) return { reason: "dependency", on: failed };
  const areQuiet = channels.length > 0 && channels.every((one) => isQuiet(snapshot, service, one));
  return areQuiet ? { reason: "quiet hours", of: channels } : undefined;
}

/**
 * Whether an incident that begins and ends in this hold is told afterwards. Quiet hours only delay. In the other holds
 * trouble is expected, so it may be worth a message but never a page.
 */
export function isToldAfter({ config }: Snapshot, { reason }: { reason: string }, { style }: ChannelConfig): boolean {
  return reason === "quiet hours"
    ? config.quietSummary !== false
    : config.quietSummary === true && style === "messages";
}

function isQuiet(snapshot: Snapshot, service: Service, channel: ChannelConfig): boolean {
  return inWindows(quietHoursOf(snapshot, channel), snapshot.now, snapshot.config.zone) && !isUrgent(snapshot, service);
}

/** The parts of that time in which the channel's quiet hours hold the service. */
export function quietBetween(
  snapshot: Snapshot,
  service: Service,
  channel: ChannelConfig,
  from: number,
  to: number,
): Stretch[] {
  return isUrgent(snapshot, service)
    ? []
    : stretchesBetween(quietHoursOf(snapshot, channel), from, to, snapshot.config.zone);
}

function quietHoursOf({ config }: Snapshot, channel: ChannelConfig): Window[] {
  return channel.quietHours ?? config.quietHours;
}

function holdsAlert(snapshot: Snapshot, dependency: Service, dependent: Service, channel: ChannelConfig): boolean {
  return holds(snapshot, dependency, dependent, channel) && speaksFor(snapshot, dependency, dependent);
}

/**
 * An urgent alert is held only while the dependency is being told in its place: not under a mute, nor under an ack that
 * came before the urgent trouble. The dependency explains the failure all the same, so `on_fail` stays held.
 */
export function speaksFor(snapshot: Snapshot, dependency: Service, dependent: Service): boolean {
  if (!dependent.incident || !isUrgent(snapshot, dependent) || inMaintenance(snapshot, dependency.id)) return true;
  const ack = ackOn(snapshot, dependency);
  return !muteOn(snapshot, dependency) && !(ack && ack.at < dependent.incident.since);
}

/** A failed dependency holds an alert only on a channel that hears of the dependency, or of one further up. */
function holds(snapshot: Snapshot, dependency: Service, dependent: Service, channel: ChannelConfig): boolean {
  if (!accountsFor(snapshot, dependency, dependent)) return false;
  return (
    mayHold(snapshot, dependency, channel) ||
    dependenciesOf(snapshot, dependency).some((next) => holds(snapshot, next, dependency, channel))
  );
}

/** Whether the dependency's alerts go to this channel, or it is in maintenance and its failure is expected. */
export function mayHold(snapshot: Snapshot, dependency: Service, channel: ChannelConfig): boolean {
  return isRouted(snapshot, dependency, channel) || inMaintenance(snapshot, dependency.id);
}

export function isRouted(snapshot: Snapshot, service: Service, channel: ChannelConfig): boolean {
  return !exclusionOf(snapshot, service, channel, "failed");
}

/** In its maintenance window, a service can be down without an incident. */
export function isDown(snapshot: Snapshot, { id, incident, streak }: Service): boolean {
  return incident ? incident.status === "failed" : streak?.status === "failed" && inMaintenance(snapshot, id);
}

/**
 * Whether the dependency's failure explains the dependent's. A check that is outside its active hours has an old
 * result, which does not explain a failure that began later.
 */
export function accountsFor(snapshot: Snapshot, dependency: Service, { incident }: Service): boolean {
  const { config, now } = snapshot;
  if (!isDown(snapshot, dependency)) return false;
  const check = config.checks.get(dependency.id);
  const isAsleep = check !== undefined && !isInActiveHours(check, now, config.zone);
  return !isAsleep || (dependency.resultAt ?? 0) >= (incident?.since ?? 0);
}

/** A failed dependency is urgent while it holds an urgent service's alert. Otherwise nobody would be woken. */
export function isUrgent({ config, state }: Snapshot, { id, incident, remote }: Service): boolean {
  if (remote) return remote.urgent === true || (incident?.status === "failed" && remote.holdsUrgent === true);
  const { urgent, urgentDependents = [] } = policyOf(config, id);
  return urgent || (incident?.status === "failed" && urgentDependents.some((id) => state.services.get(id)?.incident));
}

/** When a hold will lift, where that is a matter of time. */
export function holdEnd(snapshot: Snapshot, service: Service, hold: Hold): number | undefined {
  const { config, now } = snapshot;
  if (hold.reason === "dependency") return undefined;
  if (hold.reason === "mute") return hold.mute.until;
  if (hold.reason === "maintenance") return maintenanceEnd(snapshot, service.id);
  const ends = hold.of.flatMap((channel) => nextEdge(quietHoursOf(snapshot, channel), now, config.zone) ?? []);
  return ends.length > 0 ? Math.min(...ends) : undefined;
}

/** A service of another host depends on that host, too. */
export function dependenciesOf({ config, state }: Snapshot, service: Service): Service[] {
  const { remote } = service;
  const ofRemote = remote && !remote.reports ? [hostId(remote.host), ...(remote.dependsOn ?? [])] : undefined;
  return (ofRemote ?? policyOf(config, service.id).dependsOn).flatMap((id) => state.services.get(id) ?? []);
}

/** For each failed dependency, the names of the services in trouble that it holds on this channel, at any depth. */
export function servicesHeldBy(snapshot: Snapshot, channel: ChannelConfig): Map<string, Set<string>> {
  const held = new Map<string, Set<string>>();
  for (const service of snapshot.state.services.values()) {
    if (!service.incident || !isRouted(snapshot, service, channel)) continue;
    const chain = new Set([service]);
    for (const dependent of chain) {
      for (const dependency of dependenciesOf(snapshot, dependent)) {
        if (!holdsAlert(snapshot, dependency, dependent, channel)) continue;
        held.set(dependency.id, (held.get(dependency.id) ?? new Set<string>()).add(service.name));
        chain.add(dependency);
      }
    }
  }
  return held;
}
