/** One call to an agent, and the `AgentClient` through which a check makes it. */

import type { AgentClient, NotCalled } from "../../agents/agent-client.ts";
import { NO_TOOLS } from "../../agents/prompt.ts";
import type { Reply } from "../../agents/runner.ts";
import type { AgentUse, Check } from "../../config/model.ts";
import { dropInFolder } from "../../config/sources.ts";
import { agentToday } from "../../core/model/budget.ts";
import { isTimed } from "../../core/model/config.ts";
import { isCoolingDown } from "../../core/model/trigger.ts";
import { recentFindings } from "../../core/notify/findings.ts";
import type { ClaimedCheck } from "../../core/services/claims.ts";
import { describeError } from "../../text/errors.ts";
import { fingerprint } from "../../text/text.ts";
import { SECOND } from "../../time/duration.ts";
import { clean } from "../store-access/clean.ts";
import type { Session, StoreTransaction } from "../store-access/session.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import { gatherBackground } from "./background.ts";
import { type Account, BUSY } from "./call-account.ts";
import type { World } from "./world.ts";

/** For a trigger, a check-in or a diagnosis. under-way.ts starts it, and call-account.ts counts it first. */
export interface QueuedCall {
  /** The ids of the checks whose results its prompt shows. */
  context: string[];
  /** The answer is a check's result. */
  givesResult?: boolean;
  /** Returns what the answer does to the state. */
  make(world: World, session: Session, snapshot: StoreSnapshot): Promise<(tx: StoreTransaction) => void>;
}

export interface AgentCall {
  /** The id of the one that was asked last. */
  agent: string;
  prompt: string;
  answer: Reply | NotCalled;
  duration: number;
}

interface CheckAgentClient extends AgentClient {
  /** What was asked on it, if anything was. */
  call?: AgentCall;
  /** A fingerprint of its `context` and `include`. */
  gist: string;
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
  const background = await gatherBackground({ ...snapshot, now: world.clock.now() }, check.id, use, withTroubles);
  const gist = fingerprint(background.map(({ gist }) => gist).join("\0"));
  const line: CheckAgentClient = {
    ...use,
    background,
    gist,
    noChange: whyNoChange(claimed, gist),
    today: agentToday(snapshot, use.agent.id),
    lastRan: before.startedAt,
    findings: recentFindings(before, snapshot.now, check.every),
    isTimed: isTimed(check),
    isAskedFor: reason === "wake",
    wake: reason === "wake" ? before.wake : undefined,
    async ask(prompt, signal, expected) {
      // This stands if the check's own deadline passes first.
      line.call = {
        agent: use.agent.id,
        prompt: "",
        answer: { text: "", error: "the check timed out" },
        duration: check.timeout,
      };
      line.call = await makeCall(world, snapshot, use, account, prompt, signal, expected);
      return line.call.answer;
    },
  };
  return line;
}

function whyNoChange({ check, before, reason, at }: ClaimedCheck<Check>, gist: string): string | undefined {
  if (!check.waitsForChange || ["wake", "forced", "retry"].includes(reason)) return undefined;
  if (gist === before.trigger?.value) return "nothing has changed";
  return isCoolingDown(check.policy, before.trigger, at) ? "a change waits for the cooldown to end" : undefined;
}

/** Why there is no reply, if there is none. */
export function failureOfCall(answer: Reply | NotCalled): string | undefined {
  return "notCalled" in answer ? answer.notCalled : answer.error;
}

/** What waits for a call of this process to end. */
const waiting: (() => void)[] = [];

/**
 * Tries again while other calls are under way: when one of them ends, and each second for those of other runs. Each try
 * has a new deadline, so the wait is not counted.
 */
export async function onceFree<T>(
  { clock }: World,
  attempt: () => Promise<T>,
  answerOf: (outcome: T) => Reply | NotCalled | undefined,
): Promise<T> {
  for (;;) {
    const ended = new Promise<void>((resolve) => waiting.push(resolve));
    const outcome = await attempt();
    if (answerOf(outcome) !== BUSY) return outcome;
    await new Promise<void>((resolve) => {
      const cancel = clock.after(SECOND, resolve);
      void ended.then(() => resolve(cancel()));
    });
  }
}

/** Asks the agent, and then its fallbacks, until one replies. If none does, the answer gives the reason of each. */
export async function makeCall(
  world: World,
  snapshot: StoreSnapshot,
  use: AgentUse,
  account: Account,
  text: string,
  signal?: AbortSignal,
  expected?: string,
): Promise<AgentCall> {
  const prompt = clean(snapshot.config, text);
  const ask = (one: AgentUse): Promise<AgentCall> => {
    const note = isBlind(one.agent) && !isBlind(use.agent) ? `\n\n${NO_TOOLS}` : "";
    return askOne(world, snapshot, one, account, prompt + note, signal, expected);
  };
  let call = await ask(use);
  for (const [index, agent] of use.fallbacks.entries()) {
    const why = failureOfCall(call.answer);
    if (why === undefined || call.answer === BUSY || signal?.aborted) break;
    const fallback = { ...use, agent, model: agent.model, fallbacks: use.fallbacks.slice(index + 1) };
    const next = await onceFree(
      world,
      () => ask(fallback),
      ({ answer }) => answer,
    );
    const also = failureOfCall(next.answer);
    const reasons = also === why ? why : `${why}; then "${agent.id}": ${also}`;
    const hasFailed = "text" in call.answer || "text" in next.answer;
    const answer = also === undefined ? next.answer : hasFailed ? { text: "", error: reasons } : { notCalled: reasons };
    call = { ...next, answer, duration: call.duration + next.duration };
  }
  return call;
}

function isBlind(agent: AgentUse["agent"]): boolean {
  return agent.runner.hasTools?.(agent) === false;
}

async function askOne(
  { act, clock }: World,
  { config, dir }: StoreSnapshot,
  use: AgentUse,
  account: Account,
  prompt: string,
  signal?: AbortSignal,
  expected?: string,
): Promise<AgentCall> {
  const { agent, model } = use;
  const asked = { agent: agent.id, prompt, duration: 0 };
  if (!act) return { ...asked, answer: { notCalled: "this is a dry run" } };
  const refusal = signal?.aborted ? { notCalled: "the check timed out" } : account.reserve(use);
  if (refusal) return { ...asked, answer: refusal };

  const guarded = [config.path, dropInFolder(config.path), dir, ...(config.envFile ? [config.envFile] : [])];
  const elapsed = clock.stopwatch();
  const answer = await act
    .callAgent({ agent, prompt, model, guarded }, signal, expected)
    .catch((error): Reply => ({ text: "", error: describeError(error) }));
  const duration = elapsed();
  account.settle(use, answer, answer.timedOut === true || signal?.aborted === true);
  for (const resume of waiting.splice(0)) resume();
  return { ...asked, answer, duration };
}
