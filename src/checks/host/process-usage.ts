/** What processes use, alone or with all that they have started. */
import { readFileSync } from "node:fs";
import type { ProcessEntry } from "../../system/processes.ts";
import { errorCode } from "../../text/errors.ts";
import type { ProbeContext } from "../check-type.ts";
import { countSince } from "./counters.ts";

/** Linux reports CPU time in hundredths of a second, whatever its own timer does. */
const MS_A_TICK = 10;

export interface Usage extends Pick<ProcessEntry, "pid" | "state" | "memory"> {
  /** Percent of one core. */
  cpu?: number;
}

export async function usageOf(
  matches: ProcessEntry[],
  all: ProcessEntry[],
  { max_cpu, with_children = false }: { max_cpu?: number; with_children?: boolean },
  context: ProbeContext,
): Promise<{ usage: Usage[]; memo?: unknown }> {
  const families = matches.map((head) => ({ head, members: with_children ? familyOf(head, all) : [head] }));
  const count = async (): Promise<Record<string, number>> =>
    Object.fromEntries(
      families.map(({ head, members }) => [head.pid, sum(members, ({ pid }) => ticksOf(pid, with_children))]),
    );
  if (max_cpu !== undefined && process.platform !== "linux") throw new Error('"max_cpu" needs Linux\'s /proc');
  const counted =
    max_cpu === undefined || matches.length === 0 ? undefined : await countSince(context.memo, count, context);
  const usage = families.map(({ head, members }) => ({
    ...head,
    memory: sum(members, ({ memory }) => memory),
    cpu: counted && Math.round((100 * MS_A_TICK * (counted.gains[head.pid] ?? 0)) / counted.span),
  }));
  return { usage, memo: counted?.memo };
}

function familyOf(head: ProcessEntry, all: ProcessEntry[]): ProcessEntry[] {
  const family = new Set([head]);
  for (const { pid } of family) for (const entry of all) if (entry.parent === pid) family.add(entry);
  return [...family];
}

function sum<T>(items: T[], amountOf: (item: T) => number): number {
  return items.reduce((total, item) => total + amountOf(item), 0);
}

/** The time of a child that has ended passes to its parent, so a family's sum goes on rising. */
function ticksOf(pid: number, withEnded: boolean): number {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    // After the name, which may hold anything: utime, stime, cutime and cstime are fields 14 to 17 of the line.
    return sum(
      stat
        .slice(stat.lastIndexOf(")") + 2)
        .split(" ")
        .slice(11, withEnded ? 15 : 13),
      Number,
    );
  } catch (error) {
    if (["ENOENT", "ESRCH"].includes(errorCode(error) ?? "")) return 0;
    throw error;
  }
}
