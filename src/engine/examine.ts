/** One turn of one check: the probe, then its trigger and its agent. It stores nothing. */
import type { AgentLine } from "../agents/agent-line.ts";
import { triggerPrompt } from "../agents/prompt.ts";
import type { Check } from "../config/model.ts";
import type { Ticket } from "../core/claims.ts";
import { describeError } from "../core/errors.ts";
import { DEFAULT_COOLDOWN } from "../core/plan.ts";
import { describeRefusedTools, readReply } from "../core/reply.ts";
import type { Result } from "../core/result.ts";
import { pullTrigger, type TriggerMemory } from "../core/trigger.ts";
import { privatePath } from "../store/folder.ts";
import { now, stopwatch } from "../system/clock.ts";
import { withDeadline } from "../system/deadline.ts";
import { matchWithinASecond } from "../system/pattern.ts";
import { type Consultation, type Gate, openLine } from "./consult.ts";
import type { View } from "./session.ts";
import { cleanNews, cleanResult, excerpter } from "./words.ts";

export interface Outcome {
  ticket: Ticket<Check>;
  /** Cleaned. Its `news` is what is to be told. */
  result: Result;
  /** Of the probe. */
  duration: number;
  fired: boolean;
  triggerMemory?: TriggerMemory;
  call?: Consultation;
}

export async function probe(view: View, ticket: Ticket<Check>, gate: Gate): Promise<Outcome> {
  const { check, before } = ticket;
  const { rules } = view;
  let call: Consultation | undefined;
  const agent =
    check.callsAgent && check.agent
      ? openLine(view, ticket, check.agent, gate, (made) => {
          call = made;
        })
      : undefined;
  const { zone, workspace, workspaceIsSet, env } = rules;
  const context = { now: now(), zone, workspace, workspaceIsSet, env, agent, memo: before.memo };
  const more = {
    stateDir: privatePath(view.dir),
    valueIsWatched: check.trigger !== undefined,
    excerpt: excerpter(rules),
  };

  const elapsed = stopwatch();
  try {
    if (check.unusable) throw new Error(check.unusable);
    const result = await withDeadline(check.timeout, (signal) =>
      check.type.probe(check.keys, { ...context, ...more, signal }),
    );
    const duration = elapsed();
    // An extra look for an alert's sake leaves whatever is new for the next proper turn to find.
    if (ticket.reason === "recheck")
      return {
        ticket,
        duration,
        fired: false,
        result: cleanResult(rules, { ...result, news: undefined, memo: undefined }),
      };
    return { ticket, duration, call, ...judge(view, ticket, result), ...(call && { fired: true }) };
  } catch (error) {
    const failure: Result = { status: "failed", message: describeError(error) };
    const judged = check.trigger === "failed" && ticket.reason !== "recheck" ? judge(view, ticket, failure) : undefined;
    return { ticket, duration: elapsed(), call, fired: false, result: cleanResult(rules, failure), ...judged };
  }
}

/** The trigger sees the value as it came. What it passes on, as news, has been cleaned. */
function judge(
  { rules }: View,
  { check, before, reason, at }: Ticket<Check>,
  result: Result,
): Pick<Outcome, "result" | "fired" | "triggerMemory"> {
  if (!check.trigger) return { result: cleanResult(rules, result), fired: result.news !== undefined };
  const cooldown = check.policy.cooldown ?? DEFAULT_COOLDOWN;
  const { fires, memory } = pullTrigger(check.trigger, {
    result,
    memory: before.trigger ?? {},
    cooldown,
    now: at,
    matches: matchWithinASecond,
  });
  const fired = fires || reason === "wake";
  const value = result.news ?? ((check.trigger !== "failed" && result.value) || result.message);
  return { result: cleanResult(rules, { ...result, news: fired ? value : result.news }), fired, triggerMemory: memory };
}

export function wakesAgent({ ticket: { check }, fired }: Outcome): boolean {
  return fired && check.agent !== undefined && !check.callsAgent;
}

/** Hands what the probe found to the check's agent. If that does not work out, it goes to people as it is. */
export async function consult(view: View, outcome: Outcome, gate: Gate): Promise<Outcome> {
  const { ticket, result } = outcome;
  const { agent: use, name } = ticket.check;
  if (!use) return outcome;
  let call: Consultation | undefined;
  const line: AgentLine = openLine(view, ticket, use, gate, (made) => {
    call = made;
  });
  const value = result.news ?? "";
  const answer = await line.ask(triggerPrompt(line, name, value, { now: now(), zone: view.rules.zone }));

  const unread = (why: string): Outcome => ({
    ...outcome,
    call,
    result: { ...result, news: `(not read by the agent: ${why})\n${value}` },
  });
  if ("notCalled" in answer) return unread(answer.notCalled);
  if (answer.error !== undefined) return unread(excerpter(view.rules)(answer.error));
  const { silent, text } = readReply(answer.text, use.ackMaxChars);
  const refused =
    result.status === "ok" && answer.refusedTools?.length
      ? describeRefusedTools(use.agent.id, answer.refusedTools)
      : undefined;
  const degraded = refused && ({ status: "degraded", message: excerpter(view.rules)(refused) } as const);
  return {
    ...outcome,
    call,
    result: { ...result, ...degraded, news: silent ? undefined : cleanNews(view.rules, text) },
  };
}
