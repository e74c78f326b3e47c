/** From the files' text to their tables, each of which can say where it stands. */

import type { Source } from "../store/last-good.ts";
import { InputError } from "../text/errors.ts";
import {
  describeFault,
  describeFilePlace,
  type Fault,
  type FilePlace,
  faultsIn,
  type PlacedFault,
} from "../text/faults.ts";
import { isTable, type Table } from "../text/json.ts";
import { didYouMean } from "../text/text.ts";
import { lineFinder, parseToml, tomlOf } from "./toml.ts";

/** One table of the config: the settings, a check, a channel. */
export interface Entry {
  /** As written, with no variable expanded. */
  table: Table;
  source: Source;
  /** `check "backup"`, for errors. */
  label: string;
  isChannel?: boolean;
  /** Where a key stands, or the table. */
  at(key?: string, inner?: string): FilePlace;
  /** For a table that is implied by another: what the user wrote for its keys. */
  writtenAs?: Record<string, string>;
  /** For a check that `for_each` made: its item. The table has that filled in. */
  item?: string;
}

const LISTS = { checks: "check", services: "service", channels: "channel", pages: "page" } as const;

type Document = Record<keyof typeof LISTS | "settings" | "defaults" | "rota", Entry[]> & {
  agents: [id: string, Entry][];
};

/** "heartbeat.toml:14". */
export function whereIs(entry: Entry, key?: string): string {
  return describeFilePlace(entry.at(key));
}

export function faultAbout(entry: Entry, message: string, key?: string): PlacedFault {
  return { at: entry.at(key), text: `${entry.label}: ${message}` };
}

/** `heartbeat.toml:14: check "backup": …`, at the line of the key if one is given. */
export function sayAbout(entry: Entry, message: string, key?: string): string {
  return describeFault(faultAbout(entry, message, key));
}

export function readDocuments(sources: Source[], errors: Fault[]): Document {
  const document: Document = {
    settings: [],
    defaults: [],
    rota: [],
    checks: [],
    services: [],
    channels: [],
    pages: [],
    agents: [],
  };
  for (const source of sources) {
    try {
      addSource(document, source, errors);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      errors.push(...faultsIn(error));
    }
  }
  return document;
}

function addSource(document: Document, source: Source, errors: Fault[]): void {
  const parsed = parseToml(source.path, tomlOf(source));
  const lineOf = lineFinder(() => tomlOf(source));
  const entry = (table: Table, label: string, ...path: (string | number)[]): Entry => ({
    table,
    source,
    label,
    isChannel: path[0] === "channels",
    at: (...keys) => ({ path: source.path, line: lineOf([...path, ...keys.filter((key) => key !== undefined)]) }),
  });

  /** Returns what is wrong with a top-level key, if anything is. */
  const add = (key: string, value: unknown): string | undefined => {
    if (key === "settings" || key === "defaults" || key === "rota") {
      if (!isTable(value)) return `write [${key}], with single brackets`;
      document[key].push(entry(value, key, key));
    } else if (key === "checks" || key === "services" || key === "channels" || key === "pages") {
      if (!Array.isArray(value) || !value.every(isTable))
        return `write [[${key}]], with double brackets, above each ${LISTS[key]}`;
      for (const [index, table] of value.entries()) {
        const name = key === "pages" ? table.title : (table.name ?? (key === "channels" ? table.type : undefined));
        const label = `${LISTS[key]} ${typeof name === "string" ? JSON.stringify(name) : index + 1}`;
        document[key].push(entry(table, label, key, index));
      }
    } else if (key === "agents") {
      if (!isTable(value) || !Object.values(value).every(isTable))
        return "write [agents.<id>], such as [agents.main], above each agent";
      for (const [id, table] of Object.entries(value))
        document.agents.push([id, entry(table as Table, `agent "${id}"`, key, id)]);
    } else if ([value].flat().some(isTable)) return `unknown table "${key}".${didYouMean(key, Object.keys(document))}`;
    else return `the key "${key}" is not in a table. Put it under one, such as [settings]`;
    return undefined;
  };

  for (const [key, value] of Object.entries(parsed)) {
    const fault = add(key, value);
    if (fault) errors.push({ at: { path: source.path, line: lineOf([key]) }, text: fault });
  }
}
