import { choice, optional } from "../schema/fields.ts";
import { formatDuration, SECOND } from "../time/duration.ts";
import { defineCheck } from "./check-type.ts";
import { countSince, read } from "./host/kernel.ts";
import { judgePercent, percentKeys } from "./verdicts.ts";

const MEASURES = ["busy", "user", "system", "iowait", "steal"] as const;
/** The columns of /proc/stat. A guest's time is in `user` already. */
const COLUMNS = ["user", "nice", "system", "idle", "iowait", "irq", "softirq", "steal"] as const;

export const cpu = defineCheck({
  type: "cpu",
  summary: "The processors have had time to spare since the last run",
  pool: "local",
  timeout: 10 * SECOND,
  keys: {
    ...percentKeys("at this share of the time of all cores.", 90, 98),
    measure: optional(choice(MEASURES, "Which time counts. busy is all but idle and iowait."), "busy"),
  },

  async probe({ measure, ...limits }, context) {
    const { gains, span, memo } = await countSince(() => readTicks("/"), context);
    const shares = sharesOf(gains);
    const percent = shares[measure];
    const parts = MEASURES.filter((one) => one !== measure).map((one) => `${one} ${shares[one]}%`);
    const seen = measure === "busy" ? `the CPU was ${percent}% busy` : `${measure} took ${percent}% of the CPU's time`;
    return {
      ...judgePercent(`${seen} in the last ${formatDuration(span, 1)} (${parts.join(", ")})`, percent, limits),
      details: Object.fromEntries(MEASURES.map((one) => [`${one}_percent`, shares[one]])),
      memo,
    };
  },
});

export async function readTicks(root: string): Promise<Record<string, number>> {
  const ticks = /^cpu +(.*)/.exec(await read(root, "/proc/stat"))?.[1]?.split(" ");
  if (!ticks) throw new Error("cannot tell how busy the CPU is: that needs Linux's /proc/stat");
  return Object.fromEntries(COLUMNS.map((column, index) => [column, Number(ticks[index] ?? 0)]));
}

export function sharesOf(ticks: Record<string, number>): Record<(typeof MEASURES)[number], number> {
  const sum = (columns: readonly string[]): number => columns.reduce((total, one) => total + (ticks[one] ?? 0), 0);
  if (sum(COLUMNS) === 0) throw new Error("cannot tell how busy the CPU is: the counts in /proc/stat do not move");
  const share = (...columns: string[]): number => Math.round((100 * sum(columns)) / sum(COLUMNS));
  return {
    busy: share("user", "nice", "system", "irq", "softirq", "steal"),
    user: share("user", "nice"),
    system: share("system", "irq", "softirq"),
    iowait: share("iowait"),
    steal: share("steal"),
  };
}
