/** What became of each logged notice on the channels that did not get it. */
import type { LoggedNotice } from "../model/history.ts";
import type { NoticeKind } from "../model/notice.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { PlannedNotice } from "../notify/planned.ts";
import { indexPlan } from "../notify/unsent-reasons.ts";

export interface Unsent {
  channel: string;
  /** What stood in its way when it arose. */
  reason?: string;
  /** Absent if it will never be sent. */
  planned?: PlannedNotice;
  /** The later notice by which the channel heard of the incident all the same. */
  toldAs?: NoticeKind;
}

export interface DeliveryStatus extends LoggedNotice {
  unsent: Unsent[];
}

/** `log` is the whole log, of which `entries` are a part. */
export function withDeliveryStatus(snapshot: Snapshot, entries: LoggedNotice[], log: LoggedNotice[]): DeliveryStatus[] {
  const plannedFor = indexPlan(snapshot);
  const lastTold = new Map<string, { kind: NoticeKind; at: number }>();
  for (const { notice, deliveries } of log) {
    if (notice.kind === "recovered" || notice.kind === "acknowledged") continue;
    for (const { channel, at } of deliveries) lastTold.set(`${notice.incident} ${channel}`, { kind: notice.kind, at });
  }

  return entries.map((entry) => {
    const { at, notice, deliveries, unsentReasons = [] } = entry;
    const channels = new Set([
      ...unsentReasons.map(({ channel }) => channel),
      ...snapshot.config.channels.map(({ name }) => name),
    ]);
    for (const { channel } of deliveries) channels.delete(channel);
    const unsent = [...channels].flatMap((channel): Unsent[] => {
      const planned = notice.kind === "reminder" ? undefined : plannedFor(notice, channel);
      if (planned && !planned.silent) return [{ channel, planned }];
      const reason = unsentReasons.find((one) => one.channel === channel)?.reason;
      const told = notice.kind === "failing" ? lastTold.get(`${notice.incident} ${channel}`) : undefined;
      return reason ? [{ channel, reason, toldAs: told && told.at >= at ? told.kind : undefined }] : [];
    });
    return { ...entry, unsent };
  });
}

/** That a notice is not routed to a channel is worth saying only if no other got it. */
export function unsentWorthTelling({ deliveries, unsent }: DeliveryStatus): Unsent[] {
  return unsent.filter(({ reason }) => deliveries.length === 0 || reason !== "not routed");
}
