import type { Table } from "../../text/json.ts";

const STEPS: ((state: Table) => Table)[] = [];

export function toVersion3(state: Table): Table {
  return STEPS.reduce((old, step) => step(old), state);
}
