/**
 * Runs a command whose output we read. execa starts it and feeds it. The rest is `Child`'s, since execa's timeout and
 * `cancelSignal` end only the shell, it waits for any background child that holds the pipes, and it buffers the start
 * of the output, where we need the end.
 */
import { accessSync, closeSync, constants, existsSync, openSync, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { errorCode } from "../text/errors.ts";
import { LIMITS, overLimit } from "../text/limits.ts";
import { Child, type Ending } from "./child.ts";
import { drain, keepLast, leaveReader, openPipes } from "./child-output.ts";
import { timeLeft } from "./deadline.ts";

export type Env = Record<string, string | undefined>;

interface CommandOptions {
  cwd: string;
  /** The whole environment; nothing else is inherited. */
  env: Env;
  /** Ends the command's whole process group. */
  signal: AbortSignal;
  /** Written to stdin, which is closed in any case. */
  input?: string;
  /** Is given the means to read the end of the output so far, which is all that is left of a command that is stopped. */
  watch?(output: () => Output): void;
  /** Takes stdout as it comes, with no limit, in place of the result. To return false or to throw ends the command. */
  stream?(chunk: Buffer): boolean;
  /** What it leaves running may write on. Otherwise the pipes are closed, which ends a child at its next write. */
  mayStartDaemon?: boolean;
}

export interface Finished {
  /** Absent when a signal ended it. */
  exitCode: number | undefined;
  signal: string | undefined;
  stdout: string;
  /** The end of it. */
  stderr: string;
}

export type Output = Pick<Finished, "stdout" | "stderr">;

const END_KEPT = 64 * 1024;
const ENDING_LENGTH = 200;
/** A child left in the background may hold the pipes open long after the command is over. */
const PIPE_GRACE = 200;
/** The ends of three streams with two spare ones, and of the pipe on which Node learns that the program has started. */
const DESCRIPTORS_TO_START = 12;

export function loadExeca(): Promise<typeof import("execa")> {
  return import("execa");
}

export function runShell(command: string, options: CommandOptions): Promise<Finished> {
  return runProgram("/bin/sh", ["-c", command], options);
}

/** Resolves however the program exits. Rejects if it cannot start or prints too much. */
export async function runProgram(program: string, args: string[], options: CommandOptions): Promise<Finished> {
  const { execa } = await loadExeca();
  const { cwd, env, signal, input, watch, stream, mayStartDaemon } = options;
  signal.throwIfAborted();
  if (!existsSync(cwd)) throw new Error(`the folder ${cwd} does not exist`);
  // execa would refuse this too, but quotes the argument.
  if (args.some((arg) => arg.includes("\0"))) throw new Error(`cannot start ${program} (a NUL in an argument)`);
  if (lacksDescriptors()) throw new Error(`cannot start ${program} (too many open files; see ulimit -n)`);
  // Elsewhere sockets do for a command, and real pipes would cost a start of `mkfifo`.
  const pipes = openPipes(process.platform === "linux" || mayStartDaemon === true);
  const start = () =>
    execa(program, args, {
      cwd,
      env,
      input,
      // Node's pipes are sockets, and bash takes a socket on stdin for a remote login and reads ~/.bashrc.
      stdio: [input === undefined ? "ignore" : "pipe", ...(pipes.stdio as ["pipe", "pipe"])],
      extendEnv: false,
      detached: true,
      buffer: false,
      reject: false,
    });
  const child = new Child(start, { endWithin: timeLeft(signal) ?? 0 });
  const [out, err] = pipes.readersOf(child.process);
  try {
    if (!child.process.pid)
      throw new Error(`cannot start ${program} (${(await child.process).code ?? "bad arguments"})`);
    const [stdoutSoFar, stderr] = [keepLast(END_KEPT, out), keepLast(END_KEPT, err)];
    watch?.(() => ({ stdout: stdoutSoFar(), stderr: stderr() }));
    const stdout: Buffer[] = [];
    const take = stream ?? collectInto(stdout);
    // An error does not wait for the exit: a program that hangs on a dead mount obeys no signal.
    const ending = await new Promise<Ending>((resolve, reject) => {
      const abort = (): void => reject(new Error("it was stopped"));
      signal.addEventListener("abort", abort);
      out.on("data", (chunk: Buffer) => {
        try {
          if (out.destroyed || take(chunk)) return;
        } catch (error) {
          reject(error);
        }
        out.destroy();
        child.stop();
      });
      child.ended
        .then((ending) => drain([out, err], PIPE_GRACE).then(() => resolve(ending)), reject)
        .finally(() => signal.removeEventListener("abort", abort));
    });
    const exitCode = ending.signal ? undefined : ending.exitCode;
    return { exitCode, signal: ending.signal, stdout: Buffer.concat(stdout).toString(), stderr: stderr() };
  } finally {
    child.stop();
    for (const pipe of [out, err]) mayStartDaemon ? leaveReader(pipe) : pipe?.destroy();
  }
}

/** Asked beforehand, since execa trips over a child that got no pipes, and leaves its error for nobody to catch. */
function lacksDescriptors(): boolean {
  const opened: number[] = [];
  try {
    while (opened.length < DESCRIPTORS_TO_START) opened.push(openSync("/dev/null", "r"));
    return false;
  } catch (error) {
    return errorCode(error) === "EMFILE" || errorCode(error) === "ENFILE";
  } finally {
    for (const descriptor of opened) closeSync(descriptor);
  }
}

function collectInto(chunks: Buffer[]): (chunk: Buffer) => boolean {
  let bytes = 0;
  return (chunk) => {
    bytes += chunk.length;
    if (bytes > LIMITS.value.bytes) throw new Error(`the output is ${overLimit(LIMITS.value)}`);
    chunks.push(chunk);
    return true;
  };
}

/** The end of what it said on stderr, or else on stdout. */
export function lastWords({ stdout, stderr }: Output): string {
  return (stderr.trim() || stdout.trim()).split("\n").slice(-3).join("\n");
}

/** One line with the end of both streams, since either may hold the cause and the other a mere warning. */
export function describeOutput({ stdout, stderr }: Output, excerpt: (text: string, length: number) => string): string {
  const [out, err] = [stdout, stderr].map((text) => {
    const lines = text.trim().split(/\n\s*/);
    const endings = [3, 2].map((count) => excerpt(lines.slice(-count).join("\n"), Infinity));
    return endings.find(({ length }) => length <= ENDING_LENGTH) ?? excerpt(lines.at(-1) ?? "", ENDING_LENGTH);
  });
  return out && err ? `${out}; stderr: ${err}` : out || err || "";
}

/** "exit 3: no such table". */
export function describeEnding(finished: Finished, excerpt: (text: string, length: number) => string): string {
  return [describeExit(finished), describeOutput(finished, excerpt)].filter(Boolean).join(": ");
}

/** "exit 3", "killed by SIGSEGV". */
export function describeExit({ exitCode, signal }: Pick<Finished, "exitCode" | "signal">): string {
  return signal === undefined ? `exit ${exitCode}` : `killed by ${signal}`;
}

/** Where a shell with this PATH would find the program. */
export function findProgram(name: string, { env, cwd }: Pick<CommandOptions, "env" | "cwd">): string | undefined {
  const folders = name.includes("/") ? [""] : (env.PATH ?? "/usr/bin:/bin").split(delimiter);
  return folders.map((folder) => resolve(cwd, folder, name)).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
