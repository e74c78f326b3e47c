import type { Caps, Usage } from "../core/model/budget.ts";
import type { Conflict, Keys, Values } from "../schema/fields.ts";
import type { Env } from "../system/command.ts";
import type { Trust } from "../system/trust.ts";
import type { Table } from "../text/json.ts";

export interface Agent extends Caps {
  runner: Runner;
  /** The runner's own keys. */
  keys: Table;
  model?: string;
  timeout: number;
  /** Where its program runs, and where its checklist is looked for. */
  workspace: string;
  tools: string[];
  args: string[];
  /** Its whole environment: the process's, without `env_file`, plus what its `env` names. */
  env: Env;
  trust: Trust;
  /** As the config has it. `isSandboxed` knows the default. */
  sandbox?: boolean;
  /** Files that it is to follow, from its workspace. */
  instructions: string[];
  /** Why it cannot be called, such as a variable that is not set. */
  unusable?: string;
}

export interface Call {
  agent: Agent;
  prompt: string;
  model?: string;
  /** The config's files and heartbeat's folder, which a sandbox keeps from the agent. */
  guarded: string[];
  signal: AbortSignal;
}

export const CUT_OFF = "the reply was cut off at the model's limit on tokens";
export const REFUSED = "the model refused to answer";

/** A call that has an `error` may have cost something all the same. */
export interface Reply extends Usage {
  text: string;
  error?: string;
  timedOut?: boolean;
  refusedTools?: string[];
}

export interface Runner<K extends Keys = Keys> {
  type: string;
  summary: string;
  keys: K;
  /** What its replies say of their usage. */
  reports?: (keyof Usage)[];
  /** The program that it starts, if it starts one. */
  program?(keys: Values<K>): string | undefined;
  /** Whether the agent can look at anything beyond its prompt. Absent where heartbeat cannot know. */
  hasTools?(agent: Agent): boolean;
  /** Whether it has no model of its own to fall back on. */
  needsModel?: boolean;
  conflict?(agent: Agent): Conflict | undefined;
  call(keys: Values<K>, call: Call): Promise<Reply>;
}

export function defineRunner<K extends Keys>(runner: Runner<K>): Runner<K> {
  return runner;
}

/** A `command` may wrap an agent's program, so these flags count with any runner. */
export function isGivenTools({ tools, args }: Agent): boolean {
  const grantsTools = /^--(tools|allowed-?tools|mcp-config|dangerously-skip-permissions)/i;
  return tools.length > 0 || args.some((arg) => grantsTools.test(arg));
}

/** The sum of those fields of a usage report that are numbers. */
export function sumOf(...counts: unknown[]): number | undefined {
  const numbers = counts.filter((count) => typeof count === "number");
  return numbers.length > 0 ? numbers.reduce((sum, count) => sum + count) : undefined;
}
