import type { Result } from "../core/model/result.ts";
import { number, optional } from "../schema/fields.ts";
import { formatSize } from "../text/size.ts";
import { SECOND } from "../time/duration.ts";
import { defineCheck } from "./check-type.ts";
import { readCounters } from "./host/memory-usage.ts";
import { judgeAmount } from "./host/verdicts.ts";

export const swap = defineCheck({
  type: "swap",
  summary: "The host has swap space left",
  pool: "local",
  timeout: 10 * SECOND,
  keys: {
    warn_percent: optional(number("Degraded when this much is used.", { max: 100 }), 50),
    fail_percent: optional(number("Failed when this much is used.", { max: 100 }), 80),
  },
  probe: ({ warn_percent, fail_percent }) => judgeSwap("/", warn_percent, fail_percent),
});

export async function judgeSwap(root: string, warn: number, fail: number): Promise<Result> {
  const { SwapTotal, SwapFree } = await readCounters(root, "/proc/meminfo");
  if (SwapTotal === undefined || SwapFree === undefined)
    throw new Error("cannot tell how much swap is used: that needs Linux's /proc/meminfo");
  if (SwapTotal === 0) return { status: "ok", message: "the host has no swap", value: "0%" };
  const [total, free] = [SwapTotal * 1024, SwapFree * 1024];
  const percent = Math.floor(((total - free) * 100) / total);
  const { status, expected } = judgeAmount(percent, warn, fail, "%");
  return {
    status,
    message: `${percent}% of ${formatSize(total)} of swap is used (${formatSize(free)} free)${expected}`,
    value: `${percent}%`,
    details: { used_percent: percent, total_bytes: total, free_bytes: free },
  };
}
