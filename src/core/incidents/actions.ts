/** How a service's `on_fail` stands, for the schedule and the notices. services/actions.ts makes the attempts. */

import { attemptsWithin, limitedUntil } from "../model/attempts.ts";
import { type Action, policyOf } from "../model/config.ts";
import type { ActionReport, Notice } from "../model/notice.ts";
import type { ActionAttempt, Service } from "../model/service.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { LastAlert } from "../model/subscription.ts";
import { failuresToGo, isAfterLastAttempt } from "./proof.ts";

export interface ActionStatus extends Action {
  /** The attempts that are recent enough to count toward the limit. */
  attempts: ActionAttempt[];
  /** The latest, however old. */
  last?: ActionAttempt;
  /** Set while the limit is reached. */
  limitedUntil?: number;
}

/** Absent for a service with no `on_fail`. */
export function actionStatus(snapshot: Snapshot, service: Service): ActionStatus | undefined {
  const { action } = policyOf(snapshot.config, service.id);
  if (!action) return undefined;
  const { now } = snapshot;
  const all = service.action?.attempts ?? [];
  const counted = countedAttempts(service);
  const attempts = attemptsWithin(action.limit.span, counted, now);
  return { ...action, attempts, last: all.at(-1), limitedUntil: limitedUntil(action.limit, counted, now) };
}

export function countedAttempts({ action }: Service): ActionAttempt[] {
  return action?.attempts.filter(({ byHand }) => !byHand) ?? [];
}

/** Whether a failed incident is open, and the latest result is still a failure. */
export function isFailing({ incident, streak }: Service): boolean {
  return incident?.status === "failed" && streak?.status === "failed";
}

/** Whether a failing service has failed anew since that attempt. A probe during a restart proves nothing. */
export function hasFailedSince(service: Service, last?: ActionAttempt): boolean {
  const { check, incident, resultAt, streak } = service;
  if (!last) return true;
  if (check && !isAfterLastAttempt(service, resultAt)) return false;
  const { answers } = last;
  return last.incident !== incident?.id || answers?.resultAt !== resultAt || answers?.count !== streak?.count;
}

/** Why `on_fail` would do harm or no good, whatever else holds it. */
export function whyNotActing({ check }: Service, { unusable }: Action): string | undefined {
  if (unusable) return unusable;
  if (check?.proves === "restarting") return "it is already restarting";
  return check?.proves === "nothing" ? "the check could not look at the service" : undefined;
}

/** Whether the next result decides on another attempt, or shows if the last one helped. */
export function awaitsResult(snapshot: Snapshot, service: Service): boolean {
  const onFail = isFailing(service) ? actionStatus(snapshot, service) : undefined;
  if (!onFail || onFail.unusable) return false;
  const isCounting = service.check && failuresToGo(service.check, policyOf(snapshot.config, service.id)) > 0;
  return onFail.limitedUntil === undefined || isCounting || !hasFailedSince(service, onFail.last);
}

/** Whether `on_fail` has given up on the open incident, and the channel has yet to hear that. */
export function isGivingUpUntold({ incident }: Service, last?: LastAlert): boolean {
  return incident?.gaveUp !== undefined && !last?.items?.includes(incident.gaveUp.serial);
}

/** For an alert about a failure that is still open. */
export function reportNotActing(service: Service, action: Action, { until }: Notice): string | undefined {
  return until === undefined && isFailing(service) ? whyNotActing(service, action) : undefined;
}

/** What a notice about the service says of `on_fail`. `last` is the channel's last alert. */
export function reportAction(
  snapshot: Snapshot,
  service: Service,
  { kind, since, until }: Notice,
  last?: LastAlert,
): ActionReport | undefined {
  const onFail = actionStatus(snapshot, service);
  if (!onFail?.last) return undefined;
  const { command, number, at, end, request, byHand } = onFail.last;
  const isOpen = until === undefined;
  const pausedUntil = isOpen && isFailing(service) ? onFail.limitedUntil : undefined;
  const gaveUpAt = isOpen && isGivingUpUntold(service, last) ? service.incident?.gaveUp?.at : undefined;
  // An alert that is sent because of the giving up has to say so, however old the last attempt seems.
  if (
    (at < since && (pausedUntil ?? gaveUpAt) === undefined) ||
    (!isOpen && onFail.last.incident === service.incident?.id)
  )
    return undefined;
  // An attempt that failed is not what ended the trouble, and its error would read as the end of the story.
  const didNotHelp = kind === "recovered" && end !== undefined && !onFail.last.ok;
  if (didNotHelp && last && last.at >= end.at) return undefined;
  const outcome = (didNotHelp && end.ending) || end?.outcome;
  return { command, number, limit: onFail.limit, at, by: request?.by, byHand, outcome, pausedUntil, gaveUpAt };
}
