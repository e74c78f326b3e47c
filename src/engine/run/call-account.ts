/** Whether a call to an agent may start, and what is noted before and after it. */

import type { NotCalled } from "../../agents/agent-client.ts";
import type { Reply } from "../../agents/runner.ts";
import type { AgentUse, Check } from "../../config/model.ts";
import { muteOn } from "../../core/incidents/mutes.ts";
import {
  announceCap,
  CALLS_AT_ONCE,
  callsUnderWay,
  capReached,
  countCall,
  settleCall,
} from "../../core/model/budget.ts";
import type { Service } from "../../core/model/service.ts";
import { addNews } from "../../core/notify/news.ts";
import { isBackingOff } from "../../core/schedule/due.ts";
import { type ClaimedCheck, extendClaims, findClaimed, useWakes } from "../../core/services/claims.ts";
import { MINUTE } from "../../time/duration.ts";
import { type Session, type StoreTransaction, transact } from "../store-access/session.ts";
import type { World } from "./world.ts";

/** One call's entry in the state. */
export interface Account {
  /** Counts the call, or returns why it may not be made. */
  reserve(use: AgentUse): NotCalled | undefined;
  /** Adds what it cost, at once: the next call must see that. */
  settle(use: AgentUse, reply: Reply): void;
}

export const UNCOUNTED: Account = { reserve: () => undefined, settle() {} };

/** Who makes a call. */
interface Caller {
  token: string;
  /** Its service, or why it no longer wants the call. */
  find(tx: StoreTransaction, agent: string): Service | string;
  begin?(service: Service, agent: string): void;
}

/** The one refusal that is over soon, so that the call is worth trying again. */
export const BUSY: NotCalled = { notCalled: `${CALLS_AT_ONCE} other calls are under way` };

/**
 * The attempt is saved, as an error, before it is made: a crash must not escape the cap or the back-off. `news` is what
 * people get in place of the reply, should the call never end.
 */
export function checkAccount(world: World, session: Session, claimed: ClaimedCheck<Check>, news?: string): Account {
  const { check, token, reason, at } = claimed;
  return account(world, session, {
    token,
    find(tx, agent) {
      const isAskedFor = reason === "wake" || reason === "forced";
      if (!isAskedFor && isBackingOff(tx, check)) return `agent "${agent}" is left alone after an error`;
      return findClaimed(tx, claimed)?.service ?? "the check was changed meanwhile";
    },
    begin({ check: own }, agent) {
      if (!own?.claim) return;
      useWakes(own);
      own.backoff = { errors: (own.backoff?.errors ?? 0) + 1, at };
      own.claim.call = { agent, news };
    },
  });
}

export function diagnosisAccount(
  world: World,
  session: Session,
  { id, token, incident }: { id: string; token: string; incident: string },
): Account {
  return account(world, session, {
    token,
    find({ state }) {
      const service = state.services.get(id);
      return service?.incident?.id === incident ? service : "the incident is over";
    },
  });
}

function account(world: World, session: Session, caller: Caller): Account {
  const { token } = caller;
  const owner = world.identity();

  function reserve(tx: StoreTransaction, { agent, maxCallsPerDay }: AgentUse): NotCalled | undefined {
    if (!tx.canCount) return { notCalled: "the state cannot be saved" };
    const service = caller.find(tx, agent.id);
    if (typeof service === "string") return { notCalled: service };
    if (muteOn(tx, service)) return { notCalled: `"${service.name}" is muted` };
    const cap = capReached(tx, agent, service, maxCallsPerDay);
    if (cap) {
      if (announceCap(tx, agent.id, cap)) addNews(tx, service, `${cap.words}, so there is no call before midnight`);
      return { notCalled: cap.words };
    }
    const withAgent = [...tx.config.checks.values()].filter((check) => check.agent).map(({ id }) => id);
    extendClaims(tx, withAgent, owner, agent.timeout);
    if (callsUnderWay(tx, world.isAlive) >= CALLS_AT_ONCE) return BUSY;
    countCall(tx, agent.id, service.id, { owner, token, deadline: tx.now + agent.timeout + MINUTE });
    caller.begin?.(service, agent.id);
    return undefined;
  }

  return {
    reserve: (use) => transact(session, (tx) => reserve(tx, use)),
    settle: ({ agent }, reply) =>
      transact(session, (tx) => settleCall(tx, agent.id, token, reply.error === undefined, reply)),
  };
}
