/** Holds a table against its keys, and gathers every error on the way. */

import * as v from "valibot";
import { contentOf } from "../schema/content.ts";
import type { Conflict, Keys, Values } from "../schema/fields.ts";
import type { Env } from "../system/command.ts";
import { InputError } from "../text/errors.ts";
import type { Fault } from "../text/faults.ts";
import { mapStrings, type Table, toJson } from "../text/json.ts";
import { cut, didYouMean, NOT_UTF8, UNREADABLE } from "../text/text.ts";
import { type Entry, faultAbout, whereIs } from "./document.ts";
import { suggest } from "./foreign-words.ts";
import { isSecretName, secretsOfKey, secretsOfVariable, secretsUsedBy } from "./secrets.ts";
import { meaningOf } from "./spellings.ts";
import { expand } from "./variables.ts";

export interface Reader {
  env: Env;
  /** What to do about a variable that is not set. */
  ifUnset?: string;
  errors: Fault[];
  /** Faults that stop nothing, such as a variable that is not set. */
  problems: Fault[];
  /** The names of entries that had errors of their own, or are for other hosts. To name one of them is no error. */
  unread: Set<unknown>;
  /** What has been reported. */
  faults: Set<string>;
  /** Looked for only once there is a text to redact, which an idle run seldom has. */
  secrets: (() => string[])[];
}

interface ParsedValue {
  value?: unknown;
  fault?: string;
  fromVariable: boolean;
}

export interface Read<K extends Keys> {
  /** All of them if `whole`; else those that were good. */
  values: Partial<Values<K>>;
  whole: boolean;
  /** A fault in a value that holds a variable. It is no config error: it fails only this entry. */
  unusable?: string;
}

export function addError(reader: Reader, entry: Entry, key: string | undefined, message: string): void {
  const place = whereIs(entry, key);
  // The checks of one `for_each` share their mistakes, and one report will do.
  const whose = entry.item === undefined ? entry.label : "";
  if (reader.faults.has(place + whose + message)) return;
  reader.faults.add(place + whose + message);
  reader.errors.push(faultAbout(entry, message, key));
}

export function rejectUnknownKeys(reader: Reader, entry: Entry, ...known: Keys[]): void {
  for (const key in entry.table) {
    if (known.some((keys) => Object.hasOwn(keys, key))) continue;
    addError(reader, entry, key, `unknown key ${JSON.stringify(key)}.${suggest(key, known.flatMap(Object.keys))}`);
  }
}

/** A key names an entry that there is not. */
export function rejectName(
  reader: Reader,
  entry: Entry,
  key: string,
  what: string,
  name: string,
  known: Iterable<string>,
): void {
  if (reader.unread.has(name)) return;
  addError(reader, entry, key, `unknown ${what} "${name}" in "${key}".${didYouMean(name, known)}`);
}

/** For a table that has no probe or delivery of its own to fail. */
export function readTable<K extends Keys>(reader: Reader, entry: Entry, keys: K, known: Keys = keys): Read<K> {
  rejectUnknownKeys(reader, entry, known);
  const read = readKeys(reader, entry, keys);
  if (read.unusable) reader.problems.push(`${entry.label}: ${read.unusable}`);
  return read;
}

/** Pass `hasVariables` where a conflict can come of a variable outside this entry. */
export function readKeys<K extends Keys>(
  reader: Reader,
  entry: Entry,
  keys: K,
  findConflict?: (values: Values<K>) => Conflict | undefined,
  hasVariables = false,
): Read<K> {
  let dependsOnVariables = hasVariables;
  const values: Table = {};
  const read: Read<K> = { values: values as Read<K>["values"], whole: true };
  for (const key of keysToRead(entry.table, keys)) {
    const schema = keys[key] as v.GenericSchema;
    const { value, fault, fromVariable } = readValue(reader, entry, key, schema);
    const meaning = meaningOf(key, schema);
    if (meaning !== key && entry.table[meaning] !== undefined)
      addError(reader, entry, key, `"${meaning}" and "${key}" cannot both be set`);
    if (fault === undefined) values[meaning] = value;
    else if (fromVariable) read.unusable ??= `"${entry.writtenAs?.[key] ?? key}" ${fault}`;
    else addError(reader, entry, key, describeMistake(entry, key, schema, fault));
    read.whole &&= fault === undefined;
    dependsOnVariables ||= fromVariable;
  }
  const conflict = read.whole ? findConflict?.(values as Values<K>) : undefined;
  // An error that a variable can cause would make the last good config fail too, and so stop all monitoring.
  if (conflict && dependsOnVariables) read.unusable = conflict.message;
  else if (conflict) addError(reader, entry, conflict.key, conflict.message);
  return read;
}

const requiredKeys = new Map<Keys, string[]>();

/** Those that are written, and those that are required or have a default. Of the many others, a check has few. */
function keysToRead(table: Table, keys: Keys): string[] {
  const required =
    requiredKeys.get(keys) ??
    Object.entries(keys).flatMap(([key, field]) =>
      field.type !== "optional" || v.getDefault(field) !== undefined ? key : [],
    );
  requiredKeys.set(keys, required);
  return required.concat(Object.keys(table).filter((key) => Object.hasOwn(keys, key) && !required.includes(key)));
}

function readValue(reader: Reader, entry: Entry, key: string, schema: v.GenericSchema): ParsedValue {
  // One that is written as an escape is meant.
  if (entry.source.text.includes(UNREADABLE) && toJson(entry.table[key] ?? "").includes(UNREADABLE))
    return { fault: NOT_UTF8, fromVariable: false };
  let fromVariable = false;
  const content = contentOf(schema);
  // A command's variables are the shell's to expand, and so never become a part of its syntax.
  const isVerbatim = content === "shell" || content === "prose";
  const fill = (text: string, name: string): string => {
    const filled = isVerbatim || !text.includes("${") ? text : expand(text, reader.env, noteValue, reader.ifUnset);
    // A heading such as "Auth" does not make a secret of the words under it.
    const holder = content === "prose" ? key : name;
    reader.secrets.push(() => secretsOfKey(holder, filled, content, entry.isChannel));
    if (content === "shell") reader.secrets.push(() => secretsUsedBy(text, reader.env));
    return filled;
  };
  const noteValue = (value: string, name: string): void => {
    fromVariable = true;
    reader.secrets.push(() => secretsOfVariable(name, value, true));
  };
  try {
    const filled = mapStrings(entry.table[key], fill, key);
    let parsed = v.safeParse(schema, filled);
    // A variable can hold only text.
    const isFilledIn = (fromVariable || entry.item !== undefined) && typeof filled === "string";
    if (!parsed.success && isFilledIn && /^(true|false)$/i.test(filled))
      parsed = v.safeParse(schema, /^t/i.test(filled));
    return parsed.success ? { value: parsed.output, fromVariable } : { fault: parsed.issues[0].message, fromVariable };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { fault: error.message, fromVariable: true };
  }
}

/** It quotes what was written, unless that may be a secret or is not worth quoting. */
function describeMistake({ table, writtenAs }: Entry, own: string, schema: v.GenericSchema, fault: string): string {
  const [key, written] = [writtenAs?.[own] ?? own, table[own]];
  if (written === undefined) return `"${own}" is missing`;
  const isPrivate = isSecretName(key) || contentOf(schema) || /url|source|headers|^env$|args/.test(key);
  if (isPrivate || typeof written === "object" || written === "") return `"${key}" ${fault}`;
  return `"${key}" is ${typeof written === "string" ? JSON.stringify(cut(written, 60)) : written}, but ${fault}`;
}

/** The type that an entry names. */
export function readType<T extends { type: string }>(
  reader: Reader,
  entry: Entry,
  types: readonly T[],
  fallback?: string,
  listAll = (): string => types.map(({ type }) => type).join(", "),
): T | undefined {
  const name = entry.table.type ?? fallback;
  const found = types.find(({ type }) => type === name);
  if (found) return found;
  const names = types.map(({ type }) => type);
  const all = ` The types are ${listAll()}`;
  const message =
    typeof name === "string" ? `unknown type "${name}".${suggest(name, names) || all}` : `"type" is missing.${all}`;
  addError(reader, entry, "type", message);
  return undefined;
}

/** Reads a table that may be spread over several files, each key in one of them. */
export function mergeEntries(reader: Reader, entries: Entry[]): Entry | undefined {
  const [first] = entries;
  const ownerOf = (key?: string): Entry | undefined =>
    entries.find(({ table }) => key !== undefined && Object.hasOwn(table, key));
  for (const entry of entries) {
    for (const key of Object.keys(entry.table)) {
      const owner = ownerOf(key) ?? entry;
      if (owner !== entry) addError(reader, entry, key, `"${key}" is already set at ${whereIs(owner, key)}`);
    }
  }
  const table = Object.fromEntries(entries.flatMap(({ table }) => Object.entries(table)));
  // It answers for the text of them all.
  const text = entries.map(({ source }) => source.text).join("\n");
  return first && { ...first, source: { ...first.source, text }, table, at: (key) => (ownerOf(key) ?? first).at(key) };
}
