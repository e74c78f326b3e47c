/** What stands between a new notice and each channel. It is logged, since the plan forgets a notice that is out of date. */

import { type Exclusion, exclusionOf } from "../incidents/routing.ts";
import type { ChannelConfig } from "../model/config.ts";
import { ofKind } from "../model/events.ts";
import type { Notice } from "../model/notice.ts";
import type { Service } from "../model/service.ts";
import type { Snapshot, Transaction } from "../model/snapshot.ts";
import { plan } from "./plan.ts";
import type { PlannedNotice, Wait } from "./planned.ts";
import { openAlert, subscriptionOf } from "./subscription.ts";

/** Why a channel does not get a notice at all, or why it did not while the notice was current. */
export type UnsentReason =
  Wait["reason"] | Exclusion | "rota" | "recovery_notices" | "no alert" | "superseded" | "not delivered";

export function noteUnsentReasons(tx: Transaction): void {
  const arisen = ofKind("notice", tx.journal.events).filter(({ channel }) => channel === undefined);
  if (arisen.length === 0) return;
  const plannedFor = indexPlan(tx);
  const services = new Map([...tx.state.services.values()].map((service) => [service.name, service]));
  for (const line of arisen) {
    const { notice } = line;
    line.unsentReasons = tx.config.channels.flatMap((channel) => {
      const planned = plannedFor(notice, channel.name);
      // Its repeats are not logged, so nothing would ever show this one as sent.
      if (channel.style === "repeat" && planned?.notice.kind === "reminder") return [];
      const reason = planned ? whyPending(planned) : whyUnplanned(tx, services.get(notice.name), channel, notice);
      return [{ channel: channel.name, reason }];
    });
  }
}

/** Finds what is planned for a notice: the notice itself, or the reminder that goes in its place. */
export function indexPlan(snapshot: Snapshot): (notice: Notice, channel: string) => PlannedNotice | undefined {
  const index = new Map<string, PlannedNotice>();
  for (const planned of plan(snapshot)) {
    const { notice, about, channel } = planned;
    const id = about && notice.kind === "reminder" ? `${about.id}.${about.revision}` : notice.id;
    index.set(`${id} ${channel}`, planned);
  }
  return ({ id }, channel) => index.get(`${id} ${channel}`);
}

function whyPending({ service, wait, silent }: PlannedNotice): UnsentReason {
  if (silent) return "recovery_notices";
  if (wait?.reason === "escalation" && wait.byRota) return "rota";
  if (wait?.reason === "fresh probe" && wait.of !== service) return "dependency";
  return !wait || wait.reason === "sending" || wait.reason === "next run" ? "not delivered" : wait.reason;
}

function whyUnplanned(
  snapshot: Snapshot,
  service: Service | undefined,
  channel: ChannelConfig,
  { kind, status }: Notice,
): UnsentReason {
  if (!service) return "superseded";
  const exclusion = kind === "news" ? "not routed" : exclusionOf(snapshot, service, channel, status);
  if (kind !== "recovered" || exclusion === "not routed") return exclusion ?? "superseded";
  const subscription = subscriptionOf(service, channel.name);
  if (openAlert(subscription)) return "superseded";
  return subscription.phase === "lapsed" && !snapshot.config.recoveryNotices ? "recovery_notices" : "no alert";
}
