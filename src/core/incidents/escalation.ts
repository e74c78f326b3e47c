/** Telling more people when an incident lasts and nobody has acknowledged it. */

import { hasPassed } from "../../time/duration.ts";
import type { ChannelConfig } from "../model/config.ts";
import { logEvent } from "../model/events.ts";
import type { Service } from "../model/service.ts";
import type { Snapshot, Transaction } from "../model/snapshot.ts";
import { maintenanceEnd } from "./maintenance.ts";

/** When the open incident will have lasted the channel's `after`, if at that time it has not. */
export function escalationTime(
  snapshot: Snapshot,
  { id, incident }: Service,
  { after }: ChannelConfig,
  at = snapshot.now,
): number | undefined {
  // If the state cannot be saved, each run opens the incident anew, and it would never get old enough.
  if (!incident || !after || snapshot.canRemember === false) return undefined;
  // For an incident that began in maintenance, the time counts from the end of the maintenance.
  const start = maintenanceEnd(snapshot, id, incident.since) ?? incident.since;
  return start <= at && hasPassed(after, start, at) ? undefined : start + after;
}

/** Returns whether there was an incident to acknowledge. A second time keeps the note, unless it brings a new one. */
export function acknowledge(tx: Transaction, id: string, note?: string): boolean {
  const { name, incident } = tx.state.services.get(id) ?? {};
  if (!incident) return false;
  incident.ack = { at: tx.now, note: note ?? incident.ack?.note };
  logEvent(tx, { kind: "ack", at: tx.now, service: id, name, note });
  return true;
}
