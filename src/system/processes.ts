import { scriptArgument } from "./interpreters.ts";
import { isOwnName } from "./runtime.ts";

export interface ProcessEntry {
  pid: number;
  parent: number;
  /** As ps shows it: `Z` is a zombie, `T` is stopped. */
  state: string;
  /** The kernel's name for it, which Linux cuts to 15 bytes. */
  name: string;
  args: string[];
  /** Its resident memory, in bytes. */
  memory: number;
}

/** A plain word must be the whole name of the program or script. Other text may be anywhere in the command line. */
export function isCalled(entry: ProcessEntry, wanted: string): boolean {
  const names = [entry.name, programOf(entry), scriptOf(entry)];
  return names.includes(wanted) || (/[\s/]/.test(wanted) && entry.args.join(" ").includes(wanted));
}

/** What people would call it: its script, or else its program. */
export function nameOf(entry: ProcessEntry): string {
  const program = programOf(entry);
  return scriptOf(entry) || (program.startsWith(entry.name) ? program : entry.name);
}

export function largestOf<T extends Pick<ProcessEntry, "memory">>(entries: readonly T[]): T | undefined {
  return [...entries].sort((a, b) => b.memory - a.memory)[0];
}

/**
 * The processes that a check may find. Not among them: zombies, any heartbeat, the commands that this one runs for
 * other checks, and the shell or wrapper that started it. Other ancestors, such as cron, are real services.
 *
 * Nor the shells of another run: that of an `on_fail` names the process it is to start. What it has started counts.
 */
export function othersThan(self: number, all: readonly ProcessEntry[]): ProcessEntry[] {
  const parents = new Map(all.map(({ pid, parent }) => [pid, parent]));
  const lineOf = (pid: number): Set<number> => {
    const line = new Set([pid]);
    for (const member of line) line.add(parents.get(member) ?? member);
    return line;
  };
  const ancestors = lineOf(self);
  const isOurs = (entry: ProcessEntry): boolean =>
    lineOf(entry.pid).has(self) ||
    isHeartbeat(entry) ||
    (ancestors.has(entry.pid) &&
      entry.args
        .join(" ")
        .split(/[\s'"]/)
        .map(baseName)
        .some(isOwnName));
  const runs = all.filter((entry) => isHeartbeat(entry) && !entry.args.includes("exec"));
  const isShellOfRun = (entry: ProcessEntry): boolean =>
    isInlineShell(entry) && runs.some(({ pid }) => lineOf(entry.pid).has(pid));
  return all.filter((entry) => !/^[ZX]/.test(entry.state) && !isOurs(entry) && !isShellOfRun(entry));
}

/** The daemons of Linux-HA and Elastic have our name too, but are started with flags alone, not with a command. */
function isHeartbeat(entry: ProcessEntry): boolean {
  const [program, ...args] = entry.args;
  const isCommand = (word: string, index: number): boolean =>
    /^[a-z]+$/.test(word) && !/^-[^=]*$/.test(args[index - 1] ?? "");
  return isOwnName(scriptOf(entry)) || (isOwnName(baseName(program)) && args.some(isCommand));
}

function isInlineShell({ args: [program, option = ""] }: ProcessEntry): boolean {
  return /^(a|ba|da|z)?sh$/.test(baseName(program)) && /^-[a-z]*c$/.test(option);
}

/** The first argument is a path, which may hold spaces, or a title that a server wrote: "nginx: master process". */
function programOf({ name, args: [first = ""] }: ProcessEntry): string {
  const [ofTitle, ofPath] = [baseName(first.split(/:? /)[0]), baseName(first)];
  const isPath = first.includes("/") && ofPath.startsWith(name) && !ofTitle.startsWith(name);
  return isPath ? ofPath : ofTitle;
}

function scriptOf({ args: [program, ...rest] }: ProcessEntry): string {
  return baseName(scriptArgument(baseName(program), rest));
}

function baseName(path = ""): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
