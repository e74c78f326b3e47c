import { closeSync, constants, openSync, readdirSync, readSync, rmSync, statSync } from "node:fs";
import { isInstant } from "../core/model/instant.ts";
import {
  formatRecord,
  hasNoPid,
  parseRecord,
  parseSeconds,
  type ServiceRecord,
  THRESHOLDS,
} from "../core/model/record.ts";
import type { ServiceFacts } from "../core/services/classify.ts";
import { now, pause } from "../system/clock.ts";
import { describeFileError, isMissing, readTextSync, unlessMissing } from "../system/files.ts";
import { isAlive } from "../system/identity.ts";
import { describeError } from "../text/errors.ts";
import { isTable, parseJson, type Table } from "../text/json.ts";
import { LIMITS } from "../text/limits.ts";
import { decodeText, listSome } from "../text/text.ts";
import { asOwner, draftPath } from "./folder.ts";
import { findInbox, hasPendingReport } from "./inbox.ts";
import { replaceFile } from "./replace.ts";

export type Reading = Pick<ServiceFacts, "record" | "error" | "dead">;

const pathOf = (dir: string, name: string): string => `${dir}/${name}.json`;

export class UnlistedError extends Error {}

/** The services that have a file. Logs, editor backups and hidden files are passed over. */
export function listRecords(dir: string): string[] {
  try {
    const files = asOwner(dir, () => unlessMissing(() => readdirSync(dir))) ?? [];
    return files.filter((file) => /^[^._].*\.json$/s.test(file)).map((file) => file.slice(0, -".json".length));
  } catch (error) {
    throw new UnlistedError(`cannot list the records in ${dir}: ${describeFileError(error)}`);
  }
}

export function readRecord(dir: string, name: string): Reading {
  const first = readOnce(dir, name);
  // A job may have reported and ended between our reading its record and looking for its process.
  return first.dead?.length ? readOnce(dir, name) : first;
}

function readOnce(dir: string, name: string): Reading {
  const { table, error } = asOwner(dir, () => readTable(pathOf(dir, name)));
  if (!table) return { error };
  try {
    const record = parseRecord(table);
    if (record.running?.some(({ since }) => !isInstant(since))) throw new Error('"running" has an impossible time');
    return { record, dead: record.running?.filter(({ owner }) => hasDied(dir, owner)) };
  } catch (error) {
    return { error: `${pathOf(dir, name)} is no valid record: ${describeError(error)}` };
  }
}

/** In this order, since a process may leave its report and end between the two looks. */
function hasDied(dir: string, owner: string): boolean {
  return !hasNoPid(owner) && !isAlive(owner) && !hasPendingReport(dir, owner);
}

/** `undefined` removes it. */
export function writeRecord(dir: string, name: string, record: ServiceRecord | undefined): void {
  const [path, draft] = [pathOf(dir, name), draftPath(dir)];
  // Those who pass through the folder to its inbox could read a record by its name.
  const mode = findInbox(dir) ? 0o600 : undefined;
  asOwner(dir, () => {
    if (record) replaceFile(path, formatRecord(name, record), { draft, mode });
    else rmSync(path, { force: true });
  });
}

export interface Thresholds {
  /** Milliseconds by service. */
  thresholds: Map<string, number>;
  error?: string;
}

/** Entries that can be read count even where others cannot. */
export function readThresholds(dir: string): Thresholds {
  const { table = {}, error } = asOwner(dir, () => readTable(pathOf(dir, THRESHOLDS)));
  const thresholds = new Map<string, number>();
  const bad: string[] = [];
  for (const [name, value] of Object.entries(table)) {
    // JSON has no comments, so people write "_comment".
    if (/^[._]|^$|\//.test(name)) continue;
    const threshold = parseSeconds(value);
    if (threshold === undefined) bad.push(`"${name}"`);
    else thresholds.set(name, threshold);
  }
  return {
    thresholds,
    error: bad.length > 0 ? `${THRESHOLDS}.json: ${listSome(bad)} must be a number of seconds` : error,
  };
}

const SMALL_FILE = Buffer.allocUnsafeSlow(8192);

/** The usual record, in three system calls. What is empty, large or no regular file is left to the careful way. */
function readSmall(path: string): string | undefined {
  const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    // With a position, it fails on a pipe or a terminal, and takes nothing from them.
    const size = readSync(file, SMALL_FILE, 0, SMALL_FILE.length, 0);
    return size > 0 && size < SMALL_FILE.length ? decodeText(SMALL_FILE.subarray(0, size)) : undefined;
  } catch {
    return undefined;
  } finally {
    closeSync(file);
  }
}

function readTable(path: string): { table?: Table; error?: string } {
  try {
    let text = readSmall(path) ?? readTextSync(path, LIMITS.record);
    // A script's `> file` empties the file a moment before it fills it.
    if (text === "" && Math.abs(now() - statSync(path).mtimeMs) < 1000) {
      pause(100);
      text = readTextSync(path, LIMITS.record);
    }
    const table = parseJson(text);
    if (isTable(table)) return { table };
    return {
      error: `${path} is ${text.trim() === "" ? "empty" : table === undefined ? "not valid JSON" : "not a JSON object"}`,
    };
  } catch (error) {
    return isMissing(error) ? {} : { error: `cannot read ${path}: ${describeFileError(error)}` };
  }
}
