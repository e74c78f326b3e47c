import { spawn } from "node:child_process";
import { constants, promises as fs } from "node:fs";
import type { FileHandle } from "node:fs/promises";
import { extname } from "node:path";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { fingerprint } from "../../text/text.ts";
import type { Match } from "../files.ts";

export interface LogFile extends Match {
  /** The path of the log that it is, or was. */
  log: string;
  /** A `namesake`, such as app.log.bak, is read only if it proves to hold the log's lines. */
  role: "live" | "rotated" | "namesake";
}

/** How many bytes tell one file's content from another's. */
export const SAMPLE = 1024;
export const STEP = 256 * 1024;

/** The file was moved or truncated after it was listed. A later look finds out what became of it. */
export class RotatedError extends Error {}

/** gzip is built in. Any other format is unpacked by its own program, which a host that writes the format has. */
const PROGRAMS = new Map([
  [".xz", "xz"],
  [".lzma", "xz"],
  [".zst", "zstd"],
  [".zstd", "zstd"],
  [".bz2", "bzip2"],
  [".lz4", "lz4"],
  [".lz", "lzip"],
  [".lzo", "lzop"],
  [".br", "brotli"],
  [".Z", "gzip"],
]);

export function isCompressed(path: string): boolean {
  return path.endsWith(".gz") || PROGRAMS.has(extname(path));
}

export function uncompressed(path: string): string {
  return isCompressed(path) ? path.slice(0, -extname(path).length) : path;
}

export function hash(bytes: Buffer): string {
  return fingerprint(bytes.toString("latin1"));
}

export function hashFirstLine(head: Buffer): string {
  return hash(head.subarray(0, head.indexOf("\n") + 1 || SAMPLE));
}

/** What is stored in the file, with no decompression. */
export async function readRange(file: LogFile, start: number, end: number): Promise<Buffer> {
  const handle = await open(file);
  return readAt(handle, Math.max(0, start), end).finally(() => handle.close());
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
  for await (const chunk of unpack(file)) {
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

async function* unpack(file: LogFile): AsyncGenerator<Buffer> {
  const handle = await open(file);
  const program = PROGRAMS.get(extname(file.path));
  if (!program) return yield* pipeline(handle.createReadStream(), createGunzip({ chunkSize: STEP }), () => {});
  const child = spawn(program, ["-dc"], { stdio: [handle.fd, "pipe", "ignore"] });
  const fault = new Promise<string | undefined>((resolve) => {
    child.once("error", () => resolve(`${program} is not installed, or not on the PATH`));
    child.once("close", (code) => resolve(code === 0 ? undefined : `${program} cannot unpack it`));
  });
  try {
    if (child.pid !== undefined && child.stdout) yield* child.stdout;
    const message = await fault;
    if (message) throw Object.assign(new Error(message), { code: "UNPACK" });
  } finally {
    child.kill();
    await handle.close();
  }
}
