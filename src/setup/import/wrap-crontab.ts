/** A crontab's text, with every job wrapped. */
import { nameFault } from "../../core/model/config.ts";
import { InputError, naming } from "../../text/errors.ts";
import { uniqueName } from "../../text/text.ts";
import { parseJobSchedule } from "../../time/cron.ts";
import { type CronJob, commandsOf, crontabLines, readCronJobs } from "../schedulers/cron-jobs.ts";
import { cronCommand, MOST_COMMAND_BYTES } from "../schedulers/crontab.ts";
import { readCommandLine } from "../schedulers/scheduler.ts";
import { suggestName } from "./job-name.ts";
import { wrapCommand } from "./wrap-command.ts";

interface Wrapping {
  hasUsers: boolean;
  /** The words that start heartbeat, and the flags that lead it to its folder. It may throw an `InputError`. */
  launch(job: CronJob): { launcher: string[]; flags: string[] };
  /** Whether something outside this crontab has the name. */
  isTaken(name: string, schedule: string): boolean;
}

export interface WrappedCrontab {
  text: string;
  /** Lines are counted from 1. */
  wrapped: { line: number; name: string; schedule: string; user?: string }[];
  /** The jobs that could not be wrapped safely. */
  left: { line: number; reason: string }[];
}

export function wrapCrontab(text: string, wrapping: Wrapping): WrappedCrontab {
  const lines = crontabLines(text);
  const jobs = readCronJobs(text, wrapping.hasUsers);
  const names = new Set(jobs.flatMap(callsOf).flatMap((call) => call.args.map((word) => word.toLowerCase())));
  const result: Omit<WrappedCrontab, "text"> = { wrapped: [], left: [] };

  for (const job of jobs.filter((job) => callsOf(job).length === 0)) {
    const { line, schedule, user } = job;
    const name = uniqueName(
      suggestName(commandsOf({ ...job, command: job.command.replace(/[(){}`]/g, " ") }).map(({ words }) => words)),
      (name) => names.has(name.toLowerCase()) || nameFault(name) !== undefined || wrapping.isTaken(name, schedule),
    );
    try {
      lines[line] = wrapJob(job, name, wrapping);
      names.add(name.toLowerCase());
      result.wrapped.push({ line: line + 1, name, schedule, user });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      result.left.push({ line: line + 1, reason: error.message });
    }
  }
  return { text: lines.map((line) => `${line}\n`).join(""), ...result };
}

/** The job's own calls of heartbeat. */
function callsOf(job: CronJob): { args: string[] }[] {
  return commandsOf(job).flatMap(({ words, env }) => {
    const call = readCommandLine(words, env);
    return call && (call.launcher.length === 1 || /^(run|exec|beat)$/.test(call.command)) ? [call] : [];
  });
}

function wrapJob(job: CronJob, name: string, { launch }: Wrapping): string {
  const { head, schedule, command, input, env } = job;
  if (/[^\S \t]/.test(head)) throw new InputError("cron takes only plain spaces and tabs between its fields");
  if (env.CRON_TZ) throw new InputError("CRON_TZ is set, and only some crons move the schedule by it");
  naming("its schedule", () => parseJobSchedule(schedule));
  const { launcher, flags } = launch(job);
  const words = [...launcher, "exec", name, "--schedule", schedule, ...flags, "--"];
  const wrapped = `${cronCommand(words)} ${wrapCommand(command, env.SHELL ?? "/bin/sh")}${input}`;
  if (Buffer.byteLength(wrapped) > MOST_COMMAND_BYTES)
    throw new InputError(`wrapped, it would be over the ${MOST_COMMAND_BYTES} bytes that cron takes`);
  return head + wrapped;
}
