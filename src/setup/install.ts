import { loadValidConfig, type Paths } from "../config/load.ts";
import type { FullConfig } from "../config/model.ts";
import { ensureFolder } from "../store/folder.ts";
import { noteInstalled } from "../store/installed.ts";
import { now } from "../system/clock.ts";
import { describeFileError } from "../system/files.ts";
import { InputError } from "../text/errors.ts";
import type { Finding } from "./finding.ts";
import { judgeConfig } from "./judge-config.ts";
import { environmentOf, judgeSchedule } from "./judge-schedule.ts";
import { orderFor } from "./order.ts";
import { type FoundEntries, type FoundEntry, findScheduleEntries, SCHEDULERS } from "./schedule-entries.ts";
import { type Order, type Scheduler, wordsOf } from "./schedulers/scheduler.ts";

export interface Choice {
  kind?: Scheduler["kind"];
  system: boolean;
}

export interface Installed {
  config: FullConfig;
  entry: FoundEntry;
  tick: number;
  changed: boolean;
  findings: Finding[];
}

export async function installSchedule(paths: Paths, choice: Choice): Promise<Installed> {
  const { config, scheduler, order } = await prepare(paths, choice);
  if (!scheduler.isAvailable()) {
    const lacking = choice.kind ? `no ${choice.kind}` : "neither cron nor systemd";
    throw new Error(`this machine has ${lacking}. Install one, or see with --print what a scheduler must run`);
  }
  try {
    ensureFolder(order.dir);
  } catch (error) {
    throw new Error(`cannot make the folder ${order.dir}: ${describeFileError(error)}`);
  }
  const changed = await scheduler.install(order);
  if (changed) noteInstalled(order.dir, now());

  const { here } = await findScheduleEntries(order.dir);
  const entry = oursWith(scheduler, here);
  if (!entry) throw new Error(`${scheduler.kind} took the entry, but does not list it`);
  const env = await environmentOf(scheduler, entry.env);
  const findings = [...(await judgeSchedule(here, config)), ...judgeConfig(config, order.dir, scheduler, env)];
  return { config, entry, tick: order.tick, changed, findings };
}

/** What `installSchedule` would write. */
export async function previewSchedule(paths: Paths, choice: Choice): Promise<{ text: string; findings: Finding[] }> {
  const { config, scheduler, order } = await prepare(paths, choice);
  const env = scheduler.isAvailable() ? await environmentOf(scheduler) : process.env;
  return { text: scheduler.render(order), findings: judgeConfig(config, order.dir, scheduler, env) };
}

/** It needs no config, so that a broken or deleted one can still be taken off the schedule. */
export async function uninstallSchedule(
  { dir }: Paths,
  choice: Choice,
  dryRun: boolean,
): Promise<{ removed: FoundEntry[]; left: FoundEntry[] }> {
  const { here, elsewhere, errors } = await findScheduleEntries(dir);
  for (const [scheduler, error] of errors) if (fits(scheduler, choice)) throw new Error(error);
  const removed = here.filter(({ ours, scheduler }) => ours && fits(scheduler, choice));
  for (const entry of dryRun ? [] : removed) await entry.scheduler.uninstall(entry.dir);
  return { removed, left: [...here.filter((entry) => !removed.includes(entry)), ...elsewhere] };
}

async function prepare(
  paths: Paths,
  choice: Choice,
): Promise<{ config: FullConfig; scheduler: Scheduler; order: Order }> {
  const config = loadValidConfig(paths);
  const entries = await findScheduleEntries(paths.dir);
  const scheduler = choose(entries, choice);
  // The folder may have been scheduled under another of its names.
  const order = orderFor(config, oursWith(scheduler, entries.here)?.dir ?? paths.dir);
  const unprintable = wordsOf(order).find((word) => /\p{Cc}/u.test(word));
  if (unprintable)
    throw new InputError(`a scheduler cannot take the control character in the path ${JSON.stringify(unprintable)}`);
  return { config, scheduler, order };
}

/** The one that has it already, else the first that this machine has. */
function choose({ here }: FoundEntries, choice: Choice): Scheduler {
  const fitting = SCHEDULERS.filter((scheduler) => fits(scheduler, choice));
  const inUse = fitting.find((scheduler) => oursWith(scheduler, here));
  return inUse ?? fitting.find((scheduler) => scheduler.isAvailable()) ?? (fitting[0] as Scheduler);
}

function oursWith(scheduler: Scheduler, entries: FoundEntry[]): FoundEntry | undefined {
  return entries.find((entry) => entry.ours && entry.scheduler === scheduler);
}

function fits({ kind, system }: Scheduler, choice: Choice): boolean {
  return system === choice.system && (choice.kind ?? kind) === kind;
}
