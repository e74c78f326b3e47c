import type { AgentToday } from "../core/model/budget.ts";
import type { AgentFinding } from "../core/model/service.ts";
import { firstOf, TimeoutError, withDeadline } from "../system/deadline.ts";
import { describeError } from "../text/errors.ts";
import { printable } from "../text/text.ts";
import type { Attachment } from "./attachments.ts";
import type { Agent, Call, Reply } from "./runner.ts";

/** A check's way to its agent. The engine stands behind `ask`, and counts the call before it is made. */
export interface AgentClient {
  agent: Agent;
  /** The check's own `prompt`. */
  prompt?: string;
  ackMaxChars: number;
  /** From `context` and `include`, redacted. */
  background: Attachment[];
  today: AgentToday;
  /** When the check last ran, and what the agent found for it lately. */
  lastRan?: number;
  findings: AgentFinding[];
  /** Whether the check runs at set times, each of which is to get a whole reply. */
  isTimed: boolean;
  /** Whether someone asked for this probe, by `wake` or `check`. */
  isAskedFor: boolean;
  /** With `trigger = "changed"`: why there is no call, unless a section's set time has come. */
  noChange?: string;
  wake?: { reason?: string };
  /** A reply that lacks the `expected` word is a failed call. */
  ask(prompt: string, signal?: AbortSignal, expected?: string): Promise<Reply | NotCalled>;
}

/** A call that was not made: the cap, a back-off, a dry run. */
export interface NotCalled {
  notCalled: string;
}

/** One call, within the agent's own timeout. It never throws, and an empty reply is an error. */
export async function runAgent(call: Omit<Call, "signal">, outer?: AbortSignal, expected = ""): Promise<Reply> {
  const { runner, keys, timeout, unusable } = call.agent;
  if (unusable) return { text: "", error: unusable };
  try {
    const reply = await withDeadline(timeout, (own) =>
      runner.call(keys, { ...call, signal: outer ? firstOf(own, outer) : own }),
    );
    if (reply.error !== undefined) return reply;
    reply.text = printable(reply.text);
    if (reply.text.trim() === "") return { ...reply, error: "it gave an empty reply" };
    return reply.text.includes(expected)
      ? reply
      : { ...reply, error: `it did not echo the word, but said: ${reply.text}` };
  } catch (error) {
    return { text: "", error: describeError(error), ...(error instanceof TimeoutError && { timedOut: true }) };
  }
}
