/** The stored form of a service: its latest results, its check and its `on_fail`. */

import * as v from "valibot";
import { PastIncident, Remote } from "./host-report.ts";
import { Ending, FixRequest, Incident, Spell, TrackedItem } from "./incident.ts";
import { PROOFS, STATUSES } from "./result.ts";
import { count, flag, listOf, text, time } from "./stored-fields.ts";
import { Subscription } from "./subscription.ts";

const Status = v.picklist(STATUSES);
export const Mute = v.object({ since: time, until: time, reason: v.optional(text) });
export type Mute = v.InferOutput<typeof Mute>;

/** The right of one run to probe a check, or to send to a channel. */
export const Claim = v.object({ owner: text, token: text, deadline: time });
export type Claim = v.InferOutput<typeof Claim>;

/** What to say in place of some news from the time `at` on, such as the start of an event. */
export const Outdated = v.object({ at: time, news: text });
export type Outdated = v.InferOutput<typeof Outdated>;

/** A call that was due at a set time. `news` is what people get if no agent answers. */
const OwedCall = v.object({ due: time, news: text, outdated: v.optional(Outdated), aside: v.optional(text) });
export type OwedCall = v.InferOutput<typeof OwedCall>;

/** `at` is its latest try, and `until` the end of its grace. See schedule/retries.ts. */
const PendingCall = v.object({ ...OwedCall.entries, tries: count, at: time, until: v.optional(time) });
export type PendingCall = v.InferOutput<typeof PendingCall>;

/** `at` is when it was told, and `repeatedAt` when the agent last said it again. */
const AgentFinding = v.object({ at: time, text, repeatedAt: v.optional(time) });
export type AgentFinding = v.InferOutput<typeof AgentFinding>;

const CheckState = v.object({
  fingerprint: text,
  /** The start of the last run that probed it on schedule, and what that probe looked at. */
  startedAt: v.optional(time),
  probed: v.optional(text),
  /** For a check that waits for its schedule: the times of this schedule count from `since`. */
  armed: v.optional(v.object({ schedule: text, since: time })),
  /** The time of its `at` or `schedule` for which it last ran. A step of the clock does not move it. */
  ranFor: v.optional(time),
  last: v.optional(
    v.object({
      at: time,
      status: Status,
      message: text,
      value: v.optional(text),
      amount: v.optional(v.number()),
      duration: count,
    }),
  ),
  /** For `on_fail`: what the last result proved, and the results since the last attempt. See incidents/proof.ts. */
  proves: v.optional(v.picklist(PROOFS)),
  sinceAttempt: v.optional(text),
  /** Its value at greater length, for the checks that have it in their `context`. */
  shared: v.optional(
    v.object({ at: time, value: text, isNews: flag, earlier: v.optional(listOf(v.object({ at: time, value: text }))) }),
  ),
  lastSuccess: v.optional(time),
  claim: v.optional(
    v.object({
      ...Claim.entries,
      /** How many wakes it saw. */
      wakes: count,
      /** Set from the start of a call to an agent, with the news that the agent is to judge. */
      call: v.optional(v.object({ agent: text, news: v.optional(text) })),
    }),
  ),
  /** Until its first result after an absence: how many results in a row were bad before that. */
  badBefore: v.optional(count),
  /** How many runs in a row have claimed it and left no result. */
  abandoned: v.optional(count),
  wake: v.optional(v.object({ count, reason: v.optional(text) })),
  /** A `toggle`. It lasts while the config says the opposite. */
  enabled: flag,
  memo: v.optional(v.unknown()),
  /** `value` and `passed` are fingerprints: of the latest value, and of the last that was meant for the agent. */
  trigger: v.optional(
    v.object({
      value: v.optional(text),
      firedAt: v.optional(time),
      passed: v.optional(text),
      /** For an agent and `changed`: the value that was last passed on. */
      shown: v.optional(text),
      /** For a check-in that waits for a change: how its `context` stood at the last call. */
      context: v.optional(listOf(v.object({ name: text, value: text }))),
      /** The values that it has taken during a cooldown, the newest first. */
      held: v.optional(listOf(text)),
      /** The channels that get them if the check is removed or turned off first. */
      heldFor: v.optional(listOf(text)),
    }),
  ),
  pending: v.optional(PendingCall),
  /** The start of the last run in which its agent answered. */
  answeredAt: v.optional(time),
  /** The agent, while this check fails because that does. */
  brokenAgent: v.optional(text),
  /** Calls to its agent in a row that did not succeed, and when the last began. */
  backoff: v.optional(v.object({ errors: count, at: time })),
  findings: v.optional(listOf(AgentFinding)),
});
export type CheckState = v.InferOutput<typeof CheckState>;

/** One start of a limited action, by the run `owner`. See attempts.ts. */
export const Attempt = v.object({
  token: text,
  at: time,
  owner: text,
  timeout: count,
  /** Absent until it has ended. */
  ok: flag,
});
export type Attempt = Readonly<v.InferOutput<typeof Attempt>>;

/** One start of `on_fail`. */
const ActionAttempt = v.object({
  ...Attempt.entries,
  /** Its place among those that counted toward the limit when it began. */
  number: count,
  /** The program, without its arguments. */
  command: text,
  /** Absent for a match in a log. */
  incident: v.optional(text),
  /** The failure that it was made for: the service's `resultAt` and the length of its streak. */
  answers: v.optional(v.object({ resultAt: v.optional(time), count: v.optional(count) })),
  /** A person asked for it. */
  request: v.optional(FixRequest),
  /** `heartbeat fix` made it, so it does not count toward the limit. */
  byHand: flag,
  /** `on_fail` gave up after it. */
  gaveUp: flag,
  /** `ending` is the outcome without what the command printed. */
  end: v.optional(v.object({ at: time, outcome: text, ending: v.optional(text) })),
});
export type ActionAttempt = Readonly<v.InferOutput<typeof ActionAttempt>>;

/** What ties a service to its check. */
export const Alias = v.object({
  /** A check's id, or a job's name. */
  id: text,
  name: text,
  /** The config that it is, or last was, a check of. */
  configPath: v.optional(text),
  /** Its id there, if that is another: it was renamed, or another config's check has that id. */
  configId: v.optional(text),
  /** The name of its record, if another config's check has its own. */
  recordName: v.optional(text),
});
export type Alias = v.InferOutput<typeof Alias>;

/** Of a check or a service. */
export function recordNameOf({ name, recordName = name }: Pick<Alias, "name" | "recordName">): string {
  return recordName;
}

export const Service = v.object({
  ...Alias.entries,
  check: v.optional(CheckState),
  /** While the check is not in the config: what it goes on from if it comes back. */
  formerCheck: v.optional(CheckState),
  watchedSince: time,
  /** Set once it is turned off or gone. */
  unwatchedSince: v.optional(time),
  /** The start of the run that saw its latest result. */
  resultAt: v.optional(time),
  /** Tells the job's last counted run from the next, and by its `oldest` streak one record from the next. */
  seen: v.optional(v.object({ mark: text, runs: count, oldest: v.optional(text) })),
  /** Results in a row that were all ok, or all not. */
  streak: v.optional(v.object({ status: Status, count, since: time })),
  /** The initials of its latest results, the newest last. */
  recent: text,
  /** Which of them count toward a `fail_after` such as "3 of 10". incidents/tally.ts has the rules. */
  tally: v.optional(text),
  incident: v.optional(Incident),
  items: v.optional(listOf(TrackedItem)),
  /** How its latest incident ended. */
  ending: v.optional(Ending),
  /** The latest time that it was at least degraded, and the latest that it was failed. */
  spells: v.optional(v.object({ degraded: v.optional(Spell), failed: v.optional(Spell) })),
  subscriptions: listOf(Subscription),
  action: v.optional(v.object({ attempts: listOf(ActionAttempt) })),
  /** A reply has asked for a result from `since` on, and these channels are to hear it. */
  recheck: v.optional(v.object({ since: time, channels: listOf(text) })),
  mute: v.optional(Mute),
  /** On a host with a hub: its latest incidents that are over. */
  past: v.optional(listOf(PastIncident)),
  /** On a hub: it is another host, or one of that host's services. */
  remote: v.optional(Remote),
});
export type Service = v.InferOutput<typeof Service>;
