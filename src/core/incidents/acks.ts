/** Acknowledgements: someone says that they are on an incident. */

import { DAY } from "../../time/duration.ts";
import { logEvent } from "../model/events.ts";
import type { Ack } from "../model/incident.ts";
import type { Service } from "../model/service.ts";
import type { Snapshot, Transaction } from "../model/snapshot.ts";

/** A failure must not stay silent for good because someone forgot it. */
const LENGTH_FOR_FAILURES = DAY;

export interface AckRequest {
  by?: string;
  for?: number;
  note?: string;
}

/** The acknowledgement that is in force. */
export function ackOn({ now }: Pick<Snapshot, "now">, { incident }: Pick<Service, "incident">): Ack | undefined {
  return (incident?.ack?.until ?? Infinity) > now ? incident?.ack : undefined;
}

/** When the open incident's acknowledgement ran out or was withdrawn, if it has ended. */
export function ackEnd(snapshot: Snapshot, service: Service): number | undefined {
  return ackOn(snapshot, service) ? undefined : (service.incident?.ack?.until ?? service.incident?.ackWithdrawnAt);
}

/**
 * Returns whether there was an incident to acknowledge. A second time keeps the note, unless it brings a new one, and is
 * announced only if it says something new.
 */
export function acknowledge(tx: Transaction, id: string, { by, for: length, note }: AckRequest = {}): boolean {
  const { name, incident } = tx.state.services.get(id) ?? {};
  if (!incident) return false;
  const before = ackOn(tx, { incident });
  const lasts = length ?? (incident.status === "failed" ? LENGTH_FOR_FAILURES : undefined);
  const until = lasts === undefined ? undefined : tx.now + lasts;
  const isRepeat = before && before.by === by && (note ?? before.note) === before.note && length === undefined;
  const serial = isRepeat ? before.serial : ++tx.state.sequence;
  incident.ack = { at: tx.now, note: note ?? before?.note, by, until, serial };
  logEvent(tx, { kind: "ack", at: tx.now, service: id, name, note, by, until });
  return true;
}

export function withdrawAck(tx: Transaction, id: string, by?: string): void {
  const { name, incident } = tx.state.services.get(id) ?? {};
  if (!incident || !ackOn(tx, { incident })) return;
  incident.ack = undefined;
  incident.ackWithdrawnAt = tx.now;
  logEvent(tx, { kind: "ack", at: tx.now, service: id, name, lifted: true, by });
}
