import type { Agent } from "../agents/runner.ts";
import type { ChannelSettings } from "../channels/channel-type.ts";
import type { Destination } from "../channels/deliver.ts";
import type { CheckType } from "../checks/check-type.ts";
import type { ChannelConfig, CheckConfig, Config, Job, PageConfig } from "../core/model/config.ts";
import type { Source } from "../store/last-good.ts";
import type { Env } from "../system/command.ts";
import type { Redact } from "../system/redact.ts";
import type { CommonTrust } from "../system/trust.ts";
import type { Fault } from "../text/faults.ts";
import type { Table } from "../text/json.ts";
import type { Entry } from "./document.ts";

export interface FullConfig extends Config, Settings {
  sources: Source[];
  checks: Map<string, Check>;
  jobs: Map<string, JobEntry>;
  channels: Channel[];
  former?: FullConfig;
  agents: Map<string, Agent>;
  pages: Page[];
  redact: Redact;
}

export interface Settings
  extends ChannelSettings,
    Pick<Config, "zone" | "quietHours" | "recoveryNotices" | "quietSummary" | "policy" | "reportsToHub"> {
  host: string;
  workspaceIsSet: boolean;
  concurrency: number;
  deadmanUrl?: string;
  /** `deadman_url` uses a variable that is not set. */
  isDeadmanUnusable: boolean;
  /** Absent also where it uses a variable that is not set. */
  reportTo?: string;
  reportGroup?: string;
  metricsFile?: string;
  statusPageDetails: boolean;
  envFile?: string;
  isEnvFileFaulty: boolean;
  envFileNames: string[];
  /** The process's environment, and `env_file` over it. */
  env: Env;
  trust: CommonTrust;
  /** Faults that stop nothing, such as an `env_file` that cannot be read. A run reports them as its own. */
  problems: Fault[];
}

export interface Check extends CheckConfig {
  type: CheckType;
  /** The type's own keys. */
  keys: Table;
  /** It must fail. */
  isInverted?: boolean;
  timeout: number;
  agent?: AgentUse;
  /** A check-in with `trigger = "changed"`. */
  waitsForChange?: boolean;
  /** Whether it is in the `context` of another. */
  isContext?: boolean;
  /** Why every probe of it fails, such as a variable that is not set. */
  unusable?: string;
  /** With the keys of `[checks.config]` lifted out. */
  entry: Entry;
}

export interface JobEntry extends Job {
  agent?: AgentUse;
  entry: Entry;
}

export interface Page extends PageConfig {
  file: string;
  entry: Entry;
}

export interface AgentUse {
  agent: Agent;
  /** Asked in turn if `agent` gives no reply, each with its own model. */
  fallbacks: Agent[];
  model?: string;
  prompt?: string;
  ackMaxChars: number;
  /** Its own, within the agent's. */
  maxCallsPerDay?: number;
  /** The ids of checks. */
  context: string[];
  /** Files, from the agent's workspace. */
  include: string[];
  /** Besides those of the agent. */
  instructions: string[];
}

export interface Channel extends ChannelConfig, Destination {
  entry: Entry;
}

export function enabledChecks({ checks }: FullConfig): Check[] {
  return [...checks.values()].filter(({ enabled }) => enabled);
}

export function checksAndJobs({ checks, jobs }: Pick<FullConfig, "checks" | "jobs">): (Check | JobEntry)[] {
  return [...checks.values(), ...jobs.values()];
}

export function agentsOf(use: AgentUse | undefined): Agent[] {
  return use ? [use.agent, ...use.fallbacks] : [];
}
