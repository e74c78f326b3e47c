/**
 * Services have much in common: their config, the time of the last run, the run that claims them. So the stored state
 * has the usual values once, and each service only what differs. `null` stands for a usual field that it lacks.
 */
import { isTable, type Table } from "../text/json.ts";

/** The tables within a service whose fields can be usual. A check's `memo` may hold anything, and is stored as it is. */
const TABLES = ["check", "last", "claim", "streak"];

/** The plain values of one of them: a check that is being probed, or else one that has been. */
export function usualFields(services: Table[]): Table {
  const withA = (key: string): Table | undefined => services.find(({ check }) => isTable(check) && check[key]);
  const { id: _id, name: _name, ...fields } = withA("claim") ?? withA("last") ?? {};
  return plainValues(fields);
}

function plainValues(table: Table): Table {
  const plain: Table = {};
  for (const key in table) {
    const value = table[key];
    if (TABLES.includes(key) && isTable(value)) plain[key] = plainValues(value);
    else if (key !== "memo" && value !== undefined && typeof value !== "object") plain[key] = value;
  }
  return plain;
}

export function withoutUsual(own: Table, usual: Table): Table {
  // The keys come in the order that `withUsual` gives them, so that a state that is unchanged has the same text.
  const rest = { ...usual, ...own };
  for (const key in usual) {
    const value = own[key];
    const common = usual[key];
    if (isTable(common)) rest[key] = isTable(value) ? withoutUsual(value, common) : value;
    else rest[key] = value === common ? undefined : (value ?? null);
  }
  return rest;
}

export function withUsual(stored: unknown, usual: Table): unknown {
  if (!isTable(stored)) return stored;
  const own = { ...usual, ...stored };
  for (const key in usual) {
    const common = usual[key];
    if (isTable(common)) own[key] = withUsual(stored[key], common);
    else own[key] ??= undefined;
  }
  return own;
}
