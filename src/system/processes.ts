import { anyOf } from "../text/patterns.ts";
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

interface Interpreter {
  name: RegExp;
  /** Options whose value is the next argument. */
  takesValue: RegExp;
  /** Options that give code in place of a script. */
  takesCode?: RegExp;
}

const INTERPRETERS: Interpreter[] = [
  {
    name: /^(python|Python|pypy)$/,
    takesValue: /^(-[bBdEiIOPqsSuvx]*[WX]|--check-hash-based-pycs)$/,
    takesCode: /^-[bBdEiIOPqsSuvx]*c/,
  },
  {
    name: /^(node|nodejs|bun)$/,
    takesValue: anyOf([
      /^(-[rC]|--(require|import|preload|(experimental-)?loader|conditions|env-file(-if-exists)?|cwd))$/,
      /^--(title|inspect-port|watch-path|disable-warning|unhandled-rejections|dns-result-order|max-http-header-size)$/,
    ]),
    takesCode: /^(-[ep]+|--eval|--print)(=|$)/,
  },
  { name: /^ruby$/, takesValue: /^(-[wv]*[IrCE]|--(enable|disable|encoding))$/, takesCode: /^-[anlpw]*e/ },
  { name: /^perl$/, takesValue: /^-[wT]*I$/, takesCode: /^-[anlpwT]*[eE]/ },
  { name: /^php$/, takesValue: /^(-[cdztS]|--(php-ini|define))$/, takesCode: /^(-r|--run)$/ },
  {
    name: /^java$/,
    takesValue: /^(-cp|-classpath|-p|--(class-path|module-path|add-(modules|opens|exports|reads)|patch-module))$/,
  },
  {
    name: /^(sh|ash|bash|dash|zsh)$/,
    takesValue: /^([-+][a-z]*[oO]|--rcfile|--init-file)$/,
    takesCode: /^-[a-z]*c[a-z]*$/,
  },
];

/** "/srv/poller.py" for `python3 -W ignore /srv/poller.py`. Nothing for another program, or for code given inline. */
function scriptArgument(program: string, args: readonly string[]): string | undefined {
  const interpreter = INTERPRETERS.find(({ name }) => name.test(program.replace(/[\d.]+$/, "")));
  if (!interpreter) return undefined;
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? "";
    if (interpreter.takesCode?.test(arg)) return undefined;
    if (interpreter.takesValue.test(arg)) index++;
    else if (!/^[-+]/.test(arg) && !(program === "bun" && arg === "run")) return arg;
  }
  return undefined;
}
