/** Runs a user's job as if heartbeat were not there, and watches it. execa would double the time that this takes. */
import { spawn } from "node:child_process";
import { attempt, errorCode } from "../text/errors.ts";
import { isShell } from "../text/shell.ts";
import { Child } from "./child.ts";
import { drain, holdBack, keepLast, leaveReader, openPipes, passOn } from "./child-output.ts";
import { type Env, findProgram } from "./command.ts";
import { startTimer } from "./deadline.ts";
import { readFileFrom } from "./files.ts";
import { FORWARDED, hasTerminal, type Inherited } from "./inherited.ts";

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

const OUTPUT_KEPT = 16 * 1024;
const TIME_TO_OBEY = 5000;
const TIME_TO_RECORD = 1000;
const NEVER_RAN = { timedOut: false, output: "", stdout: "", stderr: "" };

interface JobOptions {
  inherited: Inherited;
  /** In addition to ours. */
  env?: Env;
  timeout?: number;
  /** Holds its output back, and prints it only if this says so of its end. */
  showOutputIf?(end: JobEnd): boolean;
  onSpawn?(pid: number): void;
}

export async function runJob(command: string[], options: JobOptions): Promise<JobEnd> {
  const { timeout, showOutputIf, onSpawn } = options;
  const pipes = openPipes();
  const job = start(command, pipes.stdio, options);
  if ("exitCode" in job) return { ...job, ...NEVER_RAN };
  const [stdout, stderr] = pipes.readersOf(job.process);
  if (!job.process.pid) return { ...(await endOf(job, command)), ...NEVER_RAN };
  onSpawn?.(job.process.pid);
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
    job.stop(TIME_TO_OBEY);
  };
  const timer = timeout === undefined ? undefined : startTimer(timeout, stop);
  const end = await endOf(job, command);
  clearTimeout(timer);
  if (timedOut) await job.stop();
  await drain([stdout, stderr]);
  const ended = { ...end, timedOut, output: tails.output(), stdout: tails.stdout(), stderr: tails.stderr() };
  const isShown = showOutputIf?.(ended) ?? true;
  if (isShown) release?.();
  leaveReader(stdout, isShown ? 1 : undefined);
  leaveReader(stderr, isShown ? 2 : undefined);
  return ended;
}

/** For a job whose output is not wanted. It gets our own streams, and so a terminal if we have one. */
export async function runAttached(command: string[], inherited: Inherited): Promise<Exit> {
  const job = start(command, ["inherit", "inherit"], { inherited });
  return "exitCode" in job ? job : endOf(job, command);
}

function start(
  command: string[],
  output: (number | "pipe" | "inherit")[],
  { inherited, env }: JobOptions,
): Child | Exit {
  // In a group of its own it can be signalled whole, but it loses the terminal, and with it any password prompt.
  const detached = !hasTerminal();
  let job: Child | undefined;
  for (const signal of FORWARDED.filter((signal) => !inherited.ignored.includes(signal))) {
    // A command that we ran earlier has left a listener that would end us.
    process.removeAllListeners(signal).on(signal, function forward() {
      // Ctrl-C and Ctrl-\ have reached it from the terminal already.
      if (!detached && (signal === "SIGINT" || signal === "SIGQUIT")) return;
      if (job?.signal(signal)) return;
      // The job is over, so the signal is for us. Its end is recorded first, unless that hangs.
      process.off(signal, forward);
      startTimer(TIME_TO_RECORD, () => process.kill(process.pid, signal));
    });
  }
  try {
    const [program = "", ...args] = asShellWould(command, inherited);
    const stdio = ["inherit" as const, ...output, ...inherited.descriptors];
    job = new Child(() => spawn(program, args, { detached, stdio, env: { ...process.env, ...env } }), {
      family: detached ? undefined : withDescendants,
    });
    return job;
  } catch (error) {
    // Node emits the common reasons, and throws the rest.
    return notStarted(command, error);
  }
}

async function withDescendants(pids: number[]): Promise<number[]> {
  const { listProcesses } = await import("./process-table.ts");
  const all = await listProcesses(new AbortController().signal).catch(() => []);
  const family = new Set(pids);
  for (const member of family) for (const { pid, parent } of all) if (parent === member) family.add(pid);
  return [...family];
}

/** A shell runs a script that has no `#!` line. It also sets up again what the runtime resets in a child. */
function asShellWould(command: string[], { ignored, openFiles }: Inherited): string[] {
  // The working folder may have been removed.
  const path = findProgram(command[0] ?? "", { env: process.env, cwd: attempt(() => process.cwd()) ?? "/" });
  const steps = [
    ...ignored.map((signal) => `trap '' ${signal.slice("SIG".length)}`),
    ...(openFiles ? [`ulimit -Sn ${openFiles}`] : []),
  ];
  const isBare = path !== undefined && isBareScript(path);
  if (path === undefined || (!isBare && steps.length === 0)) return command;
  const { SHELL = "" } = process.env;
  const isUsable = isShell(SHELL) && findProgram(SHELL, { env: process.env, cwd: "/" }) !== undefined;
  // Unlike dash, bash hands on a variable whatever its name.
  return [isUsable ? SHELL : "/bin/sh", "-c", [...steps, 'exec "$0" "$@"'].join("; "), ...command];
}

/** Only a binary can be run without being read. */
function isBareScript(path: string): boolean {
  const start = attempt(() => readFileFrom(path, 0, 80).toString("latin1"));
  return start !== undefined && !start.startsWith("#!") && !start.includes("\0");
}

function endOf(job: Child, command: string[]): Promise<Exit> {
  return job.ended.catch((error) => notStarted(command, error));
}

function notStarted([program = ""]: string[], error: unknown): Exit {
  return program === "" || errorCode(error) === "ENOENT"
    ? { exitCode: 127, startError: `${program}: command not found` }
    : { exitCode: 126, startError: `${program}: cannot be run (${errorCode(error)})` };
}
