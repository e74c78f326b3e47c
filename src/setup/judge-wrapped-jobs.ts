/** The crontab lines that call `exec` or `beat`: would what they report be understood, and seen? */
import { existsSync, statSync } from "node:fs";
import { userInfo } from "node:os";
import { SELF } from "../core/model/config.ts";
import { findInbox, needsInbox } from "../store/inbox.ts";
import { readRecord } from "../store/records.ts";
import { userName } from "../system/accounts.ts";
import { InputError } from "../text/errors.ts";
import { nextScheduled, parseJobSchedule } from "../time/cron.ts";
import { DAY, elapsed } from "../time/duration.ts";
import type { Finding } from "./finding.ts";
import { type FoundEntries, isSamePath } from "./schedule-entries.ts";
import { readAllCrontabs } from "./schedulers/cron.ts";
import { type CronJob, commandsOf, readCronJobs } from "./schedulers/cron-jobs.ts";
import { findCronKind } from "./schedulers/cron-kind.ts";
import { type CommandLine, flagOf, readCommandLine } from "./schedulers/scheduler.ts";

/** What is wrong with the words that follow `exec` or `beat`, by that command's own flags. */
export type FindMistakes = (command: "exec" | "beat", args: string[]) => string[];

/** Enough to tell a weekday's schedule from every day's. */
const TIMES_COMPARED = 400;

export async function judgeWrappedJobs(
  entries: FoundEntries,
  now: number,
  findMistakes: FindMistakes,
): Promise<Finding[]> {
  const isWatched = (dir: string): boolean =>
    [...entries.here, ...entries.elsewhere].some((entry) => isSamePath(entry.dir, dir)) ||
    needsInbox(dir) ||
    elapsed(readRecord(dir, SELF).record?.lastRun, now) < DAY;

  function faultsOf(job: CronJob, call: CommandLine, isRemote: boolean): string[] {
    if (call.command !== "exec" && call.command !== "beat") return [];
    const schedule = flagOf(call.args, "--schedule");
    // Another user's own folder is theirs to look after.
    const isOurs =
      (job.user ?? userInfo().username) === userInfo().username || flagOf(call.args, "--dir") !== undefined;
    return [
      ...findMistakes(call.command, call.args),
      ...(schedule !== undefined && differ(schedule, job.schedule, now)
        ? [`--schedule is "${schedule}", but the line runs at "${job.schedule}"`]
        : []),
      ...(isOurs && !isRemote && !isWatched(call.dir) ? [`it reports to ${call.dir}, which no run watches`] : []),
      ...(isOurs && !isRemote && isShutOut(job.user, call.dir)
        ? [`${job.user} reports to ${call.dir}, which is not open to other users: set report_group`]
        : []),
    ];
  }

  return (await readAllCrontabs()).flatMap(({ where, text, hasUsers }) =>
    readCronJobs(text, hasUsers, findCronKind()).flatMap((job) =>
      commandsOf(job)
        .flatMap(({ words, env }) => {
          const call = readCommandLine(words, env);
          return call ? faultsOf(job, call, Boolean(flagOf(call.args, "--report-to") ?? env.HEARTBEAT_REPORT_TO)) : [];
        })
        .map(
          (fault): Finding => ({ topic: "jobs", level: "problem", text: `${where}, line ${job.line + 1}: ${fault}` }),
        ),
    ),
  );
}

function isShutOut(user: string | undefined, dir: string): boolean {
  if (user === undefined || user === "root" || !existsSync(dir)) return false;
  const isOpen = ((findInbox(dir)?.mode ?? 0) & 0o020) !== 0;
  return !isOpen && user !== userName(statSync(dir).uid);
}

/** "@daily" and "0 0 * * *" do not. One that cannot be read is a mistake of its own. */
function differ(a: string, b: string, now: number): boolean {
  try {
    const [first, second] = [parseJobSchedule(a), parseJobSchedule(b)];
    for (let [at, count] = [now, 0]; count < TIMES_COMPARED && at < Infinity; count++) {
      const next = nextScheduled(first, at, "UTC");
      if (next !== nextScheduled(second, at, "UTC")) return true;
      at = next;
    }
    return false;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}
