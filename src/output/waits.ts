/** The words for why a notice waits, or was never sent. The reasons are the core's; nothing here works one out. */

import { holdEnd } from "../core/incidents/holds.ts";
import type { Service } from "../core/model/service.ts";
import type { Snapshot } from "../core/model/snapshot.ts";
import type { PlannedNotice, Wait } from "../core/notify/planned.ts";
import type { UnsentReason } from "../core/notify/unsent-reasons.ts";
import type { Unsent } from "../core/report/delivery-status.ts";
import { oneLine } from "../text/text.ts";
import { formatTime } from "./times.ts";

export const NOTICE_WORDS = {
  failing: "The alert",
  reminder: "A reminder",
  flapping: "Word that it is flapping",
  recovered: "The all-clear",
  missed: "Word of what it missed",
  news: "News",
  acknowledged: "Word of the acknowledgement",
};

/** For a notice that nothing holds. */
export const NEXT_RUN = "waiting for the next run";

/** Any other reason is the name of a hold. */
const REASON_WORDS: Record<string, string | undefined> = {
  "not routed": "it is not routed there",
  min_status: "that channel hears only of failures",
  standby: "that channel is used only while the hub is out of reach",
  recovery_notices: "recovery_notices is off",
  "about the channel": "it is about that channel",
  "no alert": "that channel had no open alert to clear",
  escalation: 'it did not last the channel\'s "after" unacknowledged',
  rota: "that channel was not on duty",
  ack: "it was acknowledged",
  superseded: "another notice took its place",
  "not delivered": "it could not be delivered before it was out of date",
  "fresh probe": "it waited for a fresh result, and was then out of date",
} satisfies Partial<Record<UnsentReason, string>>;

/** When a wait will be over, where that is a matter of time. */
export function waitEnd(snapshot: Snapshot, service: Service, wait: Wait): number | undefined {
  if ("until" in wait) return wait.until;
  if (wait.reason === "ack") return service.incident?.ack?.until;
  const isTimed = wait.reason === "maintenance" || wait.reason === "mute" || wait.reason === "quiet hours";
  return isTimed ? holdEnd(snapshot, service, wait) : undefined;
}

/** Finishes the sentence "It is held …". */
export function describeWait(snapshot: Snapshot, service: Service, wait: Wait): string {
  const end = waitEnd(snapshot, service, wait);
  const until = end === undefined ? "" : ` until ${formatTime(snapshot, end)}`;
  switch (wait.reason) {
    case "mute":
      return `by a mute${until}${wait.mute.reason ? ` (${oneLine(wait.mute.reason)})` : ""}`;
    case "dependency":
      return `by its dependency "${oneLine(wait.on.name)}", for as long as that is failed`;
    case "fresh probe":
      return `until ${wait.of === service ? "it" : `its dependency "${oneLine(wait.of.name)}"`} has been checked again`;
    case "other hosts":
      return `for the next reports of other hosts, at most${until}`;
    case "cooldown":
      return `by the cooldown${until}${wait.isFlapping ? ", because the service is flapping" : ""}`;
    case "escalation":
      return `by ${wait.byRota ? "the rota" : `the channel's "after"`}${until}`;
    case "ack":
      return `by the acknowledgement${until}, unless it gets worse`;
    case "back-off":
      return `by the channel's back-off${until}`;
    case "sending":
      return "while another run sends to the channel";
    case "next run":
      return "until the next run";
    default:
      return `by ${wait.reason}${until}`;
  }
}

/** Finishes the sentence "The alert is …". */
export function describePending(snapshot: Snapshot, { service, wait }: PlannedNotice): string {
  return wait ? `held ${describeWait(snapshot, service, wait)}` : NEXT_RUN;
}

/** The same, with the error of a channel that refuses. */
export function whyPending(snapshot: Snapshot, planned: PlannedNotice): string {
  const error = snapshot.state.channels.get(planned.channel)?.refusal?.error;
  return describePending(snapshot, planned) + (error === undefined ? "" : ` (the last try failed: ${error})`);
}

/** "not sent to ops: it was acknowledged". */
export function describeUnsent(snapshot: Snapshot, unsent: Unsent): string {
  return `not ${unsent.planned ? "yet " : ""}sent to ${unsent.channel}: ${whyUnsent(snapshot, unsent)}`;
}

export function whyUnsent(snapshot: Snapshot, { reason = "", planned, toldAs }: Unsent): string {
  if (planned) return `it is ${whyPending(snapshot, planned)}`;
  const words = REASON_WORDS[reason] ?? `it was held (${reason}) until it was out of date`;
  return toldAs ? `${words}, and a later "${toldAs}" notice reported it` : words;
}
