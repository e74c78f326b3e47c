/** When `on_fail` runs, and what is noted of each attempt. It is a limited action: see model/attempts.ts. */

import { MINUTE } from "../../time/duration.ts";
import { type ActionStatus, actionStatus, isFailing } from "../incidents/actions.ts";
import { accountsFor, dependenciesOf, type Hold } from "../incidents/holds.ts";
import { failingNotice } from "../incidents/incidents.ts";
import { inMaintenance } from "../incidents/maintenance.ts";
import { muteOn } from "../incidents/mutes.ts";
import { withEnd } from "../model/attempts.ts";
import { type Action, isOurs } from "../model/config.ts";
import { logEvent } from "../model/events.ts";
import type { Incident } from "../model/incident.ts";
import type { Evidence } from "../model/result.ts";
import { attemptRun } from "../model/run.ts";
import type { ActionAttempt, Claim, Service } from "../model/service.ts";
import { newId, type Snapshot, type Transaction } from "../model/snapshot.ts";
import { oweAtOnce } from "../notify/between-ticks.ts";
import { isAwaited } from "../schedule/due.ts";
import { neededOfDependency } from "../schedule/needed.ts";

/** How long after its timeout a live run may take to note the end of an attempt. */
const TIME_TO_REPORT = 2 * MINUTE;

/** Every reason for which `on_fail` does not run on a service that is failing. */
export type ActionWait =
  | Hold
  | { reason: "ack" }
  | { reason: "fresh probe"; of: Service }
  | { reason: "running" }
  | { reason: "limit"; until: number }
  /** Each attempt takes a failed result of its own. */
  | { reason: "next result" };

/** The run that asks, and its start. */
interface Asker {
  id: string;
  start: number;
}

interface DueAction {
  service: Service;
  incident: Incident;
  onFail: ActionStatus;
}

/** An attempt that is counted, and is now to be made. */
export interface ClaimedAction {
  id: string;
  name: string;
  /** Of the failed result. */
  message: string;
  action: Action;
  attempt: ActionAttempt;
}

export interface ActionEnd {
  ok: boolean;
  /** Such as "exit 1: no such unit". */
  outcome: string;
  duration: number;
  evidence?: Evidence;
}

/** Why a failing service gets no attempt now, if it gets none. Without `run`, a check's next probe is taken to fail. */
export function actionWait(
  snapshot: Snapshot,
  service: Service,
  { last, limitedUntil }: ActionStatus,
  run?: Asker,
): ActionWait | undefined {
  const hold = holdOnAction(snapshot, service, run);
  if (hold) return hold;
  if (last && !last.end) return { reason: "running" };
  if (limitedUntil !== undefined) return { reason: "limit", until: limitedUntil };
  return (service.check && !run) || hasNewFailure(service, last, run) ? undefined : { reason: "next result" };
}

/** Unlike a notice, an action ignores quiet hours, and a failed dependency holds it whatever the channels are. */
function holdOnAction(snapshot: Snapshot, service: Service, run?: Asker): ActionWait | undefined {
  if (inMaintenance(snapshot, service.id)) return { reason: "maintenance" };
  const mute = muteOn(snapshot, service);
  if (mute) return { reason: "mute", mute };
  if (service.incident?.ack) return { reason: "ack" };
  const dependencies = dependenciesOf(snapshot, service);
  const failed = dependencies.find((dependency) => accountsFor(snapshot, dependency, service));
  if (failed) return { reason: "dependency", on: failed };
  const doubtful = dependencies.find(
    (one) =>
      isAwaited(snapshot, one, neededOfDependency(snapshot, one, service)) ||
      (run && one.check?.claim?.owner === run.id),
  );
  return doubtful && { reason: "fresh probe", of: doubtful };
}

/**
 * A check's result must be from this run, and from after the last attempt: a probe during a restart proves nothing. A
 * job cannot be asked again, so its last report counts. One run makes at most one attempt on a service.
 */
function hasNewFailure({ action, check, resultAt }: Service, last?: ActionAttempt, run?: Asker): boolean {
  if (action?.isAnswered || (run && last?.owner === run.id)) return false;
  // The check failed because its runs were killed, which says nothing about the service.
  if (check?.abandoned) return false;
  return !check || (run !== undefined && resultAt === run.start && run.start >= (last?.end?.at ?? 0));
}

/** What this run would act on. */
export function dueActions(snapshot: Snapshot, run: Asker): DueAction[] {
  return failingWithAction(snapshot).filter(({ service, onFail }) => !actionWait(snapshot, service, onFail, run));
}

function failingWithAction(snapshot: Snapshot): DueAction[] {
  const found: DueAction[] = [];
  for (const service of snapshot.state.services.values()) {
    const onFail = isFailing(service) && isOurs(snapshot.config, service) && actionStatus(snapshot, service);
    if (onFail && service.incident) found.push({ service, incident: service.incident, onFail });
  }
  return found;
}

/** Counts the attempts that are due. `show` gives a command as it may be stored and sent. */
export function claimActions(tx: Transaction, run: Asker, show: (command: string) => string): ClaimedAction[] {
  if (!tx.canCount) return [];
  return dueActions(tx, run).map(({ service, incident, onFail }) => {
    const { command, timeout, limit, attempts } = onFail;
    const attempt = {
      token: newId(tx),
      at: tx.now,
      number: attempts.length + 1,
      command: show(command),
      incident: incident.id,
      owner: run.id,
      timeout,
    };
    // They are dropped by number and not by age, so that a run with its clock far ahead forgets none that count.
    const kept = service.action?.attempts.slice(-limit.count) ?? [];
    service.action = { attempts: [...kept, attempt], isAnswered: true, gaveUp: service.action?.gaveUp };
    // The action may end the incident before anyone could be told, as in quiet hours. That must not hide it.
    oweAtOnce(tx, service);
    return { id: service.id, name: service.name, message: incident.message, action: onFail, attempt };
  });
}

export function endAttempt(tx: Transaction, id: string, attempt: ActionAttempt, end: ActionEnd): void {
  const { ok, outcome, duration, evidence } = end;
  const own = tx.state.services.get(id)?.action;
  if (own) own.attempts = withEnd(own.attempts, attempt.token, { ok, end: { at: tx.now, outcome } });
  const { at, number, command } = attempt;
  const [name, output] = [tx.state.services.get(id)?.name ?? id, Object.values(evidence ?? {}).join("\n")];
  logEvent(tx, {
    kind: "attempt",
    at,
    service: id,
    name,
    message: `attempt ${number}: ${outcome} (${command})`,
    output,
  });
  tx.journal.runs.push({ id, run: attemptRun(attempt, duration, { ok, outcome }, evidence) });
}

/** Ends the attempts whose runs are dead or stuck. They stay counted. */
export function endAbandonedAttempts(tx: Transaction, isAbandoned: (claim: Omit<Claim, "token">) => boolean): void {
  for (const { id, action } of tx.state.services.values()) {
    const last = action?.attempts.at(-1);
    if (last && !last.end && isAbandoned({ owner: last.owner, deadline: last.at + last.timeout + TIME_TO_REPORT }))
      endAttempt(tx, id, last, { ok: false, outcome: "heartbeat was stopped before it ended", duration: 0 });
  }
}

/**
 * Gives up where the limit is reached and the last attempt has not helped: it failed, or the service has failed since.
 * People are told that once an incident, and in a later incident only if there were further attempts.
 */
export function noteGivingUp(tx: Transaction, run: Asker): void {
  for (const { service, incident, onFail } of failingWithAction(tx)) {
    const { action: own } = service;
    const { last } = onFail;
    if (!own || !last || actionWait(tx, service, onFail, run)?.reason !== "limit") continue;
    if (hasNewFailure(service, last, run)) Object.assign(own, { isAnswered: true, isSpent: true });
    else if (last.ok || last.incident !== incident.id) continue;
    if (own.gaveUp?.incident === incident.id || own.gaveUp?.after === last.token) continue;
    own.gaveUp = { at: tx.now, incident: incident.id, after: last.token };
    incident.revision++;
    tx.journal.notices.push({ at: tx.now, notice: failingNotice(service, incident) });
  }
}
