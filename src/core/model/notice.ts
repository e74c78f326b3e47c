import * as v from "valibot";
import { Instant } from "./instant.ts";
import { STATUSES } from "./result.ts";

/** The names under which PagerDuty or Alertmanager knows an incident. */
export const Alias = v.object({ host: v.string(), name: v.string(), labels: v.record(v.string(), v.string()) });
export type Alias = v.InferOutput<typeof Alias>;

/** The latest attempt of `on_fail`. */
const ActionReport = v.object({
  command: v.string(),
  number: v.number(),
  limit: v.object({ count: v.number(), span: v.number() }),
  at: Instant,
  /** Who asked for it, and whether with `heartbeat fix`. */
  by: v.optional(v.string()),
  byHand: v.optional(v.boolean()),
  /** Absent while it runs. */
  outcome: v.optional(v.string()),
  /** Set while the limit allows no further attempt. */
  pausedUntil: v.optional(Instant),
  /** Set in the one alert that tells a channel that `on_fail` has given up. */
  gaveUpAt: v.optional(Instant),
});
export type ActionReport = v.InferOutput<typeof ActionReport>;

type HeldNotes = readonly { readonly name: string; readonly note: string }[];

/** One alert, all-clear or piece of news. It has a schema because queued news is stored. */
export const Notice = v.object({
  /** The same each time that this notice is tried. */
  id: v.string(),
  /** Shared by a failure and its recovery. News has none. */
  incident: v.optional(v.string()),
  kind: v.picklist(["failing", "reminder", "flapping", "recovered", "missed", "news", "acknowledged"]),
  name: v.string(),
  /** As it is now; for `missed`, as it was. */
  status: v.picklist(STATUSES),
  message: v.string(),
  since: Instant,
  /** For news that was asked for at a set time: that time. */
  due: v.optional(Instant),
  /** Where the incident was only degraded at first: when it became a failure. */
  failedSince: v.optional(Instant),
  /** For a pager that has the incident open: it is worse or no longer acknowledged, so someone is to be paged again. */
  replaces: v.optional(v.boolean()),
  /** For `flapping`: until when further changes are held back. */
  dampedUntil: v.optional(Instant),
  /** When it was over, for `recovered` and `missed`. */
  until: v.optional(Instant),
  /** How many incidents a `missed` stands for, or a `recovered` if several. */
  count: v.optional(v.number()),
  /** How long the trouble lasted, where that is not all the time from `since` to `until`. */
  duration: v.optional(v.number()),
  /** It is over only in that the service is no longer watched. */
  unwatched: v.optional(v.boolean()),
  /** The services whose notices are held because they depend on this one. */
  holding: v.optional(v.array(v.string()) as v.GenericSchema<readonly string[]>),
  /** For `acknowledged`, whose message is the note. For a reminder: the acknowledgement that has ended. */
  ack: v.optional(v.object({ by: v.optional(v.string()), until: v.optional(Instant) })),
  action: v.optional(ActionReport),
  /** Why `on_fail` does not run on this failure. */
  notActing: v.optional(v.string()),
  /** The notes of the services in `holding`. */
  heldNotes: v.optional(v.array(v.object({ name: v.string(), note: v.string() })) as v.GenericSchema<HeldNotes>),
  note: v.optional(v.string()),
  /** Set if PagerDuty or Alertmanager may already have the incident under these names. */
  alias: v.optional(Alias),
});
export type Notice = v.InferOutput<typeof Notice>;
export type NoticeKind = Notice["kind"];

/**
 * What a channel wants. `messages` are read by people. A `pager` takes a trigger and a resolve for each incident, one
 * request each. A `repeat` channel must hear of every open incident on every run, and does its own pacing.
 */
export type DeliveryStyle = "messages" | "pager" | "repeat";

/** What became of one message to one channel. */
export interface DeliveryResult {
  accepted: Notice[];
  /** The ids that the service gave to the messages, where a reply names one. */
  receipts?: { id: string; notices: Notice[] }[];
  /** Why the rest was not. */
  error?: string;
  /** The service said no, or was never reached. After any other error the message may have arrived all the same. */
  rejected?: boolean;
  /** Trying again soon will not help. */
  permanent?: boolean;
  /** Set where the service objected only to what it was sent: the notices that it refused even one at a time. */
  rejectedNotices?: Notice[];
  /** Milliseconds for which the service asked to be left alone. */
  wait?: number;
  /** What was accepted did not reach everyone: a recipient was refused, or a member of a cluster is down. */
  warning?: string;
}
