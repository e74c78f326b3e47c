/** What agents may cost. A call is a limited action (see attempts.ts), and its limits run from local midnight. */

import { plural } from "../../text/text.ts";
import { DAY, HOUR } from "../../time/duration.ts";
import { fromWall, localDay } from "../../time/zone.ts";
import { attemptsWithin, isCutOff, limitedUntil, withEnd } from "./attempts.ts";
import type { Attempt, Service } from "./service.ts";
import type { Snapshot, Transaction } from "./snapshot.ts";
import type { AgentState, CallAttempt } from "./state.ts";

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

/** An agent's totals for the local day. */
export interface AgentToday extends Required<Usage> {
  calls: number;
  lastHour: CallAttempt[];
  lastSuccess?: number;
}

/** How many calls to agents may be under way at once, over all runs. */
export const CALLS_AT_ONCE = 3;

export function agentToday(snapshot: Snapshot, id: string): AgentToday {
  const { attempts = [], lastSuccess } = snapshot.state.agents.get(id) ?? {};
  const today = attemptsWithin(daySoFar(snapshot), attempts, snapshot.now);
  const total = (key: keyof Usage): number => today.reduce((sum, call) => sum + (call[key] ?? 0), 0);
  const lastHour = attemptsWithin(HOUR, attempts, snapshot.now);
  return { calls: today.length, tokens: total("tokens"), cost: total("cost"), lastHour, lastSuccess };
}

/** The span that reaches back to local midnight, and includes it. */
function daySoFar({ config: { zone }, now }: Snapshot): number {
  return now - fromWall(localDay(now, zone) * DAY, zone) + 1;
}

/** The cap that keeps this service from calling the agent again today. `own` is the service's cap on calls. */
export function capReached(
  snapshot: Snapshot,
  { id, maxCallsPerDay, maxTokensPerDay = Infinity, maxCostPerDay = Infinity }: Caps,
  service?: Pick<Service, "id" | "name">,
  own = Infinity,
): ReachedCap | undefined {
  const all = snapshot.state.agents.get(id)?.attempts ?? [];
  const isUsedUp = (count: number, calls: readonly CallAttempt[]): boolean =>
    limitedUntil({ count, span: daySoFar(snapshot) }, calls, snapshot.now) !== undefined;
  const { tokens, cost } = agentToday(snapshot, id);
  const ofAgent = (cap: string): ReachedCap => ({ words: `agent "${id}" has reached its cap of ${cap} a day` });
  if (isUsedUp(maxCallsPerDay, all)) return ofAgent(plural(maxCallsPerDay, "call"));
  if (tokens >= maxTokensPerDay) return ofAgent(plural(maxTokensPerDay, "token"));
  // In binary, 0.7 + 0.1 is just under 0.8.
  if (cost + 1e-9 >= maxCostPerDay)
    return ofAgent(`$${maxCostPerDay.toLocaleString("en-US", { minimumFractionDigits: 2 })}`);
  const ofService = all.filter(({ by }) => by === service?.id);
  if (!service || !isUsedUp(own, ofService)) return undefined;
  return { words: `"${service.name}" has reached its own cap of ${plural(own, "call")} a day`, of: service.id };
}

/** Notes that the user is told of this cap today. Returns whether that is the first time. */
export function announceCap(tx: Transaction, id: string, { of }: ReachedCap): boolean {
  const agent = tx.state.agents.get(id) ?? { attempts: [] };
  const told = attemptsWithin(daySoFar(tx), agent.capsTold ?? [], tx.now);
  if (told.some((cap) => cap.of === of)) return false;
  tx.state.agents.set(id, { ...agent, capsTold: [...told, { at: tx.now, of }] });
  return true;
}

/**
 * Whether a call must wait for others, of any run. What a call costs is known only when it ends, so an agent with a cap
 * on tokens or cost makes one at a time.
 */
export function mustWait({ state }: Snapshot, caps: Caps): boolean {
  const underWay = [...state.agents].flatMap(([id, { attempts }]) =>
    attempts.flatMap(({ ok }) => (ok === undefined ? id : [])),
  );
  const isMetered = (caps.maxTokensPerDay ?? caps.maxCostPerDay) !== undefined;
  return underWay.length >= CALLS_AT_ONCE || (isMetered && underWay.includes(caps.id));
}

/** Counts a call for the service `by`. */
export function countCall({ config, state, now }: Transaction, id: string, by: string, attempt: Attempt): void {
  const agent = state.agents.get(id);
  const earlier = agent?.attempts ?? [];
  // The last day with calls stays, however long ago, so that a run with its clock far ahead forgets none that count.
  const midnight = fromWall(localDay(now, config.zone) * DAY, config.zone);
  const since = (earlier.findLast(({ at }) => at < midnight)?.at ?? midnight) - DAY;
  state.agents.set(id, { ...agent, attempts: [...earlier.filter(({ at }) => at > since), { ...attempt, by }] });
}

/** A call that was cut off has no `usage`, and is taken to have cost what the last one did. */
export function settleCall(tx: Transaction, id: string, token: string, ok: boolean, usage?: Usage): AgentState {
  const agent = tx.state.agents.get(id) ?? { attempts: [] };
  const { tokens, cost } = usage ?? agent.attempts.findLast((call) => call.tokens || call.cost) ?? {};
  const settled = {
    ...agent,
    attempts: withEnd(agent.attempts, token, { ok, tokens, cost }),
    lastSuccess: ok ? tx.now : agent.lastSuccess,
    errors: ok ? undefined : (agent.errors ?? 0) + 1,
  };
  tx.state.agents.set(id, settled);
  return settled;
}

export function endCutOffCalls(tx: Transaction, isAlive: (owner: string) => boolean): void {
  for (const [id, { attempts }] of tx.state.agents)
    for (const call of attempts) if (isCutOff(call, tx.now, isAlive)) settleCall(tx, id, call.token, false);
}
