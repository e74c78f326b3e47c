/**
 * What one channel was told about one service. Every change to that is an event, and goes through `apply`.
 *
 *   untold    It has never accepted an alert.
 *   alerted   The last thing that it accepted is an alert.
 *   clearing  An all-clear was sent and got no answer. It may have arrived.
 *   cleared   The last thing that it accepted is an all-clear.
 *   lapsed    The trouble is over, and it was not to get an all-clear.
 */

import type { IncidentEnd } from "../incidents/incidents.ts";
import type { Incident } from "../model/incident.ts";
import type { Alias, Notice } from "../model/notice.ts";
import type { Service } from "../model/service.ts";
import type { LastAlert, Missed, Subscription } from "../model/subscription.ts";

export type SubscriptionEvent =
  /** The channel should hear of this incident, if only once it is over. */
  | { type: "owed"; incident: Incident; needsTrigger?: true }
  | ({ type: "incident ended" } & IncidentEnd)
  /** For a channel that hears only of failures: the one that began at `since` is over, and the incident goes on. */
  | { type: "failure eased"; incident: Incident; since: number }
  /** The state was lost, and the channel may have been told of this. */
  | { type: "forgotten"; missed: Missed }
  /** For PagerDuty and Alertmanager: all that was sent since the config was last read went under this alias. */
  | { type: "config read"; alias: Alias }
  | { type: "alert accepted"; notice: Notice; about: string; items?: number[]; at: number }
  | { type: "ack accepted"; serial?: number }
  | { type: "missed triggered" }
  | { type: "missed settled"; incident?: string; acceptedAt?: number }
  | { type: "all-clear sent" | "all-clear rejected" | "all-clear accepted" | "all-clear skipped" };

export function apply(before: Subscription, event: SubscriptionEvent): Subscription {
  const { owed, missed, missedAt, alias, lastAlert } = before;
  switch (event.type) {
    case "owed":
      return owe(before, event.incident, event.needsTrigger);
    case "incident ended":
      return endIncident(before, event);
    case "failure eased":
      return endFailure(before, event.incident, event.since);
    case "forgotten":
      return { ...before, missed: event.missed };
    case "config read":
      return { ...before, alias: openAlert(before) || owed || missed ? (alias ?? event.alias) : undefined };
    case "alert accepted":
      return acceptAlert(before, event);
    case "ack accepted":
      return { ...before, ackTold: event.serial };
    case "missed triggered":
      return { ...before, missed: missed && { ...missed, needsTrigger: undefined } };
    case "missed settled":
      return {
        ...before,
        missed: missed?.incident === event.incident ? undefined : missed,
        missedAt: event.acceptedAt ?? missedAt,
      };
    case "all-clear sent":
      return withUnanswered(before, 1);
    case "all-clear rejected":
      return withUnanswered(before, -1);
    case "all-clear accepted":
      return lastAlert ? inPhase(before, "cleared", lastAlert) : before;
    case "all-clear skipped":
      return lastAlert ? inPhase(before, "lapsed", lastAlert) : before;
  }
}

/** The subscription in another phase. Only `clearing` has a count. */
function inPhase(before: Subscription, phase: "alerted" | "cleared" | "lapsed", lastAlert: LastAlert): Subscription {
  const { channel, owed, missed, missedAt, ackTold, alias } = before;
  return { channel, owed, missed, missedAt, ackTold, alias, phase, lastAlert };
}

/** Counts the all-clears that were sent and got no answer. */
function withUnanswered(before: Subscription, change: number): Subscription {
  const lastAlert = openAlert(before);
  if (!lastAlert) return before;
  const unanswered = (before.phase === "clearing" ? before.unanswered : 0) + change;
  return unanswered > 0
    ? { ...before, phase: "clearing", lastAlert, unanswered }
    : inPhase(before, "alerted", lastAlert);
}

/** The channel's last alert, unless it has accepted an all-clear since, or was not to get one. */
export function openAlert({ phase, lastAlert }: Subscription): LastAlert | undefined {
  return phase === "alerted" || phase === "clearing" ? lastAlert : undefined;
}

/** Whether the channel has an open alert that says that this incident is a failure. */
export function hasHeardOf(subscription: Subscription, incident: string): boolean {
  const alert = openAlert(subscription);
  return alert?.about === incident && alert.status === "failed";
}

export function subscriptionOf({ subscriptions }: Service, channel: string): Subscription {
  return subscriptions.find((subscription) => subscription.channel === channel) ?? { channel, phase: "untold" };
}

export function applyTo(service: Service, channel: string, event: SubscriptionEvent): void {
  const others = service.subscriptions.filter((subscription) => subscription.channel !== channel);
  service.subscriptions = [...others, apply(subscriptionOf(service, channel), event)];
}

export function applyToAll(service: Service, event: SubscriptionEvent): void {
  service.subscriptions = service.subscriptions.map((subscription) => apply(subscription, event));
}

/** An incident that has eased is still owed with its worst status. */
function owe(before: Subscription, { id, status, message }: Incident, isUntried?: true): Subscription {
  const needsTrigger = isUntried ?? before.owed?.needsTrigger;
  const isKnown = openAlert(before)?.about === id;
  const hasEased = before.owed?.status === "failed" && status !== "failed";
  return isKnown || hasEased ? before : { ...before, owed: { incident: id, status, message, needsTrigger } };
}

function endIncident(before: Subscription, { incident, at, unwatched, previous }: IncidentEnd): Subscription {
  const { owed } = before;
  if (owed?.incident !== incident.id) {
    // It is one more of those that the all-clear will stand for.
    const length = Math.max(0, at - incident.since);
    return amendAlert({ ...before, owed: undefined }, ({ ended }) => ({ ended: plusIncident(ended, length) }));
  }
  const needsTrigger = owed.needsTrigger ?? before.missed?.needsTrigger;
  // A pager's trigger is for what it has not been sent yet.
  const earlier = needsTrigger && !before.missed?.needsTrigger ? undefined : before.missed;
  // A failure of this incident that eased has been told already, so this one begins where it failed again.
  const { missedAt = -Infinity } = before;
  const hasFailedAgain = incident.status === "failed" && incident.since < missedAt && missedAt < incident.statusSince;
  const missed = {
    ...owed,
    ...plusMissed(earlier, hasFailedAgain ? incident.statusSince : incident.since, at),
    unwatched,
    needsTrigger,
  };
  return amendAlert({ ...before, owed: undefined, missed }, () => ({ ending: previous }));
}

/** Changes what the open alert's all-clear will say, unless its `ending` has settled that. */
function amendAlert(before: Subscription, change: (open: LastAlert) => Partial<LastAlert>): Subscription {
  if ((before.phase !== "alerted" && before.phase !== "clearing") || before.lastAlert.ending) return before;
  return { ...before, lastAlert: { ...before.lastAlert, ...change(before.lastAlert) } };
}

function endFailure(before: Subscription, { id, revision, statusSince }: Incident, since: number): Subscription {
  const { owed } = before;
  if (owed?.incident !== id) return before;
  const missed = { ...owed, ...plusMissed(before.missed, since, statusSince), easedIn: revision };
  return { ...before, owed: undefined, missed };
}

function plusMissed(
  earlier: Missed | undefined,
  start: number,
  until: number,
): Omit<Missed, "incident" | "status" | "message"> {
  const { count = 0, duration = 0, since = start } = earlier ?? {};
  const length = Math.max(0, until - start);
  return { ...plusIncident({ count, duration }, length), latestDuration: length, since, until };
}

export function plusIncident(total: LastAlert["ended"], length: number): { count: number; duration: number } {
  return { count: (total?.count ?? 0) + 1, duration: (total?.duration ?? 0) + length };
}

/** The cooldown starts here, when a channel accepts an alert, and not when the alert is planned. */
function acceptAlert(
  before: Subscription,
  { notice, about, items, at }: SubscriptionEvent & { type: "alert accepted" },
): Subscription {
  const { kind, status, name, since } = notice;
  if (status === "ok" || (kind !== "failing" && kind !== "reminder" && kind !== "flapping")) return before;
  const { owed, missed, lastAlert: last } = before;
  const open = openAlert(before);
  const known = open && open.incident === notice.incident ? open : { incident: about, name, since };
  const ended = known === open ? open.ended : undefined;
  // Another run may have seen the incident end while this alert was on its way.
  const hasEnded = missed?.incident === about && missed.easedIn === undefined;
  const hasWorsened = kind === "failing" && last?.status === "degraded" && status === "failed";
  return {
    ...inPhase(before, "alerted", {
      incident: known.incident,
      name: known.name,
      since: known.since,
      about,
      kind,
      status,
      at,
      reminders: kind === "reminder" ? (last?.about === about ? last.reminders : 0) + 1 : 0,
      worsenedAt: hasWorsened ? at : last?.worsenedAt,
      ended: hasEnded && missed.latestDuration !== undefined ? plusIncident(ended, missed.latestDuration) : ended,
      items,
    }),
    // A new page is not acknowledged.
    ackTold: open && !notice.replaces ? before.ackTold : undefined,
    owed: owed?.incident === about ? undefined : owed,
    missed: hasEnded ? withoutLatest(missed) : missed,
  };
}

function withoutLatest(missed: Missed): Missed | undefined {
  const { count, duration, latestDuration = 0 } = missed;
  return count > 1
    ? { ...missed, count: count - 1, duration: duration && duration - latestDuration, latestDuration: undefined }
    : undefined;
}
