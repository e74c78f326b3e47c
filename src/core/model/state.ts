/**
 * All that one run hands to the next. The schemas here and in service.ts, incident.ts and subscription.ts are the stored
 * form, and the types follow from them. An optional field may be added freely; any other change needs a migration in
 * store/migrations/. Times are epoch milliseconds.
 */

import * as v from "valibot";
import { Notice } from "./notice.ts";
import { ReplyState } from "./reply.ts";
import { Attempt, Claim, Mute, Outdated, type Service } from "./service.ts";
import { count, flag, listOf, text, time } from "./stored-fields.ts";

/** A period of maintenance that is not in the config. */
const AdHocMaintenance = v.object({
  /** An id. Absent means all. */
  service: v.optional(text),
  since: time,
  /** It ends at this time or with the process `owner`, whichever comes first. */
  until: v.optional(time),
  owner: v.optional(text),
  /** Its start is a time that the user named. */
  planned: flag,
  /** `--end` has been given for it. */
  closed: flag,
  reason: v.optional(text),
  /** For status pages, which never show the reason. */
  announcement: v.optional(text),
});
export type AdHocMaintenance = Readonly<v.InferOutput<typeof AdHocMaintenance>>;

/** A channel owes a delivery that it has not taken. */
const Refusal = v.object({
  error: text,
  /** In how many runs it has refused what it was owed. One in which its config was unusable does not count. */
  runs: count,
  /** The last run in which it did not take what it was owed. */
  run: text,
});

/** A channel has said that trying again soon will not help. */
const BackOff = v.object({
  until: time,
  /** It lasts only while the channel's config has this fingerprint. */
  fingerprint: text,
  /** How many back-offs in a row this is. */
  count,
  /** Which notices do not wait for it, unless their ids are among those `tried`. */
  bypassedBy: v.optional(v.picklist(["urgent", "any"])),
  tried: v.optional(listOf(text)),
});
export type BackOff = v.InferOutput<typeof BackOff>;

export const ChannelState = v.object({
  claim: v.optional(Claim),
  /** The last run that sent it anything. */
  triedIn: v.optional(text),
  /** The end of the time that its last `summary` told of, or when it was given one. */
  summarizedAt: v.optional(time),
  refusal: v.optional(Refusal),
  backOff: v.optional(BackOff),
  /** Whom its last message did not reach, for as long as it has this address. */
  unreached: v.optional(v.object({ warning: text, address: v.optional(text) })),
});
export type ChannelState = v.InferOutput<typeof ChannelState>;

/** One call to an agent, for the service `by`. */
const CallAttempt = v.object({ ...Attempt.entries, by: text, tokens: v.optional(count), cost: v.optional(count) });
export type CallAttempt = Readonly<v.InferOutput<typeof CallAttempt>>;

export const AgentState = v.object({
  /** Its calls of the last two days on which there were any. */
  attempts: listOf(CallAttempt),
  /** When the user was told that a cap was reached: the agent's, or that of the service `of`. */
  capsTold: v.optional(listOf(v.object({ at: time, of: v.optional(text) }))),
  lastSuccess: v.optional(time),
  /** Its latest calls that failed in a row. */
  errors: v.optional(count),
  /** The user has been told that it reports a cost of 0. */
  isFreeTold: flag,
});
export type AgentState = v.InferOutput<typeof AgentState>;

export const News = v.object({
  service: text,
  notice: Notice,
  /** The channels that have yet to accept it. */
  to: listOf(text),
  target: v.optional(text),
  /** It is a diagnosis of this incident, and is dropped when that ends. */
  incident: v.optional(text),
  /** It answers a reply, so no hold delays it. */
  isAnswer: flag,
  outdated: v.optional(Outdated),
  /** Whether any channel has. */
  delivered: flag,
  /** It stands for so many items that a full queue has dropped. */
  dropped: v.optional(count),
});
export type News = v.InferOutput<typeof News>;

/** How a config last reached its channels, so that an edit can be followed. */
const KnownRouting = v.object({
  path: text,
  host: text,
  labels: v.record(text, text),
  channels: listOf(v.object({ name: text, address: v.optional(text) })),
  /** The duty that the log last told of. */
  duty: v.optional(text),
});
export type KnownRouting = v.InferOutput<typeof KnownRouting>;

/** From the last run before a pause in runs to the first after it. */
const Gap = v.object({
  since: time,
  until: time,
  /** The start of the gap before, where runs came for no more than an hour between the two. */
  earlierSince: v.optional(time),
});
export type Gap = v.InferOutput<typeof Gap>;

/** The latest time that the clock may have shown before it was set back, what it showed after, and the step until it is undone. */
const SetBack = v.object({ from: time, to: time, by: v.optional(count) });
export type SetBack = v.InferOutput<typeof SetBack>;

/** The first and the last reading of a clock that was not believed, and how far behind it was taken to be. */
const WrongClock = v.object({
  since: time,
  until: time,
  /** Less than zero for a clock that is ahead. */
  lag: count,
  /** For how long runs have seen it keep going. */
  steady: count,
  /** The first time that was guessed since a clock was last believed. */
  firstGuess: time,
  /** When another clock was believed. */
  endedAt: v.optional(time),
});
export type WrongClock = v.InferOutput<typeof WrongClock>;

/** The fields of the state that are about no one service, channel or agent. */
export const StateHeader = v.object({
  /** Random, so that the ids of two hosts never meet. */
  origin: text,
  /** Only ever grows. Of two copies of one state, the later has the higher. */
  sequence: count,
  /** The origin of a fallback that was begun from nothing, and has been merged into this state. */
  merged: v.optional(text),
  lastRun: v.optional(time),
  previousRun: v.optional(time),
  /** The times between the latest runs, the newest last. */
  intervals: v.optional(listOf(count)),
  /** About when the state was last changed, by a run or a command. */
  latestTime: v.optional(time),
  /** The stretches of time in which runs came steadily, as [first, last]. */
  coverage: v.array(v.tuple([time, time])),
  /** The latest of each. */
  gap: v.optional(Gap),
  setBack: v.optional(SetBack),
  wrongClock: v.optional(WrongClock),
  muteAll: v.optional(Mute),
  /** One that is over is kept until the trouble that it overlaps has been logged. */
  maintenance: v.optional(listOf(AdHocMaintenance)),
  /** The latest `heartbeat oncall NAME`. It is `planned` where the user named its end. */
  swap: v.optional(v.object({ channel: text, since: time, until: time, planned: flag })),
  /** What was wrong with an earlier state, until a run has reported it. */
  damage: v.optional(text),
  /** While heartbeat itself fails: the latest run that found so. */
  faultyRun: v.optional(v.object({ config: text, at: time })),
  /** The errors last printed off a terminal. */
  printed: v.optional(v.object({ fingerprint: text, at: time })),
  /** The last ping that `deadman_url` accepted. */
  pinged: v.optional(v.object({ ok: v.boolean(), at: time })),
  /** Why the latest pings failed, and in how many runs in a row. */
  unpinged: v.optional(v.object({ error: text, runs: count })),
  /** When the hub last accepted a report, and why it did not accept the latest. */
  reportedAt: v.optional(time),
  unreported: v.optional(text),
  /** The id of the last notice that `notifications --unread` has shown. */
  lastRead: v.optional(text),
  /** The last `_thresholds.json` that could be read, so that a broken edit ends no incident. */
  thresholds: v.optional(listOf(v.tuple([text, count]))),
  /** The id of the last batch for the log that was saved with this state. */
  logged: v.optional(text),
  replies: v.optional(ReplyState),
  tidiedAt: v.optional(time),
  routing: v.optional(listOf(KnownRouting)),
  /** Why the last run could not write a record, the history, `metrics_file` or a page. */
  unwritten: v.optional(text),
});

export interface State extends v.InferOutput<typeof StateHeader> {
  /** By id. */
  services: Map<string, Service>;
  channels: Map<string, ChannelState>;
  agents: Map<string, AgentState>;
  news: News[];
}

export function emptyState(origin: string): State {
  return { origin, sequence: 0, coverage: [], services: new Map(), channels: new Map(), agents: new Map(), news: [] };
}
