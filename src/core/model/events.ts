/** What the log holds, apart from notices and spans. The schema is the stored form. */
import * as v from "valibot";
import { Trouble } from "./incident.ts";
import type { Run } from "./run.ts";
import { text, time } from "./stored-fields.ts";

/** An id, and the name that it had then. */
const subject = { service: text, name: text };
/** Absent where it is for all services. */
const anySubject = { service: v.optional(text), name: v.optional(text) };

export const Event = v.variant("kind", [
  /** `at` is the time of the first result that showed it. */
  v.object({ kind: Trouble, at: time, ...subject, incident: text, message: text }),
  v.object({
    kind: v.literal("recovered"),
    at: time,
    ...subject,
    incident: text,
    message: text,
    since: time,
    /** It was not seen to work again: it is no longer watched. */
    unwatched: v.optional(v.boolean()),
  }),
  v.object({ kind: v.literal("reply"), at: time, ...subject, message: text }),
  v.object({ kind: v.literal("attempt"), at: time, ...subject, message: text, output: v.optional(text) }),
  v.object({
    kind: v.picklist(["ack", "mute", "maintenance"]),
    at: time,
    ...anySubject,
    /** It was ended by hand, or with its command. */
    lifted: v.optional(v.boolean()),
    since: v.optional(time),
    until: v.optional(time),
    note: v.optional(text),
    by: v.optional(text),
  }),
  /** A channel has come on duty. */
  v.object({ kind: v.literal("oncall"), at: time, ...anySubject, channel: text, until: time, swap: v.boolean() }),
  /** It has been watched from `since` on. If `unwatched`, it was now turned off or went. */
  v.object({ kind: v.picklist(["watched", "unwatched"]), at: time, ...subject, since: time }),
  /** Runs came steadily from `since` until `at`. A gap is the time between two of these. */
  v.object({ kind: v.literal("runs"), at: time, since: time }),
]);
export type Event = v.InferOutput<typeof Event>;

/** The event reaches the log only if the transaction is saved. */
export function logEvent({ journal }: { journal: { events: Event[] } }, event: Event): void {
  journal.events.push(event);
}

export function attemptEvent(
  service: string,
  name: string,
  { at, number, outcome, command, evidence }: Extract<Run, { kind: "attempt" }>,
  which = `attempt ${number}`,
): Event {
  const output = Object.values(evidence ?? {}).join("\n");
  return { kind: "attempt", at, service, name, message: `${which}: ${outcome} (${command})`, output };
}

type Hold = Extract<Event, { lifted?: boolean }>;

/** One event for each of the services. With none, one for all. */
export function logHold(
  tx: { journal: { events: Event[] }; now: number },
  services: { id?: string; name?: string }[],
  hold: Omit<Hold, "at" | "service" | "name">,
): void {
  for (const { id, name } of services.length > 0 ? services : [{}])
    logEvent(tx, { ...hold, at: tx.now, service: id, name });
}
