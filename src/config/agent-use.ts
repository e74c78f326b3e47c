/** The keys with which a check or a service calls an agent. */
import type { Agent } from "../agents/runner.ts";
import type { Values } from "../schema/fields.ts";
import { didYouMean } from "../text/text.ts";
import type { Entry } from "./document.ts";
import type { AGENT_USE_KEYS } from "./keys.ts";
import type { AgentUse, Check } from "./model.ts";
import { addError, type Reader } from "./reader.ts";

export function readAgentUse(
  reader: Reader,
  entry: Entry,
  values: Partial<Values<typeof AGENT_USE_KEYS>>,
  agents: Map<string, Agent | undefined>,
): AgentUse | undefined {
  const { agent: ids, prompt, context = [], include = [] } = values;
  if (ids === undefined || ids === false) return undefined;
  const [agent, ...fallbacks] = [...new Set([ids].flat())].flatMap((id) => {
    if (!agents.has(id))
      addError(
        reader,
        entry,
        "agent",
        `unknown agent "${id}".${didYouMean(id, agents.keys()) || ` Add [agents.${id}]`}`,
      );
    return agents.get(id) ?? [];
  });
  return (
    agent && {
      agent,
      fallbacks,
      model: values.model ?? agent.model,
      prompt,
      ackMaxChars: values.ack_max_chars ?? 300,
      maxCallsPerDay: values.max_calls_per_day,
      context,
      include,
      instructions: values.instructions ?? [],
    }
  );
}

/** Turns the names in each `context` into ids. `unread` holds the names of entries that had errors of their own. */
export function resolveContexts(
  reader: Reader,
  users: { name: string; entry: Entry; agent?: AgentUse }[],
  checks: Check[],
  unread: Set<unknown>,
): void {
  for (const { name: own, entry, agent } of users) {
    if (!agent) continue;
    agent.context = [...new Set(agent.context)].flatMap((name) => {
      const found = checks.find((check) => check.name === name || check.id === name);
      if (!found && !unread.has(name)) {
        const guess = didYouMean(
          name,
          checks.map((check) => check.name),
        );
        addError(reader, entry, "context", `unknown check "${name}" in "context".${guess}`);
      }
      // A `context` in [defaults] may name the check itself, whose value its prompt has anyway.
      if (!found || found.name === own) return [];
      found.isContext = true;
      return found.id;
    });
  }
}
