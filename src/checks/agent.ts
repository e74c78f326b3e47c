import * as v from "valibot";
import type { AgentClient } from "../agents/agent-client.ts";
import { parseChecklist } from "../agents/checklist.ts";
import { checklistWarnings } from "../agents/checklist-warnings.ts";
import { checkInPrompt, errandPrompt } from "../agents/prompt.ts";
import { describeRefusedTools, readReply } from "../agents/reply.ts";
import { hasSetTime, judgeSections } from "../agents/timing.ts";
import type { Result } from "../core/model/result.ts";
import { optional, text } from "../schema/fields.ts";
import { describeFileError, isMissing, readText, resolvePath } from "../system/files.ts";
import { isTable } from "../text/json.ts";
import { LIMITS } from "../text/limits.ts";
import { MINUTE } from "../time/duration.ts";
import { defineCheck, type ProbeContext } from "./check-type.ts";

export const agent = defineCheck({
  type: "agent",
  summary: "An agent goes through a checklist, and speaks up only if something needs attention",
  pool: "network",
  timeout: MINUTE,
  every: 30 * MINUTE,
  makesNews: () => true,
  callsAgent: true,
  needsAgent: true,
  asReminder: { checklist: false },
  keys: {
    checklist: optional(
      v.union(
        [text("The Markdown checklist, or false for the prompt alone."), v.literal(false)],
        "must be a file, or false",
      ),
      "HEARTBEAT.md",
    ),
  },
  needsPrompt: ({ checklist }) => checklist === false,
  warnings: ({ checklist }, context) =>
    checklist === false ? [] : checklistWarnings(resolvePath(checklist, context.workspace), context),

  async probe({ checklist }, context) {
    const { agent: line, now, zone } = context;
    if (!line) return { status: "failed", message: "a check of this type needs an agent" };
    if (checklist === false)
      return line.noChange ? noCall(line.noChange) : ask(line, errandPrompt(line, context), context);
    const markdown = await readChecklist(resolvePath(checklist, line.agent.workspace));
    const sentAt = new Map(
      Object.entries(isTable(context.memo) ? context.memo : {}).map(([key, at]) => [key, Number(at)]),
    );
    const judged = judgeSections(parseChecklist(markdown ?? ""), sentAt, now, zone);
    const asking = judged.filter(({ section }) => section.hasContent);
    const due = asking.filter(({ due }) => due).map(({ section }) => section);
    const sections = asking.map(({ section, due, why }) => ({ heading: section.heading || "(the top)", due, why }));
    const details = { sections };

    if (markdown !== undefined && asking.length === 0)
      return { status: "ok", message: "no call: the checklist is empty" };
    if (markdown !== undefined && due.length === 0 && !line.wake)
      return { ...noCall("no section of the checklist is due"), details };
    if (line.noChange && !due.some(({ timings }) => timings.some(({ pace }) => pace !== undefined)))
      return { ...noCall(line.noChange), details };
    // Whoever wakes the check wants the agent to look, whatever the hour.
    const sent = judged.filter((one) => one.due || due.length === 0).map(({ section }) => section.text);
    const timed = due.filter(hasSetTime).map(({ heading }) => heading);
    const prompt = checkInPrompt(line, markdown && sent.join(""), timed, context);
    const result = await ask(line, prompt, context);
    if (result.value === undefined) return { ...result, details };
    const paced = judged.filter(({ section, due }) => section.timings.length > 0 && (due || sentAt.has(section.key)));
    const memo = Object.fromEntries(paced.map(({ section: { key }, due }) => [key, due ? now : sentAt.get(key)]));
    return { ...result, details, memo, isTimed: timed.length > 0 };
  },
});

const noCall = (why: string): Result => ({ status: "ok", message: `no call: ${why}`, inconclusive: true });

/** The result has a value only if the agent has answered. */
async function ask(line: AgentClient, prompt: string, { signal, excerpt }: ProbeContext): Promise<Result> {
  const reply = await line.ask(prompt, signal);
  if ("notCalled" in reply) return noCall(reply.notCalled);
  if (reply.error !== undefined)
    return { status: "failed", message: `agent "${line.agent.id}" failed: ${excerpt(reply.error, 300)}` };
  const { silent, text } = readReply(reply.text, line.ackMaxChars);
  const found = { value: reply.text.trim(), news: silent ? undefined : text };
  if (reply.refusedTools?.length)
    return { ...found, status: "degraded", message: describeRefusedTools(line.agent.id, reply.refusedTools) };
  return { ...found, status: "ok", message: silent ? "nothing needs attention" : `found: ${excerpt(text)}` };
}

async function readChecklist(path: string): Promise<string | undefined> {
  try {
    return await readText(path, LIMITS.checklist);
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw new Error(`cannot read the checklist ${path}: ${describeFileError(error)}`);
  }
}
