/** When `on_fail` runs, and what is noted of each attempt. It is a limited action: see model/attempts.ts. */

import { ackOn } from "../incidents/acks.ts";
import {
  type ActionStatus,
  actionStatus,
  countedAttempts,
  hasFailedSince,
  isFailing,
  whyNotActing,
} from "../incidents/actions.ts";
import { accountsFor, dependenciesOf, type Hold } from "../incidents/holds.ts";
import { failingNotice } from "../incidents/incidents.ts";
import { inMaintenance } from "../incidents/maintenance.ts";
import { muteOn } from "../incidents/mutes.ts";
import { failuresToGo, hasFoundFailure } from "../incidents/proof.ts";
import { isCutOff, withEnd } from "../model/attempts.ts";
import { isOurs, type Limit, policyOf } from "../model/config.ts";
import { attemptEvent, logEvent, logNotice } from "../model/events.ts";
import type { Evidence } from "../model/result.ts";
import { attemptRun } from "../model/run.ts";
import type { ActionAttempt, Service } from "../model/service.ts";
import type { Snapshot, Transaction } from "../model/snapshot.ts";
import { addAnswer } from "../notify/news.ts";
import { oweAtOnce } from "../notify/owed.ts";
import { isAwaited } from "../schedule/due.ts";
import { neededOfDependency } from "../schedule/needed.ts";
import { beginAttempt, type ClaimedAction, claimRequests } from "./fixes.ts";

/** Every reason for which `on_fail` does not run on a service that is failing. */
export type ActionWait =
  | Hold
  | { reason: "ack" }
  | { reason: "fresh probe"; of: Service }
  | { reason: "running" }
  | { reason: "harmful"; why: string }
  /** `fail_after` counts again after an attempt. */
  | { reason: "fail_after"; toGo: number }
  | { reason: "on_fail_wait"; until: number }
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
  onFail: ActionStatus;
}

export interface ActionEnd {
  ok: boolean;
  /** Such as "exit 1: no such unit". */
  outcome: string;
  /** "exit 1", where the outcome says more. */
  ending?: string;
  duration: number;
  evidence?: Evidence;
}

/** Why a failing service gets no attempt now, if it gets none. Without `run`, a check's next probe is taken to fail. */
export function actionWait(
  snapshot: Snapshot,
  service: Service,
  onFail: ActionStatus,
  run?: Asker,
): ActionWait | undefined {
  const { last, limit, limitedUntil } = onFail;
  const hold = holdOnAction(snapshot, service, run);
  if (hold) return hold;
  if (last && !last.end) return { reason: "running" };
  const why = whyNotActing(service, onFail);
  if (why) return { reason: "harmful", why };
  if (limitedUntil !== undefined) return { reason: "limit", until: limitedUntil };
  const patience = timeToRecover(snapshot, service, onFail, run);
  if (patience) return patience;
  if (service.check && !run) return undefined;
  return hasNewFailure(service, last, run) && !hasMetLimit(service, limit) ? undefined : { reason: "next result" };
}

/** A service may need a while to start. Until that is over, it is neither acted on again nor given up. */
function timeToRecover(
  snapshot: Snapshot,
  service: Service,
  { last, pause = 0 }: ActionStatus,
  run?: Asker,
): ActionWait | undefined {
  const until = (last?.end?.at ?? -Infinity) + pause;
  if (pause > 0 && snapshot.now < until) return { reason: "on_fail_wait", until };
  if (!service.check || hasFoundFailure(service)) return undefined;
  const toGo = failuresToGo(service.check, policyOf(snapshot.config, service.id));
  return toGo > (run ? 0 : 1) ? { reason: "fail_after", toGo } : undefined;
}

/** Whether a job's failure came while the limit was reached. An `on_fail` that runs the job would otherwise never end. */
function hasMetLimit(service: Service, { count, span }: Limit): boolean {
  const { check, incident, resultAt = 0 } = service;
  const blocking = countedAttempts(service).at(-count);
  return !check && blocking !== undefined && Math.max(resultAt, incident?.statusSince ?? 0) < blocking.at + span;
}

/** Unlike a notice, an action ignores quiet hours, and a failed dependency holds it whatever the channels are. */
function holdOnAction(snapshot: Snapshot, service: Service, run?: Asker): ActionWait | undefined {
  if (inMaintenance(snapshot, service.id)) return { reason: "maintenance" };
  const mute = muteOn(snapshot, service);
  if (mute) return { reason: "mute", mute };
  if (ackOn(snapshot, service)) return { reason: "ack" };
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
 * A check's result must be from this run. A job cannot be asked again, so its last report counts. One run makes at most
 * one attempt on a service.
 */
function hasNewFailure(service: Service, last?: ActionAttempt, run?: Asker): boolean {
  const { check, resultAt } = service;
  if (!hasFailedSince(service, last) || (run && last?.owner === run.id)) return false;
  // A check that failed because its runs were killed says nothing about the service.
  return !check || (check.proves === "failure" && !check.abandoned && run !== undefined && resultAt === run.start);
}

/** What this run would act on. */
export function dueActions(snapshot: Snapshot, run: Asker): DueAction[] {
  return failingWithAction(snapshot).filter(({ service, onFail }) => !actionWait(snapshot, service, onFail, run));
}

function failingWithAction(snapshot: Snapshot): DueAction[] {
  const found: DueAction[] = [];
  for (const service of snapshot.state.services.values()) {
    const onFail =
      (isFailing(service) || hasFoundFailure(service)) &&
      isOurs(snapshot.config, service) &&
      actionStatus(snapshot, service);
    if (onFail) found.push({ service, onFail });
  }
  return found;
}

/** Counts the attempts that are due. `show` redacts. Arguments may hold any secret, so only the program is named. */
export function claimActions(
  tx: Transaction,
  run: Asker,
  show: (command: string) => string,
  goesNow = (_service: Service) => true,
): ClaimedAction[] {
  if (!tx.canCount) return [];
  const asked = claimRequests(tx, run.id, show);
  const due = dueActions(tx, run)
    .filter(({ service }) => goesNow(service))
    .map(({ service, onFail }) => {
      const claimed = beginAttempt(tx, service, onFail, { owner: run.id, show });
      // The action may end the incident before anyone could be told, as in quiet hours. That must not hide it.
      if (claimed.attempt.incident) oweAtOnce(tx, service);
      return claimed;
    });
  return [...asked, ...due];
}

export function endAttempt(tx: Transaction, id: string, attempt: ActionAttempt, end: ActionEnd): void {
  const { ok, outcome, ending, duration, evidence } = end;
  const own = tx.state.services.get(id)?.action;
  if (own) own.attempts = withEnd(own.attempts, attempt.token, { ok, end: { at: tx.now, outcome, ending } });
  const run = attemptRun(attempt, duration, { ok, outcome }, evidence);
  const { request, byHand, number } = attempt;
  const which = request && `${byHand ? "fix" : `attempt ${number}`} by ${request.by}`;
  logEvent(tx, attemptEvent(id, tx.state.services.get(id)?.name ?? id, run, which));
  // The log has every attempt's output. The runs show only what went wrong.
  tx.journal.runs.push({ id, run: ok ? { ...run, evidence: undefined } : run });
}

export function endCutOffAttempts(tx: Transaction, isAlive: (owner: string) => boolean): void {
  for (const service of tx.state.services.values()) {
    const last = service.action?.attempts.at(-1);
    if (!last || last.end || !isCutOff(last, tx.now, isAlive)) continue;
    const outcome = "heartbeat was stopped before it ended";
    endAttempt(tx, service.id, last, { ok: false, outcome, duration: 0 });
    if (last.request?.channel) addAnswer(tx, service, `the fix may not have run: ${outcome}`, last.request.channel);
  }
}

/**
 * Gives up where the limit is reached and the last attempt has not helped: it failed, or the service has failed since.
 * People are told that once an incident, and in a later incident only if there were further attempts.
 */
export function noteGivingUp(tx: Transaction, run: Asker): void {
  for (const { service, onFail } of failingWithAction(tx)) {
    const { action: own, incident } = service;
    const { last } = onFail;
    if (!own || !incident || !isFailing(service) || !last || last.gaveUp || incident.gaveUp) continue;
    if (actionWait(tx, service, onFail, run)?.reason !== "limit") continue;
    const hasFailedAgain = hasNewFailure(service, last, run) && !timeToRecover(tx, service, onFail, run);
    if (!hasFailedAgain && (last.ok || last.incident !== incident.id)) continue;
    own.attempts = withEnd(own.attempts, last.token, { gaveUp: true });
    incident.gaveUp = { at: tx.now, serial: ++tx.state.sequence };
    incident.revision++;
    logNotice(tx, failingNotice(service, incident));
  }
}
