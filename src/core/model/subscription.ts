/** The stored form of what one channel was told about one service. */

import * as v from "valibot";
import { Ending, Trouble } from "./incident.ts";
import { Alias } from "./notice.ts";
import { count, flag, listOf, text, time } from "./stored-fields.ts";

/** The last alert that a channel accepted. */
const LastAlert = v.object({
  /** The id, name and start under which the channel knows the trouble. */
  incident: text,
  name: text,
  since: time,
  /** The incident that the alert described. A later one than `incident`, where no all-clear came between. */
  about: text,
  kind: v.picklist(["failing", "reminder", "flapping"]),
  status: Trouble,
  /** The start of the cooldown. */
  at: time,
  reminders: count,
  /** When the channel was last told that degraded had become failed. */
  worsenedAt: v.optional(time),
  /** Set where later incidents have ended too, and are told as missed. */
  ending: v.optional(Ending),
  /** The incidents that have ended since `since`, and their lengths added up. */
  ended: v.optional(v.object({ count, duration: count })),
  /** The serials of what the channel knows of: items, and a giving up. Absent where release 1 sent the alert. */
  items: v.optional(listOf(count)),
});
export type LastAlert = Readonly<v.InferOutput<typeof LastAlert>>;

/** Incidents that ended before a channel had heard of them. `incident`, `status` and `message` are the latest's. */
const Missed = v.object({
  incident: text,
  status: Trouble,
  message: text,
  count,
  since: time,
  until: time,
  /** Their lengths added up, and the latest's share of that. */
  duration: v.optional(count),
  latestDuration: v.optional(count),
  unwatched: flag,
  /** Set where the latest did not end, but eased to degraded: its revision then. */
  easedIn: v.optional(count),
  /** For a pager: no run saw it open, or quiet hours held it, so its trigger is still to be sent. */
  needsTrigger: flag,
});
export type Missed = Readonly<v.InferOutput<typeof Missed>>;

const inEveryPhase = {
  channel: text,
  /** The open incident, if it should have reached this channel and has not. */
  owed: v.optional(v.object({ incident: text, status: Trouble, message: text, needsTrigger: flag })),
  missed: v.optional(Missed),
  /** When it last accepted a `missed`. */
  missedAt: v.optional(time),
  /** The serial of the last acknowledgement that it was told of, for the alert that it has open. */
  ackTold: v.optional(count),
  /** Kept while PagerDuty or Alertmanager may have an incident open. */
  alias: v.optional(Alias),
};

/** Where one channel stands on one service. notify/subscription.ts has the phases, and makes every change. */
export const Subscription = v.variant("phase", [
  v.object({ ...inEveryPhase, phase: v.literal("untold"), lastAlert: v.optional(v.never()) }),
  v.object({ ...inEveryPhase, phase: v.picklist(["alerted", "cleared", "lapsed"]), lastAlert: LastAlert }),
  v.object({ ...inEveryPhase, phase: v.literal("clearing"), lastAlert: LastAlert, unanswered: count }),
]);
export type Subscription = Readonly<v.InferOutput<typeof Subscription>>;
