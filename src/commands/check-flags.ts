/** The flags with which `create` and `update` set a check's keys. */
import * as v from "valibot";
import { CHECK_TYPES } from "../checks/index.ts";
import { COMMON_KEYS } from "../config/keys.ts";
import { parseToml } from "../config/toml.ts";
import { type Keys, list, parsed, text } from "../schema/fields.ts";
import { InputError } from "../text/errors.ts";
import { isTable, type Table } from "../text/json.ts";
import type { Invocation } from "./command.ts";

const ALL_KEYS: Keys[] = [COMMON_KEYS, ...CHECK_TYPES.map(({ keys }) => keys)];
const word = text("");

export const CHECK_FLAGS = {
  type: {
    usage: "--type <type>",
    help: "the type of check, such as url-health or shell-command",
    field: word,
    choices: CHECK_TYPES.map(({ type }) => type),
  },
  set: {
    usage: "--set <key=value>",
    help: "any key of a check, as in the config; may be repeated",
    field: list(parsed(word, splitSetting)),
    repeats: true,
  },
  every: { usage: "--every <duration>", help: "how often it runs, such as 5m", field: word },
  schedule: { usage: "--schedule <cron>", help: 'when it runs, such as "0 8 * * *"', field: word },
  at: {
    usage: "--at <time>",
    help: 'run it only once, at a time such as 15:00, 20m, "tomorrow 09:00" or "2031-04-05 15:00"',
    field: word,
  },
  trigger: {
    usage: "--trigger <when>",
    help: 'when to send its value to you or its agent: always, non-empty, changed, failed, or a condition such as "> 5"',
    field: word,
    choices: ["always", "non-empty", "changed", "failed"],
  },
  agent: { usage: "--agent <id>", help: "the agent to call when the trigger fires", field: word },
  prompt: { usage: "--prompt <text>", help: "your instructions to that agent", field: word },
};

type CheckFlags = Invocation<typeof CHECK_FLAGS>["flags"];

/** The keys that the flags change. `headers.Accept` is one entry of a table, whose others are those of `before`. */
export function readChanges(flags: CheckFlags, before: Table = {}, unset: string[] = []): Table {
  const { type, set = [], every, schedule, at, trigger, agent, prompt } = flags;
  const changes = new Map<string, unknown>();
  const change = (path: string, value: string | undefined): void => {
    const [, key = path, entry] = /^([^.]+)\.(.+)$/s.exec(path) ?? [];
    const table = changes.get(key) ?? before[key];
    if (value === undefined && !Object.hasOwn(entry === undefined ? before : Object(table), entry ?? key))
      throw new InputError(`the check has no "${path}" to unset`);
    if (entry === undefined) changes.set(key, value === undefined ? undefined : readValue(key, value));
    else changes.set(key, { ...(isTable(table) && table), [entry]: value });
  };
  for (const path of unset) change(path, undefined);
  if (type !== undefined) change("type", type);
  for (const [path, value] of set) change(path, value);
  for (const [key, value] of Object.entries({ every, schedule, at, trigger, agent, prompt }))
    if (value !== undefined) change(key, value);
  return Object.fromEntries(changes);
}

function splitSetting(setting: string): [key: string, value: string] {
  const [, key, value] = /^\s*([^=]+?)\s*=(.*)$/s.exec(setting) ?? [];
  if (key === undefined || value === undefined) throw new InputError("must be key=value, such as --set port=5432");
  return [key, value];
}

/** A shell has only text. It is read as TOML where the key wants that: `urgent=true` is a flag, `command=true` is not. */
function readValue(key: string, written: string): unknown {
  const value = asToml(written);
  const isExact = Array.isArray(value) || isTable(value) || (typeof value !== "string" && `${value}` === written);
  const fields = ALL_KEYS.flatMap((keys) => (Object.hasOwn(keys, key) && keys[key]) || []);
  const fits = (candidate: unknown): boolean => fields.some((field) => v.is(field, candidate));
  // Where neither fits, the error of a key that takes only text is about the text.
  const takesOnlyText = fields.every((field) => v.safeParse(field, value).issues?.[0].type === "string");
  return value !== undefined && isExact && !takesOnlyText && (fits(value) || !fits(written)) ? value : written;
}

function asToml(written: string): unknown {
  try {
    return parseToml("", `value = ${written}`).value;
  } catch {
    return undefined;
  }
}
