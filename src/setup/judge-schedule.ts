/** Whether what a scheduler has been asked to run would start. */
import { existsSync, realpathSync, statSync } from "node:fs";
import { userInfo } from "node:os";
import type { FullConfig } from "../config/model.ts";
import { readEnvFile } from "../config/variables.ts";
import { type Env, findProgram } from "../system/command.ts";
import { formatDuration } from "../time/duration.ts";
import type { Finding } from "./finding.ts";
import { FLEETING_PATH, orderFor } from "./order.ts";
import { describeEntry, type FoundEntry, flagsFor, isSamePath } from "./schedule-entries.ts";
import { fromHome, type Starter } from "./schedulers/scheduler.ts";

export async function environmentOf(scheduler: Starter, own: Env = {}): Promise<Env> {
  // cron gets this file's variables through PAM, but sets a PATH of its own.
  const { variables } = scheduler.kind === "cron" ? readEnvFile("/etc/environment") : { variables: {} };
  return { ...variables, ...(await scheduler.environment()), ...own };
}

export async function judgeSchedule(entries: FoundEntry[], config: FullConfig): Promise<Finding[]> {
  const findings: Finding[] = [];
  const add = (level: Finding["level"], text: string): number => findings.push({ topic: "schedule", level, text });
  for (const entry of entries) {
    const { scheduler, launcher, tick, dir, ours } = entry;
    const known = findings.length;
    const mend = ours ? `run "heartbeat install ${flagsFor(scheduler)}" again` : `edit ${entry.where}`;
    const where = { env: await environmentOf(scheduler, entry.env), cwd: fromHome(".") };
    const [first = "", ...others] = launcher.map((word) => (word.includes("/") ? fromHome(word) : word));

    const program = findProgram(first, where);
    if (!program) add("problem", `${scheduler.kind} cannot start ${first}: ${mend}`);
    // Started by its own name, the Node package's script looks for node on PATH.
    else if (realpathSync(program).endsWith(".cjs") && !findProgram("node", where))
      add("problem", `node is not on the PATH of ${scheduler.kind} (${where.env.PATH}): ${mend}`);
    const script = others.at(-1);
    if (script?.startsWith("/") && !existsSync(script)) add("problem", `${script} is gone: ${mend}`);
    const fleeting = [first, ...others].find((word) => FLEETING_PATH.test(word) && existsSync(word));
    if (fleeting) add("warning", `the next upgrade may remove ${fleeting}, and no run would start: then ${mend}`);

    if (entry.config !== undefined && !isSamePath(entry.config, config.path))
      add("problem", `${scheduler.kind} runs the config ${entry.config}, not ${config.path}: ${mend}`);
    if (tick !== undefined && config.tick !== undefined && tick !== config.tick)
      add("problem", `it runs every ${formatDuration(tick)}, but tick is ${formatDuration(config.tick)}: ${mend}`);
    const hasAdvice = findings.slice(known).some(({ level }) => level === "problem");
    if (ours && !hasAdvice && !config.suspended && !(await isCurrent(entry, config)))
      add("warning", `${describeEntry(entry)} differs from what this heartbeat would install: ${mend}`);
    for (const { level, text } of await scheduler.inspect(dir)) add(level, text);
  }
  if (entries.length > 1)
    add("warning", `it is scheduled more than once, by ${entries.map(describeEntry).join(" and ")}: keep one`);
  for (const { path } of config.sources) {
    if (userInfo().uid === 0 && existsSync(path) && statSync(path).uid !== 0)
      add("warning", `root runs the commands in ${path}, which belongs to another user: chown root ${path}`);
  }
  return findings;
}

/** An order that the scheduler cannot take is not what it has. */
function isCurrent({ scheduler, dir }: FoundEntry, config: FullConfig): Promise<boolean> {
  return scheduler.has(orderFor(config, dir)).catch(() => false);
}
