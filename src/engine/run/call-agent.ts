/** One call to an agent, and the `AgentClient` through which a check makes it. */

import type { AgentClient, NotCalled } from "../../agents/agent-client.ts";
import type { Reply } from "../../agents/runner.ts";
import type { AgentUse, Check } from "../../config/model.ts";
import { dropInFolder } from "../../config/sources.ts";
import { agentToday } from "../../core/model/budget.ts";
import { isTimed } from "../../core/model/config.ts";
import { recentFindings } from "../../core/notify/findings.ts";
import type { ClaimedCheck } from "../../core/services/claims.ts";
import { describeError } from "../../text/errors.ts";
import { SECOND } from "../../time/duration.ts";
import { clean } from "../store-access/clean.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import { gatherBackground } from "./background.ts";
import { type Account, BUSY } from "./call-account.ts";
import type { World } from "./world.ts";

export interface AgentCall {
  prompt: string;
  answer: Reply | NotCalled;
  duration: number;
}

export interface CheckAgentClient extends AgentClient {
  /** What was asked on it, if anything was. */
  call?: AgentCall;
}

export async function openAgentClient(
  world: World,
  snapshot: StoreSnapshot,
  claimed: ClaimedCheck<Check>,
  use: AgentUse,
  account: Account,
): Promise<CheckAgentClient> {
  const { check, before, reason } = claimed;
  const withTroubles = check.type.needsAgent || check.trigger === "failed";
  const line: CheckAgentClient = {
    ...use,
    background: await gatherBackground({ ...snapshot, now: world.clock.now() }, check.id, use, withTroubles),
    today: agentToday(snapshot, use.agent.id),
    lastRan: before.startedAt,
    findings: recentFindings(before, snapshot.now),
    isTimed: isTimed(check),
    isAskedFor: reason === "wake",
    wake: reason === "wake" ? before.wake : undefined,
    async ask(prompt, signal, expected) {
      // This stands if the check's own deadline passes first.
      line.call = { prompt: "", answer: { text: "", error: "the check timed out" }, duration: check.timeout };
      line.call = await makeCall(world, snapshot, use, account, prompt, signal, expected);
      return line.call.answer;
    },
  };
  return line;
}

/**
 * Tries again each second while too many other calls are under way. Each try has a new deadline, so the wait is not
 * counted.
 */
export async function onceFree<T>(
  { clock }: World,
  attempt: () => Promise<T>,
  answerOf: (outcome: T) => Reply | NotCalled | undefined,
): Promise<T> {
  for (;;) {
    const outcome = await attempt();
    if (answerOf(outcome) !== BUSY) return outcome;
    await new Promise<void>((resolve) => clock.after(SECOND, resolve));
  }
}

export async function makeCall(
  { act, clock }: World,
  { config, dir }: StoreSnapshot,
  use: AgentUse,
  account: Account,
  text: string,
  signal?: AbortSignal,
  expected?: string,
): Promise<AgentCall> {
  const { agent, model } = use;
  const prompt = clean(config, text);
  if (!act) return { prompt, answer: { notCalled: "this is a dry run" }, duration: 0 };
  const refusal = account.reserve(use);
  if (refusal) return { prompt, answer: refusal, duration: 0 };

  const guarded = [config.path, dropInFolder(config.path), dir, ...(config.envFile ? [config.envFile] : [])];
  const elapsed = clock.stopwatch();
  const answer = await act
    .callAgent({ agent, prompt, model, guarded }, signal, expected)
    .catch((error): Reply => ({ text: "", error: describeError(error) }));
  const duration = elapsed();
  account.settle(use, answer);
  return { prompt, answer, duration };
}
