/** A child's output: the pipes that it comes through, and how it is kept, passed on or left behind. */

import { execFileSync, spawn } from "node:child_process";
import { closeSync, constants, existsSync, fstatSync, openSync, unlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { attempt } from "../text/errors.ts";
import { MB } from "../text/limits.ts";
import { makePipe, readPipe } from "./runtime.ts";
import { write } from "./terminal.ts";

const OUTPUT_HELD = 32 * MB;
const DRAIN_POLL = 100;

interface Pipes {
  /** For `spawn`: the child's stdout and stderr. */
  stdio: (number | "pipe")[];
  /** Our ends of them, once the child has its own. */
  readersOf(child: Record<"stdout" | "stderr", Readable | null>): [stdout: Readable, stderr: Readable];
}

/** For each FIFO, a second reading end. It blocks, as `cat` expects. */
const spareEnds = new WeakMap<Readable, number>();
/** The spare ends of pipes that no writer holds any more. They serve again, since a new one can cost a process. */
const idle: number[] = [];

/** Node's own "pipes" are sockets, on which `> /dev/stderr` fails on Linux. They serve where no real ones can be made. */
export function openPipes(areReal = true): Pipes {
  const fifos = areReal ? attempt(() => pipePaths().map(openFifo)) : undefined;
  return {
    stdio: fifos?.map(({ writer }) => writer) ?? ["pipe", "pipe"],
    readersOf({ stdout, stderr }) {
      for (const { writer } of fifos ?? []) closeSync(writer);
      return (fifos?.map(({ reader }) => reader) ?? [stdout, stderr]) as [Readable, Readable];
    },
  };
}

function openFifo({ path, remove }: NamedPipe): { reader: Readable; writer: number } {
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = openSync(path, constants.O_WRONLY);
  const spare = openSync(path, constants.O_RDONLY);
  remove();
  const reader = readPipe(fd);
  reader.once("close", () => (reader.readableEnded && existsSync(nameOf(spare)) ? idle.push(spare) : closeSync(spare)));
  spareEnds.set(reader, spare);
  return { reader, writer };
}

type NamedPipe = { path: string; remove(): void };

const nameOf = (fd: number | undefined): string => `/proc/self/fd/${fd}`;

/** Two pipes that can be opened by name. To start `mkfifo` is the slow way. */
function pipePaths(): NamedPipe[] {
  const reused = idle.length >= 2 ? idle.splice(-2).map((end) => [end]) : undefined;
  const pipes = reused ?? [makePipe(), makePipe()].filter((ends) => ends !== undefined);
  if (pipes.length === 2)
    return pipes.map((ends) => ({
      path: nameOf(ends[0]),
      remove: () => ends.forEach((end) => void closeSync(end)),
    }));
  const paths = ["out", "err"].map((name) =>
    join(tmpdir(), `heartbeat-${name}-${Math.random().toString(36).slice(2)}`),
  );
  execFileSync("/usr/bin/mkfifo", ["-m", "600", ...paths], { stdio: "ignore", env: {} });
  return paths.map((path) => ({ path, remove: () => unlinkSync(path) }));
}

/** Keeps the last bytes that the streams give, in the order of their coming. Returns the function that reads them. */
export function keepLast(bytes: number, ...streams: Readable[]): () => string {
  let kept = Buffer.alloc(0);
  for (const stream of streams) {
    stream.on("data", (chunk: Buffer) => {
      kept = Buffer.concat([kept, chunk.subarray(-bytes)]).subarray(-bytes);
    });
  }
  return () => kept.toString();
}

/**
 * After the exit, waits for the last output, however slowly it is taken from us. A child left in the background may
 * hold the pipes for good, so they are given up once they have been read for `patience` ms.
 */
export function drain(streams: Readable[], patience = 500): Promise<void> {
  return new Promise((resolve) => {
    let flowed = 0;
    const finishIfDone = (): void => {
      if (flowed < patience && !streams.every((stream) => stream.destroyed)) return;
      clearInterval(poll);
      resolve();
    };
    const poll = setInterval(() => {
      flowed = streams.some((stream) => !stream.destroyed && stream.isPaused()) ? 0 : flowed + DRAIN_POLL;
      // The pipes are read once more first, in case the event loop was busy all that time.
      setImmediate(finishIfDone);
    }, DRAIN_POLL);
    for (const stream of streams) stream.once("close", finishIfDone);
    finishIfDone();
  });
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
