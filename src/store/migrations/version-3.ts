import type { Table } from "../../text/json.ts";
import { partBackOffsFromRefusals, renameOutlets } from "./channels-3.ts";

const STEPS: ((state: Table) => Table)[] = [renameOutlets, partBackOffsFromRefusals];

export function toVersion3(state: Table): Table {
  return STEPS.reduce((old, step) => step(old), state);
}
