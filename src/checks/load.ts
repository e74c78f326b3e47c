import type { Result } from "../core/model/result.ts";
import { choice, flag, number, optional } from "../schema/fields.ts";
import { plural } from "../text/text.ts";
import { SECOND } from "../time/duration.ts";
import { defineCheck } from "./check-type.ts";
import { readLoad } from "./host/load-average.ts";
import { judgeAmount } from "./host/verdicts.ts";

const WARN = 1.5;
const PERIODS = ["1m", "5m", "15m"] as const;

interface Limits {
  warn: number;
  fail: number;
  period?: (typeof PERIODS)[number];
  per_core?: boolean;
}

export const load = defineCheck({
  type: "load",
  summary: "The load average is low",
  pool: "local",
  timeout: 10 * SECOND,
  keys: {
    warn: optional(number("Degraded when the load reaches this."), WARN),
    fail: optional(number("Failed when the load reaches this."), 3),
    period: optional(choice(PERIODS, "Which load average counts."), "5m"),
    per_core: optional(flag("Whether the load is divided by the number of cores."), true),
  },
  warnings: ({ warn, fail }) =>
    warn > Math.max(fail, WARN) ? [`it fails at ${fail}, before its "warn" of ${warn}: raise "fail" too`] : [],

  async probe(limits) {
    const { averages, cores, isOfHost } = await readLoad();
    const result = judgeLoad(averages, cores, limits);
    return isOfHost ? { ...result, message: `on this guest's host, ${result.message}` } : result;
  },
});

export function judgeLoad(
  averages: number[],
  cores: number,
  { warn, fail, period = "5m", per_core = true }: Limits,
): Result {
  const rounded = (amount: number): number => Number(amount.toFixed(2));
  const [load_1, load_5, load_15] = averages.map(rounded);
  const whole = rounded(averages[PERIODS.indexOf(period)] ?? 0);
  const amount = per_core ? rounded(whole / cores) : whole;
  const { status, expected } = judgeAmount(amount, warn, fail);
  return {
    status,
    message: `the ${period.replace("m", "-minute")} load is ${whole} on ${plural(cores, "core")}${per_core ? `, or ${amount} a core` : ""}${expected}`,
    value: `${amount}`,
    details: { load_1, load_5, load_15, cores },
  };
}
