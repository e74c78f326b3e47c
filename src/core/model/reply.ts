/** What people answer to an alert, and the stored form of what is needed to act on each answer once. */

import * as v from "valibot";
import { InputError } from "../../text/errors.ts";
import { parseDuration } from "../../time/duration.ts";
import { count, listOf, text, time } from "./stored-fields.ts";

/** One message that can be answered. Each alert in it has a serial, which its incident keeps in `offers`. */
export const Ticket = v.object({
  channel: text,
  first: count,
  last: count,
  at: time,
  /** The names in it, for an answer that comes when the incidents are gone. */
  about: text,
});
export type Ticket = Readonly<v.InferOutput<typeof Ticket>>;

export const ReplyState = v.object({
  /** Signs the buttons. */
  key: v.optional(text),
  /** The buttons that have acted. Those up to the serial `forgotten` count as used too. */
  used: v.optional(listOf(v.object({ first: count, words: text }))),
  forgotten: v.optional(count),
  /** The latest messages that are answered in words, by the id that their service gave them. */
  sent: v.optional(listOf(v.object({ receipt: text, ticket: Ticket }))),
  /** Each place that is polled: how far it has been read, and how many polls in a row have failed. */
  sources: v.optional(
    listOf(v.object({ id: text, cursor: v.optional(text), failures: count, error: v.optional(text) })),
  ),
});
export type ReplyState = v.InferOutput<typeof ReplyState>;

export type Command = { verb: "ack" | "recheck" | "fix"; length?: number } | { verb: "mute"; length: number };

/** What a channel has heard, before it is known to be about anything. */
export type Heard =
  | { kind: "button"; body: string; at?: number }
  | { kind: "words"; words: string; receipt: string; by?: string; at?: number }
  /** A pager's own acknowledgement. `id` tells it from the next. `isEcho` means that no person made it there. */
  | { kind: "ack"; incident: string; id: string; by?: string; until?: number; isEcho: boolean };

/** An incident that a pager has open, and the names under which it has it. */
export interface Paged {
  incident: string;
  host: string;
  name: string;
}

/** Reads "ack", "ack 2h", "mute 2h", "recheck" or "fix". */
export function parseCommand(words: string): Command | undefined {
  const [, verb, rest] = /^(ack|mute|recheck|fix)(?:\s+(.{1,20}?))?[.!]?$/.exec(words.trim().toLowerCase()) ?? [];
  if (rest === undefined) return verb === "ack" || verb === "recheck" || verb === "fix" ? { verb } : undefined;
  if (verb !== "ack" && verb !== "mute") return undefined;
  try {
    const length = parseDuration(rest);
    return length > 0 ? { verb, length } : undefined;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
