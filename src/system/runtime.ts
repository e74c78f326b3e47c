/** heartbeat is built twice: as one executable on Bun, and as a package for Node. This file knows how the two differ. */
import { closeSync, realpathSync } from "node:fs";

export const IS_EXECUTABLE = process.versions.bun !== undefined;

/** The words that start this very program again: the executable, or node and the script, past npm's link to it. */
export function ownCommand(): [program: string, ...script: string[]] {
  return IS_EXECUTABLE ? [process.execPath] : [process.execPath, realpathSync(process.argv[1] ?? "")];
}

/** Whether a program or script of this name is heartbeat. The executable may have been given another. */
export function isOwnName(name: string): boolean {
  return /^heartbeat(\.cjs)?$/.test(name) || (IS_EXECUTABLE && process.execPath.endsWith(`/${name}`));
}

/** The variables that change or stop this build as it starts. Where they are set, they are meant for a job. */
export const RUNTIME_VARIABLES = IS_EXECUTABLE ? ["BUN_OPTIONS", "BUN_BE_BUN"] : ["NODE_OPTIONS"];

/** The name under which a scheduler's line carries such a variable past our start. */
export function carrierOf(variable: string): string {
  return `HEARTBEAT_${variable}`;
}

/** Puts them back, for the programs that we start. */
export function restoreRuntimeVariables(): void {
  for (const variable of RUNTIME_VARIABLES) {
    const value = process.env[carrierOf(variable)];
    if (value === undefined) continue;
    delete process.env[carrierOf(variable)];
    if (value === "") delete process.env[variable];
    else process.env[variable] = value;
  }
}

/** The variables with which to start this very program again. Those that it has put back are carried once more. */
export function ownEnvironment(): NodeJS.ProcessEnv {
  const env = { ...process.env };
  for (const variable of RUNTIME_VARIABLES) {
    env[carrierOf(variable)] = env[variable] ?? "";
    delete env[variable];
  }
  return env;
}

declare const Bun: { file(fd: number): { stream(): import("node:stream/web").ReadableStream } };

/** Reads a pipe without blocking, and closes it in the end. Bun's sockets take no pipe. */
export async function pipeReader(): Promise<(fd: number) => import("node:stream").Readable> {
  if (IS_EXECUTABLE) {
    const { Readable } = await import("node:stream");
    return (fd) => Readable.fromWeb(Bun.file(fd).stream()).once("close", () => closeSync(fd));
  }
  const { Socket } = await import("node:net");
  return (fd) => new Socket({ fd, writable: false });
}

/**
 * Both runtimes make a pipe that they write to non-blocking, but only Node undoes that as it exits. The next program
 * to write to that pipe would fail as soon as it is full.
 */
export function restoreBlocking(stream: NodeJS.WriteStream): void {
  if (IS_EXECUTABLE) (stream as { _handle?: { setBlocking?(on: boolean): void } })._handle?.setBlocking?.(true);
}

/** Node's `vm` watchdog interrupts a pattern in the middle of a text. Bun's waits for it. */
export const CAN_INTERRUPT_PATTERNS = !IS_EXECUTABLE;

const BORING_CIPHERS = "ALL:ECDHE-RSA-AES128-SHA256:ECDHE-ECDSA-AES128-SHA256";

/**
 * What to offer a TLS server, as a rule and with `insecure`. The executable has BoringSSL in place of OpenSSL. It knows
 * no security levels, and offers P-521 and some ciphers of older servers only where they are named.
 */
export const TLS_OFFER = IS_EXECUTABLE
  ? {
      usual: { ciphers: BORING_CIPHERS, ecdhCurve: "X25519MLKEM768:X25519:P-256:P-384:P-521" },
      outdated: { ciphers: `${BORING_CIPHERS}:3DES` },
    }
  : { usual: {}, outdated: { ciphers: "ALL:!aNULL:@SECLEVEL=0" } };

/** A clause for a handshake that may have failed for what BoringSSL lacks. */
export const TLS_GAPS = IS_EXECUTABLE ? "; the executable lacks a few rare algorithms that the Node package has" : "";

/** Twice as many as there are probes of this machine at once. They start only as they are needed. */
const FILE_THREADS = 32;

interface Ffi {
  dlopen(library: string, symbols: object): { symbols: { setenv(name: Buffer, value: Buffer, replace: 1): number } };
}

/**
 * A read on a dead mount keeps its thread for good, and Bun has only one for each core. It takes another number from
 * the C library's environment, which `process.env` does not reach, so this must come before the first such read.
 * The programs that we start get `process.env`, and see nothing of it.
 */
export function widenThreadPool(): void {
  if (!IS_EXECUTABLE) return;
  try {
    const { dlopen } = process.getBuiltinModule("bun:ffi") as Ffi;
    // musl answers to glibc's name too.
    const library = process.platform === "darwin" ? "libSystem.B.dylib" : "libc.so.6";
    const { setenv } = dlopen(library, { setenv: { args: ["ptr", "ptr", "i32"], returns: "i32" } }).symbols;
    setenv(Buffer.from("UV_THREADPOOL_SIZE\0"), Buffer.from(`${FILE_THREADS}\0`), 1);
  } catch {
    // A sandbox may forbid the call. A run with few threads is better than none.
  }
}
