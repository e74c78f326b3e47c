/**
 * For PagerDuty and Alertmanager, which keep incidents of their own. They have no cooldown, and always get a resolve at
 * once.
 */
import { ackOn } from "../incidents/acks.ts";
import { isGivingUpUntold } from "../incidents/actions.ts";
import { holdOn } from "../incidents/holds.ts";
import { failingNotice, recoveredNotice } from "../incidents/incidents.ts";
import { leadingWith, untoldItems } from "../incidents/items.ts";
import type { Notice } from "../model/notice.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { neededForAlert } from "../schedule/needed.ts";
import {
  allClearNotice,
  type Decide,
  type Decided,
  freshProbe,
  heldBack,
  missedNotice,
  type Subject,
  unescalated,
  untoldAck,
} from "./planned.ts";
import { openAlert } from "./subscription.ts";

/** One trigger for each incident, and another each time that it gets worse or loses its acknowledgement, once nothing holds it. */
export const decidePager: Decide = (snapshot, subject) => {
  const { service, channel, subscription, incident } = subject;
  const resolves = decideResolves(snapshot, subject);
  if (!incident) return resolves;
  const open = openAlert(subscription);
  const untold = untoldItems(service, channel, open);
  const isWorse = untold.length > 0 || (open?.status === "degraded" && incident.status === "failed");
  const replaces = isWorse || (open && isLeftAcknowledged(snapshot, subject));
  if (subscription.phase === "alerted" && !replaces && !isGivingUpUntold(service, open)) {
    const ack = untoldAck(snapshot, subject);
    return ack ? [...resolves, ack] : resolves;
  }
  const trigger: Decided = {
    role: "alert",
    notice: { ...leadingWith(untold, failingNotice(service, incident)), ...(replaces && { replaces }) },
    about: incident,
  };
  const wait = heldBack(snapshot, subject, trigger);
  // A trigger that is sent takes over the earlier page. One that is held may never be sent, so the resolve stays owed.
  if (!wait || open) return [...resolves, { ...trigger, wait }];
  // Quiet hours are followed by a trigger in any case, so the earlier page need not stay open until then.
  const isClosed = wait.reason === "quiet hours" && !subscription.missed?.needsTrigger;
  return [...(isClosed ? decideResolves(snapshot, { ...subject, incident: undefined }) : []), { ...trigger, wait }];
};

/** A pager cannot be told that an acknowledgement has ended, and pages nobody while it has one. */
function isLeftAcknowledged(snapshot: Snapshot, { service, subscription }: Subject): boolean {
  if (subscription.ackTold === undefined || ackOn(snapshot, service)) return false;
  return service.incident?.ack?.lapsesIn !== subscription.channel;
}

/** Every open incident that is old enough, on every run, whatever the holds. */
export const decideRepeat: Decide = (snapshot, subject) => {
  const { service, channel, subscription, incident } = subject;
  const resolves = decideResolves(snapshot, subject);
  if (!incident) return resolves;
  const kind = openAlert(subscription)?.about === incident.id ? "reminder" : "failing";
  const wait =
    kind === "failing"
      ? (unescalated(snapshot, service, channel) ??
        freshProbe(snapshot, service, neededForAlert(snapshot, service, channel)))
      : undefined;
  return [...resolves, { role: "alert", notice: { ...failingNotice(service, incident), kind }, about: incident, wait }];
};

/** For a channel that has left the config. Only a pager has anything to close. */
export const decideLastResolve: Decide = (snapshot, { service, channel, subscription }) => {
  const open = openAlert(subscription);
  if (!open || channel.style !== "pager") return [];
  const ending = { incident: open.about, at: snapshot.now, message: "its channel was removed", unwatched: true };
  return [{ role: "all-clear", notice: { ...recoveredNotice(service, open, ending), name: open.name } }];
};

const decideResolves: Decide = (snapshot, { service, channel, subscription, incident, ended }) => {
  const open = openAlert(subscription);
  const resolves: Decided[] = [];
  const isLate = subscription.missed?.needsTrigger && !incident;
  // The pager may have closed the earlier page, so a late trigger is not dropped, but follows the resolve.
  const followsResolve = isLate && subscription.phase === "clearing";
  if (subscription.missed && isLate && !open) {
    const { incident: id, name, status, message, since } = missedNotice(service, subscription.missed);
    const notice: Notice = { id: `${id}.late`, kind: "failing", incident: id, name, status, message, since };
    resolves.push({ role: "missed", notice, wait: holdOn(snapshot, service, channel) });
  } else if (subscription.missed && !followsResolve) {
    // A trigger that got no answer may have arrived all the same.
    const notice: Notice = { ...missedNotice(service, subscription.missed), kind: "recovered", status: "ok" };
    resolves.push({ role: "missed", notice, silent: incident || open ? "superseded" : undefined });
  }
  if (ended)
    resolves.push({ role: "all-clear", notice: { ...allClearNotice(snapshot, service, ended), name: ended.name } });
  return resolves;
};
