/** A check whose probe is a call to an agent. */

import type { Check } from "../../config/model.ts";
import { holdOn } from "../../core/incidents/holds.ts";
import { policyOf } from "../../core/model/config.ts";
import type { Service } from "../../core/model/service.ts";
import { newsTakers } from "../../core/notify/news.ts";
import type { ClaimedCheck } from "../../core/services/claims.ts";
import { cleanResult } from "../store-access/clean.ts";
import type { StoreTransaction } from "../store-access/session.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import { finishCheck, storeResult } from "./apply.ts";
import { contextValues, oldValue } from "./background.ts";
import { type Account, checkAccount } from "./call-account.ts";
import type { QueuedCall } from "./call-agent.ts";
import { failureOfCall, onceFree, openAgentClient } from "./call-agent.ts";
import { type Outcome, runCheck } from "./run-check.ts";
import { owedByCheckIn } from "./timed.ts";
import type { Probed, World } from "./world.ts";

export function checkInCall(claimed: ClaimedCheck<Check>, onResult?: (outcome: Outcome) => void): QueuedCall {
  return {
    context: claimed.check.agent?.context ?? [],
    givesResult: true,
    async make(world, session, snapshot) {
      const owed = owedByCheckIn(snapshot, claimed);
      const account = checkAccount(world, session, claimed, { owed });
      const outcome = { ...(await runCheckIn(world, snapshot, claimed, account)), owed };
      onResult?.(outcome);
      return (tx) => {
        storeResult(tx, outcome, isAgentsFailureTold);
        // The history counts the call's time once, as the agent's.
        finishCheck(tx, { ...outcome, duration: Math.max(0, outcome.duration - (outcome.call?.duration ?? 0)) });
      };
    },
  };
}

export async function runCheckIn(
  world: World,
  snapshot: StoreSnapshot,
  claimed: ClaimedCheck<Check>,
  account: Account,
): Promise<Outcome> {
  const { agent, unusable, waitsForChange } = claimed.check;
  if (!agent || unusable) return runCheck(world, snapshot, claimed);
  const line = await openAgentClient(world, snapshot, claimed, agent, account);
  const context = waitsForChange ? contextValues(snapshot, agent) : [];
  for (const old of claimed.before.trigger?.context ?? [])
    if (context.some(({ name, value }) => name === old.name && value !== old.value))
      line.background.push(oldValue(old));
  const probe = (): Promise<Probed> => {
    line.call = undefined;
    return world.probe(snapshot, claimed, line);
  };
  const { result, duration } = await onceFree(world, probe, () => line.call?.answer);
  const { call, gist } = line;
  const hasSeenChange = waitsForChange && call && failureOfCall(call.answer) === undefined;
  return {
    claimed,
    duration,
    call,
    fired: result.news !== undefined,
    result: cleanResult(snapshot.config, result),
    triggerMemory: hasSeenChange ? { value: gist, firedAt: claimed.at, context } : undefined,
  };
}

/**
 * A broken agent is one incident. A check that fails with it opens none while another's reaches the same channels, nor
 * where the user gets the plain prompt and the reason.
 */
function isAgentsFailureTold(
  tx: StoreTransaction,
  { check: own }: Service,
  { claimed, result, call, owed }: Outcome,
): boolean {
  if (!own) return false;
  const { id, agent: use, policy, target } = claimed.check;
  const agent = use?.agent.id ?? "";
  const wasBroken = own.brokenAgent !== undefined;
  if (!result.inconclusive)
    own.brokenAgent = result.status === "failed" && tx.state.agents.get(agent)?.errors ? agent : undefined;
  if (owed && call && failureOfCall(call.answer) !== undefined && newsTakers(tx.config, id, target).length > 0)
    return true;
  // The agent has just answered another check. A result with no call of its own may be from before that.
  if (own.brokenAgent === undefined) return wasBroken && !call && result.status === "failed";
  return [...tx.state.services.values()].some((other) => {
    if (other.id === id || !other.incident || other.check?.brokenAgent !== agent) return false;
    const { channels, urgent } = policyOf(tx.config, other.id);
    const reachesAll = !channels || policy.channels?.every((name) => channels.includes(name));
    return reachesAll && (urgent || !policy.urgent) && (holdOn(tx, other)?.reason ?? "quiet hours") === "quiet hours";
  });
}
