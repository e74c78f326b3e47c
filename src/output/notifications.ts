import type { Snapshot } from "../core/model/snapshot.ts";
import type { UnsentReason } from "../core/notify/unsent-reasons.ts";
import type { DeliveryStatus, Unsent } from "../core/report/delivery-status.ts";
import type { Table } from "../text/json.ts";
import { oneLine } from "../text/text.ts";
import { formatLocal, formatNear, formatUtc } from "../time/zone.ts";
import { describeNotice, noticeJson } from "./message.ts";
import type { Style } from "./style.ts";
import { describeWait } from "./waits.ts";

/** Any other reason is the name of a hold. */
const REASON_WORDS: Record<string, string | undefined> = {
  "not routed": "it is not routed there",
  min_status: "that channel hears only of failures",
  recovery_notices: "recovery_notices is off",
  "about the channel": "it is about that channel",
  "no alert": "that channel had no open alert to clear",
  escalation: 'it did not last the channel\'s "after" unacknowledged',
  ack: "it was acknowledged",
  superseded: "another notice took its place",
  "not delivered": "it could not be delivered before it was out of date",
  "fresh probe": "it waited for a fresh result, and was then out of date",
} satisfies Partial<Record<UnsentReason, string>>;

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

function describeUnsent(snapshot: Snapshot, { channel, reason = "", planned, toldAs }: Unsent): string {
  if (!planned) {
    const words = REASON_WORDS[reason] ?? `it was held (${reason}) until it was out of date`;
    return toldAs ? `${words}, and a later "${toldAs}" notice reported it` : words;
  }
  const { service, wait } = planned;
  const refusal = snapshot.state.channels.get(channel)?.refusal;
  const words = wait ? `it is held ${describeWait(snapshot, service, wait)}` : "it goes out with the next run";
  return refusal ? `${words} (the last try failed: ${refusal.error})` : words;
}
