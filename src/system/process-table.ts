import { existsSync, promises, readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { errorCode } from "../text/errors.ts";
import { describeExit, runProgram } from "./command.ts";
import type { ProcessEntry } from "./processes.ts";

const READS_AT_ONCE = 4;

/** Checks that run at once share one reading of /proc. */
let underWay: Promise<ProcessEntry[]> | undefined;

/** Every process that this user can see. Small containers have no ps, and macOS has no /proc. */
export function listProcesses(signal: AbortSignal): Promise<ProcessEntry[]> {
  if (!existsSync("/proc/self/stat")) return listFromPs(signal);
  underWay ??= listFromProc().finally(() => {
    underWay = undefined;
  });
  return underWay;
}

/** Whether a process of another user has this id. /proc may be mounted so as to hide those. */
export function belongsToAnother(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

async function listFromProc(): Promise<ProcessEntry[]> {
  const entries: ProcessEntry[] = [];
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  const waiting = pids.values();
  const readOn = async (): Promise<void> => {
    for (const pid of waiting) {
      const entry = await readEntry(pid);
      if (entry) entries.push(entry);
    }
  };
  await Promise.all(Array.from({ length: READS_AT_ONCE }, readOn));
  return entries.sort((a, b) => a.pid - b.pid);
}

/** Nothing, for a process that has just ended or is hidden from us. */
async function readEntry(pid: string): Promise<ProcessEntry | undefined> {
  try {
    const status = readFileSync(`/proc/${pid}/status`, "utf8");
    const [, name = "", state, parent] =
      /^Name:\t(.*)$[\s\S]*?^State:\s+(\S)[\s\S]*?^PPid:\s+(\d+)/m.exec(status) ?? [];
    const kilobytes = /^VmRSS:\s+(\d+)/m.exec(status)?.[1];
    // The arguments lie in the process's memory, so reading them can hang with it. The kernel's threads have neither.
    const cmdline = kilobytes ? await promises.readFile(`/proc/${pid}/cmdline`, "utf8") : "";
    const args = cmdline.split("\0").filter(Boolean);
    const memory = Number(kilobytes ?? 0) * 1024;
    return state ? { pid: Number(pid), parent: Number(parent), state, name, args, memory } : undefined;
  } catch (error) {
    if (["ENOENT", "ESRCH", "EACCES", "EPERM"].includes(errorCode(error) ?? "")) return undefined;
    throw error;
  }
}

/** ps joins the arguments with spaces. Only `comm`, which on macOS is the whole path, shows where the first one ends. */
export async function listFromPs(signal: AbortSignal): Promise<ProcessEntry[]> {
  const [rows, programs] = await Promise.all([ps(["ppid", "stat", "rss", "args"], signal), ps(["comm"], signal)]);
  return [...rows].map(([pid, row]) => {
    const [, parent, state = "", kilobytes, line = ""] = /^(\d+) +(\S+) +(\d+) *(.*)/.exec(row) ?? [];
    const program = programs.get(pid) ?? "";
    return {
      pid,
      parent: Number(parent),
      state,
      name: basename(program),
      args: splitCommandLine(line, program),
      memory: Number(kilobytes) * 1024,
    };
  });
}

function splitCommandLine(line: string, program: string): string[] {
  const inPath = line.startsWith("/") && !line.startsWith(program) ? line.indexOf(`/${program}`) + 1 : 0;
  const space = line.indexOf(" ", line.startsWith(program, inPath) ? inPath + program.length : 0);
  return space === -1 ? [line] : [line.slice(0, space), ...line.slice(space).trim().split(/ +/)];
}

/** For each process id, the rest of its row. */
async function ps(columns: string[], signal: AbortSignal): Promise<Map<number, string>> {
  const args = ["-A", "-ww", ...["pid", ...columns].flatMap((column) => ["-o", `${column}=`])];
  const finished = await runProgram("ps", args, { cwd: "/", env: { PATH: "/bin:/usr/bin" }, signal });
  if (finished.exitCode !== 0) throw new Error(`cannot list processes: ps ended with ${describeExit(finished)}`);
  return new Map([...finished.stdout.matchAll(/^ *(\d+) +(.*)/gm)].map(([, pid, row = ""]) => [Number(pid), row]));
}
