/** The text of a crontab. */

import type { Env } from "../../system/command.ts";
import { OPEN_FILES } from "../../system/inherited.ts";
import { carrierOf, isRuntimeVariable, RUNTIME_VARIABLES } from "../../system/runtime.ts";
import { InputError } from "../../text/errors.ts";
import { quoteWord } from "../../text/shell.ts";
import { DAY, formatDuration, HOUR, MINUTE } from "../../time/duration.ts";
import { type CronKind, commandsOf, crontabLines, OPEN_FILES_NOW, readCronJobs, WATCHED } from "./cron-jobs.ts";
import { type Order, readRunCommand, type ScheduleEntry, wordsOf } from "./scheduler.ts";

/** To the shell this is a comment. It stands on the line itself, so that no edit can part the two. */
const MARK = " # written by heartbeat install";
/** Debian's cron refuses a longer one, and others cut it short. */
export const MOST_COMMAND_BYTES = 990;

/** A step starts again with each hour or day, so only these ticks come out even. */
const SCHEDULES = new Map([
  [MINUTE, "* * * * *"],
  ...[2, 3, 4, 5, 6, 10, 12, 15, 20, 30].map((step) => [step * MINUTE, `*/${step} * * * *`] as const),
  [HOUR, "0 * * * *"],
  ...[2, 3, 4, 6, 8, 12].map((step) => [step * HOUR, `0 */${step} * * *`] as const),
  [DAY, "0 0 * * *"],
]);

/** `user` is the field that only the machine's crontabs have. A C shell cannot set a variable for one command. */
export function cronLine(
  order: Order,
  kind: CronKind,
  { user, shell }: { user?: string; shell?: string } = {},
): string {
  const cut = kind === "busybox" && wordsOf(order).find((word) => word.includes("#"));
  if (cut) throw new InputError(`BusyBox's crond ends a line at "#", so it cannot take the path ${cut}`);
  const shields = shell?.endsWith("csh") ? [] : RUNTIME_VARIABLES.map(shield);
  const start = [...shields, ...wordsOf(order).map(quoteForCron)].join(" ");
  // BusyBox starts no line that is still running. Other crons do, and would not mail what a background run prints.
  const command = start + (kind === "busybox" ? " &" : "") + MARK;
  if (Buffer.byteLength(command) > MOST_COMMAND_BYTES)
    throw new InputError(`the paths make a command of over ${MOST_COMMAND_BYTES} bytes, which is too long for cron`);
  return [scheduleFor(order.tick), user, command].filter(Boolean).join(" ");
}

/** Keeps from heartbeat a variable that is meant for a job's runtime. */
function shield(variable: string): string {
  return `${carrierOf(variable)}=$${variable} ${variable}=`;
}

/**
 * Goes before a job's words. It runs them behind `launcher` and `args` if heartbeat can start at all, and else by
 * themselves. Either takes the place of cron's shell, whose command line names the job.
 */
export function cronWrapper(launcher: string[], args: string[], env: Env): string {
  // Some of these stop the runtime even when they are empty.
  const others = Object.keys(env).filter((name) => isRuntimeVariable(name) && !RUNTIME_VARIABLES.includes(name));
  const without = others.length > 0 ? ["/usr/bin/env", ...others.flatMap((name) => ["-u", name])] : [];
  const start = [...without, ...launcher].map(quoteForCron);
  const trial = [...RUNTIME_VARIABLES.map((name) => `${name}=`), ...start, "--version >/dev/null 2>&1"];
  const variables = [
    ...RUNTIME_VARIABLES.map(shield),
    ...others.map((name) => `${carrierOf(name)}=$${name}`),
    `${OPEN_FILES}=${OPEN_FILES_NOW}`,
  ];
  const call = [...variables, "exec", ...start, ...args.map(quoteForCron)];
  return `${WATCHED}() { ${trial.join(" ")} && ${call.join(" ")} -- "$@"; exec "$@"; }; ${WATCHED}`;
}

function scheduleFor(tick: number): string {
  const schedule = SCHEDULES.get(tick);
  if (schedule) return schedule;
  const ticks = [...SCHEDULES.keys()];
  const near = [ticks.findLast((other) => other < tick), ticks.find((other) => other > tick)].flatMap((other) =>
    other ? `"${formatDuration(other).replace(" ", "")}"` : [],
  );
  throw new InputError(
    `cron cannot run with a tick of ${formatDuration(tick)}: it takes whole minutes that divide an hour, or hours that divide a day. Set tick = ${near.join(" or ")}, or install with --systemd${tick < MINUTE ? ', or keep "heartbeat run --loop" running instead' : ""}`,
  );
}

/**
 * cron ends a command at `%`, quoted or not. BusyBox leaves the backslash before it in place, so that stands outside the
 * quotes, where the shell drops it. Crons disagree on `\\`, so empty quotes follow each other backslash.
 */
function quoteForCron(word: string): string {
  const quote = (part: string): string => part && quoteWord(part).replace(/\\(?!')/g, "\\''");
  return word.split("%").map(quote).join("\\%") || "''";
}

interface CronEntry extends Omit<ScheduleEntry, "where"> {
  /** Counted from 0. */
  line: number;
}

/** With `user`, it is one of the machine's crontabs, in which only that user's lines can mean our folder by `~`. */
export function readCrontab(text: string, user?: string): CronEntry[] {
  const lines = text.split("\n");
  return readCronJobs(text, user !== undefined).flatMap((job) => {
    const tick = [...SCHEDULES].find(([, written]) => written === job.schedule)?.[0];
    const ours = lines[job.line]?.trimEnd().endsWith(MARK) === true;
    return commandsOf(job).flatMap(({ words, env }) => {
      const call = readRunCommand(words, env);
      if (!call || (job.user !== user && !job.command.includes(call.dir))) return [];
      return [{ ...call, line: job.line, tick, env, ours }];
    });
  });
}

/** Puts `line` where ours for that folder was, or at the end. Without a `line`, ours is only taken out. */
export function replaceLine(text: string, dir: string, line?: string): string {
  const old = readCrontab(text).flatMap((entry) => (entry.ours && entry.dir === dir ? entry.line : []));
  const kept = crontabLines(text).filter((_, index) => !old.includes(index));
  if (line !== undefined) kept.splice(old[0] ?? kept.length, 0, line);
  return kept.map((content) => `${content}\n`).join("");
}
