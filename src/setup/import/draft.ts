/** What an importer makes of another monitor's config: our tables, and a list of all that differs. */

import { reading } from "../../config/sources.ts";
import { refuse } from "../../schema/fields.ts";
import { readTextSync } from "../../system/files.ts";
import { InputError } from "../../text/errors.ts";
import type { Table } from "../../text/json.ts";
import { LIMITS } from "../../text/limits.ts";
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

/** Lists a part as carried over with another meaning. */
export type Differs = (reason: string) => void;

export const MAX_NESTING = 32;

/** Its name is made valid and free. */
export function addBlock(draft: Draft, wanted: Block): Block {
  const words = wanted.name.normalize().replace(/[^\p{L}\p{M}\p{N}_.]+/gu, "-");
  const short = [...words.replace(/^[-_.]+|-+$/g, "")].slice(0, 48).join("") || "unnamed";
  const block = { ...wanted, name: uniqueName(short, (other) => draft.names.has(other.toLowerCase())) };
  draft.names.add(block.name.toLowerCase());
  draft.blocks.push(block);
  return block;
}

/** For a tool whose names are free text: one that had to change is kept as the title. */
export function addTitled(draft: Draft, wanted: Block, title = wanted.name): Block {
  const block = addBlock(draft, wanted);
  if (block.name !== title) block.table.title = title;
  return block;
}

/** What other tools check along with a URL is a check of its own here. There is none unless the URL is https. */
export function addCertificateCheck(draft: Draft, main: Block, keys: Table): Block | undefined {
  const [, host, port = 443] = /^https:\/\/(?:[^/]*@)?(\[.*?\]|[^/:?#]+)(?::(\d+))?/.exec(String(main.table.url)) ?? [];
  if (!host) return undefined;
  const table = { type: "tls-expiry", host, port: Number(port), ...keys };
  return addBlock(draft, { ...main, name: `${main.name}-certificate`, table, group: undefined, dependsOn: [main] });
}

/** What stands before the host in a URL. */
export function loginOf(user: unknown, password: unknown): string {
  return user ? `${encodeURIComponent(String(user))}:${encodeURIComponent(String(password ?? ""))}@` : "";
}

export function smtpUrl(host: unknown, port: unknown, isSecure: unknown = port === "465"): string {
  return `${isSecure ? "smtps" : "smtp"}://${host}:${port}`;
}

export function leave(draft: Draft, from: Origin, reason: string): void {
  draft.left.push({ ...from, reason, carried: false });
}

export function differs(draft: Draft, from: Origin, reason: string): void {
  draft.left.push({ ...from, reason, carried: true });
}

/** Lists a part as left out if `translate` refuses it. */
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

export const WEEKDAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];

/** "23:00-01:00", from a time of day and a length of under a day. */
export function hoursFrom(start: string, length: number): string {
  const [, hour, minute] = /^(\d\d?):(\d\d)/.exec(start) ?? refuse(`"${start}" is not a time of day`);
  if (length >= 24 * 60 * MINUTE) refuse("a window must be shorter than a day. Use heartbeat maintenance");
  const from = (Number(hour) * 60 + Number(minute)) * MINUTE;
  return [from, from + length].map((time) => new Date(time).toISOString().slice(11, 16)).join("-");
}

const ENCRYPTED =
  /ENC\[AES256_GCM,|^\$ANSIBLE_VAULT;|^-----BEGIN (AGE|PGP) |^age-encryption\.org|^.GITCRYPT|^Salted__/m;

/** The text of another monitor's config file. */
export function readSource(file: string): string {
  const text = reading(file, () => readTextSync(file, LIMITS.config));
  if (ENCRYPTED.test(text)) throw new InputError(`${file} is encrypted. Decrypt it, and import the result`);
  if (text.includes("\0")) throw new InputError(`${file} is not text. If it is encrypted or packed, undo that first`);
  return text.replace(/\r\n?/g, "\n");
}
