import type { Table } from "../../text/json.ts";
import { dropProbeFlags, moveGivingUpToIncidents } from "./actions-3.ts";
import { partBackOffsFromRefusals, renameOutlets } from "./channels-3.ts";

const STEPS: ((state: Table) => Table)[] = [
  renameOutlets,
  partBackOffsFromRefusals,
  learnIntervals,
  dropProbeFlags,
  moveGivingUpToIncidents,
];

export function toVersion3(state: Table): Table {
  return STEPS.reduce((old, step) => step(old), state);
}

/** The tick was the time between the last two runs. That holds on where they came steadily. */
function learnIntervals(state: Table): Table {
  const { lastRun, previousRun, coverage } = state;
  const first: unknown = Array.isArray(coverage) ? coverage.at(-1)?.[0] : undefined;
  if (typeof lastRun !== "number" || typeof previousRun !== "number" || typeof first !== "number") return state;
  return first < previousRun ? { ...state, intervals: Array(3).fill(lastRun - previousRun) } : state;
}
