import type { AgentClient } from "../agents/agent-client.ts";
import type { Evidence, Result } from "../core/model/result.ts";
import type { Conflict, Keys, Values } from "../schema/fields.ts";
import type { Env } from "../system/command.ts";
import type { WaitingFor } from "../system/deadline.ts";
import type { Redact } from "../system/redact.ts";
import type { Trust } from "../system/trust.ts";
import type { Window } from "../time/window.ts";
import type { Zone } from "../time/zone.ts";

/** All that a probe may know of the world besides its own keys. */
export interface ProbeContext {
  now: number;
  zone: Zone;
  /** The base of relative paths, and the folder that commands run in. */
  workspace: string;
  /** Whether the config names the workspace itself. */
  workspaceIsSet: boolean;
  /** heartbeat's private folder. */
  stateDir: string;
  /** The process's environment, and `env_file` over it. */
  env: Env;
  /** Whom to trust in TLS, by the settings and the check's own keys. */
  trust: Trust;
  /** Fires when the deadline passes, and when the probe is over: close sockets on it. */
  signal: AbortSignal;
  /** Names what has not come, for the message if the deadline passes. */
  waitingFor: WaitingFor;
  /** The milliseconds from the start to that deadline. */
  timeout: number;
  /** The milliseconds that must pass before the same thing is told again. */
  cooldown: number;
  /** The `memo` of the last result that had one. */
  memo: unknown;
  /** Whether a trigger or an agent looks at the value, so that it is worth fetching. */
  valueIsWatched: boolean;
  /** One short line of outside text, for a message. Never cut such text any other way: secrets must go first. */
  excerpt(text: string, length?: number): string;
  /** Takes the means to read what the probe has seen so far, for the case that it throws or runs out of time. */
  watch?(seen: () => Evidence): void;
  /** Says that the peer is reachable, whatever becomes of the probe. For `invert`. */
  reached?(): void;
  /** For a type that `callsAgent`, unless the check says `agent = false`. */
  agent?: AgentClient;
}

interface WarningContext {
  now: number;
  zone: Zone;
  /** That of its agent, if the probe itself calls one. */
  workspace: string;
  /** Milliseconds between its probes, unless it runs at set times. */
  every?: number;
  /** Milliseconds that a probe may take. */
  timeout: number;
  activeHours: readonly Window[];
  redact: Redact;
}

export interface CheckType<K extends Keys = Keys> {
  type: string;
  summary: string;
  keys: K;
  /** For the JSON Schema: sets of optional keys, of which it needs one whole. `conflict` enforces that. */
  needsOneOf?: string[][];
  conflict?(keys: Values<K>): Conflict | undefined;
  /** Which limit on concurrency it counts against. */
  pool: "network" | "local";
  /** Milliseconds, for a check that sets no `timeout`. */
  timeout: number;
  /** Milliseconds, for a check that sets no schedule. Default: every run. */
  every?: number;
  /** Whether its results can carry news without a `trigger`. */
  makesNews?(keys: Values<K>): boolean;
  /** Whether its news is for the user alone. */
  isPersonal?: boolean;
  /** Other defaults for its keys, in a check that has an `at` and a `prompt`. */
  asReminder?: Partial<Values<K>>;
  /** Whether the probe itself calls the agent. */
  callsAgent?: boolean;
  /** Whether `agent = false` is an error. */
  needsAgent?: boolean;
  /** Whether a check with these keys must have a `prompt`. */
  needsPrompt?(keys: Values<K>): boolean;
  /** The fewest milliseconds between the probe's calls to the agent; Infinity if it makes none. Default: 0. */
  timeBetweenCalls?(keys: Values<K>): number;
  /** The programs that it starts, besides those in keys that hold shell text or a program. `doctor` looks for them. */
  programs?(keys: Values<K>): string[];
  /** What is valid, and very likely not what was meant. */
  warnings?(keys: Values<K>, context: WarningContext): string[];
  /** Loads what is slow to load. It is called before any probe starts, so that no latency holds that time. */
  prepare?(keys: Values<K>, trust: Trust): Promise<unknown>;
  /** An error that it throws, and a passed deadline, are a failed result. */
  probe(keys: Values<K>, context: ProbeContext): Promise<Result>;
}

export function defineCheck<K extends Keys>(type: CheckType<K>): CheckType<K> {
  return type;
}
