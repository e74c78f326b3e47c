/** The files that may hold a log's lines. A name only makes a file a candidate: bookmarks.ts decides by its content. */

import { type Dirent, promises as fs } from "node:fs";
import { basename, dirname, join, parse } from "node:path";
import { describeFileError, isMissing } from "../../system/files.ts";
import type { ProbeContext } from "../check-type.ts";
import { findPaths, inspect, type Match } from "../files.ts";
import { isCompressed, type LogFile, uncompressed } from "./bytes.ts";

interface Listing {
  /** Oldest first. */
  files: LogFile[];
  /** It changes when a file is moved. It also names those that were gone before they could be inspected. */
  layout: string;
  /** What kept the glob from seeing all its files. */
  faults: string[];
}

/** A log that has been followed, and a folder other than its own in which one of its files was found. */
interface Known {
  log: string;
  folder?: string;
}

const DATE = String.raw`[._-]\d{4}-?\d\d-?\d\d[\dT:._-]*`;
const SUFFIX = new RegExp(String.raw`(?:\.\d{1,4}|${DATE}|\.old)$`);
const INFIX = new RegExp(String.raw`${DATE}(?=\.[a-z]+$)`);
const BUNDLE = /\.(?:zip|7z|tgz|tar(?:\.\w+)?)$/;

/**
 * The `known` logs are looked for too, since one may be missing for a while after a rotation. Their files may be in
 * their folder or one below it. For a `sought` log, the folders around its own are searched as well.
 */
export async function listFiles(
  pattern: string,
  known: Known[],
  context: ProbeContext,
  sought: string[] = [],
): Promise<Listing> {
  const faults: string[] = [];
  const matches = (await findPaths(pattern, context, faults)).filter(({ stats }) => stats.isFile());
  const paths = await Promise.all(matches.map(({ path }) => fs.realpath(path).catch(() => path)));
  const named = new Set([...known.map(({ log }) => log), ...paths.filter((path) => !BUNDLE.test(path))]);
  // A glob such as app.log* matches the rotated files too.
  const logs = new Set([...named].map((path) => originals(path).find((log) => named.has(log)) ?? uncompressed(path)));

  // Only these must be readable.
  const homes = new Set([...logs].map((log) => dirname(log)));
  const folders = new Map<string, Promise<Map<string, Dirent>>>();
  const entriesOf = (folder: string): Promise<Map<string, Dirent>> => {
    const entries = folders.get(folder) ?? readFolder(folder, homes.has(folder) ? faults : []);
    folders.set(folder, entries);
    return entries;
  };
  const below = async (folder: string): Promise<string[]> =>
    [...(await entriesOf(folder))].filter(([, entry]) => !entry.isFile()).map(([name]) => join(folder, name));

  const candidates = new Map<string, Omit<LogFile, keyof Match>>([...logs].map((log) => [log, { log, role: "live" }]));
  const search = async (log: string, folder: string, trustsNames: boolean): Promise<void> => {
    const entries = await entriesOf(folder);
    const { base, name: stem, dir } = parse(log);
    // A folder with a file of the same name has a log of its own.
    const isForeign = folder !== dir && entries.has(base);
    if (isForeign && !trustsNames) return;
    for (const name of entries.keys()) {
      // While both are there, the compressor is still at work.
      if (!name.startsWith(stem) || BUNDLE.test(name) || (isCompressed(name) && entries.has(uncompressed(name))))
        continue;
      const isOwn = trustsNames && !isForeign && [...originals(name), uncompressed(name)].includes(base);
      const rival = candidates.get(join(folder, name));
      if (!rival || (isOwn && rival.role === "namesake" && (folder === dir || dirname(rival.log) !== folder)))
        candidates.set(join(folder, name), { log, role: isOwn ? "rotated" : "namesake" });
    }
  };
  for (const log of logs) await search(log, dirname(log), true);
  for (const log of logs) for (const folder of await below(dirname(log))) await search(log, folder, true);
  for (const { log, folder } of known) if (folder && logs.has(log)) await search(log, folder, true);
  for (const log of sought) {
    const above = dirname(dirname(log));
    for (const folder of [above, ...(await below(above))]) await search(log, folder, false);
  }

  const files: LogFile[] = [];
  const seen: string[] = [];
  for (const [path, candidate] of candidates) {
    const match = await inspect(path, candidate.role === "namesake" ? [] : faults);
    if (match?.stats.isFile() !== false) seen.push(`${match?.stats.ino} ${path}`);
    if (match?.stats.isFile()) files.push({ ...match, ...candidate });
  }
  const rank = ({ role }: LogFile): number => Number(role === "live");
  files.sort((a, b) => rank(a) - rank(b) || a.stats.mtimeMs - b.stats.mtimeMs);
  return { files, layout: `${seen.sort()}`, faults };
}

/** Whether its name is the log's but for numbers, as app.1.log is. So is worker-2.log, which is no part of worker.log. */
export function isNumbered({ path, log }: LogFile): boolean {
  const letters = (name: string): string => basename(name).replace(/[\d._-]/g, "");
  return basename(path) !== basename(log) && letters(uncompressed(path)) === letters(log);
}

/** The same for all the files that one scheme of rotation makes. */
export function schemeOf({ path }: LogFile): string {
  return join(dirname(path), basename(uncompressed(path)).replace(/\d+/g, "0"));
}

/** What the file was called before it got a number or a date. */
function originals(path: string): string[] {
  const plain = uncompressed(path);
  return [plain.replace(SUFFIX, ""), plain.replace(INFIX, "")].filter((name) => name !== plain);
}

async function readFolder(folder: string, faults: string[]): Promise<Map<string, Dirent>> {
  try {
    return new Map((await fs.readdir(folder, { withFileTypes: true })).map((entry) => [entry.name, entry]));
  } catch (error) {
    if (!isMissing(error)) faults.push(`cannot look into ${folder}: ${describeFileError(error)}`);
    return new Map();
  }
}
