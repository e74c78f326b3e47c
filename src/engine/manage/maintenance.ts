import type { Paths } from "../../config/load.ts";
import {
  addMaintenance,
  endAbandonedMaintenance,
  endMaintenancePeriods,
  endOwnedMaintenance,
} from "../../core/incidents/ad-hoc-maintenance.ts";
import { inMaintenance, maintenanceEnd } from "../../core/incidents/maintenance.ts";
import { logHold } from "../../core/model/events.ts";
import { isAlive, ownIdentity } from "../../system/identity.ts";
import { HOUR } from "../../time/duration.ts";
import type { Zone } from "../../time/zone.ts";
import { excerpter, MESSAGE_LENGTH } from "../store-access/clean.ts";
import { findServices, NotFoundError } from "../store-access/lookup.ts";
import { type StoreTransaction, transactAt } from "../store-access/session.ts";
import { type HoldFlags, readPeriod } from "./period.ts";

/** Without `--for`: a command that hangs must not hide failures for good. */
const LONGEST_COMMAND = 4 * HOUR;

interface MaintenanceRequest extends HoldFlags {
  reason?: string;
  announce?: string;
}

interface Subjects {
  /** Empty for all services. */
  names: string[];
  now: number;
  zone: Zone;
}

export interface Maintenance extends Subjects {
  since: number;
  until?: number;
}

interface MaintenanceEnd extends Subjects {
  outcome: ReturnType<typeof endMaintenancePeriods>;
  /** Those that a window of the config, or a period for all, keeps in maintenance. */
  remaining: { name: string; until?: number }[];
}

/** No names means all services, here and below. */
export function startMaintenance(paths: Paths, wanted: string[], request: MaintenanceRequest): Maintenance {
  return change(paths, (tx) => add(tx, findServices(tx, wanted), request));
}

/** Lasts until `endOwnMaintenance`, or as long as this process. A name that is unknown does not stop the others. */
export function startOwnMaintenance(paths: Paths, wanted: string[], request: MaintenanceRequest): NotFoundError[] {
  const bounded = request.until === undefined ? { ...request, for: request.for ?? LONGEST_COMMAND } : request;
  return change(paths, (tx) => {
    const unknown: NotFoundError[] = [];
    const found = wanted.flatMap((name) => {
      try {
        return findServices(tx, [name]);
      } catch (error) {
        if (!(error instanceof NotFoundError)) throw error;
        unknown.push(error);
        return [];
      }
    });
    if (found.length > 0 || wanted.length === 0) add(tx, found, bounded, ownIdentity());
    return unknown;
  });
}

export function endOwnMaintenance(paths: Paths): void {
  change(paths, (tx) => {
    const own = tx.state.maintenance?.filter(({ owner }) => owner === ownIdentity()) ?? [];
    const services = own.map(({ service: id }) => ({ id, name: id && (tx.state.services.get(id)?.name ?? id) }));
    if (own.length > 0) logHold(tx, services, { kind: "maintenance", lifted: true });
    endOwnedMaintenance(tx, ownIdentity());
  });
}

export function endMaintenance(paths: Paths, wanted: string[]): MaintenanceEnd {
  return change(paths, (tx) => {
    const found = findServices(tx, wanted);
    const outcome = endMaintenancePeriods(
      tx,
      ({ service }) => found.length === 0 || found.some(({ id }) => id === service),
    );
    if (outcome === "ended" || outcome === "cancelled") logHold(tx, found, { kind: "maintenance", lifted: true });
    const remaining = found
      .filter(({ id }) => inMaintenance(tx, id))
      .map(({ id, name }) => ({ name, until: maintenanceEnd(tx, id) }));
    return { ...subjectsOf(tx, found), outcome, remaining };
  });
}

function add(
  tx: StoreTransaction,
  services: { id: string; name: string }[],
  request: MaintenanceRequest,
  owner?: string,
): Maintenance {
  const period = readPeriod(tx, request);
  const reason = request.reason && excerpter(tx.config)(request.reason);
  const announcement = request.announce && excerpter(tx.config)(request.announce, MESSAGE_LENGTH);
  const ids = services.length > 0 ? services.map(({ id }) => id) : [undefined];
  addMaintenance(tx, ids, { ...period, owner, reason, announcement, planned: request.from !== undefined || undefined });
  logHold(tx, services, { kind: "maintenance", ...period, note: reason });
  return { ...subjectsOf(tx, services), ...period };
}

function subjectsOf({ now, config }: StoreTransaction, services: { name: string }[]): Subjects {
  return { names: services.map(({ name }) => name), now, zone: config.zone };
}

function change<T>(paths: Paths, step: (tx: StoreTransaction) => T): T {
  return transactAt(paths, (tx) => {
    endAbandonedMaintenance(tx, isAlive);
    return step(tx);
  });
}
