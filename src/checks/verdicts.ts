/** How what a probe saw stands against the check's limits. Each message ends with what was expected. */
import { type Result, STATUSES, type Status } from "../core/model/result.ts";
import { type Conditions, describeMiss, findMiss, type Miss } from "../schema/condition.ts";
import { type Field, number, optional, seconds, type Values } from "../schema/fields.ts";
import { matchWithinASecond } from "../system/pattern.ts";
import { formatDuration } from "../time/duration.ts";
import type { ProbeContext } from "./check-type.ts";

export type Verdict = Pick<Result, "status" | "message" | "value">;

export function worstOf(items: { status: Status }[]): Status {
  return STATUSES.findLast((level) => items.some(({ status }) => status === level)) ?? "ok";
}

export function judgeAmount(seen: string, amount: number, warn: number, fail: number, unit = ""): Verdict {
  const status = amount >= fail ? "failed" : amount >= warn ? "degraded" : "ok";
  const expected = status === "ok" ? "" : `; expected under ${status === "failed" ? fail : warn}${unit}`;
  return { status, message: seen + expected, value: `${amount}${unit}` };
}

/** `when` finishes the description of each key. */
export function percentKeys(when: string, warn: number, fail: number): Record<keyof Percents, Field<number>> {
  return {
    warn_percent: optional(number(`Degraded ${when}`, { max: 100 }), warn),
    fail_percent: optional(number(`Failed ${when}`, { max: 100 }), fail),
  };
}

export type Percents = Record<"warn_percent" | "fail_percent", number>;

export function judgePercent(seen: string, percent: number, { warn_percent, fail_percent }: Percents): Verdict {
  return judgeAmount(seen, percent, warn_percent, fail_percent, "%");
}

export const latencyKeys = {
  max_latency: optional(seconds("A slower answer is degraded.")),
  fail_latency: optional(seconds("A slower answer fails.")),
};

export function judgeLatency(seen: string, latency: number, limits: Values<typeof latencyKeys>): Verdict {
  const { max_latency = Infinity, fail_latency = Infinity } = limits;
  const status = latency > fail_latency ? "failed" : latency > max_latency ? "degraded" : "ok";
  const limit = status === "failed" ? fail_latency : max_latency;
  return { status, message: status === "ok" ? seen : `${seen}; expected within ${formatDuration(limit)}` };
}

/** Nothing, if the value meets all conditions. */
export function judgeValue(value: string, wanted: Conditions, { excerpt }: ProbeContext): (Miss & Verdict) | undefined {
  const miss = findMiss(wanted, value, matchWithinASecond);
  return miss && { ...miss, message: describeMiss(miss.condition, value, excerpt) };
}
