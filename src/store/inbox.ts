/**
 * The inbox, as senders use it: a folder with one file an event. Its group may add files, but cannot list it, and it is
 * sticky. So a file is known only to its sender, by a name that cannot be guessed, and the kernel says who that was.
 */
import {
  closeSync,
  constants,
  existsSync,
  fchmodSync,
  fstatSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import type { JobEvent } from "../core/model/job-event.ts";
import { sequenceTime } from "../system/clock.ts";
import { describeFileError } from "../system/files.ts";
import { isIdentity } from "../system/identity.ts";
import { asOwner } from "./folder.ts";

/** For each user, between two runs. */
export const MOST_REPORTS = 5000;
export const DRAFT = ".draft-";
export const HOST_REPORT = ".host-";
export const TALLY = ".tally-";

export class InboxFullError extends Error {}

export const inboxPath = (dir: string): string => `${dir}/.inbox`;

/** `undefined` where there is none that this user can reach. */
export function findInbox(dir: string): Stats | undefined {
  try {
    const stats = lstatSync(inboxPath(dir), { throwIfNoEntry: false });
    return stats?.isDirectory() ? stats : undefined;
  } catch {
    return undefined;
  }
}

/** Returns once the event is on the disk. In a folder of our own, it makes the inbox if there is none. */
export function addToInbox(dir: string, event: JobEvent): void {
  const inbox = inboxPath(dir);
  try {
    asOwner(dir, () => {
      if (!findInbox(dir)) makeInbox(dir);
      if (countOneMore(inbox) > MOST_REPORTS)
        throw new InboxFullError(`the inbox of ${dir} is full; is "heartbeat run" still being called there?`);
      writeDurably(inbox, fileName(event), JSON.stringify(event));
    });
  } catch (error) {
    if (error instanceof InboxFullError) throw error;
    throw new Error(`cannot add to the inbox of ${dir}: ${describeFileError(error)}`);
  }
}

export function makeInbox(dir: string): void {
  const owner = statSync(dir, { throwIfNoEntry: false })?.uid;
  if (owner !== undefined && owner !== process.geteuid?.())
    throw new Error("it has none; set report_group in its config");
  mkdirSync(inboxPath(dir), { recursive: true, mode: 0o700 });
}

/** Whether this user's reports must go through the inbox. Root acts for the owner of any folder. */
export function needsInbox(dir: string): boolean {
  const owner = findInbox(dir)?.uid;
  return owner !== undefined && ![owner, 0].includes(process.geteuid?.() ?? 0);
}

/** To list a full inbox for each of its reports would take minutes, so the last list is asked first. */
let listed: string[] = [];

/** Whether a process that is gone has left a report that no run has recorded yet. */
export function hasPendingReport(dir: string, identity: string): boolean {
  if (!findInbox(dir)) return false;
  const ending = `_${identity}`;
  const isWaiting = (file: string): boolean =>
    file.endsWith(ending) && !file.startsWith(DRAFT) && existsSync(`${inboxPath(dir)}/${file}`);
  return asOwner(dir, () => {
    if (listed.some(isWaiting)) return true;
    listed = readdirSync(inboxPath(dir));
    return listed.some(isWaiting);
  });
}

/** Names sort by time. A finer clock orders those of one millisecond. */
function fileName({ at, runner }: JobEvent): string {
  const times = [at, sequenceTime()].map((time) => `${time}`.padStart(20, "0"));
  return [...times, crypto.randomUUID(), ...(isIdentity(runner) ? [runner] : [])].join("_");
}

/** A sender cannot count the files, so it adds a byte for each to a tally of its own, which the next run removes. */
function countOneMore(inbox: string): number {
  const { O_WRONLY, O_APPEND, O_CREAT, O_NOFOLLOW, O_NONBLOCK } = constants;
  const uid = process.geteuid?.();
  let tally: number;
  try {
    tally = openSync(`${inbox}/${TALLY}${uid}`, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK, 0o600);
  } catch {
    // Another user has put something in its place, which must not silence this one.
    return 0;
  }
  try {
    const found = fstatSync(tally);
    if (found.uid !== uid || found.nlink > 1) return 0;
    if (found.size <= MOST_REPORTS) writeFileSync(tally, ".");
    return fstatSync(tally).size;
  } finally {
    closeSync(tally);
  }
}

export function writeDurably(inbox: string, name: string, text: string): void {
  const draft = `${inbox}/${DRAFT}${crypto.randomUUID()}`;
  const file = openSync(draft, "wx", 0o600);
  try {
    // The folder's owner need not be root, and must read it.
    fchmodSync(file, 0o644);
    writeFileSync(file, text);
    fsyncSync(file);
    renameSync(draft, `${inbox}/${name}`);
    // A sender may not open the folder to sync it. On a journalling file system, this commits the new name too.
    fsyncSync(file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  } finally {
    closeSync(file);
  }
}
