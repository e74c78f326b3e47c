/** From results to incidents. */

import { MOST_RESULTS, policyOf } from "../model/config.ts";
import { logEvent, logNotice, logSpans } from "../model/events.ts";
import type { Ending, Incident, Trouble } from "../model/incident.ts";
import type { Notice } from "../model/notice.ts";
import type { Item, Status } from "../model/result.ts";
import type { Service } from "../model/service.ts";
import { newId, type Transaction } from "../model/snapshot.ts";
import { endSpell } from "./escalation.ts";
import { type ItemChanges, leadingWith, trackItems } from "./items.ts";
import { inMaintenance, splitByMaintenance } from "./maintenance.ts";
import { addToTally, describeTally, failsTooOften } from "./tally.ts";

export interface Observation {
  /** The start of the run that made it. */
  at: number;
  /** When it was made, for what a long run looks at again and again. Default: `at`. */
  seenAt?: number;
  status: Status;
  message: string;
  items?: Item[];
  /**
   * How many results it stands for. A job that has not run since the last look has none, and nor has a probe
   * that is to be confirmed.
   */
  results: number;
  /** It opens an incident whatever `fail_after` says, since no further result may ever come. */
  decisive?: boolean;
  except?: string[];
}

export interface IncidentEnd {
  incident: Incident;
  at: number;
  unwatched?: boolean;
  /** How the one before it ended. */
  previous?: Ending;
}

/** Returns the end of the incident, if this ended it. */
export function takeObservation(tx: Transaction, service: Service, observation: Observation): IncidentEnd | undefined {
  const { at, seenAt = at, status, results, decisive, except } = observation;
  const policy = policyOf(tx.config, service.id);
  const before = service.streak && (service.streak.status === "ok") === (status === "ok") ? service.streak : undefined;
  const streak = { status, count: (before?.count ?? 0) + results, since: before?.since ?? seenAt };
  // A job that is late has had no result, and cannot be asked for one.
  const inARow = service.check ? streak.count : Math.max(1, streak.count);
  service.streak = streak;
  if (results > 0) service.resultAt = at;
  service.recent = (service.recent + status.charAt(0).repeat(Math.min(results, MOST_RESULTS))).slice(-MOST_RESULTS);
  // A probe may outlast the maintenance that made it fail.
  const isExpected = status !== "ok" && (inMaintenance(tx, service.id) || inMaintenance(tx, service.id, seenAt));
  addToTally(service, policy, results, status !== "ok" && !isExpected);
  const isTooOften = failsTooOften(service, policy);
  const isTooLong = inARow >= policy.failAfter;
  const isIntermittent = status !== "ok" && isTooOften && !isTooLong;
  const message = observation.message + (isIntermittent ? ` (${describeTally(service, policy)})` : "");

  // If the state cannot be saved, no count survives the run, and `fail_after` would never be reached.
  const isDecisive = decisive || !tx.canRemember;
  const wasOpen = service.incident !== undefined;
  const items = trackItems(tx, service, observation);
  let end: IncidentEnd | undefined;
  if (status === "ok") {
    if (inARow >= policy.recoverAfter && !isTooOften) end = closeIncident(tx, service, { message, at: streak.since });
  } else if (service.incident) {
    revise(tx, service, service.incident, { status, message, at: seenAt }, items);
    Object.assign(service.incident, { message, except });
  } else if ((isDecisive || isTooLong || isTooOften) && !isExpected) {
    const { since } = streak;
    service.incident = { id: newId(tx), since, status, statusSince: since, revision: 0, message, except };
    if (tx.config.rota) service.incident.calledAt = at;
    logStatus(tx, service, service.incident);
    logNotice(tx, failingNotice(service, service.incident));
  }
  if (service.incident && (!wasOpen || items.added.length > 0)) service.incident.raisedAt = at;
  return end;
}

function revise(
  tx: Transaction,
  service: Service,
  incident: Incident,
  { status, message, at }: { status: Trouble; message: string; at: number },
  { added, hasGrown }: ItemChanges,
): void {
  const hasChanged = status !== incident.status;
  if (!hasChanged && !hasGrown) return;
  if (hasChanged) {
    if (incident.status === "failed") endSpell(tx, service, incident, "failed", at);
    logSpan(tx, service, incident, at);
    incident.statusSince = at;
  }
  Object.assign(incident, { status, message, revision: incident.revision + 1 });
  if (hasChanged) logStatus(tx, service, incident);
  const isWorse = added.length > 0 || (hasChanged && status === "failed");
  if (!isWorse) return;
  if (tx.config.rota && incident.ack) incident.calledAt = at;
  incident.ack = undefined;
  incident.ackWithdrawnAt = undefined;
  incident.outdatedOffer = incident.offers?.at(-1);
  logNotice(tx, leadingWith(added, failingNotice(service, incident)));
}

export function closeIncident(
  tx: Transaction,
  service: Service,
  how: Omit<Ending, "incident">,
): IncidentEnd | undefined {
  const { incident, ending: previous } = service;
  if (!incident) return undefined;
  for (const level of new Set(["degraded", incident.status] as const)) endSpell(tx, service, incident, level, how.at);
  service.ending = { incident: incident.id, ...how };
  service.incident = undefined;
  logSpan(tx, service, incident, how.at);
  const { id, since } = incident;
  logEvent(tx, { kind: "recovered", service: service.id, name: service.name, incident: id, since, ...how });
  logNotice(tx, recoveredNotice(service, { incident: incident.id, since: incident.since }, service.ending));
  return { incident, ...how, previous };
}

function logStatus(tx: Transaction, { id: service, name }: Service, incident: Incident): void {
  const { id, status, statusSince, message } = incident;
  logEvent(tx, { kind: status, at: statusSince, service, name, incident: id, message });
}

function logSpan(tx: Transaction, { id, name }: Service, incident: Incident, until: number): void {
  const { status, statusSince, message } = incident;
  const span = { service: id, name, incident: incident.id, status, since: statusSince, until, message };
  logSpans(tx, splitByMaintenance(tx, span));
}

export function failingNotice({ name }: Service, incident: Incident): Notice {
  const { id, revision, status, message, since, statusSince } = incident;
  const notice: Notice = { id: `${id}.${revision}`, incident: id, kind: "failing", name, status, message, since };
  return status === "failed" && statusSince > since ? { ...notice, failedSince: statusSince } : notice;
}

export function recoveredNotice({ name }: Service, known: { incident: string; since: number }, ending: Ending): Notice {
  const { incident, since } = known;
  const { message, at: until, unwatched } = ending;
  return {
    id: `${ending.incident}.end`,
    incident,
    kind: "recovered",
    name,
    status: "ok",
    message,
    since,
    until,
    unwatched,
  };
}
