/**
 * How far each file has been read. Rotation renames, copies, truncates and compresses files, and inodes are reused, so
 * a bookmark knows its file by content: by the first bytes, and by those just before the offset.
 */

import { dirname } from "node:path";
import * as v from "valibot";
import { isCompressed, type LogFile, readRange, STEP } from "./bytes.ts";
import { isNumbered, schemeOf } from "./listing.ts";
import {
  findEdited,
  findMoved,
  fits,
  isCopyOf,
  isShortCopy,
  isSpare,
  type Place,
  SamplesSchema,
  samplesAt,
} from "./samples.ts";

export const FileBookmarkSchema = v.object({
  log: v.string(),
  inode: v.number(),
  offset: v.number(),
  /** Whether the file was the log itself, and so could still grow. */
  isLive: v.optional(v.boolean()),
  /** Where the file was, if not beside the log. */
  folder: v.optional(v.string()),
  ...SamplesSchema.entries,
  /** The file's stamp when its end was last reached. */
  stamp: v.optional(v.string()),
  /** Since when that end has been half a line. */
  unfinishedSince: v.optional(v.number()),
});

export type FileBookmark = v.InferOutput<typeof FileBookmarkSchema>;

/** Runs a step that reads a file, and gives `undefined` if the file cannot be read. That is no fault if it `isOld`. */
export type IfReadable = <T>(file: LogFile, step: () => Promise<T>, isOld?: boolean) => Promise<T | undefined>;

/** It stays the same through a rename, and changes with any write. */
export function stampOf({ stats }: LogFile): string {
  return `${stats.ino}:${stats.size}:${stats.mtimeMs}`;
}

/** Bookmarks at the end of what is there now. A log that was followed under another `path` goes on from `inherited`. */
export async function takeBaseline(
  files: LogFile[],
  inherited: FileBookmark[],
  ifReadable: IfReadable,
): Promise<Placement> {
  const isKnown = (file: LogFile): boolean => inherited.some(({ log }) => log === file.log);
  const { bookmarks } = await placeBookmarks(files.filter(isKnown), inherited, ifReadable);
  for (const file of files)
    if (file.role !== "namesake" && !isKnown(file)) bookmarks.set(file, await atEnd(file, ifReadable));
  return { bookmarks, lost: [], sought: [], away: [] };
}

async function atEnd(file: LogFile, ifReadable: IfReadable): Promise<FileBookmark> {
  const unread = { ...atStart(file), offset: isCompressed(file.path) ? 0 : file.stats.size, stamp: stampOf(file) };
  return { ...unread, ...(unread.offset > 0 && (await ifReadable(file, () => findEnd(file)))) };
}

async function findEnd(file: LogFile): Promise<Partial<FileBookmark>> {
  const { size } = file.stats;
  const last = file.role === "live" ? await readRange(file, size - STEP, size) : Buffer.alloc(0);
  const offset = size - last.length + last.lastIndexOf("\n") + 1;
  return { offset, ...(await samplesAt(file, offset)), ...(offset < size && { stamp: undefined }) };
}

export interface Placement {
  bookmarks: Map<LogFile, FileBookmark>;
  /** Logs that have started anew, and whose old content is nowhere to be read. */
  lost: string[];
  /** Those, and the logs of which only a copy was found. It may lack their last lines. */
  sought: string[];
  /** The bookmarks of logs that are not there now, and may come back. */
  away: FileBookmark[];
}

type Search = (file: LogFile, bookmark: FileBookmark) => Promise<boolean | Place | undefined>;
type Test = (file: LogFile, bookmark: FileBookmark) => boolean | Promise<boolean | Partial<FileBookmark> | undefined>;

/** Gives each file that is to be read its bookmark: an old one, or a new one at its start. */
export async function placeBookmarks(files: LogFile[], old: FileBookmark[], attempt: IfReadable): Promise<Placement> {
  const writes = new Map([...new Set(files.map(({ log }) => log))].map((log) => [log, lastWrite(old, log)]));
  const age = (file: LogFile): number => (writes.get(file.log) ?? 0) - file.stats.mtimeMs;
  const ifReadable: IfReadable = (file, step) => attempt(file, step, age(file) > 0);
  const placed = new Map<LogFile, FileBookmark>();
  const free = new Set(old);
  const place = async (candidates: LogFile[], isIts: Test): Promise<void> => {
    for (const file of candidates.filter((file) => !placed.has(file))) {
      for (const bookmark of free) {
        const answer = isIts(file, bookmark);
        const found = answer && (await answer);
        if (!found) continue;
        placed.set(file, { ...bookmark, ...atStart(file), offset: bookmark.offset, ...(found !== true && found) });
        free.delete(bookmark);
        break;
      }
    }
  };
  /** Searches a file for those bookmarks of its own log that `mayFit`. */
  const by =
    (search: Search, mayFit: (bookmark: FileBookmark, file: LogFile) => unknown = () => true): Test =>
    (file, mark) =>
      mark.log === file.log && !!mayFit(mark, file) && ifReadable(file, () => search(file, mark));
  const holds = by(fits, ({ head }) => head);
  // A file that cannot be read for now keeps its bookmark.
  const isSameFile: Test = (file, mark) =>
    mark.inode === file.stats.ino && ifReadable(file, () => fits(file, mark)).then((fit) => fit ?? true);
  const likely = files.filter((file) => file.role !== "namesake" || isNumbered(file));

  await place(files, (file, { stamp }) => stamp === stampOf(file));
  await place(likely, isSameFile);
  await place(likely, holds);
  await place(likely, by(isShortCopy));
  const wasTrimmed = by(findMoved, ({ isLive, tail }, file) => isLive && tail && age(file) <= 0);
  await place(likely, wasTrimmed);
  // An empty log has no content to be known by.
  await place(
    likely.filter(({ role }) => role === "namesake"),
    (file, mark) => mark.log === file.log && mark.offset === 0 && mark.inode === file.stats.ino && age(file) <= 0,
  );
  // Any other may be a mere copy, even with a reused inode. Of several, the newest has the most lines.
  const unmatched = [...free];
  const unlikely = files.filter((file) => !likely.includes(file)).reverse();
  await place(unlikely, isSameFile);
  await place(unlikely, holds);
  // `sed -i` makes a new file. One that is the same file, and shorter, was emptied and may repeat its old lines.
  const unedited = [...free];
  const wasEdited = by(
    findEdited,
    ({ isLive, inode }, { role, stats }) => role === "live" && isLive && inode !== stats.ino,
  );
  await place(files, wasEdited);

  // Where one file has proved to be the log's, a newer one that is named like it was rotated after it.
  const schemes = new Set([...placed.keys()].filter(({ role }) => role === "namesake").map(schemeOf));
  // An empty log keeps its time when it is rotated.
  const isNewer = (file: LogFile): boolean =>
    age(file) < 0 || (age(file) === 0 && unmatched.some(({ log, offset }) => log === file.log && offset === 0));
  const fresh = likely.filter(
    (file) => !placed.has(file) && (file.role !== "namesake" || (schemes.has(schemeOf(file)) && isNewer(file))),
  );
  for (const file of fresh) {
    const live = file.role === "live" ? undefined : files.find(({ path }) => path === file.log);
    if (live && (await ifReadable(file, () => isCopyOf(file, live, placed.get(live))))) continue;
    const isOld = file.role === "live" ? await ifReadable(file, () => isSpare(file, files, old)) : age(file) > 0;
    placed.set(file, isOld ? await atEnd(file, ifReadable) : atStart(file));
  }
  const present = new Set(files.filter(({ role }) => role === "live").map(({ log }) => log));
  return {
    bookmarks: placed,
    lost: [...free].filter((bookmark) => isLost(bookmark, fresh)).map(({ log }) => log),
    sought: unmatched
      .filter((bookmark) => isLost(bookmark, fresh) || (unedited.includes(bookmark) && !free.has(bookmark)))
      .map(({ log }) => log),
    away: [...free].filter(
      ({ log, offset }) => !present.has(log) && (offset > 0 || !fresh.some((file) => file.log === log)),
    ),
  };
}

/** The time of the last write up to which all of a log was read. An unknown file that is older has nothing new. */
function lastWrite(bookmarks: FileBookmark[], log: string): number {
  const own = bookmarks.filter((bookmark) => bookmark.log === log);
  if (own.some(({ isLive, offset, stamp }) => !isLive && offset === 0 && !stamp)) return 0;
  return Math.max(0, ...own.map(({ stamp }) => Number(stamp?.split(":")[2] ?? 0)));
}

/** Of a bookmark that fits no file. `fresh` are the files that no bookmark fits. */
function isLost({ log, isLive, inode, offset }: FileBookmark, fresh: LogFile[]): boolean {
  const heirs = fresh.filter((file) => file.log === log);
  // No file fits the bookmark of an empty one, but it may have grown, or have been rotated within reach.
  const mayBeIt = ({ role, stats }: LogFile): boolean => role !== "live" || (offset === 0 && stats.ino === inode);
  return isLive === true && heirs.length > 0 && !heirs.some(mayBeIt);
}

function atStart({ log, path, stats, role }: LogFile): FileBookmark {
  const folder = dirname(path) === dirname(log) ? undefined : dirname(path);
  return { log, inode: stats.ino, offset: 0, isLive: role === "live", folder };
}
