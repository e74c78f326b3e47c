/** From results to incidents. */
import { inMaintenance } from "./holds.ts";
import type { Notice } from "./notice.ts";
import type { Status } from "./result.ts";
import { policyOf } from "./rules.ts";
import { type Draft, type Ending, type Incident, newId, type Service, type Trouble } from "./state.ts";

export interface Observation {
  /** The start of the run that made it. */
  at: number;
  /** When it was made, for what a long run looks at again and again. Default: `at`. */
  seenAt?: number;
  status: Status;
  message: string;
  /** How many results it stands for. A job that has not run since the last look has none. */
  results: number;
  /** It opens an incident whatever `fail_after` says, since no further result may ever come. */
  decisive?: boolean;
  except?: string[];
}

const RECENT_RESULTS = 30;

export function observe(draft: Draft, service: Service, observation: Observation): void {
  const { at, seenAt = at, status, message, results, decisive, except } = observation;
  const { failAfter, recoverAfter } = policyOf(draft.rules, service.id);
  const before = service.streak && (service.streak.status === "ok") === (status === "ok") ? service.streak : undefined;
  const streak = { status, count: (before?.count ?? 0) + results, since: before?.since ?? seenAt };
  const inARow = Math.max(1, streak.count);
  service.streak = streak;
  service.observedAt = at;
  service.recent = (service.recent + status.charAt(0).repeat(Math.min(results, RECENT_RESULTS))).slice(-RECENT_RESULTS);

  if (status === "ok") {
    if (inARow >= recoverAfter) closeIncident(draft, service, message, seenAt);
    return;
  }
  if (service.incident) changeStatus(draft, service, service.incident, { status, message, at: seenAt });
  else if ((decisive || inARow >= failAfter) && !inMaintenance(draft, service.id)) {
    openIncident(draft, service, { status, message, since: streak.since }, at);
  }
  if (service.incident) Object.assign(service.incident, { message, except });
}

/** Whether a few more results will settle if an incident opens or closes. */
export function isUndecided({ rules }: Pick<Draft, "rules">, { id, streak, incident }: Service): boolean {
  if (!streak) return false;
  return streak.status === "ok" ? Boolean(incident) : !incident && streak.count < policyOf(rules, id).failAfter;
}

function openIncident(
  draft: Draft,
  service: Service,
  found: Pick<Incident, "status" | "message" | "since">,
  at: number,
): void {
  service.incident = { ...found, id: newId(draft), statusSince: found.since, turns: 0 };
  draft.journal.notices.push(failingNotice(service, service.incident));
  for (const id of policyOf(draft.rules, service.id).dependsOn) {
    const dependency = draft.state.services.get(id);
    if (dependency?.check && dependency.observedAt !== at) dependency.check.wanted = true;
  }
}

function changeStatus(
  draft: Draft,
  service: Service,
  incident: Incident,
  { status, message, at }: { status: Trouble; message: string; at: number },
): void {
  if (status === incident.status) return;
  logSpan(draft, service, incident, at);
  Object.assign(incident, { status, message, statusSince: at, turns: incident.turns + 1 });
  if (status === "failed") draft.journal.notices.push(failingNotice(service, incident));
}

export function closeIncident(draft: Draft, service: Service, message: string, at: number): void {
  const { incident } = service;
  if (!incident) return;
  for (const link of service.links) {
    if (link.owed?.incident === incident.id) {
      const { count = 0, since = incident.since } = link.missed ?? {};
      link.missed = { ...link.owed, count: count + 1, since, until: at };
      if (link.told && !link.told.over) link.told.ending ??= service.ending;
    }
    link.owed = undefined;
  }
  service.ending = { incident: incident.id, at, message };
  service.incident = undefined;
  logSpan(draft, service, incident, at);
  draft.journal.notices.push(
    recoveredNotice(service, { incident: incident.id, since: incident.since }, service.ending),
  );
}

function logSpan({ journal }: Draft, { id, name }: Service, incident: Incident, until: number): void {
  const { status, statusSince, message } = incident;
  journal.spans.push({ service: id, name, incident: incident.id, status, since: statusSince, until, message });
}

export function failingNotice({ name }: Service, { id, turns, status, message, since }: Incident): Notice {
  return { id: `${id}.${turns}`, incident: id, kind: "failing", name, status, message, since };
}

export function recoveredNotice({ name }: Service, known: { incident: string; since: number }, ending: Ending): Notice {
  const { incident, since } = known;
  const { message, at } = ending;
  return { id: `${ending.incident}.end`, incident, kind: "recovered", name, status: "ok", message, since, until: at };
}
