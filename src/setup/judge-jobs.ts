/** Whether what jobs report would arrive, be understood, and be seen. */
import { existsSync, realpathSync, statSync } from "node:fs";
import { userInfo } from "node:os";
import { dirname } from "node:path";
import { SELF } from "../core/model/config.ts";
import { findInbox, inboxPath, needsInbox } from "../store/inbox.ts";
import { OPEN_INBOX } from "../store/inbox-access.ts";
import { readRecord } from "../store/records.ts";
import { groupId, userName } from "../system/accounts.ts";
import { describeFileError, unlessMissing } from "../system/files.ts";
import { InputError } from "../text/errors.ts";
import { nextScheduled, parseJobSchedule } from "../time/cron.ts";
import { DAY, elapsed } from "../time/duration.ts";
import { type Finding, findingsOn } from "./finding.ts";
import { type FoundEntries, isSamePath } from "./schedule-entries.ts";
import { readAllCrontabs } from "./schedulers/cron.ts";
import { type CronJob, commandsOf, findCronKind, readCronJobs } from "./schedulers/cron-jobs.ts";
import { flagOf, readCommandLine } from "./schedulers/scheduler.ts";

/** What is wrong with the words that follow `exec` or `beat`, by that command's own flags. */
export type FindMistakes = (command: "exec" | "beat", args: string[]) => string[];

/** Enough to tell a weekday's schedule from every day's. */
const TIMES_COMPARED = 400;

/** The crontab lines that call `exec` or `beat`. */
export async function judgeWrappedJobs(
  entries: FoundEntries,
  now: number,
  mistakesIn: FindMistakes,
): Promise<Finding[]> {
  const isWatched = (dir: string): boolean =>
    [...entries.here, ...entries.elsewhere].some((entry) => isSamePath(entry.dir, dir)) ||
    needsInbox(dir) ||
    elapsed(readRecord(dir, SELF).record?.lastRun, now) < DAY;

  function* faultsOf(job: CronJob): Generator<string> {
    for (const { words, env } of commandsOf(job)) {
      const { command, args = [], dir = "" } = readCommandLine(words, env) ?? {};
      if (command !== "exec" && command !== "beat") continue;
      yield* mistakesIn(command, args);
      const schedule = flagOf(args, "--schedule");
      if (schedule !== undefined && differ(schedule, job.schedule, now))
        yield `--schedule is "${schedule}", but the line runs at "${job.schedule}"`;
      // Another user's own folder is theirs to look after.
      const isTheirs = job.user && job.user !== userInfo().username && flagOf(args, "--dir") === undefined;
      if (isTheirs || (flagOf(args, "--report-to") ?? env.HEARTBEAT_REPORT_TO)) continue;
      if (!isWatched(dir)) yield `it reports to ${dir}, which no run watches`;
      if (isShutOut(job.user, dir))
        yield `${job.user} reports to ${dir}, which is not open to other users: set report_group`;
    }
  }

  return (await readAllCrontabs()).flatMap(({ where, text, hasUsers }) =>
    readCronJobs(text, hasUsers, findCronKind()).flatMap((job) =>
      [...faultsOf(job)].map((fault) => findingsOn("jobs").problem(`${where}, line ${job.line + 1}: ${fault}`)),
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

const { ok, warning, problem } = findingsOn("inbox");

/** Whether the members of `report_group` can add to the inbox. Owners and modes are read, but not access lists. */
export function judgeInbox(dir: string, group: string): Finding {
  try {
    return judgeAccess(dir, group);
  } catch (error) {
    return problem(describeFileError(error));
  }
}

function judgeAccess(dir: string, group: string): Finding {
  const gid = groupId(group);
  const inbox = findInbox(dir);
  const isOpen = inbox?.gid === gid && (inbox.mode & 0o7777) === OPEN_INBOX;
  const above = [dir, unlessMissing(() => realpathSync(dir)) ?? dir].flatMap(foldersAbove);
  const barrier = [...above, ...(isOpen ? [dir] : [])].find((folder) => !letsThrough(folder, gid));
  if (barrier !== undefined) {
    const advice = "use a --dir that it can reach, such as /var/lib/heartbeat";
    return problem(`the group "${group}" cannot pass through ${barrier}: ${advice}`);
  }
  if (isOpen) return ok(`the group "${group}" can add to ${inboxPath(dir)}`);
  return process.geteuid?.() === 0 || process.getgroups?.().includes(gid)
    ? warning(`the group "${group}" cannot report yet: the next run opens the inbox`)
    : problem(`you are not in the group "${group}", so a run cannot open the inbox to it`);
}

/** The outermost first. */
function foldersAbove(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [...foldersAbove(parent), parent];
}

function letsThrough(folder: string, gid: number): boolean {
  const found = statSync(folder, { throwIfNoEntry: false });
  return !found || (found.mode & (found.gid === gid ? 0o010 : 0o001)) !== 0;
}
