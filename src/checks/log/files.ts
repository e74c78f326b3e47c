/** The new lines of the files that a path or a glob names, through any rotation. */

import { join } from "node:path";
import * as v from "valibot";
import { describeFileError, isMissing, resolvePath } from "../../system/files.ts";
import { errorCode } from "../../text/errors.ts";
import { groupBy } from "../../text/group.ts";
import { isGlob } from "../../text/patterns.ts";
import { formatSize } from "../../text/size.ts";
import { decodeText, listSome } from "../../text/text.ts";
import { elapsed, MINUTE } from "../../time/duration.ts";
import type { ProbeContext } from "../check-type.ts";
import { inspect, splitGlob } from "../files.ts";
import {
  type FileBookmark,
  FileBookmarkSchema,
  type IfReadable,
  type Placement,
  placeBookmarks,
  stampOf,
  takeBaseline,
} from "./bookmarks.ts";
import { isCompressed, type LogFile, RotatedError, readFrom, readHead, readRange, SAMPLE, STEP } from "./bytes.ts";
import { listFiles } from "./listing.ts";
import { headSamples, tailSamples } from "./samples.ts";
import type { LogReading, Sink } from "./tally.ts";

const PositionSchema = v.object({
  bookmarks: v.array(FileBookmarkSchema),
  /** The bytes that were left unread. */
  behind: v.number(),
  /** Whether a rotation that could not be followed has been told of. It would be the same news every night. */
  hasWarned: v.optional(v.boolean()),
});
type Position = v.InferOutput<typeof PositionSchema>;

/** How long half a line waits for its end. The last words of a program that crashed may never get one. */
const HALF_LINE_TIMEOUT = 15 * MINUTE;
const MOST_LOOKS = 5;
/** Of the bookmarks that wait for a log to come back. A glob of daily files would collect them for ever. */
const MOST_AWAY = 500;

/** `others` are the positions under the paths that the check had before, the latest first. */
export async function readFiles(
  pattern: string,
  memo: unknown,
  others: unknown[],
  sink: Sink,
  context: ProbeContext,
): Promise<LogReading> {
  const last = v.is(PositionSchema, memo) ? memo : undefined;
  const isBaseline = last === undefined;
  const inherited = latestBookmarks(others);
  const faults = new Map<string, string>();
  let [hasRead, wasRotated] = [false, false];
  const ifReadable: IfReadable = (file, step, isOld) =>
    step().catch((error) => {
      if (error instanceof RotatedError || isMissing(error)) wasRotated = true;
      else if (!errorCode(error)) throw error;
      else if (file.role !== "namesake" && !isOld)
        faults.set(file.path, `cannot read ${file.path}: ${describeFileError(error)}`);
      return undefined;
    });

  /** Returns how many bytes it had no time for. */
  const catchUp = async (file: LogFile, head: Buffer, bookmark: FileBookmark): Promise<number> => {
    const take = (bytes: Buffer): boolean => {
      context.signal.throwIfAborted();
      sink.take(decodeText(bytes), originOf(file, pattern, context));
      hasRead = true;
      return !sink.isFull();
    };
    if (/^(fffe|feff)/.test(head.toString("hex", 0, 2))) {
      faults.set(file.path, `cannot read ${file.path}: it is UTF-16, and a log must be UTF-8`);
      return 0;
    }
    if (isUpToDate(file, bookmark)) return 0;
    const isLeft =
      (hasRead && sink.isFull()) || (await ifReadable(file, () => read(file, head, bookmark, take, context)));
    return isLeft ? Math.max(0, file.stats.size - (isCompressed(file.path) ? 0 : bookmark.offset)) : 0;
  };

  let [bookmarks, behind] = [last && latestBookmarks([...others, last], last), 0];
  let lost: string | undefined;
  let hasLooked = false;
  for (let look = 1; look <= MOST_LOOKS; look++) {
    faults.clear();
    const found = await locate(pattern, bookmarks, inherited, ifReadable, context);
    if (!found) continue;
    [behind, hasLooked, wasRotated] = [0, true, false];
    for (const fault of found.faults) faults.set(fault, fault);
    if (found.bookmarks.size === 0) {
      const message = found.faults[0] ?? (await describeAbsence(resolvePath(pattern, context.workspace)));
      return {
        // A file that could not be seen may be old, so it still needs a baseline.
        position: !bookmarks && found.faults.length > 0 ? undefined : { ...last, bookmarks: bookmarks ?? [], behind },
        isBaseline,
        trouble: { status: "failed", message },
      };
    }
    bookmarks = [...found.bookmarks.values(), ...found.away.slice(0, MOST_AWAY)];
    lost ??= found.lost[0];
    for (const { file, head, bookmark } of found.toRead) {
      behind += await catchUp(file, head, bookmark);
      // Newer files wait until this one is found again, so that lines stay in order. But they do not wait for ever.
      if (wasRotated && look < MOST_LOOKS) break;
    }
    if (!wasRotated) break;
  }
  if (!bookmarks || !hasLooked) return { position: last, isBaseline: false, note: "it is being rotated" };

  const position: Position = { bookmarks, behind, hasWarned: last?.hasWarned || !!lost };
  const note = behind > 0 ? `${formatSize(behind)} is left for the next run` : undefined;
  const reading = { position, isBaseline, note, warning: lost && !last?.hasWarned ? describeLoss(lost) : undefined };
  if (faults.size > 0) return { ...reading, trouble: { status: "failed", message: listSome([...faults.values()], 3) } };
  const message = `${pattern} grows faster than it is read: check it more often, or raise "timeout"`;
  const isLosing = last !== undefined && last.behind > 0 && behind > last.behind;
  return { ...reading, trouble: isLosing ? { status: "degraded", message } : undefined };
}

/** For each log, its bookmarks in the first position that has any. With `within`, only for the logs of that one. */
function latestBookmarks(positions: unknown[], within?: Position): FileBookmark[] {
  const byLog = new Map<string, FileBookmark[]>();
  for (const { bookmarks } of positions.filter((position) => v.is(PositionSchema, position)))
    for (const [log, marks] of groupBy(bookmarks, ({ log }) => log)) if (!byLog.has(log)) byLog.set(log, marks);
  const logs = new Set(within?.bookmarks.map(({ log }) => log) ?? byLog.keys());
  return [...logs].flatMap((log) => byLog.get(log) ?? []);
}

async function describeAbsence(path: string): Promise<string> {
  const isFolder = (await inspect(path))?.stats.isDirectory();
  return isFolder ? `${path} is a folder: name its files, as in ${join(path, "*.log")}` : `no file found at ${path}`;
}

function describeLoss(log: string): string {
  return (
    `${log} was rotated or emptied, and its old content is not in its folder or in one next to it. ` +
    "Lines written between a run and such a rotation are missed. This is said only once."
  );
}

/** Enough of the path to tell apart the files of a glob, which may have one name in many folders. */
function originOf({ log }: LogFile, pattern: string, { workspace }: ProbeContext): string | undefined {
  if (!isGlob(pattern)) return undefined;
  const folder = join(splitGlob(pattern, workspace).folder, "/");
  return log.startsWith(folder) ? log.slice(folder.length) : log;
}

function isUpToDate(file: LogFile, { stamp, unfinishedSince }: FileBookmark): boolean {
  return stamp === stampOf(file) && unfinishedSince === undefined;
}

interface Look extends Placement {
  faults: string[];
  /** Oldest first. The `head` is a file's first bytes. */
  toRead: { file: LogFile; head: Buffer; bookmark: FileBookmark }[];
}

/** Finds the files and their bookmarks. A look counts only if no file was moved during it. */
async function locate(
  pattern: string,
  old: FileBookmark[] | undefined,
  inherited: FileBookmark[],
  ifReadable: IfReadable,
  context: ProbeContext,
  sought: string[] = [],
): Promise<Look | undefined> {
  const { files, layout, faults } = await listFiles(pattern, old ?? [], context, sought);
  const placement = await (old ? placeBookmarks(files, old, ifReadable) : takeBaseline(files, inherited, ifReadable));
  if (placement.sought.length > 0 && sought.length === 0)
    return locate(pattern, old, inherited, ifReadable, context, placement.sought);
  const toRead: Look["toRead"] = [];
  for (const file of files) {
    const bookmark = placement.bookmarks.get(file);
    if (!bookmark || (file.role !== "live" && isUpToDate(file, bookmark))) continue;
    const head = await ifReadable(file, () => readHead(file));
    if (head) toRead.push({ file, head, bookmark });
  }
  const after = await listFiles(pattern, old ?? [], context, sought);
  return after.layout === layout ? { ...placement, toRead, faults } : undefined;
}

/** Hands on whole lines and moves the bookmark past them, until `take` declines more. Returns whether it did. */
async function read(
  file: LogFile,
  head: Buffer,
  bookmark: FileBookmark,
  take: (bytes: Buffer) => boolean,
  { now }: ProbeContext,
): Promise<boolean> {
  // A compressed file is known by its head alone, so nothing else of it need be right here.
  let before = isCompressed(file.path)
    ? head.subarray(0, bookmark.offset)
    : await readRange(file, bookmark.offset - SAMPLE, bookmark.offset);
  const pass = (bytes: Buffer): boolean => {
    const wantsMore = take(bytes);
    const start = bookmark.offset < SAMPLE ? Buffer.concat([before, bytes]).subarray(0, SAMPLE) : head;
    if (bookmark.offset < SAMPLE || !bookmark.head) Object.assign(bookmark, headSamples(start));
    before = Buffer.concat([before, bytes.subarray(-SAMPLE)]).subarray(-SAMPLE);
    bookmark.offset += bytes.length;
    Object.assign(bookmark, tailSamples(before, file));
    return wantsMore;
  };

  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of readFrom(file, bookmark.offset, bookmark.tail)) {
    const bytes = Buffer.concat([rest, chunk]);
    // The file may have been truncated, or another may have got its name and its inode.
    if (bookmark.offset === 0 && !bytes.subarray(0, head.length).equals(head.subarray(0, bytes.length)))
      throw new RotatedError();
    const whole = Math.max(bytes.lastIndexOf("\n"), bytes.lastIndexOf("\r")) + 1;
    // A line that is longer than a step is taken in pieces.
    const end = whole || (bytes.length < STEP ? 0 : bytes.length);
    rest = bytes.subarray(end);
    if (end > 0 && !pass(bytes.subarray(0, end))) return true;
  }

  // A writer may finish its line in a file that has just been renamed, so that one gets until the next run.
  const since = bookmark.stamp === stampOf(file) ? bookmark.unfinishedSince : undefined;
  const isAbandoned =
    isCompressed(file.path) ||
    (since !== undefined && (file.role !== "live" || elapsed(since, now) >= HALF_LINE_TIMEOUT));
  if (rest.length > 0 && isAbandoned) pass(rest);
  bookmark.stamp = stampOf(file);
  bookmark.unfinishedSince = rest.length > 0 && !isAbandoned ? (since ?? now) : undefined;
  return false;
}
