/** Whether a call to an agent may start, and what is noted before and after it. */

import type { NotCalled } from "../../agents/agent-client.ts";
import type { Reply } from "../../agents/runner.ts";
import type { AgentUse, Check } from "../../config/model.ts";
import { muteOn } from "../../core/incidents/mutes.ts";
import { newAttempt } from "../../core/model/attempts.ts";
import { announceCap, capReached, countCall, endCutOffCalls, mustWait, settleCall } from "../../core/model/budget.ts";
import type { Attempt, OwedCall, Service } from "../../core/model/service.ts";
import { addNews } from "../../core/notify/news.ts";
import { isBackingOff } from "../../core/schedule/due.ts";
import { hasHadLastTry, pendingCall, withTry } from "../../core/schedule/retries.ts";
import { type ClaimedCheck, extendClaims, findClaimed, useWakes } from "../../core/services/claims.ts";
import { describeError } from "../../text/errors.ts";
import { excerpter } from "../store-access/clean.ts";
import { type Session, type StoreTransaction, transact } from "../store-access/session.ts";
import type { World } from "./world.ts";

/** One call's entry in the state. A call that falls back is counted for each agent that it asks. */
export interface Account {
  /** Counts the call, or returns why it may not be made. */
  reserve(use: AgentUse): NotCalled | undefined;
  /** Adds what it cost, at once: the next call must see that. */
  settle(use: AgentUse, reply: Reply, isCutOff: boolean): void;
}

/** Who makes a call. */
interface Caller {
  /** The user is at the terminal, so no mute applies and no notice is sent. */
  isByHand?: boolean;
  /** Its service, or why it no longer wants the call. `isFirst` is false for a fallback. */
  find(tx: StoreTransaction, agent: string, isFirst: boolean): Service | string;
  begin?(tx: StoreTransaction, service: Service, agent: string, isFirst: boolean): void;
}

/** The one refusal that is over soon, so that the call is worth trying again. */
export const BUSY: NotCalled = { notCalled: "other calls are under way" };

/** A fallback hides an agent's errors, so the user is told when it has made this many in a row. */
const ERRORS_TOLD = 3;

/**
 * The attempt is saved, as an error, before it is made: a crash must not escape the cap or the back-off. `news` is what
 * people get in place of the reply, should the call never end.
 */
export function checkAccount(
  world: World,
  session: Session,
  claimed: ClaimedCheck<Check>,
  { news, owed }: { news?: string; owed?: OwedCall },
): Account {
  const { check, reason, at } = claimed;
  return account(world, session, {
    find(tx, agent, isFirst) {
      const isAskedFor = reason === "wake" || reason === "forced";
      if (isFirst && !owed && !isAskedFor && isBackingOff(tx, check))
        return `agent "${agent}" is left alone after an error`;
      const pending = isFirst && owed && pendingCall(tx, check);
      if (pending && hasHadLastTry(pending)) return "heartbeat was stopped during the call";
      return findClaimed(tx, claimed)?.service ?? "the check was changed meanwhile";
    },
    begin(tx, { check: own }, agent, isFirst) {
      if (!own?.claim) return;
      own.claim.call = { agent, news };
      if (!isFirst) return;
      useWakes(own);
      own.backoff = { errors: (own.backoff?.errors ?? 0) + 1, at };
      if (owed) own.pending = withTry(tx, check, owed);
    },
  });
}

export function diagnosisAccount(world: World, session: Session, id: string, incident: string): Account {
  return account(world, session, {
    find({ state }) {
      const service = state.services.get(id);
      return service?.incident?.id === incident ? service : "the incident is over";
    },
  });
}

/** For `heartbeat check`, which stores nothing but the count. */
export function accountByHand(world: World, session: Session, { id }: Check): Account {
  const counted = account(world, session, {
    isByHand: true,
    find: ({ state }) => state.services.get(id) ?? "the check was changed meanwhile",
  });
  return {
    ...counted,
    reserve(use) {
      try {
        return counted.reserve(use);
      } catch (error) {
        return { notCalled: `the call cannot be counted: ${describeError(error)}` };
      }
    },
  };
}

function account(world: World, session: Session, caller: Caller): Account {
  const { isByHand } = caller;
  const owner = world.identity();
  /** Of the latest attempt that was counted. */
  let token: string | undefined;

  function reserve(tx: StoreTransaction, { agent, fallbacks: [next], maxCallsPerDay }: AgentUse): NotCalled | Attempt {
    const isFirst = token === undefined;
    if (!tx.canCount) return { notCalled: "the state cannot be saved" };
    const service = caller.find(tx, agent.id, isFirst);
    if (typeof service === "string") return { notCalled: service };
    if (!isByHand && muteOn(tx, service)) return { notCalled: `"${service.name}" is muted` };
    endCutOffCalls(tx, world.isAlive);
    const cap = capReached(tx, agent, service, maxCallsPerDay);
    if (cap) {
      const then = next ? `agent "${next.id}" is asked until midnight` : "there is no call before midnight";
      if (!isByHand && announceCap(tx, agent.id, cap)) addNews(tx, service, `${cap.words}, so ${then}`);
      return { notCalled: cap.words };
    }
    const withAgent = [...tx.config.checks.values()].filter((check) => check.agent).map(({ id }) => id);
    extendClaims(tx, withAgent, owner, agent.timeout);
    if (mustWait(tx, agent)) return BUSY;
    const attempt = newAttempt(tx, owner, agent.timeout);
    countCall(tx, agent.id, service.id, attempt);
    caller.begin?.(tx, service, agent.id, isFirst);
    return attempt;
  }

  function settle(tx: StoreTransaction, { agent, fallbacks: [next] }: AgentUse, reply: Reply, isCutOff: boolean): void {
    const stored = settleCall(tx, agent.id, token ?? "", reply.error === undefined, isCutOff ? undefined : reply);
    const service = caller.find(tx, agent.id, false);
    if (isByHand || typeof service === "string") return;
    const tell = (words: string): void => void addNews(tx, service, `agent "${agent.id}" ${words}`);
    if (next && stored.errors === ERRORS_TOLD)
      tell(`keeps failing, so agent "${next.id}" is asked in its place: ${excerpter(tx.config)(reply.error ?? "")}`);
    if (reply.error !== undefined || agent.maxCostPerDay === undefined) return;
    if (reply.cost === 0 && !stored.isFreeTold)
      tell(
        'reports a cost of $0, so "max_cost_per_day" does not limit it. Set "max_calls_per_day" or "max_tokens_per_day"',
      );
    stored.isFreeTold = reply.cost === 0 || undefined;
  }

  return {
    reserve(use) {
      const outcome = transact(session, (tx) => reserve(tx, use));
      if ("notCalled" in outcome) return outcome;
      token = outcome.token;
      return undefined;
    },
    settle: (...end) => transact(session, (tx) => settle(tx, ...end)),
  };
}
