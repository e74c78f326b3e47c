/** What stands between a new notice and each channel. It is logged, since the plan forgets a notice that is out of date. */

import type { ChannelConfig } from "../model/config.ts";
import { ofKind } from "../model/events.ts";
import type { Notice } from "../model/notice.ts";
import type { Service } from "../model/service.ts";
import type { Snapshot, Transaction } from "../model/snapshot.ts";
import { type Decision, decide } from "./decide.ts";
import { plan } from "./plan.ts";
import type { PlannedNotice, Wait } from "./planned.ts";

/** Why a channel does not get a notice at all, or why it did not while the notice was current. */
export type UnsentReason = Wait["reason"] | Decision["noAlert" | "noAllClear"] | "rota" | "not delivered";

export function noteUnsentReasons(tx: Transaction): void {
  const arisen = ofKind("notice", tx.journal.events).filter(({ channel }) => channel === undefined);
  if (arisen.length === 0) return;
  const plannedFor = indexPlan(tx);
  const services = new Map([...tx.state.services.values()].map((service) => [service.name, service]));
  for (const line of arisen) {
    const { notice } = line;
    const service = services.get(notice.name);
    if (!service) continue;
    line.unsentReasons = tx.config.channels.flatMap((channel) => {
      const planned = plannedFor(notice, channel.name);
      // Its repeats are not logged, so nothing would ever show this one as sent.
      if (channel.style === "repeat" && planned?.notice.kind === "reminder") return [];
      const reason = planned ? whyPending(planned) : whyUnplanned(tx, service, channel, notice);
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
  if (silent) return silent;
  if (wait?.reason === "escalation" && wait.byRota) return "rota";
  if (wait?.reason === "fresh probe" && wait.of !== service) return "dependency";
  return !wait || wait.reason === "sending" || wait.reason === "next run" ? "not delivered" : wait.reason;
}

function whyUnplanned(
  snapshot: Snapshot,
  service: Service,
  channel: ChannelConfig,
  { kind, status }: Notice,
): UnsentReason {
  if (kind === "news") return "not routed";
  const { noAlert, noAllClear } = decide(snapshot, service, channel, status);
  return kind === "recovered" ? noAllClear : noAlert;
}
