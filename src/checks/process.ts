import { readFileSync } from "node:fs";
import type { Item, Result } from "../core/model/result.ts";
import { parsePattern } from "../schema/condition.ts";
import { flag, number, optional, parsed, size, text, type Values } from "../schema/fields.ts";
import { resolvePath } from "../system/files.ts";
import { filterWithinASecond } from "../system/pattern.ts";
import { belongsToAnother, listProcesses } from "../system/process-table.ts";
import { isCalled, largestOf, othersThan, type ProcessEntry } from "../system/processes.ts";
import { errorCode } from "../text/errors.ts";
import { isTable } from "../text/json.ts";
import { MB } from "../text/limits.ts";
import { formatSize } from "../text/size.ts";
import { listSome } from "../text/text.ts";
import { SECOND } from "../time/duration.ts";
import { defineCheck, type ProbeContext } from "./check-type.ts";
import { readAs } from "./files.ts";
import { countSince } from "./host/kernel.ts";

const keys = {
  process: optional(text("The name of a program or script. With a space or a /, part of its command line.")),
  pattern: optional(parsed(text("A regular expression that its command line matches."), parsePattern)),
  pid_file: optional(text("A file that starts with its process id.")),
  min_count: optional(number("Failed with fewer matches. Default: 1, or 0 if max_count is 0.", { whole: true })),
  max_count: optional(number("Failed with more matches.", { whole: true })),
  max_memory: optional(size("Failed when any match has more resident memory.")),
  max_cpu: optional(number("Failed when any match has used more percent of one core since the last run.")),
  with_children: optional(flag("Whether max_memory and max_cpu count all that a match has started, too.")),
};
type Limits = Values<typeof keys>;

/** `cpu` is in percent of one core. */
type Usage = Pick<ProcessEntry, "pid" | "state" | "memory"> & { cpu?: number };

/** Linux reports CPU time in hundredths of a second, whatever its own timer does. */
const MS_A_TICK = 10;

export const processCheck = defineCheck({
  type: "process",
  summary: "A process is running",
  pool: "local",
  timeout: 10 * SECOND,
  keys,

  conflict({ process: name, pattern, pid_file, min_count, max_count }) {
    if ((name ?? pattern ?? pid_file) === undefined)
      return { key: "process", message: 'it needs "process" or "pid_file", or a "pattern"' };
    if (name !== undefined && pattern) return { key: "pattern", message: 'it takes "process" or "pattern", not both' };
    if (pid_file !== undefined && (min_count ?? max_count) !== undefined)
      return { key: "pid_file", message: 'a "pid_file" names one process, so it takes no "min_count" or "max_count"' };
    if ((min_count ?? 0) > (max_count ?? Infinity))
      return { key: "min_count", message: '"min_count" must not be above "max_count"' };
    return undefined;
  },

  warnings: ({ max_memory = MB }) =>
    max_memory < MB ? [`its "max_memory" is only ${formatSize(max_memory)}: write a size as "500 MB"`] : [],

  async probe({ process: called, pattern, pid_file, ...limits }, context) {
    const { workspace, signal, excerpt, memo } = context;
    const name = called ?? pattern?.source;
    const all = await listProcesses(signal);
    const others = othersThan(process.pid, all);
    const matches = pattern
      ? matching(others, pattern)
      : others.filter((entry) => name === undefined || isCalled(entry, name));
    if (pid_file === undefined) {
      const result = await measure(`"${name}"`, matches, others, limits, context);
      if (all.some(({ pid }) => pid === 1) || !belongsToAnother(1)) return result;
      // Other users' processes are hidden. Only one that has been seen before is known to be gone.
      if (matches.length > 0 || memo === name || isTable(memo)) return { memo: name, ...result };
      const message = `cannot tell whether "${name}" is running: this user has no such process, and /proc hides those of others. Use "pid_file"`;
      return { status: "failed", message, proves: "nothing" };
    }

    const path = resolvePath(pid_file, workspace);
    const pid = await readAs(path, { of: "a PID file", bytes: MB }, parsePid, `pid_file ${path}`);
    if (pid === undefined) return absent(`the process is not running: there is no ${path}`);
    const hasIt = (entry: ProcessEntry): boolean => entry.pid === pid;
    const match = matches.find(hasIt);
    if (match) return measure(`the process of ${path}`, [match], others, limits, context);
    const stranger = others.find(hasIt);
    if (stranger) return absent(`process ${pid} of ${path} is "${excerpt(stranger.name)}"; expected "${name}"`);
    if (all.some(hasIt) || !belongsToAnother(pid)) return absent(`process ${pid} of ${path} is not running`);
    if ((limits.max_memory ?? limits.max_cpu) === undefined)
      return report(`the process of ${path}`, [{ pid, state: "", memory: 0 }], limits);
    const wanted = limits.max_memory === undefined ? "CPU time" : "memory";
    throw new Error(`cannot see the ${wanted} of process ${pid} of ${path}: it is hidden from this user`);
  },
});

function matching(entries: ProcessEntry[], pattern: RegExp): ProcessEntry[] {
  const lineOf = ({ args, name }: ProcessEntry): string => args.join(" ") || name;
  const lines = new Set(filterWithinASecond(entries.map(lineOf), [pattern]));
  return entries.filter((entry) => lines.has(lineOf(entry)));
}

async function measure(
  what: string,
  matches: ProcessEntry[],
  all: ProcessEntry[],
  limits: Limits,
  context: ProbeContext,
): Promise<Result> {
  const { max_cpu, with_children = false } = limits;
  if (max_cpu !== undefined && process.platform !== "linux") throw new Error('"max_cpu" needs Linux\'s /proc');
  const total = (head: ProcessEntry, amountOf: (member: ProcessEntry) => number): number =>
    sum((with_children ? familyOf(head, all) : [head]).map(amountOf));
  const count = async (): Promise<Record<string, number>> =>
    Object.fromEntries(matches.map((head) => [head.pid, total(head, ({ pid }) => ticksOf(pid, with_children))]));
  const counted = max_cpu === undefined || matches.length === 0 ? undefined : await countSince(count, context);
  const usage = matches.map((head) => ({
    ...head,
    memory: total(head, ({ memory }) => memory),
    cpu: counted && Math.round((100 * MS_A_TICK * (counted.gains[head.pid] ?? 0)) / counted.span),
  }));
  return { ...report(what, usage, limits), ...(counted && { memo: counted.memo }) };
}

function report(what: string, found: Usage[], limits: Limits): Result {
  const { max_count = Infinity, max_memory = Infinity, max_cpu = Infinity } = limits;
  const { min_count = Math.min(1, max_count) } = limits;
  const whose = (pid: number): string => `(PID ${pid}${limits.with_children ? " and its children" : ""})`;
  const pids = found.map(({ pid }) => pid);
  const largest = largestOf(found);
  if (!largest) return { ...absent(`${what} is not running`), status: min_count > 0 ? "failed" : "ok" };

  const ids = `(PID ${listSome(pids.map(String))})`;
  const count = `${what} has ${pids.length} ${pids.length === 1 ? "process" : "processes"} ${ids}`;
  const items: Item[] = [];
  const fail = (key: string, message: string): number => items.push({ key, status: "failed", message });
  if (pids.length < min_count) fail("too few", `${count}; expected at least ${min_count}`);
  if (pids.length > max_count) fail("too many", `${count}; expected at most ${max_count}`);
  if (largest.memory > max_memory) {
    const used = `${what} uses ${formatSize(largest.memory)} of memory ${whose(largest.pid)}`;
    fail("memory", `${used}; expected at most ${formatSize(max_memory)}`);
  }
  const [busiest = largest] = found.toSorted((a, b) => (b.cpu ?? 0) - (a.cpu ?? 0));
  if ((busiest.cpu ?? 0) > max_cpu)
    fail("cpu", `${what} uses ${busiest.cpu}% of a core ${whose(busiest.pid)}; expected at most ${max_cpu}%`);

  const seen = { value: `${pids.length}`, details: { pids } };
  if (items.length > 0)
    return { ...seen, status: "failed", message: items.map(({ message }) => message).join(". "), items };
  if (found.every(({ state }) => state.startsWith("T")))
    return { ...seen, status: "degraded", message: `${what} is stopped by a signal ${ids}` };
  return { ...seen, status: "ok", message: `${what} is running ${ids}` };
}

function absent(message: string): Result {
  return { status: "failed", message, value: "0", details: { pids: [] } };
}

/** PostgreSQL and others write more lines after the id. */
function parsePid(content: string): number {
  const digits = /^\s*([1-9]\d{0,8})(\s|$)/.exec(content)?.[1];
  if (digits === undefined) throw new Error("it does not start with a process id");
  return Number(digits);
}

function familyOf(head: ProcessEntry, all: ProcessEntry[]): ProcessEntry[] {
  const family = new Set([head]);
  for (const { pid } of family) for (const entry of all) if (entry.parent === pid) family.add(entry);
  return [...family];
}

function sum(amounts: number[]): number {
  return amounts.reduce((total, amount) => total + amount, 0);
}

/** The time of a child that has ended passes to its parent, so a family's sum goes on rising. */
function ticksOf(pid: number, withEnded: boolean): number {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    // After the name, which may hold anything: utime, stime, cutime and cstime are fields 14 to 17 of the line.
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return sum(fields.slice(11, withEnded ? 15 : 13).map(Number));
  } catch (error) {
    if (["ENOENT", "ESRCH"].includes(errorCode(error) ?? "")) return 0;
    throw error;
  }
}
