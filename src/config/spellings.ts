/**
 * Second spellings, most of them istota's. Only this file knows what they mean. An entry's table stays as it was written,
 * so that errors, `get` and `update` show the user's own keys.
 */
import * as v from "valibot";
import { type Keys, list, number, optional, parsed, text } from "../schema/fields.ts";
import type { Fault } from "../text/faults.ts";
import { isTable, type Table } from "../text/json.ts";
import { MINUTE, SECOND } from "../time/duration.ts";
import { type Entry, faultAbout } from "./document.ts";

const minutes = number("How often the check runs, in minutes. 0 means on every run.");
const seconds = number("The same as tick, in seconds.", { min: 1 });

/** Each field gives a value of the key that it means. */
const SPELLINGS = [
  { key: "channel", means: "channels", field: optional(list(text("The same as channels."))) },
  { key: "interval_minutes", means: "every", field: optional(parsed(minutes, (count) => count * MINUTE)) },
  { key: "heartbeat_check_interval", means: "tick", field: optional(parsed(seconds, (count) => count * SECOND)) },
];

/** Adds the second spellings of these keys. The type lacks them, since no value is given under one. */
export function withSpellings<K extends Keys>(keys: K): K {
  const own = SPELLINGS.filter(({ means }) => Object.hasOwn(keys, means));
  return { ...keys, ...Object.fromEntries(own.map(({ key, field }) => [key, field])) };
}

/** It goes by the field, since a type may have a key of the same name, as a chat has its `channel`. */
export function meaningOf(key: string, field: v.GenericSchema): string {
  return SPELLINGS.find((spelling) => spelling.field === field)?.means ?? key;
}

export function spellingsOf(key: string): string[] {
  return [key, ...SPELLINGS.filter(({ means }) => means === key).map((spelling) => spelling.key)];
}

/** The key as the user wrote it, for a message. */
export function asWritten({ table, writtenAs }: Entry, key: string): string {
  return writtenAs?.[key] ?? spellingsOf(key).find((spelling) => Object.hasOwn(table, spelling)) ?? key;
}

export const CONFIG_TABLE = {
  config: optional(v.pipe(v.looseObject({}), v.description("Another place for the keys of the check's type."))),
};

/** A type's keys may stand in `[checks.config]`. */
export function liftConfig(entry: Entry, errors: Fault[]): Entry {
  if (!isTable(entry.table.config)) return entry;
  const { config, ...flat } = entry.table as { config: Table };
  for (const key of Object.keys(config)) {
    if (Object.hasOwn(flat, key)) errors.push(faultAbout(entry, `"${key}" is set twice, once in [checks.config]`, key));
  }
  const at: Entry["at"] = (key) => {
    if (key === undefined) return entry.at();
    return Object.hasOwn(flat, key) ? entry.at(key) : entry.at("config", key);
  };
  return { ...entry, table: { ...flat, ...config }, at };
}

export const STATUS_PAGE = { status_page: optional(text("Where each run writes the HTML status page.")) };

/** `status_page` in `[settings]` is a `[[pages]]` of everything. */
export function impliedPages(settings: Entry, details: boolean): Entry[] {
  const { status_page: file } = settings.table;
  if (file === undefined) return [];
  const at: Entry["at"] = () => settings.at("status_page");
  return [{ ...settings, table: { file, details }, writtenAs: { file: "status_page" }, at }];
}
