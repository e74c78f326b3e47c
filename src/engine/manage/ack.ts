import type { Paths } from "../../config/load.ts";
import { type AckRequest, acknowledge, ackOn, withdrawAck } from "../../core/incidents/acks.ts";
import type { Ack } from "../../core/model/incident.ts";
import { oneLine } from "../../text/text.ts";
import { formatNear } from "../../time/zone.ts";
import { excerpter } from "../store-access/clean.ts";
import { findServices } from "../store-access/lookup.ts";
import { transactAt } from "../store-access/session.ts";

export interface AckChange {
  name: string;
  incident: string;
  /** As it now stands. */
  ack?: Ack;
  /** Its end, on the config's clock. */
  ends?: string;
}

/** Acknowledges the open incidents among these services, or with `undo` lifts that. It throws if none has one. */
export function ack(paths: Paths, wanted: string[], request: AckRequest & { undo?: boolean }): AckChange[] {
  return transactAt(paths, (tx) => {
    const [by, note] = [request.by, request.note].map((words) => words && oneLine(excerpter(tx.config)(words)));
    const named = findServices(tx, wanted);
    const changes = named.flatMap(({ id, name }) => {
      const incident = tx.state.services.get(id)?.incident;
      if (!incident) return [];
      if (request.undo) withdrawAck(tx, id, by);
      else acknowledge(tx, id, { by, note, for: request.for });
      const ack = ackOn(tx, { incident });
      const ends = ack?.until === undefined ? undefined : formatNear(ack.until, tx.now, tx.config.zone);
      return { name, incident: incident.id, ack, ends };
    });
    if (changes.length > 0) return changes;
    const names = named.map(({ name }) => `"${name}"`).join(", ");
    throw new Error(`${names} ${named.length > 1 ? "have" : "has"} no open incident`);
  });
}
