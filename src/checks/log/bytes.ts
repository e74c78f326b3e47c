/** The bytes of a log file, whether or not it is compressed. */
import { constants, promises as fs } from "node:fs";
import type { FileHandle } from "node:fs/promises";
import { fingerprint } from "../../text/text.ts";
import { isCompressed, unpack } from "./compression.ts";
import type { LogFile } from "./listing.ts";

/** How many bytes tell one file's content from another's. */
export const SAMPLE = 1024;
export const STEP = 256 * 1024;

/** The file was moved or truncated after it was listed. A later look finds out what became of it. */
export class RotatedError extends Error {}

export function hash(bytes: Buffer): string {
  return fingerprint(bytes.toString("latin1"));
}

export function hashFirstLine(head: Buffer): string {
  return hash(head.subarray(0, head.indexOf("\n") + 1 || SAMPLE));
}

/** What is stored in the file, with no decompression. */
export async function readRange(file: LogFile, start: number, end: number): Promise<Buffer> {
  const handle = await open(file);
  try {
    return await readAt(handle, Math.max(0, start), end);
  } finally {
    await handle.close();
  }
}

/** Of compressed files, where each costs a process. */
const heads = new WeakMap<LogFile, Buffer>();

export async function readHead(file: LogFile): Promise<Buffer> {
  if (!isCompressed(file.path)) return readRange(file, 0, SAMPLE);
  let head = heads.get(file);
  if (head) return head;
  head = Buffer.alloc(0);
  for await (const chunk of inflate(file, 0)) {
    head = Buffer.concat([head, chunk], Math.min(SAMPLE, head.length + chunk.length));
    if (head.length === SAMPLE) break;
  }
  heads.set(file, head);
  return head;
}

/** The content from `offset` on, a step at a time. `tail` is the hash of the sample that must end there. */
export async function* readFrom(file: LogFile, offset: number, tail?: string): AsyncGenerator<Buffer> {
  if (isCompressed(file.path)) return yield* inflate(file, offset);
  const handle = await open(file);
  try {
    for (let [at, expected] = [offset, tail]; at < file.stats.size; ) {
      // Each read overlaps the last. If the file was truncated and has grown again, the overlap differs.
      const overlap = Math.min(at, SAMPLE);
      const bytes = await readAt(handle, at - overlap, Math.min(at + STEP, file.stats.size));
      if (bytes.length <= overlap || (expected && hash(bytes.subarray(0, overlap)) !== expected))
        throw new RotatedError();
      yield bytes.subarray(overlap);
      [at, expected] = [at + bytes.length - overlap, hash(bytes.subarray(-SAMPLE))];
    }
  } finally {
    await handle.close();
  }
}

async function* inflate(file: LogFile, offset: number): AsyncGenerator<Buffer> {
  // gzip ends with the length of its content, so a file that was read before it was compressed costs nothing.
  if (offset > 0 && file.path.endsWith(".gz")) {
    const length = await readRange(file, file.stats.size - 4, file.stats.size);
    if (length.length === 4 && length.readUInt32LE() === offset % 2 ** 32) return;
  }
  let skip = offset;
  for await (const chunk of unpack(file.path, await open(file), STEP)) {
    if (chunk.length > skip) yield chunk.subarray(skip);
    skip = Math.max(0, skip - chunk.length);
  }
}

async function open({ path, stats }: LogFile): Promise<FileHandle> {
  const handle = await fs.open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const { ino, mtimeMs } = await handle.stat();
  // Inodes are reused. A plain file may grow, so its reader must know it by content.
  if (ino === stats.ino && (!isCompressed(path) || mtimeMs === stats.mtimeMs)) return handle;
  await handle.close();
  throw new RotatedError();
}

async function readAt(handle: FileHandle, start: number, end: number): Promise<Buffer> {
  const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(end - start), 0, end - start, start);
  return buffer.subarray(0, bytesRead);
}
