/** The `[agents.<id>]` tables, and the keys with which a check or a service calls an agent. */
import { DEFAULT_RUNNER, RUNNERS } from "../agents/index.ts";
import type { Agent } from "../agents/runner.ts";
import type { Values } from "../schema/fields.ts";
import type { Env } from "../system/command.ts";
import { resolvePath } from "../system/files.ts";
import { trustOf } from "../system/trust.ts";
import { didYouMean } from "../text/text.ts";
import { MINUTE } from "../time/duration.ts";
import type { Entry } from "./document.ts";
import { AGENT_KEYS, type AGENT_USE_KEYS } from "./keys.ts";
import type { AgentUse, Check, Settings } from "./model.ts";
import { addError, type Reader, readKeys, readType, rejectUnknownKeys } from "./reader.ts";
import { notSet } from "./variables.ts";

export const DEFAULT_AGENT = "main";

export function readAgent(reader: Reader, id: string, entry: Entry, settings: Settings): Agent | undefined {
  const runner = readType(reader, entry, RUNNERS, DEFAULT_RUNNER);
  if (!runner) return undefined;
  rejectUnknownKeys(reader, entry, AGENT_KEYS, runner.keys);
  const { values, unusable } = readKeys(reader, entry, AGENT_KEYS);
  const own = readKeys(reader, entry, runner.keys);
  const { model, timeout = 5 * MINUTE, tools = [], args = [], env = [], sandbox, instructions = [] } = values;
  for (const key of runner.program ? [] : ["tools", "args", "sandbox"]) {
    if (entry.table[key]) addError(reader, entry, key, `"${key}" has no use here: this type starts no program`);
  }
  const unset = Array.isArray(env) ? env.find((name) => settings.env[name] === undefined) : undefined;
  const agent: Agent = {
    id,
    runner,
    keys: own.values,
    model,
    timeout,
    maxCallsPerDay: values.max_calls_per_day ?? 100,
    maxTokensPerDay: values.max_tokens_per_day,
    maxCostPerDay: values.max_cost_per_day,
    workspace: resolvePath(values.workspace ?? ".", settings.workspace),
    tools,
    args,
    env: environmentOf(env, settings),
    trust: trustOf({ type: runner, keys: own.values }, settings),
    sandbox,
    instructions,
    unusable: unusable ?? own.unusable ?? (unset && `"env" names the variable ${unset}, ${notSet(reader.ifUnset)}`),
  };
  const conflict = agent.unusable ? undefined : runner.conflict?.(agent);
  if (conflict) addError(reader, entry, conflict.key, conflict.message);
  return agent;
}

function environmentOf(granted: string[] | Record<string, string>, { env, envFileNames, trust }: Settings): Env {
  const inherited = Object.entries(env).filter(([name]) => !envFileNames.includes(name));
  const named = Array.isArray(granted) ? granted.map((name) => [name, env[name]]) : Object.entries(granted);
  const { SSL_CERT_FILE, NODE_EXTRA_CA_CERTS = trust.ca_file } = trust;
  // Where to find programs, whose home this is and whom to trust are no secrets, and little works without them.
  return {
    PATH: env.PATH,
    HOME: env.HOME,
    SSL_CERT_FILE,
    NODE_EXTRA_CA_CERTS,
    ...Object.fromEntries([...inherited, ...named]),
  };
}

export function readAgentUse(
  reader: Reader,
  entry: Entry,
  values: Partial<Values<typeof AGENT_USE_KEYS>>,
  agents: Map<string, Agent | undefined>,
): AgentUse | undefined {
  const { agent: ids, prompt, context = [], include = [] } = values;
  if (ids === undefined || ids === false) return undefined;
  const [agent, ...fallbacks] = [...new Set([ids].flat())].flatMap((id) => {
    const hint = (): string => didYouMean(id, agents.keys()) || ` Add [agents.${id}]`;
    if (!agents.has(id)) addError(reader, entry, "agent", `unknown agent "${id}".${hint()}`);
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
  const names = checks.map(({ name }) => name);
  for (const { name: own, entry, agent } of users) {
    if (!agent) continue;
    agent.context = [...new Set(agent.context)].flatMap((name) => {
      const found = checks.find((check) => check.name === name || check.id === name);
      if (!found && !unread.has(name))
        addError(reader, entry, "context", `unknown check "${name}" in "context".${didYouMean(name, names)}`);
      // A `context` in [defaults] may name the check itself, whose value its prompt has anyway.
      if (!found || found.name === own) return [];
      found.isContext = true;
      return found.id;
    });
  }
}
