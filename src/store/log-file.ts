/** A file in `.state/` of one JSON value a line. It is appended to under the lock, and read without. */
import { appendFileSync, closeSync, constants, fsyncSync, openSync } from "node:fs";
import type * as v from "valibot";
import { conforms } from "../schema/conforms.ts";
import { describeFileError, readFileFrom, unlessMissing } from "../system/files.ts";
import { parseJson } from "../text/json.ts";
import { asOwner, privatePath } from "./folder.ts";

/** Each line starts with its line break, so that one torn by a crash or a full disk spoils no other. */
export function asLines(values: unknown[]): string {
  return values.map((value) => `\n${JSON.stringify(value)}`).join("");
}

/** It opens the file even with nothing to add, so that a fault does not seem to come and go. */
export function append(dir: string, file: string, values: unknown[], { sync = false } = {}): void {
  // Without `O_NONBLOCK`, a FIFO in the file's place would hold the lock for ever.
  const flags = constants.O_WRONLY | constants.O_CREAT | constants.O_APPEND | constants.O_NONBLOCK;
  const log = asOwner(dir, () => openSync(privatePath(dir, file), flags, 0o600));
  try {
    if (values.length > 0) appendFileSync(log, asLines(values));
    if (sync) fsyncSync(log);
  } finally {
    closeSync(log);
  }
}

/** A line that is torn, or does not fit the schema, is passed over. */
export function read<S extends v.GenericSchema>(dir: string, file: string, Line: S): v.InferInput<S>[] {
  const lines = readBytes(dir, file).toString().split("\n").filter(Boolean);
  return lines.map((line) => parseJson(line)).filter((value) => conforms(Line, value));
}

/** A negative `start` counts from the end. A file that is not there is empty. */
export function readBytes(dir: string, file: string, start = 0): Buffer {
  try {
    return asOwner(dir, () => unlessMissing(() => readFileFrom(privatePath(dir, file), start))) ?? Buffer.alloc(0);
  } catch (error) {
    throw new UnreadableHistoryError(`cannot read ${privatePath(dir, file)}: ${describeFileError(error)}`);
  }
}

export class UnreadableHistoryError extends Error {}

/** For a report of the present, which is worth more than the history beside it. `faults` is told what is left out. */
export function unlessUnreadable<T>(read: () => T[], faults?: string[]): T[] {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof UnreadableHistoryError)) throw error;
    faults?.push(error.message);
    return [];
  }
}
