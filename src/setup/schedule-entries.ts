/** Which schedulers there are, what they have been asked to run, and what they are to be asked. */
import { existsSync, realpathSync } from "node:fs";
import type { Paths } from "../config/load.ts";
import { checksAndJobs, type FullConfig } from "../config/model.ts";
import { configCandidates } from "../config/sources.ts";
import type { Env } from "../system/command.ts";
import { listProcesses } from "../system/process-table.ts";
import { IS_EXECUTABLE, ownCommand } from "../system/runtime.ts";
import { describeError, InputError } from "../text/errors.ts";
import { HOUR, MINUTE, SECOND } from "../time/duration.ts";
import { systemCron, userCron } from "./schedulers/cron.ts";
import { locate, type Order, readCommandLine, type ScheduleEntry, type Scheduler } from "./schedulers/scheduler.ts";
import { systemdTimer } from "./schedulers/systemd.ts";

export interface FoundEntry extends ScheduleEntry {
  scheduler: Scheduler;
}

export interface FoundEntries {
  /** For this folder. */
  here: FoundEntry[];
  elsewhere: FoundEntry[];
  /** Why a scheduler could not be asked. */
  errors: Map<Scheduler, string>;
}

/** cron comes first, since it needs nothing more to outlive a logout. */
export const SCHEDULERS: readonly Scheduler[] = [userCron, systemdTimer(false), systemCron, systemdTimer(true)];

export async function findScheduleEntries(dir: string): Promise<FoundEntries> {
  const found: FoundEntries = { here: [], elsewhere: [], errors: new Map() };
  for (const scheduler of SCHEDULERS) {
    try {
      for (const entry of await scheduler.list())
        (isSamePath(entry.dir, dir) ? found.here : found.elsewhere).push({ ...entry, scheduler });
    } catch (error) {
      found.errors.set(scheduler, describeError(error));
    }
  }
  return found;
}

export function isSamePath(a: string, b: string): boolean {
  try {
    return a === b || realpathSync(a) === realpathSync(b);
  } catch {
    return false;
  }
}

/** "cron (your crontab)". */
export function describeEntry({ scheduler, where }: FoundEntry): string {
  return `${scheduler.kind} (${where})`;
}

export function flagsFor({ kind, system }: Scheduler): string {
  return `--${kind}${system ? " --system" : ""}`;
}

/** Whatever starts runs: its name in messages, and the variables that it gives them. */
export interface Starter {
  kind: string;
  env: Env;
}

export async function starterOf(scheduler: Scheduler, entry?: ScheduleEntry): Promise<Starter> {
  return { kind: scheduler.kind, env: { ...(await scheduler.environment()), ...entry?.env } };
}

/** Where nothing starts runs in this folder yet, it is taken to be cron. */
export async function findStarter(dir: string): Promise<{ entries: FoundEntries; loop?: number; starter: Starter }> {
  const entries = await findScheduleEntries(dir);
  const [entry] = entries.here;
  const loop = entry ? undefined : await findLoop(dir);
  // A loop's variables are taken to be ours, as they are in a container.
  const starter = loop ? { kind: "the loop", env: process.env } : await starterOf(entry?.scheduler ?? userCron, entry);
  return { entries, loop, starter };
}

/** `run --loop` is written down nowhere, so its PID is looked for among the processes. */
async function findLoop(dir: string): Promise<number | undefined> {
  const processes = await listProcesses(AbortSignal.timeout(5 * SECOND)).catch(() => []);
  return processes.findLast(({ args }) => {
    const call = args.includes("--loop") ? readCommandLine(args, process.env) : undefined;
    return call?.command === "run" && isSamePath(call.dir, dir);
  })?.pid;
}

/** A path with a version in it, or in a cache: the work of nvm, fnm, Volta, asdf, Homebrew, snap, pnpm or npx. */
export const FLEETING_PATH = /[/@-]v?\d+\.\d+\.\d+[^/]*\/|\/(_npx|fnm_multishells|snap\/node\/\d+)\//;

export function orderFor(config: FullConfig, dir: string): Order {
  const timeouts = [...config.checks.values()].map(({ timeout, agent }) => timeout + (agent?.agent.timeout ?? 0));
  for (const { policy } of checksAndJobs(config)) timeouts.push(policy.action?.timeout ?? 0);
  return {
    launcher: findLauncher(),
    config: config.path,
    dir,
    tick: config.tick ?? MINUTE,
    cap: Math.max(HOUR, 2 * Math.max(0, ...timeouts)),
  };
}

/** The words with which a scheduler can start this program. */
export function findLauncher(): string[] {
  const [program, ...script] = ownCommand();
  // Where the program has a version in its path, a link to it that has none outlasts an upgrade.
  const link = FLEETING_PATH.test(program) ? locate(IS_EXECUTABLE ? "heartbeat" : "node") : undefined;
  return [link && !FLEETING_PATH.test(link) && isSamePath(link, program) ? link : program, ...script];
}

/**
 * A mute in one folder does nothing for a schedule that runs in another.
 * This gives the folder in which the config is scheduled, or else this one. With no config there is
 * no telling which schedule is meant, so a command that `mustReachRuns` is refused.
 */
export async function installedFolder({ config, dir }: Paths, mustReachRuns: boolean): Promise<string> {
  const [path, usual] = [config, undefined].map((flag) => configCandidates(flag).find((one) => existsSync(one)));
  if (path === undefined && !mustReachRuns) return dir;
  const { here, elsewhere } = await findScheduleEntries(dir);
  const runsIt = ({ config = usual }: { config?: string }): boolean =>
    path === undefined || (config !== undefined && isSamePath(config, path));
  const folders = here.some(runsIt) ? [] : [...new Set(elsewhere.filter(runsIt).map((entry) => entry.dir))];
  if (folders.length > (path === undefined ? 0 : 1))
    throw new InputError(`the scheduled runs use ${folders.join(" and ")}, not ${dir}: pass their --config and --dir`);
  return folders[0] ?? dir;
}

/** What `--cron`, `--systemd` and `--system` say. */
export interface Choice {
  kind?: Scheduler["kind"];
  system: boolean;
}

export function fits({ kind, system }: Scheduler, choice: Choice): boolean {
  return system === choice.system && (choice.kind ?? kind) === kind;
}
