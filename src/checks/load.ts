import type { Result } from "../core/model/result.ts";
import { number, optional } from "../schema/fields.ts";
import { plural } from "../text/text.ts";
import { SECOND } from "../time/duration.ts";
import { defineCheck } from "./check-type.ts";
import { readLoad } from "./host/load-average.ts";
import { judgeAmount } from "./host/verdicts.ts";

const WARN = 1.5;

export const load = defineCheck({
  type: "load",
  summary: "The load average is low",
  pool: "local",
  timeout: 10 * SECOND,
  keys: {
    warn: optional(number("Degraded when the 5-minute load per core reaches this."), WARN),
    fail: optional(number("Failed when the 5-minute load per core reaches this."), 3),
  },
  warnings: ({ warn, fail }) =>
    warn > Math.max(fail, WARN) ? [`it fails at ${fail}, before its "warn" of ${warn}: raise "fail" too`] : [],

  async probe(limits) {
    const { averages, cores, isOfHost } = await readLoad();
    const result = judgeLoad(averages, cores, limits);
    return isOfHost ? { ...result, message: `on this guest's host, ${result.message}` } : result;
  },
});

export function judgeLoad(averages: number[], cores: number, { warn, fail }: { warn: number; fail: number }): Result {
  const rounded = (amount: number): number => Number(amount.toFixed(2));
  const [load_1, load_5 = 0, load_15] = averages.map(rounded);
  const perCore = rounded(load_5 / cores);
  const { status, expected } = judgeAmount(perCore, warn, fail);
  return {
    status,
    message: `the 5-minute load is ${load_5} on ${plural(cores, "core")}, or ${perCore} a core${expected}`,
    value: `${perCore}`,
    details: { load_1, load_5, load_15, cores },
  };
}
