/** What a `decide` gives, and the parts that the delivery styles share. */

import { ackOn } from "../incidents/acks.ts";
import { afterOf, escalationTime } from "../incidents/escalation.ts";
import { dependenciesOf, type Hold, holdOn, mayHold, speaksFor } from "../incidents/holds.ts";
import { recoveredNotice } from "../incidents/incidents.ts";
import type { ChannelConfig } from "../model/config.ts";
import type { Incident } from "../model/incident.ts";
import type { Notice } from "../model/notice.ts";
import type { Service } from "../model/service.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { LastAlert, Missed, Subscription } from "../model/subscription.ts";
import { isAwaited } from "../schedule/due.ts";
import { neededForAlert, neededOfDependency, neededToDecide } from "../schedule/needed.ts";
import { openAlert, plusIncident, subscriptionOf } from "./subscription.ts";

/** Every reason for which a notice is not sent now. */
export type Wait =
  | Hold
  | ChannelWait
  /** With `isFlapping`, it holds back a change that came after the channel was told that the service flaps. */
  | { reason: "cooldown"; until: number; isFlapping?: boolean }
  /** The incident has not yet lasted the channel's `after`. */
  | { reason: "escalation"; until: number; byRota?: boolean }
  | { reason: "ack" }
  /** On a hub: the next reports may say the same, or name the cause. */
  | { reason: "other hosts"; until: number }
  /** The notice goes out once that service, or this one, has been probed again. */
  | { reason: "fresh probe"; of: Service };

/** The notice is owed, but its channel is not to be tried. */
export type ChannelWait =
  | { reason: "back-off"; until: number }
  /** Another run is sending to it. */
  | { reason: "sending" }
  /** This run has tried it, and the next will again. */
  | { reason: "next run" };

export interface PlannedNotice {
  service: Service;
  channel: string;
  notice: Notice;
  /** What accepting it settles. A pager hears of a `missed` incident, too, by a notice of the kind `recovered`. */
  role: "alert" | "all-clear" | "missed" | "news" | "ack";
  /** The open incident that an alert describes. */
  about?: Incident;
  /** The serials of what the channel knows of once it accepts this alert, or that of the acknowledgement. */
  items?: number[];
  /** For news: what tells it from the service's other news, and stays the same from run to run. */
  identity?: string;
  /** Absent when the notice is to be sent now. */
  wait?: Wait;
  /** Why the notice is not to be sent at all. It is only recorded as settled. */
  silent?: "recovery_notices" | "superseded";
}

/** Whether the notice is due, and waits for nothing but its channel. */
export function isOwed({ wait, silent }: PlannedNotice): boolean {
  return !silent && (!wait || wait.reason === "back-off" || wait.reason === "sending" || wait.reason === "next run");
}

/** Whether a rule keeps it back. Reminders of known trouble are left out, since every open incident has one waiting. */
export function isHeld(one: PlannedNotice): one is PlannedNotice & { wait: Wait } {
  const { silent, notice, wait } = one;
  return !silent && !isOwed(one) && (notice.kind !== "reminder" || (wait?.reason === "cooldown" && !!wait.isFlapping));
}

export type Decided = Omit<PlannedNotice, "service" | "channel">;

/** One service, as it stands for one channel. */
export interface Subject {
  service: Service;
  channel: ChannelConfig;
  subscription: Subscription;
  /** The open incident, if it is for this channel to hear of. */
  incident?: Incident;
  /** The channel's open alert, if for this channel that trouble is over. */
  ended?: LastAlert;
}

/** The notices that one delivery style makes of a subject. */
export type Decide = (snapshot: Snapshot, subject: Subject) => Decided[];

/** Why the open incident is not for a channel with `after`, or not yet. Once it has heard, it is like any other. */
export function unescalated(snapshot: Snapshot, service: Service, channel: ChannelConfig): Wait | undefined {
  const { incident } = service;
  if (!incident || !afterOf(snapshot, service, channel)) return undefined;
  if (openAlert(subscriptionOf(service, channel.name))?.about === incident.id) return undefined;
  if (ackOn(snapshot, service)) return { reason: "ack" };
  const until = escalationTime(snapshot, service, channel);
  const byRota = snapshot.config.rota?.channels.includes(channel.name) || undefined;
  return until === undefined ? undefined : { reason: "escalation", until, byRota };
}

/** An alert does not wait again for a check that has left a run without a result, since it may do so in every run. */
export function freshProbe(snapshot: Snapshot, of: Service, needed: number): Wait | undefined {
  return !of.check?.abandoned && isAwaited(snapshot, of, needed) ? { reason: "fresh probe", of } : undefined;
}

/** An escalation that is not due, a hold, or the need for a fresh result. */
export function heldBack(
  snapshot: Snapshot,
  { service, channel }: Subject,
  { notice, about, silent }: Decided,
): Wait | undefined {
  if (silent) return undefined;
  const wait = (about && unescalated(snapshot, service, channel)) ?? holdOn(snapshot, service, channel);
  if (wait) return wait;
  const { waitsUntil = 0 } = service.remote ?? {};
  if (waitsUntil > snapshot.now) return { reason: "other hosts", until: waitsUntil };
  // A probe that is under way may find that it fails again.
  const isProbed = service.check?.claim !== undefined;
  if (notice.kind === "recovered" && (isProbed || isAwaited(snapshot, service, neededToDecide(snapshot, service))))
    return { reason: "fresh probe", of: service };
  if (!about) return undefined;
  const own = freshProbe(snapshot, service, neededForAlert(snapshot, service, channel));
  if (own || notice.kind === "reminder") return own;
  return dependenciesOf(snapshot, service)
    .filter((dependency) => mayHold(snapshot, dependency, channel) && speaksFor(snapshot, dependency, service))
    .map((dependency) => freshProbe(snapshot, dependency, neededOfDependency(snapshot, dependency, service)))
    .find(Boolean);
}

/** Word of the acknowledgement that is in force, for a channel that has the alert and has yet to hear of that. */
export function untoldAck(snapshot: Snapshot, { service, subscription, incident }: Subject): Decided | undefined {
  const { name } = service;
  const { serial, by, until, note = "" } = ackOn(snapshot, service) ?? {};
  if (!incident || serial === undefined || serial === subscription.ackTold) return undefined;
  const { id, status, since } = incident;
  const notice: Notice = {
    id: `${id}.a${serial}`,
    incident: openAlert(subscription)?.incident ?? id,
    kind: "acknowledged",
    name,
    status,
    message: note,
    since,
    ack: { by, until },
  };
  return { role: "ack", notice, items: [serial] };
}

export function allClearNotice({ now }: Snapshot, service: Service, last: LastAlert): Notice {
  const { incident } = service;
  if (incident) {
    const eased = {
      incident: `${incident.id}.${incident.revision}`,
      at: incident.statusSince,
      message: `no longer failed, but degraded: ${incident.message}`,
    };
    const soFar = incident.statusSince - incident.since;
    const ended = soFar > 0 ? plusIncident(last.ended, soFar) : last.ended;
    return withTotal({ ...recoveredNotice(service, last, eased), status: "degraded" }, ended);
  }
  const ending = last.ending ?? service.ending ?? { incident: last.about, at: now, message: "it is ok again" };
  return withTotal(recoveredNotice(service, last, ending), last.ended);
}

/** For an all-clear that ends several incidents: their count, and their lengths without the time between them. */
function withTotal(notice: Notice, ended: LastAlert["ended"]): Notice {
  return ended ? { ...notice, count: ended.count > 1 ? ended.count : undefined, duration: ended.duration } : notice;
}

export function missedNotice(
  { name }: Service,
  { latestDuration: _, needsTrigger: __, easedIn, ...missed }: Missed,
): Notice {
  const notice: Notice = { ...missed, id: `${missed.incident}.missed`, kind: "missed", name };
  if (easedIn === undefined) return notice;
  return { ...notice, id: `${missed.incident}.${easedIn}.missed`, message: `${missed.message} (it eased to degraded)` };
}
