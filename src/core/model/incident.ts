/** The stored form of an incident, of its items and of its end. */

import * as v from "valibot";
import { count, flag, listOf, text, time } from "./stored-fields.ts";

export const Trouble = v.picklist(["degraded", "failed"]);
export type Trouble = v.InferOutput<typeof Trouble>;

/** Someone is on it. One that has run out is kept, so read it with `ackOn`. */
const Ack = v.object({
  at: time,
  note: v.optional(text),
  by: v.optional(text),
  until: v.optional(time),
  /** A channel knows the acknowledgement by it. One without it is not announced. */
  serial: v.optional(count),
  /** The pager in which it was made, if that ends it at `until` and pages again by itself. */
  lapsesIn: v.optional(text),
});
export type Ack = v.InferOutput<typeof Ack>;

/** Who asked for `on_fail`, and the channel that is to hear how it ended. */
export const FixRequest = v.object({ by: text, channel: v.optional(text) });
export type FixRequest = v.InferOutput<typeof FixRequest>;

export const Incident = v.object({
  id: text,
  since: time,
  status: Trouble,
  statusSince: time,
  /** The start of the run in which it opened, or last gained an item. */
  raisedAt: v.optional(time),
  /** Under a rota: when it first called for an answer, or did so again by getting worse after one. */
  calledAt: v.optional(time),
  /** How often its status or its cause has changed. It keeps the ids of its notices apart. */
  revision: count,
  message: text,
  /** Its `trigger = "failed"` has fired. */
  diagnosed: flag,
  /** `on_fail` gave up on it. A channel knows of that by the serial, as it does of an item. */
  gaveUp: v.optional(v.object({ at: time, serial: count })),
  /** The serials of its latest alerts that can be answered, and of the last before it got worse. */
  offers: v.optional(listOf(count)),
  outdatedOffer: v.optional(count),
  /** The acknowledgements in a pager that have been seen. */
  pagerAcks: v.optional(listOf(text)),
  /** Channels that it is about, and that are therefore not told. */
  except: v.optional(listOf(text)),
  /** It ends when the incident gets worse or gains an item. */
  ack: v.optional(Ack),
  ackWithdrawnAt: v.optional(time),
  /** Until a run takes it up. */
  fixRequest: v.optional(FixRequest),
});
export type Incident = v.InferOutput<typeof Incident>;

/** The latest stretch of trouble that is over. incidents/escalation.ts has the rules. */
export const Spell = v.object({
  until: time,
  length: count,
  /** What the escalation clock showed at its end. */
  age: count,
});
export type Spell = v.InferOutput<typeof Spell>;

/** An item of a service's results, at one level of trouble. incidents/items.ts has the rules. */
export const TrackedItem = v.object({
  key: text,
  status: Trouble,
  message: text,
  /** Stays the same for as long as the item is remembered. A channel knows the item by it. */
  serial: count,
  goneAt: v.optional(time),
});
export type TrackedItem = Readonly<v.InferOutput<typeof TrackedItem>>;

/** `unwatched` is an end that is no recovery: the service was removed or turned off. */
export const Ending = v.object({ incident: text, at: time, message: text, unwatched: flag });
export type Ending = v.InferOutput<typeof Ending>;
