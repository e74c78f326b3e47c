/** The limits on how long an answer may take. */
import type { Result } from "../core/model/result.ts";
import { optional, seconds, type Values } from "../schema/fields.ts";
import { formatDuration } from "../time/duration.ts";

export const latencyKeys = {
  max_latency: optional(seconds("A slower answer is degraded.")),
  fail_latency: optional(seconds("A slower answer fails.")),
};

export function judgeLatency(
  message: string,
  latency: number,
  { max_latency = Infinity, fail_latency = Infinity }: Values<typeof latencyKeys>,
): Pick<Result, "status" | "message"> {
  if (latency <= Math.min(max_latency, fail_latency)) return { status: "ok", message };
  const [status, limit] =
    latency > fail_latency ? (["failed", fail_latency] as const) : (["degraded", max_latency] as const);
  return { status, message: `${message}; expected within ${formatDuration(limit)}` };
}
