/** What an importer makes of another monitor's config: our tables, and a list of all that differs. */
import { InputError } from "../../text/errors.ts";
import { mapStrings, type Table } from "../../text/json.ts";
import { uniqueName } from "../../text/text.ts";
import { formatDuration, MINUTE } from "../../time/duration.ts";

export interface Origin {
  file: string;
  line: number;
  text: string;
}

export interface Left extends Origin {
  reason: string;
  /** It is in the config, with another meaning. */
  carried: boolean;
}

export interface Block {
  kind: "checks" | "services" | "channels";
  name: string;
  table: Table;
  from: Origin;
  /** Its heading on the status page. */
  group?: string;
  dependsOn?: Block[];
  /** Without it, every channel. One that could not be carried over is `undefined`. */
  channels?: (Block | undefined)[];
}

export interface Draft {
  blocks: Block[];
  left: Left[];
  /** In lower case, with those of the present config. */
  names: Set<string>;
  pageTitle?: string;
}

export const MAX_NESTING = 32;

export function addBlock(draft: Draft, kind: Block["kind"], wanted: string, table: Table, from: Origin): Block {
  const stem = wanted
    .normalize()
    .replace(/[^\p{L}\p{M}\p{N}_.]+/gu, "-")
    .replace(/^[-_.]+|-+$/g, "");
  const short = [...stem].slice(0, 48).join("") || "unnamed";
  const name = uniqueName(short, (other) => draft.names.has(other.toLowerCase()));
  draft.names.add(name.toLowerCase());
  const block = { kind, name, table, from };
  draft.blocks.push(block);
  return block;
}

export function leave(draft: Draft, from: Origin, reason: string): void {
  draft.left.push({ ...from, reason, carried: false });
}

export function differs(draft: Draft, from: Origin, reason: string): void {
  draft.left.push({ ...from, reason, carried: true });
}

/** Gives up on one part, for `attempt` to list. */
export function cannot(reason: string): never {
  throw new InputError(reason);
}

export function attempt<T>(draft: Draft, from: Origin, translate: () => T): T | undefined {
  try {
    return translate();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    leave(draft, from, error.message);
    return undefined;
  }
}

export function duration(ms: number): string {
  return formatDuration(ms, 4).replaceAll(" ", "").replace("min", "m");
}

export function interval(draft: Draft, from: Origin, ms: number): string {
  if (ms < MINUTE) differs(draft, from, `it runs once a minute, unless you set tick = "${duration(ms)}" in [settings]`);
  return duration(ms);
}

/** For a tool that has no variables: its `${…}` is text. */
export function withoutVariables(table: Table): Table {
  const isShell = /^(command|on_fail|title|note)$/;
  return mapStrings(table, (text, key) => (isShell.test(key) ? text : text.replace(/\$\{\w+\}/g, "$$$&")));
}

/** The `expected_status` for the codes that pass, with whole classes as such. */
export function statusesWhere(passes: (code: number) => boolean): (string | number)[] {
  return [2, 3, 4, 5].flatMap((hundred): (string | number)[] => {
    const codes = Array.from({ length: 100 }, (_, index) => hundred * 100 + index).filter(passes);
    return codes.length === 100 ? [`${hundred}xx`] : codes;
  });
}

export function compare(value: number, operator: string, limit: number): boolean {
  if (operator === "!=") return value !== limit;
  return value === limit ? operator.includes("=") : operator.startsWith(value < limit ? "<" : ">");
}

export function notMatching(pattern: string): string {
  return `matches:^(?![\\s\\S]*(?:${pattern}))`;
}

export const WEEKDAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];

/** "23:00-01:00", from a time of day and a length of under a day. */
export function hoursFrom(start: string, length: number): string {
  const [, hour, minute] = /^(\d\d?):(\d\d)/.exec(start) ?? cannot(`"${start}" is not a time of day`);
  if (length >= 24 * 60 * MINUTE) cannot("a window must be shorter than a day. Use heartbeat maintenance");
  const from = (Number(hour) * 60 + Number(minute)) * MINUTE;
  return [from, from + length].map((time) => new Date(time).toISOString().slice(11, 16)).join("-");
}
