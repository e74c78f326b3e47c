/** Whether what a scheduler has been asked to run would start. */
import { existsSync, realpathSync, statSync } from "node:fs";
import { userInfo } from "node:os";
import type { FullConfig } from "../config/model.ts";
import { findProgram } from "../system/command.ts";
import { formatDuration } from "../time/duration.ts";
import { type Finding, findingsOn } from "./finding.ts";
import {
  describeEntry,
  FLEETING_PATH,
  type FoundEntry,
  flagsFor,
  isSamePath,
  orderFor,
  starterOf,
} from "./schedule-entries.ts";
import { fromHome } from "./schedulers/scheduler.ts";

const { warning, problem } = findingsOn("schedule");

export async function judgeSchedule(entries: FoundEntry[], config: FullConfig): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const entry of entries)
    findings.push(...(await judgeEntry(entry, config)), ...(await entry.scheduler.inspect(entry.dir)));
  if (entries.length > 1)
    findings.push(warning(`it is scheduled more than once, by ${entries.map(describeEntry).join(" and ")}: keep one`));
  for (const { path } of config.sources) {
    if (userInfo().uid === 0 && existsSync(path) && statSync(path).uid !== 0)
      findings.push(warning(`root runs the commands in ${path}, which belongs to another user: chown root ${path}`));
  }
  return findings;
}

async function judgeEntry(entry: FoundEntry, config: FullConfig): Promise<Finding[]> {
  const { scheduler, launcher, tick, dir, ours } = entry;
  const { kind, env } = await starterOf(scheduler, entry);
  const mend = ours ? `run "heartbeat install ${flagsFor(scheduler)}" again` : `edit ${entry.where}`;
  const find = (name: string): string | undefined => findProgram(name, { env, cwd: fromHome(".") });
  const [first = "", ...others] = launcher.map((word) => (word.includes("/") ? fromHome(word) : word));
  const [program, script] = [find(first), others.at(-1)];
  const faults: string[] = [];
  if (!program) faults.push(`${kind} cannot start ${first}`);
  // Started by its own name, the Node package's script looks for node on PATH.
  else if (realpathSync(program).endsWith(".cjs") && !find("node"))
    faults.push(`node is not on the PATH of ${kind} (${env.PATH})`);
  if (script?.startsWith("/") && !existsSync(script)) faults.push(`${script} is gone`);
  if (entry.config !== undefined && !isSamePath(entry.config, config.path))
    faults.push(`${kind} runs the config ${entry.config}, not ${config.path}`);
  if (tick !== undefined && config.tick !== undefined && tick !== config.tick)
    faults.push(`it runs every ${formatDuration(tick)}, but tick is ${formatDuration(config.tick)}`);

  const findings = faults.map((fault) => problem(`${fault}: ${mend}`));
  const fleeting = [first, ...others].find((word) => FLEETING_PATH.test(word) && existsSync(word));
  if (fleeting) findings.push(warning(`the next upgrade may remove ${fleeting}, and no run would start: then ${mend}`));
  // An order that the scheduler cannot take is not what it has.
  if (
    ours &&
    faults.length === 0 &&
    !config.suspended &&
    !(await scheduler.has(orderFor(config, dir)).catch(() => false))
  )
    findings.push(warning(`${describeEntry(entry)} differs from what this heartbeat would install: ${mend}`));
  return findings;
}
