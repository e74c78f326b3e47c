import type { Snapshot } from "../core/model/snapshot.ts";
import type { DeliveryStatus } from "../core/report/delivery-status.ts";
import type { Table } from "../text/json.ts";
import { oneLine } from "../text/text.ts";
import { formatLocal, formatNear, formatUtc } from "../time/zone.ts";
import { describeNotice, noticeJson } from "./message.ts";
import type { Style } from "./style.ts";
import { describeUnsent } from "./unsent.ts";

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
        text: describeUnsent(snapshot, one),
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

function describeDelivery(snapshot: Snapshot, { at, deliveries, unsent }: DeliveryStatus): string {
  const sent = deliveries.map(
    (delivery) => `${delivery.channel} at ${formatNear(delivery.at, at, snapshot.config.zone)}`,
  );
  const rest = unsent
    .filter(({ reason }) => sent.length === 0 || reason !== "not routed")
    .map((one) => `not ${one.planned ? "yet " : ""}sent to ${one.channel}: ${describeUnsent(snapshot, one)}`);
  return oneLine([...(sent.length > 0 ? [`sent to ${sent.join(", ")}`] : []), ...rest].join("; ")) || "not sent";
}
