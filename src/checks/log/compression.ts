/** gzip is built in. Any other format is unpacked by its own program, which a host that writes the format has. */
import { spawn } from "node:child_process";
import type { FileHandle } from "node:fs/promises";
import { extname } from "node:path";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";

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

/** The content of a compressed file. It closes the handle. */
export async function* unpack(path: string, handle: FileHandle, chunkSize: number): AsyncGenerator<Buffer> {
  const program = PROGRAMS.get(extname(path));
  if (!program) return yield* pipeline(handle.createReadStream(), createGunzip({ chunkSize }), () => {});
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
