/** What our caller set up for a job, and what a runtime would not hand on: descriptors, ignored signals, a limit. */

import { closeSync, constants, openSync, readdirSync, readFileSync, readlinkSync, writeSync } from "node:fs";
import { constants as system } from "node:os";
import { attempt } from "../text/errors.ts";
import { statFields } from "./identity.ts";
import { IS_EXECUTABLE, limitOpenFiles } from "./runtime.ts";

/** An imported line notes the limit here, since both runtimes raise it before any of our code runs. */
export const OPEN_FILES = "HEARTBEAT_OPEN_FILES";
export const FORWARDED = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2"] as const;

export interface Inherited {
  /** For `spawn`, from descriptor 3 on. */
  descriptors: (number | "ignore")[];
  ignored: NodeJS.Signals[];
  /** The soft limit on open files, where a shell must still set it. */
  openFiles?: string;
}

type Noted = Pick<Inherited, "descriptors" | "ignored">;
let noted: Noted | undefined;

/** The first call must come before we open anything, or listen for a signal. */
export function noteInheritance(): Noted {
  noted ??= { descriptors: callersDescriptors(), ignored: ignoredSignals() };
  return noted;
}

/** Whether it is to stay ignored, for the sake of a job. */
export function isIgnored(signal: NodeJS.Signals): boolean {
  return noted?.ignored.includes(signal) ?? false;
}

function ignoredSignals(): NodeJS.Signals[] {
  const mask = Number.parseInt(/^SigIgn:\s*\w*(\w{8})$/m.exec(read("/proc/self/status"))?.[1] ?? "0", 16);
  return FORWARDED.filter((signal) => mask & (1 << (system.signals[signal] - 1)));
}

/** It reads /proc, and finds nothing without it. */
export function takeInheritance(): Inherited {
  const { descriptors, ignored } = noteInheritance();
  const [own, hard] = openFileLimits("self");
  const soft = process.env[OPEN_FILES] ?? limitOfShell(hard);
  delete process.env[OPEN_FILES];
  const isSet = !soft || !/^\d+$/.test(soft) || soft === own || limitOpenFiles(Number(soft), Number(hard));
  return { descriptors, ignored, openFiles: isSet ? undefined : soft };
}

/** That of the shell which waits for us, unless the hard limit shows that ours was set apart from it. */
function limitOfShell(ownHard: string | undefined): string | undefined {
  const [soft, hard] = openFileLimits(process.ppid);
  return hard === ownHard && /(sh|busybox)$/.test(target(`/proc/${process.ppid}/exe`)) ? soft : undefined;
}

function openFileLimits(pid: number | "self"): (string | undefined)[] {
  return /^Max open files +(\d+) +(\d+)/m.exec(read(`/proc/${pid}/limits`))?.slice(1) ?? [];
}

function callersDescriptors(): Inherited["descriptors"] {
  const open = new Map(list("/proc/self/fd").map((fd) => [Number(fd), target(`/proc/self/fd/${fd}`)]));
  const standard = [0, 1, 2].map((fd) => open.get(fd));
  const all = [...open.values()];
  // Node holds both ends of some pipes for itself.
  const isNodes = (to: string): boolean =>
    !IS_EXECUTABLE && to.startsWith("pipe:") && !standard.includes(to) && all.indexOf(to) !== all.lastIndexOf(to);
  const kept = [...open].flatMap(([fd, to]) =>
    fd > 2 && to && !to.startsWith("anon_inode:") && !isNodes(to) ? fd : [],
  );
  return Array.from({ length: Math.max(2, ...kept) - 2 }, (_, at) => (kept.includes(at + 3) ? at + 3 : "ignore"));
}

/**
 * Blanks our arguments in the process table. A job that looks for another copy of itself, as with `pgrep -f`, would
 * find its name there. The runtimes have made their own copies, and Bun's `process.title` does not reach the table.
 */
export function hideArguments(title: string): void {
  if (!IS_EXECUTABLE) {
    process.title = title;
    return;
  }
  const [start = 0, end = 0] = statFields("self")?.slice(45, 47).map(Number) ?? [];
  if (!(end > start)) return;
  const blank = Buffer.alloc(end - start);
  blank.write(title, 0, blank.length - 1);
  attempt(() => {
    const memory = openSync("/proc/self/mem", constants.O_WRONLY);
    attempt(() => writeSync(memory, blank, 0, blank.length, start));
    closeSync(memory);
  });
}

/** Whether there is a terminal to ask for a password on, wherever stdin leads. */
export function hasTerminal(): boolean {
  const terminal = attempt(() => openSync("/dev/tty", constants.O_RDONLY | constants.O_NONBLOCK));
  if (terminal !== undefined) closeSync(terminal);
  return terminal !== undefined;
}

// Nothing here may keep the job from running.
const read = (path: string): string => attempt(() => readFileSync(path, "utf8")) ?? "";
const target = (path: string): string => attempt(() => readlinkSync(path)) ?? "";
const list = (path: string): string[] => attempt(() => readdirSync(path)) ?? [];
