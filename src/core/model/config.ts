/** The part of a config that the rules read. All times are milliseconds. */

import { HOUR } from "../../time/duration.ts";
import { inWindows, type Window } from "../../time/window.ts";
import type { Zone } from "../../time/zone.ts";
import type { DeliveryStyle } from "./notice.ts";
import type { RuntimeLimit } from "./slow-runs.ts";
import type { Trigger } from "./trigger.ts";

/** The service as which a run reports on itself. */
export const SELF = "heartbeat";

export interface Config extends AlertRouting {
  /** The config's file, which tells its checks from those of another config. */
  path: string;
  /** The config is gone or was never valid: a run says so, and leaves every other service as it is. */
  suspended?: boolean;
  zone: Zone;
  tick?: number;
  quietHours: Window[];
  recoveryNotices: boolean;
  /** `report_to` is set. */
  reportsToHub?: boolean;
  /** Whether what began and ended in a hold is told afterwards. Absent: only for quiet hours. */
  quietSummary?: boolean;
  rota?: Rota;
  /** For every service that the config does not name. */
  policy: Policy;
  /** By id. */
  checks: Map<string, CheckConfig>;
  /** By name. */
  jobs: Map<string, Job>;
  /** The host, labels and channels of the last valid config, until a run has followed the edit. */
  former?: AlertRouting;
}

/** Channels that take turns to be on duty. */
export interface Rota {
  channels: string[];
  every: number;
  /** When a turn of the first channel begins, as a wall time. */
  from: number;
  escalateAfter: number;
}

/** Where notices go, and in whose name. */
export interface AlertRouting {
  host: string;
  labels: Record<string, string>;
  channels: ChannelConfig[];
}

/** When a service's alerts are sent, and to whom. */
export interface Policy {
  /** Absent where the user set none; reminders then slow down. */
  cooldown?: number;
  failAfter: number;
  /** Among how many of the latest results `failAfter` must be bad. Absent means in a row. */
  failAmong?: number;
  recoverAfter: number;
  /** Ids. */
  dependsOn: string[];
  /** Absent means all. */
  channels?: string[];
  urgent: boolean;
  /** The ids of the urgent services that depend on this one, at any depth. */
  urgentDependents?: string[];
  maintenance: Window[];
  action?: Action;
  /** The user's words for whoever gets an alert. */
  note?: string;
}

/** At most `count` attempts in any stretch of time of the length `span`. */
export interface Limit {
  count: number;
  span: number;
}

/** `on_fail`. */
export interface Action {
  command: string;
  limit: Limit;
  timeout: number;
  /** From the end of one attempt to the start of the next. */
  pause?: number;
  /** Why it must not run, such as a variable that is not set. */
  unusable?: string;
}

export interface CheckConfig {
  id: string;
  /** Its id in the config, where it is stored under another. */
  configId?: string;
  /** The name of its record, where another config's check has its own. */
  recordName?: string;
  name: string;
  /** Its name on a status page. */
  title?: string;
  enabled: boolean;
  /** Zero is every run. Not used where there is a `schedule` or an `at`. */
  every: number;
  schedule?: string;
  /** The one time at which it runs. */
  at?: number;
  /** Each probe is a call to an agent, so a `schedule` gives it no first probe when it is new. */
  waitsForSchedule?: boolean;
  activeHours: Window[];
  rotation?: string;
  /** How many checks share its rotation, itself included. */
  rotationSize: number;
  policy: Policy;
  trigger?: Trigger;
  /** Each probe is a limited action (see attempts.ts): it backs off after errors, and no rule may ask for an extra one. */
  isLimited: boolean;
  /** For how long a call that is due at a set time is tried. Absent if it makes no such calls. */
  grace?: number;
  /** Its news is mail or an agent's reply, which is not for a shared room. */
  isPersonal?: boolean;
  /** Where its news goes: `last`, `none`, or a channel. */
  target?: string;
  /** Changes with anything that bears on the check. */
  fingerprint: string;
  /** Stays the same through a rename. */
  likeness: string;
  /** Changes with what the probe looks at. */
  probeFingerprint: string;
}

/** How often a job must report. */
export interface Expectation {
  maxAge?: number;
  schedule?: string;
  /** The zone of the schedule, where that is not the host's. */
  timezone?: string;
  grace?: number;
  maxRuntime?: number;
}

export interface Job extends Expectation {
  name: string;
  title?: string;
  warnRuntime?: RuntimeLimit;
  trigger?: "failed";
  policy: Policy;
}

/** Who reads a channel, where its type shows that. */
export type Audience = "personal" | "shared";

export interface ChannelConfig {
  name: string;
  style: DeliveryStyle;
  minStatus: "degraded" | "failed";
  /** It is used only while the hub is out of reach. */
  standby?: boolean;
  /** It writes to stdout, where nobody may be looking. */
  onlyPrints?: boolean;
  audience?: Audience;
  /** Why nothing can be sent to it, such as a variable that is not set. */
  unusable?: string;
  /** How long an incident must have lasted before it hears of it. */
  after?: number;
  /** In place of the config's. */
  quietHours?: Window[];
  /** The schedule on which it is sent a summary. */
  summary?: string;
  /** A fingerprint of where it sends to, by which it is known after a rename. Absent while a variable is not set. */
  address?: string;
  /** Set if it takes replies: a fingerprint of where they are read. */
  replySource?: string;
  /** Whether a reply may run `on_fail`. */
  takesFix?: boolean;
  /** Changes with the config, which is when a channel that refused for good is worth another try. */
  fingerprint(): string;
}

export interface PageConfig {
  title?: string;
  announcement?: string;
  /** Whether messages are shown. */
  details: boolean;
  /** Absent means every service. */
  groups?: PageGroup[];
}

export interface PageGroup {
  heading: string;
  /** Each is a name or a glob. */
  members: { pattern: string; matches(name: string): boolean }[];
}

export const DEFAULT_COOLDOWN = HOUR;
/** How many of a service's latest results the state remembers. */
export const MOST_RESULTS = 30;

/** Whether a run under this config looks after the service. Several configs may share a folder. */
export function isOurs(config: Config, { id, configPath }: { id: string; configPath?: string }): boolean {
  if (config.suspended) return id === SELF;
  return configPath === undefined || configPath === config.path;
}

/** Whether the check runs at set times, and not at an interval. */
export function isTimed({ schedule, at }: CheckConfig): boolean {
  return schedule !== undefined || at !== undefined;
}

export function isInActiveHours({ activeHours }: CheckConfig, at: number, zone: Zone): boolean {
  return activeHours.length === 0 || inWindows(activeHours, at, zone);
}

export function cooldownOf({ cooldown }: Policy): number {
  return cooldown ?? DEFAULT_COOLDOWN;
}

export function policyOf(config: Config, id: string): Policy {
  return (config.checks.get(id) ?? config.jobs.get(id))?.policy ?? config.policy;
}

/** What is wrong with the name of a check or a job, which becomes a file's name. It finishes the sentence "it …". */
export function nameFault(name: string): string | undefined {
  if (/^[a-zA-Z0-9][\w.-]{0,199}$/.test(name) && name.length !== SELF.length) return undefined;
  if (name.trim() === "") return "must not be empty";
  if (/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/u.test(name)) return "must be printable text on one line";
  if (/[/\\]/.test(name)) return "must not have / or \\ in it";
  if (/^[._]/.test(name)) return "must not start with . or _";
  if (Buffer.byteLength(name) > 200) return "must be at most 200 bytes long";
  return name.toLowerCase() === SELF ? "must be a different name, since that one is reserved" : undefined;
}
