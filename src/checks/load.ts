import { cpus, loadavg } from "node:os";
import type { Result } from "../core/model/result.ts";
import { choice, flag, number, optional, type Values } from "../schema/fields.ts";
import { plural } from "../text/text.ts";
import { SECOND } from "../time/duration.ts";
import { defineCheck } from "./check-type.ts";
import { isGuestView, read } from "./host/kernel.ts";
import { judgeAmount } from "./verdicts.ts";

const WARN = 1.5;
const PERIODS = ["1m", "5m", "15m"] as const;
/** A host has more kernel threads than this, and a guest starts fewer tasks between two readings. */
const TASK_MARGIN = 30;

const keys = {
  warn: optional(number("Degraded when the load reaches this."), WARN),
  fail: optional(number("Failed when the load reaches this."), 3),
  period: optional(choice(PERIODS, "Which load average counts."), "5m"),
  per_core: optional(flag("Whether the load is divided by the number of cores."), true),
};

export const load = defineCheck({
  type: "load",
  summary: "The load average is low",
  pool: "local",
  timeout: 10 * SECOND,
  keys,
  warnings: ({ warn, fail }) =>
    warn > Math.max(fail, WARN) ? [`it fails at ${fail}, before its "warn" of ${warn}: raise "fail" too`] : [],
  probe: async (limits) => judgeLoad(await readLoad(), limits),
});

/** Both numbers are of the same machine. */
interface Load {
  averages: number[];
  cores: number;
  /** Whether that is the host that this guest runs on. */
  isOfHost: boolean;
}

export function judgeLoad(
  { averages, cores, isOfHost }: Load,
  { warn, fail, period, per_core }: Values<typeof keys>,
): Result {
  const rounded = (amount: number): number => Number(amount.toFixed(2));
  const [load_1, load_5, load_15] = averages.map(rounded);
  const whole = rounded(averages[PERIODS.indexOf(period)] ?? 0);
  const amount = per_core ? rounded(whole / cores) : whole;
  const which = `${isOfHost ? "on this guest's host, " : ""}the ${period.replace("m", "-minute")} load`;
  const seen = `${which} is ${whole} on ${plural(cores, "core")}${per_core ? `, or ${amount} a core` : ""}`;
  return { ...judgeAmount(seen, amount, warn, fail), details: { load_1, load_5, load_15, cores } };
}

export async function readLoad(root = "/"): Promise<Load> {
  // In a plain container both numbers are the host's. So all of its cores count, not only those that we may use.
  if (!(await isGuestView(root, "/proc/stat")))
    return { averages: loadavg(), cores: cpus().length || 1, isOfHost: false };

  // lxcfs passes on the host's load unless it runs with --enable-loadavg. The number of tasks tells which it is.
  const fields = (await read(root, "/proc/loadavg")).split(/[ /]/).map(Number);
  const ownTasks =
    (await read(root, "/sys/fs/cgroup/pids.current")) || (await read(root, "/sys/fs/cgroup/pids/pids.current"));
  const isOfHost = !((fields[4] ?? Infinity) < Number.parseInt(ownTasks, 10) + TASK_MARGIN);
  const cores = isOfHost
    ? ((await read(root, "/proc/interrupts")) || (await read(root, "/proc/softirqs"))).match(/\bCPU\d+/g)
    : (await read(root, "/proc/stat")).match(/^cpu\d+/gm);
  if (!cores || fields.length < 5) throw new Error("cannot tell the load and the cores of one machine in this guest");
  return { averages: fields.slice(0, 3), cores: cores.length, isOfHost };
}
