/** What agents may cost: the daily caps, and the counts that they rest on. */

import { plural } from "../../text/text.ts";
import { HOUR } from "../../time/duration.ts";
import { localDay } from "../../time/zone.ts";
import { attemptsWithin, withEnd } from "./attempts.ts";
import type { Claim, Service } from "./service.ts";
import type { Snapshot, Transaction } from "./snapshot.ts";
import type { AgentState } from "./state.ts";

export interface Usage {
  tokens?: number;
  /** US dollars. */
  cost?: number;
}

/** An agent's limits for each local day. */
export interface Caps {
  id: string;
  maxCallsPerDay: number;
  maxTokensPerDay?: number;
  /** US dollars. */
  maxCostPerDay?: number;
}

interface ReachedCap {
  words: string;
  /** The id of the service whose own cap it is. */
  of?: string;
}

/** How many calls to agents may be under way at once, over all runs. */
export const CALLS_AT_ONCE = 3;

/** An agent's totals for the local day. */
export function agentToday(snapshot: Snapshot, id: string): AgentState {
  const { config, state, now } = snapshot;
  const day = localDay(now, config.zone);
  const stored = state.agents.get(id);
  const recent = attemptsWithin(HOUR, stored?.recent ?? [], now);
  if (stored?.day === day) return { ...stored, recent };
  const { calls = 0, tokens = 0, cost = 0 } = stored?.earlier?.day === day ? stored.earlier : {};
  const earlier = stored && { day: stored.day, calls: stored.calls, tokens: stored.tokens, cost: stored.cost };
  if (stored && stored.day > day) {
    // The clock was set back, and what was counted for a later day was spent today.
    const spent = { calls: stored.calls + calls, tokens: stored.tokens + tokens, cost: stored.cost + cost };
    return { ...stored, ...spent, day, recent, earlier };
  }
  return { ...stored, day, calls, tokens, cost, recent, earlier, callers: undefined, capTold: undefined };
}

function callsTodayBy(today: AgentState, service: string): number {
  return today.callers?.find(({ id }) => id === service)?.calls ?? 0;
}

/** The cap that keeps this service from calling the agent again today. `own` is the service's cap on calls. */
export function capReached(
  snapshot: Snapshot,
  { id, maxCallsPerDay, maxTokensPerDay = Infinity, maxCostPerDay = Infinity }: Caps,
  service?: Pick<Service, "id" | "name">,
  own = Infinity,
): ReachedCap | undefined {
  const today = agentToday(snapshot, id);
  const ofAgent = (cap: string): ReachedCap => ({ words: `agent "${id}" has reached its cap of ${cap} a day` });
  if (today.calls >= maxCallsPerDay) return ofAgent(plural(maxCallsPerDay, "call"));
  if (today.tokens >= maxTokensPerDay) return ofAgent(plural(maxTokensPerDay, "token"));
  // In binary, 0.7 + 0.1 is just under 0.8.
  if (today.cost + 1e-9 >= maxCostPerDay)
    return ofAgent(`$${maxCostPerDay.toLocaleString("en-US", { minimumFractionDigits: 2 })}`);
  if (!service || callsTodayBy(today, service.id) < own) return undefined;
  return { words: `"${service.name}" has reached its own cap of ${plural(own, "call")} a day`, of: service.id };
}

/**
 * Whether a call must wait for others, of any run. What a call costs is known only when it ends, so an agent with a cap
 * on tokens or cost makes one at a time.
 */
export function mustWait({ state, now }: Snapshot, caps: Caps, isAlive: (owner: string) => boolean): boolean {
  const underWay = [...state.agents].flatMap(([id, { recent }]) =>
    attemptsWithin(HOUR, recent, now)
      .filter(({ ok, owner, deadline = 0 }) => ok === undefined && owner && deadline >= now && isAlive(owner))
      .map(() => id),
  );
  const isMetered = (caps.maxTokensPerDay ?? caps.maxCostPerDay) !== undefined;
  return underWay.length >= CALLS_AT_ONCE || (isMetered && underWay.includes(caps.id));
}

/** Counts a call before it is made, so that no crash can hide it from the caps. */
export function countCall(tx: Transaction, id: string, service: string, claim: Claim): void {
  const today = agentToday(tx, id);
  const others = today.callers?.filter((caller) => caller.id !== service) ?? [];
  tx.state.agents.set(id, {
    ...today,
    calls: today.calls + 1,
    callers: [...others, { id: service, calls: callsTodayBy(today, service) + 1 }],
    recent: [...today.recent, { at: tx.now, ...claim }],
  });
}

/** A call that was cut off has no `usage`, and is taken to have cost what the last one did. */
export function settleCall(tx: Transaction, id: string, token: string, ok: boolean, usage?: Usage): AgentState {
  const today = agentToday(tx, id);
  const { tokens = 0, cost = 0 } = usage ?? today.usual ?? {};
  const settled = {
    ...today,
    tokens: today.tokens + tokens,
    cost: today.cost + cost,
    recent: withEnd(today.recent, token, { ok }),
    lastSuccess: ok ? tx.now : today.lastSuccess,
    errors: ok ? undefined : (today.errors ?? 0) + 1,
    usual: tokens + cost > 0 ? { tokens, cost } : today.usual,
  };
  tx.state.agents.set(id, settled);
  return settled;
}

/** Notes that the user is told of this cap today. Returns whether that is the first time. */
export function announceCap(tx: Transaction, id: string, { of }: ReachedCap): boolean {
  const today = agentToday(tx, id);
  if (of === undefined) {
    tx.state.agents.set(id, { ...today, capTold: true });
    return !today.capTold;
  }
  const { callers = [] } = today;
  const own = callers.find((caller) => caller.id === of) ?? { id: of, calls: 0 };
  const others = callers.filter((caller) => caller !== own);
  tx.state.agents.set(id, { ...today, callers: [...others, { ...own, capTold: true }] });
  return !own.capTold;
}
