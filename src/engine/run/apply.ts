/** What a finished probe changes: the check's state, its record, its history and the queue of news. */

import { readReply } from "../../agents/reply.ts";
import type { Reply } from "../../agents/runner.ts";
import { isTimed } from "../../core/model/config.ts";
import type { Notice } from "../../core/model/notice.ts";
import { type Call, type DiagnosisRun, type ResultRun, resultRun } from "../../core/model/run.ts";
import { type CheckState, recordNameOf, type Service } from "../../core/model/service.ts";
import { addFinding } from "../../core/notify/findings.ts";
import { addNews, recipients } from "../../core/notify/news.ts";
import type { Interruption } from "../../core/services/abandoned.ts";
import {
  findClaimed,
  finishClaim,
  needsConfirming,
  noteResult,
  recordOf,
  sharedAfter,
} from "../../core/services/claims.ts";
import { serviceOf } from "../../core/services/sync.ts";
import { excerpter, MESSAGE_LENGTH } from "../store-access/clean.ts";
import type { StoreTransaction } from "../store-access/session.ts";
import type { AgentCall } from "./call-agent.ts";
import { type Outcome, wakesAgent } from "./run-check.ts";
import { settleOwed } from "./timed.ts";

/** Whether a result is to bring no incident nearer. */
type IsUncounted = (tx: StoreTransaction, service: Service, outcome: Outcome) => boolean;

const isUnconfirmed: IsUncounted = (tx, service, { claimed: { check, at }, result }) =>
  check.type.pool === "network" && needsConfirming(tx, service, result, at);

/** What a probe saw goes to the check's state, its incident and its record. No agent is waited for. */
export function storeResult(tx: StoreTransaction, outcome: Outcome, isUncounted = isUnconfirmed): void {
  const { claimed, result, duration, isFresh } = outcome;
  const { service, own } = findClaimed(tx, claimed) ?? {};
  if (!service || !own) return;
  const { check, at } = claimed;
  // The message may quote a reply, or what is meant for the `target` alone, and an all-clear goes to all channels.
  const isQuoted = (check.target ?? "last") !== "last" || (check.isPersonal && result.news !== undefined);
  const isPrivate = result.status === "ok" && !result.inconclusive && isQuoted;
  noteResult(tx, service, own, result, at, duration, {
    ...(isUncounted(tx, service, outcome) && { results: 0 }),
    ...(isPrivate && { message: "it works again" }),
  });
  own.shared = check.isContext ? sharedAfter(own.shared, result, at, isFresh) : undefined;
  if (wakesAgent(outcome)) tx.records.set(recordNameOf(check), recordOf(tx, check));
}

/** Follows `storeResult` and any call: the news is queued, the run goes into the history, and the check is free again. */
export function finishCheck(tx: StoreTransaction, outcome: Outcome): void {
  const { claimed, call } = outcome;
  const { check } = claimed;
  const reply = call && "text" in call.answer ? call.answer : undefined;
  const { service, own } = findClaimed(tx, claimed) ?? {};
  if (!service || !own) {
    if (reply && reply.error === undefined) keepReply(tx, outcome, reply);
    return;
  }

  const result = settleOwed(tx, service, outcome);
  remember(own, outcome, reply);
  if (own.trigger?.held) own.trigger.heldFor = recipients(tx, check.id, check.target);
  if (reply && check.trigger === "failed" && service.incident) service.incident.diagnosed = true;
  const run = tellNews(tx, service, own, { ...outcome, result }, describeRun(tx, outcome, reply));
  finishClaim(own, claimed);
  tx.journal.runs.push({ id: check.id, run });
  tx.records.set(recordNameOf(check), recordOf(tx, check));
}

/** Saves the memo and the trigger's memory, so that the same news is not found again. */
function remember(own: CheckState, outcome: Outcome, reply?: Reply): void {
  const { claimed, result, triggerMemory, owed } = outcome;
  const { check, at } = claimed;
  if (result.memo !== undefined) own.memo = result.memo;
  if (triggerMemory) own.trigger = triggerMemory;
  if (reply && reply.error === undefined) Object.assign(own, { backoff: undefined, answeredAt: at });
  if (check.at !== undefined && check.at <= (owed?.due ?? at) && own.pending?.due !== check.at) own.ranFor = check.at;
  if (check.waitsForSchedule && owed) own.ranFor = Math.max(owed.due, own.ranFor ?? 0);
}

/** The check was changed, turned off or deleted during the call, perhaps by the agent. The reply goes where it would have. */
function keepReply(tx: StoreTransaction, outcome: Outcome, reply: Reply): void {
  const { check, before, at } = outcome.claimed;
  const isGone = !tx.state.services.has(check.id);
  const service = serviceOf(tx, check.id, check.name);
  if (isGone) Object.assign(service, { configPath: tx.config.path, unwatchedSince: tx.now });
  const own = service.check ?? { ...before };
  own.pending = undefined;
  if (tx.config.checks.get(check.id)?.probeFingerprint === check.probeFingerprint) remember(own, outcome, reply);
  if (service.unwatchedSince === undefined) Object.assign(own, { startedAt: at, probed: check.probeFingerprint });
  const asItWas = { ...tx, config: { ...tx.config, checks: new Map([[check.id, check]]) } };
  const run = tellNews(asItWas, service, own, outcome, describeRun(tx, outcome, reply));
  tx.journal.runs.push({ id: check.id, run });
}

export function applyInterruption(tx: StoreTransaction, { check, token, error, inCall }: Interruption): void {
  const run = resultRun(token, tx.now, 0, { status: "failed", message: error });
  if (inCall) run.call = { error };
  tx.journal.runs.push({ id: check.id, run });
  const record = recordOf(tx, check);
  if (record) tx.records.set(recordNameOf(check), record);
}

function tellNews(
  tx: StoreTransaction,
  service: Service,
  own: CheckState,
  { result, claimed, isFresh }: Outcome,
  run: ResultRun,
): ResultRun {
  if (!result.news) return run;
  const isFinding = run.call !== undefined && run.call.error === undefined;
  // A reply that was asked for at a set time is sent even if it repeats an earlier one.
  const mayRepeat = isFresh || result.isTimed || (isTimed(claimed.check) && claimed.reason === "schedule");
  if (isFinding && !addFinding(own, result.news, claimed.at) && !mayRepeat)
    return { ...run, call: { ...run.call, isRepeat: true } };
  return withNews(tx, run, addNews(tx, service, result.news, claimed.check.target, result));
}

/** The run, with the news that it has just made. */
export function withNews<R extends ResultRun | DiagnosisRun>({ state }: StoreTransaction, run: R, { id }: Notice): R {
  return { ...run, news: { notice: id, isQueued: state.news.at(-1)?.notice.id === id } };
}

function describeRun(
  tx: StoreTransaction,
  { claimed, result, duration, fired, call }: Outcome,
  reply?: Reply,
): ResultRun {
  const run = resultRun(claimed.token, claimed.at, duration, result);
  if (claimed.reason === "wake") run.wake = { reason: claimed.before.wake?.reason };
  if (fired) run.fired = true;
  if (!call) return run;
  if (!reply) return { ...run, notCalled: "notCalled" in call.answer ? call.answer.notCalled : undefined };
  return { ...run, call: describeCall(tx, reply, call) };
}

export function describeCall({ config }: StoreTransaction, reply: Reply, { agent, duration }: AgentCall): Call {
  const excerpt = (text: string): string => excerpter(config)(text, MESSAGE_LENGTH);
  return {
    agent,
    duration,
    error: reply.error === undefined ? undefined : excerpt(reply.error),
    reply: excerpt(readReply(reply.text, 0).text) || undefined,
    tokens: reply.tokens,
    cost: reply.cost,
  };
}
