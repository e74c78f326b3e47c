/** The flags with which `create` and `update` set a check's keys. */
import * as v from "valibot";
import { CHECK_TYPES } from "../checks/index.ts";
import { listCheckTypes } from "../config/checks.ts";
import { COMMON_KEYS } from "../config/keys.ts";
import { parseToml } from "../config/toml.ts";
import { type Keys, parsed, text } from "../schema/fields.ts";
import { InputError } from "../text/errors.ts";
import { isTable, type Table } from "../text/json.ts";
import type { Invocation } from "./command.ts";
import { repeated, valued } from "./flags.ts";

const ALL_KEYS: Keys[] = [COMMON_KEYS, ...CHECK_TYPES.map(({ keys }) => keys)];
const TRIGGERS = ["always", "non-empty", "changed", "failed"];

export const CHECK_FLAGS = {
  type: { ...valued("--type <type>", listCheckTypes()), choices: CHECK_TYPES.map(({ type }) => type) },
  set: repeated("--set <key=value>", "any key of a check, such as port=5432", parsed(text(""), splitSetting)),
  every: valued("--every <duration>", "how often it runs, such as 5m (default: on every run, or 30m for a check-in)"),
  schedule: valued("--schedule <cron>", 'when it runs, such as "0 8 * * *"'),
  at: valued("--at <time>", 'run it only once, at a time such as 15:00, 20m, "tomorrow 09:00" or "2031-04-05 15:00"'),
  trigger: {
    ...valued(
      "--trigger <when>",
      `when to send its value to you or its agent: ${TRIGGERS.join(", ")}, or a test such as "> 5"`,
    ),
    choices: TRIGGERS,
  },
  agent: valued("--agent <id>", "the agent to call when the trigger fires"),
  prompt: valued("--prompt <text>", "your instructions to that agent"),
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
