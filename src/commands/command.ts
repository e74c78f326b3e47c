import * as v from "valibot";
import type { Paths } from "../config/load.ts";
import type { Field } from "../schema/fields.ts";
import { print, printError } from "../system/terminal.ts";
import { InputError } from "../text/errors.ts";
import { describeFault, type Fault, faultsIn, placeOfFault } from "../text/faults.ts";
import { toJson } from "../text/json.ts";
import { printable } from "../text/text.ts";

export type Group =
  "Watch" | "Wrap jobs" | "Set up" | "Alerts" | "Manage checks" | "Assistant (agents, calendars, mail)";

export interface Flag<T = unknown> {
  /** As commander takes it: "--max-age <duration>". */
  usage: string;
  help: string;
  /** Reads its value, by the same rules as a config key. Without one it is a switch. */
  field?: Field<T>;
  /** The environment variable that stands in for it. */
  variable?: string;
  /** It may be given many times, and its field gets the list. */
  repeats?: boolean;
  /** What a shell may complete it to. */
  choices?: readonly string[];
}

/** Keyed as commander names them: `maxAge` for `--max-age`. */
type Flags = Record<string, Flag>;

/** The flags that every command takes. */
export const PATH_FLAGS: Flag[] = [
  { usage: "--config <file>", help: "the config (default: $HEARTBEAT_CONFIG, or ~/.config/heartbeat/heartbeat.toml)" },
  {
    usage: "--dir <folder>",
    help: "where records and state are kept (default: $HEARTBEAT_DIR, dir in [settings], or ~/.heartbeats)",
  },
];

export interface Invocation<F extends Flags> {
  /** The words that are no flags. */
  args: string[];
  flags: { [K in keyof F]?: F[K] extends { field: Field<infer T> } ? T : boolean };
  /** For a command that `mayWrap`: the words after `--`. */
  job: string[];
  /** For a command that wraps a job: what is wrong with its flags. It runs without those. */
  mistakes: string[];
  /** Reading it throws where the folder cannot be worked out, as without a home. */
  paths: Paths;
  json: boolean;
}

export interface Command<F extends Flags = Flags> {
  name: string;
  /** As commander takes them: "<name>", "[names...]". */
  args?: string;
  group: Group;
  summary: string;
  /** Whole command lines. */
  examples: string[];
  flags?: F;
  /** It takes `--json`. */
  reports?: boolean;
  /** Its arguments end with another program's, whose flags are not ours. */
  wraps?: boolean;
  /** Its own arguments may be followed by `--` and another program's. */
  mayWrap?: boolean;
  /** Resolves to the exit code. An `InputError` is exit 2, and any other error exit 1. */
  run(invocation: Invocation<F>): number | Promise<number>;
}

export function defineCommand<const F extends Flags>(command: Command<F>): Command<F> {
  return command;
}

/** "--max-age". */
export function flagName({ usage }: Flag): string {
  return usage.replace(/ .*/, "");
}

export function readFlag<T>(flag: Flag<T>, given: unknown): unknown {
  const { field } = flag;
  if (!field || given === undefined) return given;
  const parsed = v.safeParse(field, given);
  if (parsed.success) return parsed.output;
  throw new InputError(`${flagName(flag)} ${parsed.issues[0].message}`);
}

/** For a command that has `--format` beside `--json`. */
export function chooseFormat<F extends string>(format: F | undefined, json: boolean): F | "json" | "table" {
  if (json && format !== undefined && format !== "json")
    throw new InputError(`--json cannot be used with --format ${format}`);
  return format ?? (json ? "json" : "table");
}

export function printJson(value: unknown): void {
  print(toJson(value, 2));
}

/** Errors and warnings go to stderr. One that names its file and line starts with them, as editors expect. */
export function complain(faults: Fault | Fault[]): void {
  for (const fault of [faults].flat()) {
    const hasLine = placeOfFault(fault)?.line !== undefined;
    for (const [index, line] of printable(describeFault(fault)).split("\n").entries())
      printError(hasLine && index === 0 ? line : `heartbeat: ${line}`);
  }
}

/** Of a config's several faults, only the first is marked as a warning. */
export function warnOf(what: unknown): void {
  complain(faultsIn(what).map((fault, index) => (index === 0 ? `warning: ${describeFault(fault)}` : fault)));
}
