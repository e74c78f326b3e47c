/** A crontab's text, with every job wrapped. */
import { type Expectation, nameFault } from "../../core/model/config.ts";
import { InputError, naming } from "../../text/errors.ts";
import { parseJobSchedule } from "../../time/cron.ts";
import { MINUTE } from "../../time/duration.ts";
import { isZone } from "../../time/zone.ts";
import { type CronJob, type CronKind, commandsOf, crontabLines, readCronJobs } from "../schedulers/cron-jobs.ts";
import { cronWrapper, MOST_COMMAND_BYTES } from "../schedulers/crontab.ts";
import { readCommandLine } from "../schedulers/scheduler.ts";
import { suggestName, wrapCommand } from "./wrap-command.ts";

interface Wrapping {
  hasUsers: boolean;
  kind?: CronKind;
  /** The words that start heartbeat, and the flags that lead it to its folder. It may throw an `InputError`. */
  launch(job: CronJob): { launcher: string[]; flags: string[] };
  /** Whether something outside this crontab has the name. */
  isTaken(name: string, schedule: string): boolean;
}

export interface WrappedJob {
  line: number;
  name: string;
  user?: string;
  expectation: Expectation & { schedule: string };
  /** A variable sends its reports to another folder or host. */
  isElsewhere: boolean;
}

/** In minutes, as `exec` has it without the flag. */
const USUAL_GRACE = 15;

export interface WrappedCrontab {
  text: string;
  /** Lines are counted from 1. */
  wrapped: WrappedJob[];
  /** The jobs that could not be wrapped safely. */
  left: { line: number; reason: string }[];
}

export function wrapCrontab(text: string, wrapping: Wrapping): WrappedCrontab {
  const lines = crontabLines(text);
  const jobs = readCronJobs(text, wrapping.hasUsers, wrapping.kind);
  const names = new Set(namesIn(jobs));
  /** For each suggested name, the lowest number that may be free. */
  const numbers = new Map<string, number>();
  const result: Omit<WrappedCrontab, "text"> = { wrapped: [], left: [] };

  function nameFor(job: CronJob): string {
    const plain = job.command.replace(/[(){}`]/g, " ");
    const stem = suggestName(commandsOf({ ...job, command: plain }).map(({ words }) => words));
    for (let number = numbers.get(stem) ?? 1; ; number++) {
      const name = number === 1 ? stem : `${stem}-${number}`;
      numbers.set(stem, number);
      if (!names.has(name.toLowerCase()) && !nameFault(name) && !wrapping.isTaken(name, job.schedule)) return name;
    }
  }

  for (const job of jobs.filter((job) => callsOf(job).length === 0)) {
    const { line, user, env } = job;
    const name = nameFor(job);
    try {
      const expectation = expectationOf(job, wrapping.kind);
      lines[line] = wrapJob(job, name, expectation, wrapping);
      names.add(name.toLowerCase());
      const isElsewhere = Boolean(env.HEARTBEAT_DIR || env.HEARTBEAT_REPORT_TO);
      result.wrapped.push({ line: line + 1, name, user, expectation, isElsewhere });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      result.left.push({ line: line + 1, reason: error.message });
    }
  }
  return { text: lines.map((line) => `${line}\n`).join(""), ...result };
}

/** In lower case, every word that these lines may report under. */
export function namesIn(jobs: CronJob[]): string[] {
  return jobs.flatMap(callsOf).flatMap((call) => call.args.map((word) => word.toLowerCase()));
}

/** cronie starts each job up to RANDOM_DELAY minutes late, and alone reads the schedule in CRON_TZ. */
function expectationOf({ schedule, env }: CronJob, kind?: CronKind): WrappedJob["expectation"] {
  naming("its schedule", () => parseJobSchedule(schedule));
  const delay = /^\d{1,4}$/.test(env.RANDOM_DELAY ?? "") ? Number(env.RANDOM_DELAY) : 0;
  if (env.CRON_TZ && kind !== "cronie")
    throw new InputError("CRON_TZ is set, and this host's cron may not move the schedule by it");
  const timezone = env.CRON_TZ || undefined;
  if (timezone && !isZone(timezone)) throw new InputError(`CRON_TZ is "${timezone}", which is no known time zone`);
  return { schedule, grace: delay > 0 ? (delay + USUAL_GRACE) * MINUTE : undefined, timezone };
}

/** The job's own calls of heartbeat. */
function callsOf(job: CronJob): { args: string[] }[] {
  return commandsOf(job).flatMap(({ words, env }) => {
    const call = readCommandLine(words, env);
    return call && (call.launcher.length === 1 || /^(run|exec|beat)$/.test(call.command)) ? [call] : [];
  });
}

function wrapJob(job: CronJob, name: string, { grace, timezone }: Expectation, { launch, kind }: Wrapping): string {
  const { head, schedule, command, input, env } = job;
  if (/[^\S \t]/.test(head)) throw new InputError("cron takes only plain spaces and tabs between its fields");
  const { launcher, flags } = launch(job);
  const { job: words, isStrict } = wrapCommand(command, env.SHELL ?? "/bin/sh");
  const args = [
    ...["exec", name, "--schedule", schedule],
    ...(grace ? ["--grace", `${grace / MINUTE}m`] : []),
    ...(timezone ? ["--timezone", timezone] : []),
    ...(isStrict ? ["--strict"] : []),
    ...flags,
  ];
  const wrapper = cronWrapper(launcher, args, env);
  if (kind === "busybox" && wrapper.includes("#"))
    throw new InputError(`BusyBox's crond would end it at the "#" in a path of heartbeat's`);
  const wrapped = `${wrapper} ${words}${input}`;
  if (Buffer.byteLength(wrapped) > MOST_COMMAND_BYTES)
    throw new InputError(`wrapped, it would be over the ${MOST_COMMAND_BYTES} bytes that cron takes`);
  return head + wrapped;
}
