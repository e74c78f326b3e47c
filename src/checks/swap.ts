import type { Result } from "../core/model/result.ts";
import { formatSize } from "../text/size.ts";
import { SECOND } from "../time/duration.ts";
import { defineCheck } from "./check-type.ts";
import { readCounters } from "./host/kernel.ts";
import { judgePercent, type Percents, percentKeys } from "./verdicts.ts";

export const swap = defineCheck({
  type: "swap",
  summary: "The host has swap space left",
  pool: "local",
  timeout: 10 * SECOND,
  keys: percentKeys("when this much is used.", 50, 80),
  probe: (limits) => judgeSwap(limits),
});

export async function judgeSwap(limits: Percents, root = "/"): Promise<Result> {
  const { SwapTotal, SwapFree } = await readCounters(root, "/proc/meminfo");
  if (SwapTotal === undefined || SwapFree === undefined)
    throw new Error("cannot tell how much swap is used: that needs Linux's /proc/meminfo");
  if (SwapTotal === 0) return { status: "ok", message: "the host has no swap", value: "0%" };
  const [total, free] = [SwapTotal * 1024, SwapFree * 1024];
  const percent = Math.floor(((total - free) * 100) / total);
  return {
    ...judgePercent(`${percent}% of ${formatSize(total)} of swap is used (${formatSize(free)} free)`, percent, limits),
    details: { used_percent: percent, total_bytes: total, free_bytes: free },
  };
}
