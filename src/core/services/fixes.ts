/** How an attempt of `on_fail` begins, and the attempts that a person asks for. No hold applies to those. */

import { programName } from "../../text/shell.ts";
import { formatNear } from "../../time/zone.ts";
import { type ActionStatus, actionStatus, countedAttempts } from "../incidents/actions.ts";
import { hasFoundFailure } from "../incidents/proof.ts";
import { newAttempt } from "../model/attempts.ts";
import { type Action, isOurs } from "../model/config.ts";
import type { FixRequest } from "../model/incident.ts";
import type { ActionAttempt, Service } from "../model/service.ts";
import type { Snapshot, Transaction } from "../model/snapshot.ts";
import { addAnswer } from "../notify/news.ts";

/** An attempt that is counted, and is now to be made. */
export interface ClaimedAction {
  id: string;
  name: string;
  /** Of the failed result. */
  message: string;
  action: Action;
  attempt: ActionAttempt;
}

interface Starter extends Pick<ActionAttempt, "owner" | "request" | "byHand"> {
  /** It redacts. */
  show(command: string): string;
}

export function beginAttempt(
  tx: Transaction,
  service: Service,
  onFail: ActionStatus,
  { show, owner, ...asked }: Starter,
): ClaimedAction {
  const { check } = service;
  const incident = hasFoundFailure(service) ? undefined : service.incident;
  const { command, timeout, limit, attempts } = onFail;
  const attempt = {
    ...newAttempt(tx, owner, timeout),
    number: attempts.length + 1,
    command: show(programName(command)),
    incident: incident?.id,
    answers: { resultAt: service.resultAt, count: service.streak?.count },
    ...asked,
  };
  // They are dropped by number and not by age, so that a run with its clock far ahead forgets none that count.
  service.action = { attempts: [...countedAttempts(service).slice(-limit.count), attempt] };
  if (check) check.sinceAttempt = undefined;
  const message = incident?.message ?? check?.last?.value ?? "";
  return { id: service.id, name: service.name, message, action: onFail, attempt };
}

/** The service's `on_fail` if a person may have it run now, or else why not. */
export function fixFor(snapshot: Snapshot, service: Service, byHand = false): ActionStatus | string {
  const onFail = actionStatus(snapshot, service);
  if (!onFail) return "it has no on_fail";
  const { unusable, last, limitedUntil } = onFail;
  if (unusable) return unusable;
  if (last && !last.end) return "on_fail is already running";
  if (byHand || limitedUntil === undefined) return onFail;
  return `on_fail_limit is reached until ${formatNear(limitedUntil, snapshot.now, snapshot.config.zone)}`;
}

/** Has the next round of a run make an attempt that counts toward the limit. Returns why it will not, if it will not. */
export function askForFix(tx: Transaction, id: string, request: FixRequest): string | undefined {
  const service = tx.state.services.get(id);
  if (!service?.incident) return "it has no open incident";
  const fix = fixFor(tx, service);
  if (typeof fix === "string") return fix;
  service.incident.fixRequest = request;
  return undefined;
}

export function claimRequests(tx: Transaction, owner: string, show: Starter["show"]): ClaimedAction[] {
  const claimed: ClaimedAction[] = [];
  for (const service of tx.state.services.values()) {
    const { incident } = service;
    const request = incident?.fixRequest;
    if (!incident || !request || !isOurs(tx.config, service)) continue;
    incident.fixRequest = undefined;
    const fix = fixFor(tx, service);
    if (typeof fix === "string") addAnswer(tx, service, `not fixed: ${fix}`, request.channel);
    else claimed.push(beginAttempt(tx, service, fix, { owner, show, request }));
  }
  return claimed;
}
