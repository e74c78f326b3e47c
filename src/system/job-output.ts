/** A wrapped job's output: passed on whole, with its end kept. */

import type { ChildProcess } from "node:child_process";
import { execFileSync, spawn } from "node:child_process";
import { closeSync, constants, fstatSync, openSync, unlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { MB } from "../text/limits.ts";
import { makePipe, pipeReader } from "./runtime.ts";
import { write } from "./terminal.ts";

export const OUTPUT_KEPT = 16 * 1024;
const OUTPUT_HELD = 32 * MB;

interface Pipes {
  /** For `spawn`: the child's stdout and stderr. */
  stdio: (number | "pipe")[];
  /** Our ends of them, once the child has its own. */
  readersOf(child: ChildProcess): [stdout: Readable, stderr: Readable];
}

/** For each FIFO, a second reading end. It blocks, as `cat` expects. */
const spareEnds = new WeakMap<Readable, number>();

export async function openPipes(): Promise<Pipes> {
  const fifos = openFifos(await pipeReader());
  return {
    stdio: fifos?.map(({ writer }) => writer) ?? ["pipe", "pipe"],
    readersOf({ stdout, stderr }) {
      for (const { writer } of fifos ?? []) closeSync(writer);
      return (fifos?.map(({ reader }) => reader) ?? [stdout, stderr]) as [Readable, Readable];
    },
  };
}

/** Node's own "pipes" are sockets, on which a script's `> /dev/stderr` fails. They serve where no FIFO can be made. */
function openFifos(read: (fd: number) => Readable): { reader: Readable; writer: number }[] | undefined {
  try {
    return pipePaths().map(({ path, remove }) => {
      const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
      const writer = openSync(path, constants.O_WRONLY);
      const spare = openSync(path, constants.O_RDONLY);
      remove();
      const reader = read(fd).once("close", () => closeSync(spare));
      spareEnds.set(reader, spare);
      return { reader, writer };
    });
  } catch {
    return undefined;
  }
}

/** Two pipes that can be opened by name. To start `mkfifo` is the slow way. */
function pipePaths(): { path: string; remove(): void }[] {
  const pipes = [makePipe(), makePipe()].filter((ends) => ends !== undefined);
  if (pipes.length === 2)
    return pipes.map((ends) => ({
      path: `/proc/self/fd/${ends[0]}`,
      remove: () => ends.forEach((end) => void closeSync(end)),
    }));
  const paths = ["out", "err"].map((name) =>
    join(tmpdir(), `heartbeat-${name}-${Math.random().toString(36).slice(2)}`),
  );
  execFileSync("/usr/bin/mkfifo", ["-m", "600", ...paths], { stdio: "ignore", env: {} });
  return paths.map((path) => ({ path, remove: () => unlinkSync(path) }));
}

/** Where our own output is closed, so is the job's, which then gets the SIGPIPE that it would have got without us. */
export function passOn(from: Readable, name: "stdout" | "stderr"): void {
  from.on("data", async (chunk: Buffer) => {
    from.pause();
    if (await write(name, chunk)) from.resume();
    else from.destroy();
  });
}

/** Returns the function that prints what has come, each part on its own stream. Of too much, the end is held. */
export function holdBack(streams: Record<"stdout" | "stderr", Readable>): () => void {
  const held: { name: "stdout" | "stderr"; chunk: Buffer }[] = [];
  let [size, dropped] = [0, 0];
  for (const name of ["stdout", "stderr"] as const) {
    streams[name].on("data", (chunk: Buffer) => {
      held.push({ name, chunk });
      size += chunk.length;
      while (size - dropped > OUTPUT_HELD) dropped += held.shift()?.chunk.length ?? 0;
    });
  }
  return () => {
    if (dropped > 0) write("stderr", `heartbeat: the first ${dropped} bytes of the output are left out\n`);
    for (const { name, chunk } of held) write(name, chunk);
  };
}

/**
 * A child left in the background would die at its next write if nobody read it, so `cat` reads on after we have gone.
 * It writes to our `fd`, if that is given and is no pipe: our caller waits until a pipe is closed.
 */
export function leaveReader(from: Readable, fd?: 1 | 2): void {
  if (from.destroyed) return;
  const ours = fd && fstatSync(fd);
  const to = !ours || ours.isFIFO() || ours.isSocket() ? "ignore" : fd;
  spawn("/bin/cat", [], { stdio: [spareEnds.get(from) ?? from, to, "ignore"], detached: true, cwd: "/", env: {} })
    .on("error", () => {})
    .unref();
  from.destroy();
}
