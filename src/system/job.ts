/** Runs a user's job as if heartbeat were not there, and watches it. execa would double the time that this takes. */
import { type ChildProcess, type SpawnOptions, type StdioOptions, spawn } from "node:child_process";
import { constants as system } from "node:os";
import { errorCode } from "../text/errors.ts";
import { startTimer } from "./deadline.ts";
import { drain, holdBack, leaveReader, OUTPUT_KEPT, openPipes, passOn } from "./job-output.ts";
import { familySignals, groupSignals, hasTerminal, type JobSignals } from "./job-signals.ts";
import { keepLast } from "./stream-tail.ts";

export interface JobEnd {
  /** As a shell gives it: 128 plus the number of a signal, 127 for no such program, 126 for one that cannot run. */
  exitCode: number;
  signal?: string;
  timedOut: boolean;
  startError?: string;
  /** The end of stdout and stderr together, and of each alone. */
  output: string;
  stdout: string;
  stderr: string;
}

type Exit = Pick<JobEnd, "exitCode" | "signal" | "startError">;

const FORWARDED = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2"] as const;
const TIME_TO_OBEY = 5000;
const NEVER_RAN = { timedOut: false, output: "", stdout: "", stderr: "" };

interface JobOptions {
  timeout?: number;
  /** Holds its output back, and prints it only if this says so of its end. */
  showOutputIf?(end: JobEnd): boolean;
  onSpawn?(pid: number): void;
}

export async function runJob(
  [program = "", ...args]: string[],
  { timeout, showOutputIf, onSpawn }: JobOptions,
): Promise<JobEnd> {
  const pipes = await openPipes();
  const started = start(program, args, ["inherit", ...pipes.stdio]);
  if ("exitCode" in started) return { ...started, ...NEVER_RAN };
  const { job, signals } = started;
  const [stdout, stderr] = pipes.readersOf(job);
  if (!job.pid) return { ...(await endOf(job, program)), ...NEVER_RAN };
  onSpawn?.(job.pid);
  const tails = {
    output: keepLast(OUTPUT_KEPT, stdout, stderr),
    stdout: keepLast(OUTPUT_KEPT, stdout),
    stderr: keepLast(OUTPUT_KEPT, stderr),
  };
  const release = showOutputIf && holdBack({ stdout, stderr });
  if (!release) {
    passOn(stdout, "stdout");
    passOn(stderr, "stderr");
  }

  let timedOut = false;
  const stop = (): void => {
    timedOut = true;
    signals?.toAll("SIGTERM");
    setTimeout(() => signals?.toAll("SIGKILL"), TIME_TO_OBEY).unref();
  };
  const timer = timeout === undefined ? undefined : startTimer(timeout, stop);
  const end = await endOf(job, program);
  clearTimeout(timer);
  await drain([stdout, stderr]);
  if (timedOut) await signals?.toAll("SIGKILL");
  const ended = { ...end, timedOut, output: tails.output(), stdout: tails.stdout(), stderr: tails.stderr() };
  const isShown = showOutputIf?.(ended) ?? true;
  if (isShown) release?.();
  leaveReader(stdout, isShown ? 1 : undefined);
  leaveReader(stderr, isShown ? 2 : undefined);
  return ended;
}

/** For a job whose output is not wanted. It gets our own streams, and so a terminal if we have one. */
export async function runAttached([program = "", ...args]: string[]): Promise<Exit> {
  const started = start(program, args, "inherit");
  return "exitCode" in started ? started : endOf(started.job, program);
}

function start(
  program: string,
  args: string[],
  stdio: StdioOptions,
): { job: ChildProcess; signals?: JobSignals } | Exit {
  // In a group of its own it can be signalled whole, but it loses the terminal, and with it any password prompt.
  const detached = !hasTerminal();
  let signals: JobSignals | undefined;
  for (const signal of FORWARDED) process.on(signal, () => signals?.forward(signal));
  try {
    const job = spawnAsShellWould(program, args, { detached, stdio });
    if (job.pid) signals = detached ? groupSignals(job.pid) : familySignals(job.pid);
    return { job, signals };
  } catch (error) {
    // Node emits the common reasons, and throws the rest.
    return notStarted(program, error);
  }
}

/** A script with no `#!` line goes to the shell. Node on glibc does that by itself. */
function spawnAsShellWould(program: string, args: string[], options: SpawnOptions): ChildProcess {
  try {
    return spawn(program, args, options);
  } catch (error) {
    if (errorCode(error) !== "ENOEXEC") throw error;
    return spawn("/bin/sh", ["-c", 'exec "$0" "$@"', program, ...args], options);
  }
}

function endOf(job: ChildProcess, program: string): Promise<Exit> {
  return new Promise((resolve) => {
    job.once("exit", (code, signal) =>
      resolve(signal ? { exitCode: 128 + system.signals[signal], signal } : { exitCode: code ?? 1 }),
    );
    job.once("error", (error) => resolve(notStarted(program, error)));
  });
}

function notStarted(program: string, error: unknown): Exit {
  return program === "" || errorCode(error) === "ENOENT"
    ? { exitCode: 127, startError: `${program}: command not found` }
    : { exitCode: 126, startError: `${program}: cannot be run (${errorCode(error)})` };
}
