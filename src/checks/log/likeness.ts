/** Whether a file has the content that a bookmark was taken in, or that another file has. */
import { basename, dirname, parse } from "node:path";
import { hash, hashFirstLine, readHead, SAMPLE } from "./bytes.ts";
import { isCompressed } from "./compression.ts";
import { isNumbered, type LogFile } from "./listing.ts";
import { type Place, samplesAt } from "./samples.ts";

export async function fits(file: LogFile, { offset, head, tail }: Place): Promise<boolean> {
  if (offset === 0) return false;
  if (isCompressed(file.path)) return hash((await readHead(file)).subarray(0, offset)) === head;
  if (head === undefined) return offset <= file.stats.size;
  const samples = await samplesAt(file, offset);
  return samples.head === head && samples.tail === tail;
}

/** copytruncate drops what is written after its copy. A bookmark among those lines lies past the copy's end. */
export async function isShortCopy(file: LogFile, { offset, firstLine }: Place): Promise<boolean> {
  if (file.role === "live" || firstLine === undefined) return false;
  const head = await readHead(file);
  const isShort = isCompressed(file.path) ? head.length < Math.min(offset, SAMPLE) : file.stats.size < offset;
  return isShort && hashFirstLine(head) === firstLine;
}

/** Between the two halves of copytruncate, the same lines are in two files. The copy can wait. */
export async function isCopyOf(file: LogFile, live: LogFile, bookmark?: Place): Promise<boolean> {
  const { size } = file.stats;
  const isAlike = isCompressed(file.path)
    ? (await readHead(file)).equals(await readHead(live))
    : await fits(live, { offset: size, ...(await samplesAt(file, size)) });
  if (isAlike) return true;
  // The log may have been truncated since it took the bookmark.
  return bookmark?.head !== undefined && ((await fits(file, bookmark)) || isShortCopy(file, bookmark));
}

/** Whether a file that is new to a glob is a copy of a known log, named after it, as app-backup.log may be. */
export async function isSpare(file: LogFile, files: LogFile[], old: { log: string }[]): Promise<boolean> {
  if (file.stats.size === 0 || old.some(({ log }) => log === file.log)) return false;
  const isNamedAfter = ({ log }: LogFile): boolean =>
    dirname(log) === dirname(file.path) &&
    basename(file.path).startsWith(parse(log).name) &&
    !isNumbered({ ...file, log }) &&
    old.some((bookmark) => bookmark.log === log);
  for (const original of files.filter(isNamedAfter))
    if (!isCompressed(original.path) && (await isCopyOf(file, original))) return true;
  return false;
}
