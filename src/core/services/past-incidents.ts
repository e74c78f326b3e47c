/** A host keeps its latest ended incidents, so that its hub learns of them whichever reports are lost. */

import { cut, fingerprint } from "../../text/text.ts";
import type { IncidentEnd } from "../incidents/incidents.ts";
import { inMaintenance } from "../incidents/maintenance.ts";
import { muteOn } from "../incidents/mutes.ts";
import { SELF } from "../model/config.ts";
import type { TrackedItem } from "../model/incident.ts";
import type { Service } from "../model/service.ts";
import type { Transaction } from "../model/snapshot.ts";

/** The key of heartbeat's own fault that the hub is out of reach. */
export const HUB_FAULT = "report_to";
const KEPT = 5;
const MESSAGE_LENGTH = 500;

export function keepForHub(tx: Transaction, service: Service, { incident, at, unwatched }: IncidentEnd): void {
  if (!tx.config.reportsToHub || service.remote || unwatched) return;
  const { id, since, message } = incident;
  if (muteOn(tx, service) || inMaintenance(tx, service.id, since)) return;
  if (service.id === SELF && !service.items?.some((item) => isBesideHub(item) && (item.goneAt ?? at) >= since)) return;
  const status = (service.spells?.failed?.until ?? 0) > since ? "failed" : incident.status;
  const past = { id, status, since, until: at, message: cut(message, MESSAGE_LENGTH) };
  service.past = [...(service.past ?? []), past].slice(-KEPT);
}

/** Of heartbeat's own present faults. */
export function faultsBesideHub({ items = [] }: Service): TrackedItem[] {
  return items.filter((item) => item.goneAt === undefined && isBesideHub(item));
}

function isBesideHub({ key }: TrackedItem): boolean {
  return key !== fingerprint(HUB_FAULT);
}
