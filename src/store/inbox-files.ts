/** The inbox, as a run reads it. Other users made its files, so nothing about one is taken on trust. */
import {
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  openSync,
  readdirSync,
  readSync,
  renameSync,
  rmdirSync,
  type Stats,
  unlinkSync,
} from "node:fs";
import * as v from "valibot";
import { JobEvent } from "../core/model/job-event.ts";
import { describeFileError, unlessMissing } from "../system/files.ts";
import { errorCode } from "../text/errors.ts";
import { parseJson } from "../text/json.ts";
import { HOUR } from "../time/duration.ts";
import { asOwner } from "./folder.ts";
import { DRAFT, HOST_REPORT, inboxPath, MOST_REPORTS, TALLY } from "./inbox.ts";

const LARGEST_REPORT = 64 * 1024;
const SET_ASIDE = ".refused-";

/** The user who made a file, and its event or why it is none. */
export type Delivery = { uid: number } & ({ event: JobEvent } | { event?: undefined; fault: string });

/** `reports` are in the order in which they were sent. A draft counts among them once its sender has given it up. */
export function listInbox(dir: string, now: number): { reports: string[]; tallies: string[] } {
  // As Latin-1, a name that is no UTF-8 can be given back to remove its file.
  const files = asOwner(dir, () => readdirSync(inboxPath(dir), "latin1"))
    .filter((file) => !file.startsWith(HOST_REPORT))
    .sort();
  const isTally = (file: string): boolean => file.startsWith(TALLY) && look(dir, file)?.isFile() === true;
  const isUnderWay = (file: string): boolean =>
    file.startsWith(DRAFT) && Math.abs(now - (look(dir, file)?.ctimeMs ?? now)) < HOUR;
  const tallies = new Set(files.filter(isTally));
  const isSetAside = (file: string): boolean => file.startsWith(SET_ASIDE) && look(dir, file)?.isDirectory() === true;
  const reports = files.filter((file) => !tallies.has(file) && !isUnderWay(file) && !isSetAside(file));
  return { reports, tallies: [...tallies] };
}

/** Starts a user's count afresh. Returns that user if reports of theirs were turned away. */
export function resetTally(dir: string, file: string): number | undefined {
  const tally = look(dir, file);
  removeFromInbox(dir, file);
  return tally && tally.size > MOST_REPORTS ? tally.uid : undefined;
}

/** `undefined` if its sender has taken it back. */
export function readDelivery(dir: string, file: string): Delivery | undefined {
  const found = look(dir, file);
  if (!found) return undefined;
  try {
    assertPlain(found);
    if (file.startsWith(DRAFT)) throw new Error("it was never finished");
    const { uid, text } = readPlainFile(dir, file);
    const parsed = v.safeParse(JobEvent, parseJson(text));
    return parsed.success ? { uid, event: parsed.output } : { uid, fault: "it is not a report" };
  } catch (error) {
    return { uid: found.uid, fault: describeFileError(error) };
  }
}

/**
 * It never descends into a folder, whose maker could swap a part of it for a link meanwhile. One with files in it is
 * renamed so that later runs pass over it, and its new path is returned.
 */
export function removeFromInbox(dir: string, file: string): string | undefined {
  const remove = look(dir, file)?.isDirectory() ? rmdirSync : unlinkSync;
  try {
    asOwner(dir, () => unlessMissing(() => remove(pathOf(dir, file))));
    return undefined;
  } catch (error) {
    if (errorCode(error) !== "ENOTEMPTY") throw error;
    const aside = `${inboxPath(dir)}/${SET_ASIDE}${crypto.randomUUID()}`;
    asOwner(dir, () => renameSync(pathOf(dir, file), aside));
    return aside;
  }
}

export function readPlainFile(dir: string, file: string, largest = LARGEST_REPORT): { uid: number; text: string } {
  const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK } = constants;
  const opened = asOwner(dir, () => openSync(pathOf(dir, file), O_RDONLY | O_NOFOLLOW | O_NONBLOCK));
  try {
    // It may have been replaced since we looked, and may still grow.
    const found = fstatSync(opened);
    assertPlain(found, largest);
    const bytes = Buffer.alloc(found.size);
    return { uid: found.uid, text: bytes.toString("utf8", 0, readSync(opened, bytes)) };
  } finally {
    closeSync(opened);
  }
}

/** A hard link, or a file that others can write, says nothing of who sent it. */
function assertPlain(found: Stats, largest = LARGEST_REPORT): void {
  if (found.isSymbolicLink() || (found.isFile() && found.nlink > 1)) throw new Error("it is a link");
  if (!found.isFile()) throw new Error("it is not a regular file");
  if (found.size > largest) throw new Error(`it is over ${largest / 1024} kB`);
  if ((found.mode & 0o022) !== 0) throw new Error("other users can write to it");
}

function look(dir: string, file: string): Stats | undefined {
  return asOwner(dir, () => lstatSync(pathOf(dir, file), { throwIfNoEntry: false }));
}

function pathOf(dir: string, file: string): Buffer {
  return Buffer.concat([Buffer.from(`${inboxPath(dir)}/`), Buffer.from(file, "latin1")]);
}
