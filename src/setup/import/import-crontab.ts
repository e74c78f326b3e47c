/** `import crontab`: where the text comes from, how its jobs reach heartbeat, and putting the result in its place. */
import { readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { basename, dirname, resolve } from "node:path";
import { loadConfig, type Paths } from "../../config/load.ts";
import { namedConfig, reading } from "../../config/sources.ts";
import { SELF } from "../../core/model/config.ts";
import { withExpectation } from "../../core/services/job-events.ts";
import { checkNamed } from "../../engine/store-access/lookup.ts";
import { DEFAULT_FOLDER, ensureFolder, privatePath } from "../../store/folder.ts";
import { takeLock } from "../../store/lock.ts";
import { readRecord, writeRecord } from "../../store/records.ts";
import { replaceFile } from "../../store/replace.ts";
import { isUser, userId } from "../../system/accounts.ts";
import { now } from "../../system/clock.ts";
import { describeFileError, readTextSync } from "../../system/files.ts";
import { InputError } from "../../text/errors.ts";
import { LIMITS, overLimit } from "../../text/limits.ts";
import { quoteWord } from "../../text/shell.ts";
import { decodeText } from "../../text/text.ts";
import { SECOND } from "../../time/duration.ts";
import { formatUtc } from "../../time/zone.ts";
import { FLEETING_PATH, findLauncher } from "../schedule-entries.ts";
import { readAllCrontabs, readOwnCrontab } from "../schedulers/cron.ts";
import { type CronJob, findCronKind, readCronJobs } from "../schedulers/cron-jobs.ts";
import { filesIn, fromHome, locate, readIfAllowed, tell } from "../schedulers/scheduler.ts";
import { namesIn, type WrappedCrontab, type WrappedJob, wrapCrontab } from "./wrap-crontab.ts";

interface Crontab {
  /** Absent for the user's own, and for stdin. */
  file?: string;
  text: string;
  isOwn?: boolean;
}

const isAnothers = (user?: string): boolean => user !== undefined && user !== userInfo().username;

export async function readCrontabFrom(named: string | undefined): Promise<Crontab> {
  if (named === undefined) return { text: await readOwnCrontab(), isOwn: true };
  if (named === "-") return { text: await readStdin() };
  return { file: resolve(named), text: reading(named, () => readTextSync(named, LIMITS.crontab)) };
}

async function readStdin(): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of process.stdin) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > LIMITS.crontab.bytes) throw new InputError(`stdin is ${overLimit(LIMITS.crontab)}`);
  }
  return decodeText(bytes);
}

export async function importCrontab(
  paths: Paths,
  crontab: Crontab,
  isSystem = false,
): Promise<WrappedCrontab & { warnings: string[] }> {
  const { text } = crontab;
  if (/[\ufffd\0]/.test(text)) throw new InputError("the crontab is not all UTF-8, so rewriting it would damage it");
  const { config } = loadConfig(paths);
  const launcher = findLauncher();

  function flagsFor({ user, env }: CronJob): string[] {
    const findsFolder = !isAnothers(user) && env.HOME === undefined && paths.dir === fromHome(DEFAULT_FOLDER);
    const dir = findsFolder || env.HEARTBEAT_DIR ? [] : ["--dir", paths.dir];
    return namedConfig(paths.config) && !isAnothers(user) ? ["--config", config.path, ...dir] : dir;
  }

  const elsewhere = await namesElsewhere(crontab);
  const result = wrapCrontab(text, {
    kind: findCronKind(),
    hasUsers: isSystem || hasUserColumn(crontab),
    launch(job) {
      const closed = isAnothers(job.user) && job.user !== "root" && launcher.find((path) => !isOpenToAll(path));
      if (closed) throw new InputError(`the user ${job.user} may not be able to run ${closed}`);
      return { launcher, flags: flagsFor(job) };
    },
    isTaken(name, schedule) {
      if (elsewhere.has(name.toLowerCase())) return true;
      // A record with this very schedule is from an earlier import of the same job.
      const { record } = readRecord(paths.dir, name);
      return (
        checkNamed(config, name) !== undefined || config.jobs.has(name) || (record?.schedule ?? schedule) !== schedule
      );
    },
  });

  const others = new Set(result.wrapped.flatMap(({ user }) => (isAnothers(user) && user !== "root" ? [user] : [])));
  const fleeting = result.wrapped.length > 0 ? launcher.filter((path) => FLEETING_PATH.test(path)) : [];
  const isUnwatched = result.wrapped.length > 0 && readRecord(paths.dir, SELF).record === undefined;
  const warnings = [
    ...(isUnwatched ? [`nothing has run in ${paths.dir} yet. No alert is sent until you run "heartbeat install"`] : []),
    ...[...others].map((user) => `the jobs of ${user} can report only if that user is in the config's report_group`),
    ...fleeting.map((path) => `an upgrade may remove ${path}, and the jobs would then run unwatched`),
  ];
  return { ...result, warnings };
}

/** The names in the machine's other crontabs, and in the files beside one in a cron.d. */
async function namesElsewhere({ file = "" }: Crontab): Promise<Set<string>> {
  const beside = basename(dirname(file)) === "cron.d" ? filesIn(dirname(file), /^[^.]/) : [];
  const all = [...(await readAllCrontabs()), ...beside.map((path) => ({ text: readIfAllowed(path), hasUsers: true }))];
  return new Set(all.flatMap(({ text, hasUsers }) => namesIn(readCronJobs(text, hasUsers))));
}

/** A copy of one of the machine's crontabs gives itself away by its users' names. A wrong guess would break every job. */
function hasUserColumn({ file = "", text, isOwn }: Crontab): boolean {
  if (/\/etc\/crontab$|\/cron\.d\/[^/]+$/.test(file)) return true;
  const jobs = readCronJobs(text, true);
  const roots = jobs.find(({ user }) => user === "root");
  if (isOwn) return false;
  // A user such as `backup` or `mysql` is also a program, but no program is followed by another's path on every line.
  const namesUser = ({ user = "", command }: CronJob): boolean =>
    isUser(user) && (!locate(user) || /^(\/usr)?\/(local\/)?s?bin\//.test(command));
  if (!roots) return jobs.length > 0 && jobs.every(namesUser);
  const stranger = jobs.find(({ user = "" }) => !isUser(user));
  if (!stranger) return true;
  throw new InputError(
    `line ${roots.line + 1} names the user root, but "${stranger.user}" in line ${stranger.line + 1} is no user here. If every line names a user, add --system. If not, take "root" out`,
  );
}

function isOpenToAll(path: string): boolean {
  const stats = statSync(path);
  return (stats.mode & (stats.isDirectory() ? 0o001 : 0o004)) !== 0 && (path === "/" || isOpenToAll(dirname(path)));
}

/** Returns the backup's path, the command that goes back to it, and warnings. */
export async function installImport(
  { dir }: Paths,
  before: Crontab,
  { text, wrapped }: WrappedCrontab,
): Promise<{ backup: string; undo: string; warnings: string[] }> {
  const { file } = before;
  if (file?.startsWith("/var/spool/"))
    throw new InputError(`only crontab may change ${file}: run this as its user, with no file`);
  // Not beside the file: some crons run whatever is in /etc/cron.d.
  const backup = privatePath(dir, `crontab-${formatUtc(now()).replaceAll(":", "")}-${process.pid}`);
  try {
    ensureFolder(dir);
    replaceFile(backup, before.text, { mode: 0o600, sync: true });
    if (file) rewriteInPlace(file, text);
  } catch (error) {
    const files = file ? `${file} or ${backup}` : backup;
    throw new Error(`nothing was changed: cannot write ${files}: ${describeFileError(error)}`);
  }
  if (!file) await tell("crontab", ["-"], text);
  const undo = (file ? ["cp", backup, file] : ["crontab", backup]).map(quoteWord).join(" ");
  return { backup, undo, warnings: registerJobs(dir, wrapped) };
}

/** A new file in its place would lose the owner and the SELinux label, without which cron refuses it. */
function rewriteInPlace(file: string, text: string): void {
  const old = readFileSync(file);
  // It is never empty on the way.
  const write = (bytes: Buffer): void => {
    writeFileSync(file, bytes, { flag: "r+" });
    truncateSync(file, bytes.length);
  };
  try {
    write(Buffer.from(text));
  } catch (error) {
    write(old);
    throw error;
  }
}

/** Gives each job a record, so that one which never starts becomes late. It is too late for errors, so it warns. */
function registerJobs(dir: string, jobs: WrappedJob[]): string[] {
  let unlock: (() => void) | undefined;
  try {
    unlock = takeLock(dir, 10 * SECOND);
    for (const { name, user, expectation, isElsewhere } of jobs) {
      // Nothing says when the next boot is due.
      if (isElsewhere || expectation.schedule === "@reboot" || readRecord(dir, name).record) continue;
      const uid = user && isAnothers(user) ? userId(user) : undefined;
      writeRecord(dir, name, { ...withExpectation(undefined, expectation), uid });
    }
    return [];
  } catch (error) {
    return [`the jobs are watched only once they have run: cannot write in ${dir}: ${describeFileError(error)}`];
  } finally {
    unlock?.();
  }
}
