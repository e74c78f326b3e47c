import type { Paths } from "../../config/load.ts";
import { acknowledge } from "../../core/incidents/escalation.ts";
import { logEvent } from "../../core/model/events.ts";
import type { Incident } from "../../core/model/incident.ts";
import { excerpter } from "../store-access/clean.ts";
import { findService } from "../store-access/lookup.ts";
import { openSession, storageAt, transact } from "../store-access/session.ts";

interface AckChange {
  name: string;
  /** As it now stands. */
  incident: Incident;
}

/** Acknowledges the service's open incident, or with `undo` lifts that. */
export function ack(paths: Paths, wanted: string, { note, undo }: { note?: string; undo?: boolean }): AckChange {
  return transact(openSession(storageAt(paths)), (tx) => {
    const { id, name } = findService(tx, wanted);
    const incident = tx.state.services.get(id)?.incident;
    if (!incident) throw new Error(`"${name}" has no open incident`);
    if (undo && incident.ack) logEvent(tx, { kind: "ack", at: tx.now, service: id, name, lifted: true });
    if (undo) incident.ack = undefined;
    else acknowledge(tx, id, note && excerpter(tx.config)(note));
    return { name, incident };
  });
}
