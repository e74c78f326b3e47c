import {
  closeSync,
  constants,
  fstatSync,
  mkdirSync,
  openSync,
  promises,
  readFileSync,
  readSync,
  type Stats,
} from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { describeError, errorCode } from "../text/errors.ts";
import { overLimit, type SizeLimit } from "../text/limits.ts";
import { decodeText } from "../text/text.ts";

/** Without `O_NONBLOCK`, opening a FIFO waits for a writer for ever. */
const READ_AT_ONCE = constants.O_RDONLY | constants.O_NONBLOCK;

/** Reads a file that a person or another program wrote. Probes use this, so that their deadline can pass. */
export async function readText(path: string, limit: SizeLimit): Promise<string> {
  return decodeText(await readFileBytes(path, limit));
}

export async function readFileBytes(path: string, limit: SizeLimit): Promise<Buffer> {
  const file = await promises.open(path, READ_AT_ONCE);
  try {
    assertReadable(await file.stat(), limit);
    return await file.readFile();
  } finally {
    await file.close();
  }
}

export function readTextSync(path: string, limit: SizeLimit): string {
  return decodeText(readRegularFile(path, limit));
}

export function readRegularFile(path: string, limit?: SizeLimit): Buffer {
  return withRegularFile(path, limit, (file) => readFileSync(file));
}

/** The bytes from `start` on. A negative one counts from the end. */
export function readFileFrom(path: string, start: number, most = Infinity): Buffer {
  return withRegularFile(path, undefined, (file, size) => {
    const position = start < 0 ? Math.max(0, size + start) : Math.min(start, size);
    const bytes = Buffer.allocUnsafe(Math.min(size - position, most));
    return bytes.subarray(0, readSync(file, bytes, { position }));
  });
}

function withRegularFile<T>(path: string, limit: SizeLimit | undefined, read: (file: number, size: number) => T): T {
  const file = openSync(path, READ_AT_ONCE);
  try {
    const stats = fstatSync(file);
    assertReadable(stats, limit);
    return read(file, stats.size);
  } finally {
    closeSync(file);
  }
}

function assertReadable(stats: Stats, limit?: SizeLimit): void {
  if (!stats.isFile()) throw new Error(stats.isDirectory() ? "it is a folder" : "it is not a regular file");
  if (limit && stats.size > limit.bytes) throw new Error(`it is ${overLimit(limit)}`);
}

export function isMissing(error: unknown): boolean {
  return errorCode(error) === "ENOENT";
}

/** The result of `read`, or `undefined` if the file is not there. */
export function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** With its parents. For some causes, such as a read-only disk, Node's recursive form says only that it is missing. */
export function makeFolder(path: string, mode?: number): void {
  try {
    mkdirSync(path, { recursive: true, mode });
  } catch (error) {
    if (!isMissing(error) || dirname(path) === path) throw error;
    makeFolder(dirname(path), mode);
    mkdirSync(path, { mode });
  }
}

/** "permission denied": the cause alone, for a message that names the path itself. */
export function describeFileError(error: unknown): string {
  const message = describeError(error);
  return /^E[A-Z]+: ([^,]+),/.exec(message)?.[1] ?? message;
}

/** An absolute path for one that may start with `~` or be relative to `base`. */
export function resolvePath(path: string, base: string): string {
  return /^~(\/|$)/.test(path) ? join(homedir(), path.slice(1)) : resolve(base, path);
}

/** Where the user's own configs are kept. */
export function configHome(): string {
  return process.env.XDG_CONFIG_HOME || join(homedir(), ".config");
}
