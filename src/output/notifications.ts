import type { Snapshot } from "../core/model/snapshot.ts";
import { type DeliveryStatus, unsentWorthTelling } from "../core/report/delivery-status.ts";
import type { Table } from "../text/json.ts";
import { oneLine } from "../text/text.ts";
import { formatLocal, formatNear, formatUtc } from "../time/zone.ts";
import { describeNotice, noticeJson } from "./message.ts";
import type { Style } from "./style.ts";
import { describeUnsent, whyUnsent } from "./waits.ts";

export function notificationsJson({
  entries,
  more,
  snapshot,
}: {
  entries: DeliveryStatus[];
  more: number;
  snapshot: Snapshot;
}): Table {
  return {
    notifications: entries.map(({ at, notice, deliveries, unsent }) => ({
      ...noticeJson(notice),
      at: formatUtc(at),
      delivered_to: deliveries.map(({ channel }) => channel),
      deliveries: deliveries.map(({ channel, at }) => ({ channel, at: formatUtc(at) })),
      unsent: unsent.map((one) => ({
        channel: one.channel,
        pending: one.planned !== undefined,
        reason: one.reason ?? one.planned?.wait?.reason ?? "next run",
        text: whyUnsent(snapshot, one),
      })),
    })),
    more,
  };
}

/** Not a table: an agent's finding is meant to be read whole. */
export function renderNotifications(entries: DeliveryStatus[], snapshot: Snapshot, style: Style): string {
  const { zone } = snapshot.config;
  return entries
    .map((entry) => {
      const { at, notice } = entry;
      const words = describeNotice(notice, { sentAt: at, zone }).replaceAll("\n", "\n  ");
      return `${style.dim(`${formatLocal(at, zone)}  ${notice.kind}, ${describeDelivery(snapshot, entry)}`)}\n  ${words}`;
    })
    .join("\n");
}

function describeDelivery(snapshot: Snapshot, entry: DeliveryStatus): string {
  const sent = entry.deliveries.map(
    (delivery) => `${delivery.channel} at ${formatNear(delivery.at, entry.at, snapshot.config.zone)}`,
  );
  const rest = unsentWorthTelling(entry).map((one) => describeUnsent(snapshot, one));
  return oneLine([...(sent.length > 0 ? [`sent to ${sent.join(", ")}`] : []), ...rest].join("; ")) || "not sent";
}
