import { attempt } from "./errors.ts";

export type Table = Record<string, unknown>;

export function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

/** The value of a JSON text, or `undefined` if it is none. */
export function parseJson(text: string): unknown {
  return attempt(() => JSON.parse(text));
}

/** A copy in which `change` has rewritten every string, however deep. It is told the nearest key. */
export function mapStrings<T>(value: T, change: (text: string, key: string) => string, key = ""): T {
  if (typeof value === "string") return change(value, key) as T;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change, key)) as T;
  if (!isTable(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, mapStrings(item, change, name)])) as T;
}

/** TOML has integers that JSON has not. They become text. */
export function toJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, (_, item) => (typeof item === "bigint" ? `${item}` : item), indent);
}
