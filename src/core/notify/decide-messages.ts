/** For channels that people read: an alert, reminders that slow down, and an all-clear, paced by the cooldown. */

import { DAY, hasPassed } from "../../time/duration.ts";
import { ackEnd, ackOn } from "../incidents/acks.ts";
import { isGivingUpUntold } from "../incidents/actions.ts";
import { failingNotice } from "../incidents/incidents.ts";
import { leadingWith, untoldItems } from "../incidents/items.ts";
import { onDutySince } from "../incidents/rota.ts";
import { cooldownOf, DEFAULT_COOLDOWN, policyOf } from "../model/config.ts";
import type { Incident } from "../model/incident.ts";
import type { Notice } from "../model/notice.ts";
import type { Service } from "../model/service.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { LastAlert } from "../model/subscription.ts";
import {
  allClearNotice,
  type Decide,
  type Decided,
  heldBack,
  missedNotice,
  type Subject,
  untoldAck,
  type Wait,
} from "./planned.ts";

export const decideMessages: Decide = (snapshot, subject) => {
  const { service, subscription, incident, ended } = subject;
  const decided: Decided[] = [];
  if (subscription.missed)
    decided.push({
      role: "missed",
      notice: missedNotice(service, subscription.missed),
      wait: missedWait(snapshot, subject),
    });
  if (incident) decided.push({ role: "alert", about: incident, ...alert(snapshot, subject, incident) });
  if (ended) decided.push(allClear(snapshot, service, ended));
  const withWait = (one: Decided): Decided => ({ ...one, wait: heldBack(snapshot, subject, one) ?? one.wait });
  const all = decided.map(withWait);
  const hasAlert = subscription.phase === "alerted" || all.some(({ about, wait }) => about && !wait);
  const ack = hasAlert && untoldAck(snapshot, subject);
  return ack ? [...all, withWait(ack)] : all;
};

/** A job, or a service of another host, can fail and recover between any two ticks, which a check cannot. */
function missedWait(snapshot: Snapshot, { service, subscription: { missedAt } }: Subject): Wait | undefined {
  if (!(service.seen ?? service.remote) || missedAt === undefined) return undefined;
  return coolingDown(snapshot, missedAt, cooldownOf(policyOf(snapshot.config, service.id)));
}

function alert(
  snapshot: Snapshot,
  { service, channel, subscription }: Subject,
  incident: Incident,
): Pick<Decided, "notice" | "wait"> {
  const { phase, lastAlert: last } = subscription;
  const failing = failingNotice(service, incident);
  if (phase === "untold") return { notice: failing };
  const policy = policyOf(snapshot.config, service.id);
  const cooldown = cooldownOf(policy);
  const untold = untoldItems(service, channel, last);
  const hasWorsened =
    untold.length > 0 ||
    isGivingUpUntold(service, last) ||
    (last.status === "degraded" && incident.status === "failed" && hasPassed(cooldown, last.worsenedAt, snapshot.now));

  const flapping = { kind: "flapping", dampedUntil: cooldown > 0 ? snapshot.now + cooldown : undefined } as const;
  if (phase === "cleared" || phase === "lapsed") {
    const wait = coolingDown(snapshot, last.at, cooldown);
    if (wait && phase === "cleared") return { notice: { ...failing, ...flapping } };
    return { notice: failing, wait: hasWorsened ? undefined : wait };
  }
  const known = { ...failing, incident: last.incident };
  if (hasWorsened) return { notice: leadingWith(untold, known) };
  if (phase === "clearing") return { notice: { ...known, ...flapping } };
  const count = (last.about === incident.id ? last.reminders : 0) + 1;
  const notice: Notice = { ...known, id: `${failing.id}.r${count}`, kind: "reminder" };
  // Whoever comes on duty hears of what is open, even if they once knew of it or someone has taken it.
  if (last.at < (onDutySince(snapshot, channel.name) ?? -Infinity)) return { notice };
  if (ackOn(snapshot, service)) return { notice, wait: { reason: "ack" } };
  const ranOut = ackEnd(snapshot, service);
  if (ranOut !== undefined && last.at < ranOut)
    return { notice: { ...notice, ack: { by: incident.ack?.by, until: ranOut } } };
  // With a cooldown of 0, every new result sends an alert. If none arrives, as from a nightly job, reminders follow the
  // default schedule.
  const hasNewResult = (service.resultAt ?? 0) > last.at;
  const gap = cooldown === 0 && !hasNewResult ? undefined : policy.cooldown;
  const isJob = service.seen !== undefined || snapshot.config.jobs.has(service.id);
  const wait = coolingDown(snapshot, last.at, gap ?? slowingGap(last, incident, isJob && !hasNewResult));
  const isFlapping = last.kind === "flapping" && last.about !== incident.id;
  return { notice, wait: wait && isFlapping ? { ...wait, isFlapping } : wait };
}

/**
 * The default time between reminders. It doubles, since the tenth reminder says less than the first. It is a day for a
 * job that has not run since the last alert, where a reminder has nothing new to say.
 */
function slowingGap(last: LastAlert, incident: Incident, isIdleJob: boolean): number {
  const isWorse = last.status === "degraded" && incident.status === "failed";
  if (last.kind === "flapping" || last.about !== incident.id || isWorse) return DEFAULT_COOLDOWN;
  return isIdleJob || incident.status === "degraded" ? DAY : Math.min(DEFAULT_COOLDOWN * 2 ** last.reminders, DAY);
}

function allClear(snapshot: Snapshot, service: Service, last: LastAlert): Decided {
  const notice = allClearNotice(snapshot, service, last);
  if (!snapshot.config.recoveryNotices) return { role: "all-clear", notice, silent: "recovery_notices" };
  const cooldown = cooldownOf(policyOf(snapshot.config, service.id));
  const isFlapping = last.kind === "flapping" && service.unwatchedSince === undefined;
  const wait = isFlapping ? coolingDown(snapshot, last.at, cooldown) : undefined;
  return { role: "all-clear", notice, wait: wait && { ...wait, isFlapping } };
}

function coolingDown({ now }: Snapshot, at: number, length: number): (Wait & { reason: "cooldown" }) | undefined {
  return length === 0 || hasPassed(length, at, now) ? undefined : { reason: "cooldown", until: at + length };
}
