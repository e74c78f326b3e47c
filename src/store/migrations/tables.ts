/** Changes to stored JSON of any shape. What does not have the expected shape is passed on. */
import { isTable, type Table } from "../../text/json.ts";

export function each(list: unknown, change: (item: Table) => Table): unknown {
  return Array.isArray(list) ? list.map((item) => (isTable(item) ? change(item) : item)) : list;
}

/** For a map, which is stored as a list of pairs. */
export function eachValue(pairs: unknown, change: (value: unknown) => unknown): unknown {
  return Array.isArray(pairs) ? pairs.map((pair) => (Array.isArray(pair) ? [pair[0], change(pair[1])] : pair)) : pairs;
}

export function renamed(table: unknown, from: string, to: string): unknown {
  if (!isTable(table)) return table;
  const { [from]: value, ...rest } = table;
  return { ...rest, [to]: value };
}
