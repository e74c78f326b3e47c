/** The hashes by which a place in a log is known again, in whatever file and at whatever offset it now lies. */

import { basename, dirname, parse } from "node:path";
import * as v from "valibot";
import { fingerprint } from "../../text/text.ts";
import { hash, hashFirstLine, isCompressed, type LogFile, readFrom, readHead, readRange, SAMPLE } from "./bytes.ts";
import { isNumbered } from "./listing.ts";

/** They are absent at offset 0, and for a file that the baseline could not read. */
export const SamplesSchema = v.object({
  firstLine: v.optional(v.string()),
  head: v.optional(v.string()),
  /** Of the sample that ends at the place. */
  tail: v.optional(v.string()),
  /** Of its last few bytes, which is quick to look for. */
  tip: v.optional(v.string()),
  /** Of its last line, its last two lines and so on: a trim may leave less than a sample. */
  endings: v.optional(v.array(v.string())),
  /** Of each of its last lines: an edit may take any of them out. */
  lastLines: v.optional(v.array(v.string())),
});
type Samples = v.InferOutput<typeof SamplesSchema>;
export type Place = Samples & { offset: number };

const TIP = 48;
const MOST_ENDINGS = 64;
const MOST_LAST_LINES = 16;
const LINE_FEED = 10;

export function headSamples(head: Buffer): Samples {
  return { firstLine: hashFirstLine(head), head: hash(head) };
}

/** Only the log itself is trimmed, so the bookmarks of other files are kept small. */
export function tailSamples(tail: Buffer, { role }: LogFile): Samples {
  if (role !== "live") return { tail: hash(tail), tip: undefined, endings: undefined, lastLines: undefined };
  const endings: string[] = [];
  for (let at = tail.length - 2; at >= 0 && endings.length < MOST_ENDINGS; at--)
    if (tail[at] === LINE_FEED) endings.push(hash(tail.subarray(at + 1)));
  const lines = tail
    .toString("latin1")
    .split("\n")
    .slice(tail.length < SAMPLE ? 0 : 1, -1);
  const lastLines = lines.slice(-MOST_LAST_LINES).map((line) => fingerprint(line));
  return { tail: hash(tail), tip: hash(tail.subarray(-TIP)), endings, lastLines };
}

export async function samplesAt(file: LogFile, offset: number): Promise<Samples> {
  if (offset === 0) return {};
  const head = await readRange(file, 0, Math.min(offset, SAMPLE));
  return { ...headSamples(head), ...tailSamples(await readRange(file, offset - SAMPLE, offset), file) };
}

/** Finds a place in a file that has lost its start. Of several that look alike it takes the first, which loses no line. */
export async function findMoved(file: LogFile, { offset, tail, tip, endings = [] }: Place): Promise<Place | undefined> {
  let [before, start]: [Buffer, number] = [Buffer.alloc(0), 0];
  for await (const chunk of readFrom(file, 0)) {
    const bytes = Buffer.concat([before, chunk]);
    for (let end = bytes.indexOf(LINE_FEED, before.length) + 1; end > 0; end = bytes.indexOf(LINE_FEED, end) + 1) {
      if (start + end >= offset) return undefined;
      if (tip && end >= TIP && hash(bytes.subarray(end - TIP, end)) !== tip) continue;
      const sample = bytes.subarray(Math.max(0, end - SAMPLE), end);
      if (![tail, ...endings].includes(hash(sample))) continue;
      const head = (await readHead(file)).subarray(0, start + end);
      return { offset: start + end, ...headSamples(head), ...tailSamples(sample, file) };
    }
    before = bytes.subarray(-SAMPLE);
    start += bytes.length - before.length;
  }
  return undefined;
}

/**
 * Finds a place in a file from which some of the lines before it were deleted: the end of the longest stretch of those
 * that are left. A stretch has no other line in it, so none that is new is passed over.
 */
export async function findEdited(
  file: LogFile,
  { offset, firstLine, lastLines = [] }: Place,
): Promise<Place | undefined> {
  if (lastLines.length === 0 || hashFirstLine(await readHead(file)) !== firstLine) return undefined;
  let [rest, end, next, length] = ["", 0, 0, 0];
  let best = { end, length };
  for await (const chunk of readFrom(file, 0)) {
    const lines = (rest + chunk.toString("latin1")).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) {
      end += line.length + 1;
      if (end >= offset) break;
      const key = fingerprint(line);
      if (!lastLines.includes(key, next)) [next, length] = [0, 0];
      next = lastLines.indexOf(key, next) + 1;
      if (next > 0 && ++length > best.length) best = { end, length };
    }
    if (end + rest.length >= offset) break;
  }
  return 2 * best.length >= lastLines.length ? { offset: best.end, ...(await samplesAt(file, best.end)) } : undefined;
}

/** Whether a file has the content that a bookmark was taken in. */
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
