/** The one number that a result keeps for its trend. */
import { parseNumber } from "../../schema/condition.ts";
import type { Measure, Result } from "./result.ts";

/** A type that has a latency keeps nothing else, also where no answer came. */
export function measureOf(result: Pick<Result, "measure" | "latency" | "value">): Measure | undefined {
  const { measure, latency, value = "" } = result;
  if ("measure" in result) return measure;
  if ("latency" in result) return latency === undefined ? undefined : { amount: latency, unit: "ms" };
  const amount = value.length > 40 ? undefined : parseNumber(value);
  return amount === undefined ? undefined : { amount, unit: value.endsWith("%") ? "%" : undefined };
}

/** Of two in the middle, the greater. */
export function median(amounts: number[]): number | undefined {
  return amounts.toSorted((a, b) => a - b)[amounts.length >> 1];
}
