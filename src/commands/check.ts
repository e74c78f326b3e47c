import type { Result } from "../core/model/result.ts";
import type { Outcome } from "../engine/run/run-check.ts";
import { checkTrier, outcomeJson } from "../engine/run/try-check.ts";
import { paint, terminalStyle } from "../output/style.ts";
import { isTable, type Table } from "../text/json.ts";
import { cut, plural } from "../text/text.ts";
import { formatDuration } from "../time/duration.ts";
import { defineCommand } from "./command.ts";
import { forEachName } from "./each-name.ts";

export const check = defineCommand({
  name: "check",
  args: "<name>",
  group: "Watch",
  summary: "try one check now and show its result, without saving or sending it",
  examples: ["heartbeat check website", "heartbeat check check-in --dry-run"],
  reports: true,
  flags: { dryRun: { usage: "--dry-run", help: "show the agent's prompt instead of calling the agent" } },

  run(invocation) {
    const { dryRun = false } = invocation.flags;
    const tryCheck = checkTrier(invocation.paths, dryRun);
    return forEachName(invocation, "checks", async (name) => {
      const outcome = await tryCheck(name);
      const hasFailed = outcome.result.status !== "ok";
      return { json: () => outcomeJson(outcome, dryRun), text: () => describe(outcome, dryRun), hasFailed };
    });
  },
});

function describe(outcome: Outcome, dryRun: boolean): string {
  const { claimed, result, duration, fired, call } = outcome;
  const { check } = claimed;
  const style = terminalStyle();
  const showsPrompt = dryRun && call !== undefined;
  const usage = call && "text" in call.answer ? call.answer : undefined;
  const facts = {
    type: check.type.type,
    took: formatDuration(duration),
    value: result.value && cut(result.value, 4000),
    ...result.details,
    // What only repeats the value is left out.
    ...Object.fromEntries(Object.entries(result.evidence ?? {}).filter(([, text]) => text !== result.value)),
    ...(!showsPrompt && { trigger: check.trigger && (fired ? "fires" : "does not fire"), news: newsOf(result) }),
    tokens: usage?.tokens,
    cost_usd: usage?.cost,
  };
  const lines = [
    `${paint(style, result.status)} ${style.bold(check.name)}: ${result.message}`,
    ...outline(facts, "  "),
  ];
  if (!showsPrompt) return lines.join("\n");
  const size = `${plural(call.prompt.length, "character")}, roughly ${Math.ceil(call.prompt.length / 4)} tokens`;
  const when = check.isLimited ? "" : " when the check wakes it";
  const heading = style.bold(`The prompt for agent "${check.agent?.agent.id}"${when} (${size}):`);
  return [...lines, "", heading, "", call.prompt].join("\n");
}

/** The news of a log or a mailbox is its value, or a shorter form that begins alike. */
function newsOf({ news, value }: Result): string | undefined {
  const [opening] = news?.split("\n", 1) ?? [];
  return opening && value?.startsWith(opening) ? "yes, from the value above" : news;
}

function outline(facts: Table, indent: string): string[] {
  const inline = (value: unknown): string => {
    if (Array.isArray(value)) return value.map(inline).join("; ");
    if (!isTable(value)) return `${value}`;
    const entries = Object.entries(value).map(([key, item]) => `${key}: ${inline(item)}`);
    return entries.join(", ");
  };
  return Object.entries(facts).flatMap(([key, value]) => {
    if (value === undefined || value === null || value === "") return [];
    if (!Array.isArray(value)) return [`${indent}${key}: ${inline(value).replaceAll("\n", `\n${indent}  `)}`];
    return value.length === 0
      ? [`${indent}${key}: none`]
      : [`${indent}${key}:`, ...value.map((item) => `${indent}- ${inline(item)}`)];
  });
}
