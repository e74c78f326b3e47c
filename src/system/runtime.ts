/** heartbeat is built twice: as one executable on Bun, and as a package for Node. This file knows how the two differ. */

import { access, closeSync, existsSync, realpathSync } from "node:fs";
import { attempt } from "../text/errors.ts";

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

/** Bun has many more, such as `BUN_JSC_…`, and refuses to start on some. */
export function isRuntimeVariable(name: string): boolean {
  return IS_EXECUTABLE ? name.startsWith("BUN_") : RUNTIME_VARIABLES.includes(name);
}

/** The name under which a scheduler's line carries such a variable past our start. */
export function carrierOf(variable: string): string {
  return `HEARTBEAT_${variable}`;
}

/** Puts them back, for the programs that we start. */
export function restoreRuntimeVariables(): void {
  for (const carrier of Object.keys(process.env)) {
    const variable = carrier.slice(carrierOf("").length);
    if (carrier !== carrierOf(variable) || !isRuntimeVariable(variable)) continue;
    const value = process.env[carrier];
    delete process.env[carrier];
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

declare const Bun: {
  gzipSync(text: string, options: { level: number }): Uint8Array;
  file(fd: number): { stream(): import("node:stream/web").ReadableStream };
  spawn(...args: unknown[]): { signalCode: string | number | null };
};

/**
 * `node:child_process` reports death by a real-time signal as exit 0. Bun's own handle of the process has the number.
 * Node keeps it nowhere.
 */
export function withRealTimeSignal<T>(start: () => T): [started: T, signal: () => number | undefined] {
  if (!IS_EXECUTABLE) return [start(), () => undefined];
  const { spawn } = Bun;
  let handle: ReturnType<typeof spawn> | undefined;
  Bun.spawn = (...args) => {
    handle = spawn(...args);
    return handle;
  };
  try {
    return [start(), () => (typeof handle?.signalCode === "number" ? handle.signalCode : undefined)];
  } finally {
    Bun.spawn = spawn;
  }
}

/** Reads a pipe without blocking, and closes it in the end. Bun's sockets take no pipe. */
export function readPipe(fd: number): import("node:stream").Readable {
  if (IS_EXECUTABLE) {
    const { Readable }: typeof import("node:stream") = require("node:stream");
    return Readable.fromWeb(Bun.file(fd).stream()).once("close", () => closeSync(fd));
  }
  const { Socket }: typeof import("node:net") = require("node:net");
  return new Socket({ fd, writable: false });
}

/**
 * Both runtimes make a pipe that they write to non-blocking, but only Node undoes that as it exits. The next program
 * to write to that pipe would fail as soon as it is full.
 */
export function restoreBlocking(stream: NodeJS.WriteStream): void {
  if (IS_EXECUTABLE) (stream as { _handle?: { setBlocking?(on: boolean): void } })._handle?.setBlocking?.(true);
}

const loadZlib = (): typeof import("node:zlib") => require("node:zlib");

/** At the quickest level. Loading `node:zlib` would make the executable's idle run a fifth slower. */
export function gzip(text: string): Uint8Array {
  return (IS_EXECUTABLE ? Bun : loadZlib()).gzipSync(text, { level: 1 });
}

export function gunzip(bytes: Uint8Array): string {
  return loadZlib().gunzipSync(bytes).toString();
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

/** Twice as many as there are probes of this machine at once. */
const FILE_THREADS = 32;

type CFunction = (...args: (ArrayBufferView | number)[]) => number;

interface Ffi {
  dlopen(library: string, symbols: object): { symbols: Record<string, CFunction> };
}

const linked: Record<string, CFunction | undefined> = {};

/** Whether a function of the C library succeeded. Only the executable can call one, and a sandbox may forbid that. */
function callC(name: string, ...values: Parameters<CFunction>): boolean {
  if (!IS_EXECUTABLE) return false;
  // musl answers to glibc's name too.
  const library = process.platform === "darwin" ? "libSystem.B.dylib" : "libc.so.6";
  const symbols = {
    [name]: { args: values.map((value) => (typeof value === "number" ? "i32" : "ptr")), returns: "i32" },
  };
  linked[name] ??= attempt(() => (process.getBuiltinModule("bun:ffi") as Ffi).dlopen(library, symbols).symbols[name]);
  return linked[name]?.(...values) === 0;
}

const LINUX = { O_CLOEXEC: 0o2000000, RLIMIT_NOFILE: 7 };

/** Both ends of a pipe that /proc names, where the runtime can make one. */
export function makePipe(): number[] | undefined {
  const ends = new Int32Array(2);
  return existsSync("/proc/self/fd") && callC("pipe2", ends, LINUX.O_CLOEXEC) ? [...ends] : undefined;
}

/** Sets our own limit, and so that of our children. Returns whether it could. */
export function limitOpenFiles(soft: number, hard: number): boolean {
  const isKnown = process.platform === "linux" && Number.isInteger(hard);
  return isKnown && callC("setrlimit", LINUX.RLIMIT_NOFILE, BigUint64Array.from([soft, hard], BigInt));
}

/**
 * A read on a dead mount keeps its thread for good. Bun has only one for each core, and Node has four, which also look
 * up names. Both take another number from the C library's environment as they start their threads, so this must come
 * before the first such read. The programs that we start get `process.env`, and see nothing of it.
 */
export function widenThreadPool(): void {
  if (IS_EXECUTABLE) callC("setenv", Buffer.from("UV_THREADPOOL_SIZE\0"), Buffer.from(`${FILE_THREADS}\0`), 1);
  else if (process.env.UV_THREADPOOL_SIZE === undefined) {
    process.env.UV_THREADPOOL_SIZE = `${FILE_THREADS}`;
    // Any piece of work starts them all.
    access("/", () => {});
    delete process.env.UV_THREADPOOL_SIZE;
  }
}
