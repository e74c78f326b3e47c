/** Telling more people when an incident lasts and nobody has acknowledged it. */

import { DAY, hasPassed, MINUTE } from "../../time/duration.ts";
import type { ChannelConfig } from "../model/config.ts";
import type { Incident, Trouble } from "../model/incident.ts";
import type { Service } from "../model/service.ts";
import type { Snapshot, Transaction } from "../model/snapshot.ts";
import { ackEnd, ackOn } from "./acks.ts";
import { dependenciesOf, isRouted, quietBetween } from "./holds.ts";
import { maintenanceEnd } from "./maintenance.ts";
import { aheadOf } from "./rota.ts";

/** A recovery that lasts longer is never a flap. */
const LONGEST_FLAP = 30 * MINUTE;

/** How long the open incident must last before the channel hears of it: its own `after`, or what the rota makes that. */
export function afterOf(snapshot: Snapshot, service: Service, channel: ChannelConfig): number | undefined {
  const { rota } = snapshot.config;
  if (!rota?.channels.includes(channel.name)) return channel.after;
  const ahead = aheadOf(snapshot, channel.name).flatMap((name) =>
    snapshot.config.channels.filter((one) => one.name === name && canAnswer(snapshot, service, one)),
  );
  const [first] = ahead;
  const { incident } = service;
  if (!first || !incident) return undefined;
  const start = clockStart(snapshot, service, incident, channel.minStatus);
  // A flap does not begin the wait again, or a service that keeps flapping would never reach the next person.
  const calledAt = start < incident.since ? start : Math.max(start, incident.calledAt ?? start);
  // One step is overdue when an acknowledgement ends, and no more than one.
  const resumed = (ackEnd(snapshot, service) ?? -Infinity) - rota.escalateAfter;
  const told = Math.max(calledAt, resumed, releasedAt(snapshot, service, first, calledAt));
  return told - start + ahead.length * rota.escalateAfter;
}

/** Whether the service's alerts go to the channel, and it has this one or may be expected to take it. */
function canAnswer(snapshot: Snapshot, service: Service, channel: ChannelConfig): boolean {
  if (!isRouted(snapshot, service, channel)) return false;
  const told = service.subscriptions.find((one) => one.channel === channel.name);
  if (told?.phase === "alerted" && told.lastAlert.about === service.incident?.id) return true;
  return !channel.unusable && !snapshot.state.channels.get(channel.name)?.refusal;
}

/** The end of what kept the alert from the first in line. Without it, everyone would be alerted at once when a hold ends. */
function releasedAt(snapshot: Snapshot, service: Service, first: ChannelConfig, since: number): number {
  const { state, now } = snapshot;
  const [quiet] = quietBetween(snapshot, service, first, since, Math.min(now + 1, since + DAY));
  const ends = [
    quiet && quiet.since <= since ? quiet.until : undefined,
    service.mute?.until,
    state.muteAll?.until,
    ...dependenciesOf(snapshot, service).map(({ ending }) => ending?.at),
  ];
  return Math.max(since, ...ends.map((end = since) => (end <= now ? end : since)));
}

/** When the open incident will have lasted the channel's `after`, if at that time it has not. */
export function escalationTime(
  snapshot: Snapshot,
  service: Service,
  channel: ChannelConfig,
  at = snapshot.now,
): number | undefined {
  const { incident } = service;
  const after = incident && afterOf(snapshot, service, channel);
  // If the state cannot be saved, each run opens the incident anew, and it would never get old enough.
  if (!incident || !after || snapshot.canRemember === false) return undefined;
  const start = clockStart(snapshot, service, incident, channel.minStatus);
  return start <= at && hasPassed(after, start, at) ? undefined : start + after;
}

/** When the trouble reached this level. A warning's time does not count towards a failure's. */
function reached({ since, status, statusSince }: Incident, level: Trouble): number {
  return level === "failed" && status === "failed" ? statusSince : since;
}

/** The clock waits for maintenance to end. It runs on through a flap: a recovery no longer than the trouble before it. */
function clockStart(snapshot: Snapshot, { id, spells }: Service, incident: Incident, level: Trouble): number {
  const since = reached(incident, level);
  const last = spells?.[level];
  const isFlap = last && last.until <= since && since - last.until <= Math.min(last.length, LONGEST_FLAP);
  return maintenanceEnd(snapshot, id, since) ?? (isFlap ? last.until - last.age : since);
}

/** For an incident that is about to fall below this level. One that was acknowledged has had its answer. */
export function endSpell(tx: Transaction, service: Service, incident: Incident, level: Trouble, until: number): void {
  const length = Math.max(0, until - reached(incident, level));
  const age = Math.max(0, until - clockStart(tx, service, incident, level));
  service.spells = { ...service.spells, [level]: ackOn(tx, service) ? undefined : { until, length, age } };
}
