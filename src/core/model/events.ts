/** What the log holds. The schema is the stored form. */
import * as v from "valibot";
import { Trouble } from "./incident.ts";
import { Notice } from "./notice.ts";
import type { Run } from "./run.ts";
import { text, time } from "./stored-fields.ts";

/** An id, and the name that it had then. */
const subject = { service: text, name: text };
/** Absent where it is for all services. */
const anySubject = { service: v.optional(text), name: v.optional(text) };

/** A stretch in which a service was not known to be ok. Uptime is made of these. */
export const Span = v.object({
  ...subject,
  incident: v.optional(text),
  /** `maintenance` is a part of an incident that is no downtime. */
  status: v.picklist(["degraded", "failed", "unwatched", "maintenance"]),
  since: time,
  until: time,
  message: text,
  /** As the state had it then, so that the past outlasts the state. */
  watchedSince: v.optional(time),
});
export type Span = v.InferOutput<typeof Span>;

export const Event = v.variant("kind", [
  /** It is logged when it ends. */
  v.object({ kind: v.literal("span"), at: time, ...Span.entries }),
  /** A notice as it arose, or as `channel` accepted it. */
  v.object({
    kind: v.literal("notice"),
    at: time,
    notice: Notice,
    channel: v.optional(text),
    /** As it arose: for each channel, the `UnsentReason` that applies unless a later event shows it accepted. */
    unsentReasons: v.optional(v.array(v.object({ channel: text, reason: text }))),
  }),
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

export type EventOf<Kind extends Event["kind"]> = Extract<Event, { kind: Kind }>;

export function ofKind<Kind extends Event["kind"]>(kind: Kind, events: Event[]): EventOf<Kind>[] {
  return events.filter((event): event is EventOf<Kind> => event.kind === kind);
}

/** As much of a transaction as logging takes. */
interface Logger {
  journal: { events: Event[] };
  now: number;
}

/** The event reaches the log only if the transaction is saved. */
export function logEvent({ journal }: Logger, event: Event): void {
  journal.events.push(event);
}

export function logNotice(tx: Logger, notice: Notice, channel?: string): void {
  logEvent(tx, { kind: "notice", at: tx.now, notice, channel });
}

export function logSpans(tx: Logger, spans: Span[]): void {
  for (const span of spans) logEvent(tx, spanEvent(span));
}

export function spanEvent(span: Span): Event {
  return { ...span, kind: "span", at: span.until };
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
  tx: Logger,
  services: { id?: string; name?: string }[],
  hold: Omit<Hold, "at" | "service" | "name">,
): void {
  for (const { id, name } of services.length > 0 ? services : [{}])
    logEvent(tx, { ...hold, at: tx.now, service: id, name });
}
