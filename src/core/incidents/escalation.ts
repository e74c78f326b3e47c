/** Telling more people when an incident lasts and nobody has acknowledged it. */

import { hasPassed, MINUTE } from "../../time/duration.ts";
import type { ChannelConfig } from "../model/config.ts";
import type { Incident, Trouble } from "../model/incident.ts";
import type { Service } from "../model/service.ts";
import type { Snapshot, Transaction } from "../model/snapshot.ts";
import { ackOn } from "./acks.ts";
import { maintenanceEnd } from "./maintenance.ts";

/** A recovery that lasts longer is never a flap. */
const LONGEST_FLAP = 30 * MINUTE;

/** When the open incident will have lasted the channel's `after`, if at that time it has not. */
export function escalationTime(
  snapshot: Snapshot,
  service: Service,
  { after, minStatus }: ChannelConfig,
  at = snapshot.now,
): number | undefined {
  const { incident } = service;
  // If the state cannot be saved, each run opens the incident anew, and it would never get old enough.
  if (!incident || !after || snapshot.canRemember === false) return undefined;
  const start = clockStart(snapshot, service, incident, minStatus);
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
