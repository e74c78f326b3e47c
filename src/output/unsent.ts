/** The words for why nobody was told. The reasons are the core's; nothing here works one out. */
import { describeTally } from "../core/incidents/tally.ts";
import { policyOf } from "../core/model/config.ts";
import type { Service } from "../core/model/service.ts";
import type { Snapshot } from "../core/model/snapshot.ts";
import type { PlannedNotice } from "../core/notify/planned.ts";
import type { UnsentReason } from "../core/notify/unsent-reasons.ts";
import type { Unsent } from "../core/report/delivery-status.ts";
import type { NoIncident } from "../core/report/health.ts";
import { formatTime } from "./times.ts";
import { describeWait } from "./waits.ts";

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

/** Follows "not sent to CHANNEL: ". */
export function describeUnsent(snapshot: Snapshot, { channel, reason = "", planned, toldAs }: Unsent): string {
  if (!planned) {
    const words = describeUnsentReason(reason);
    return toldAs ? `${words}, and a later "${toldAs}" notice reported it` : words;
  }
  const refusal = snapshot.state.channels.get(channel)?.refusal;
  return `it ${describePending(snapshot, planned)}${refusal ? ` (the last try failed: ${refusal.error})` : ""}`;
}

export function describeUnsentReason(reason: string): string {
  return REASON_WORDS[reason] ?? `it was held (${reason}) until it was out of date`;
}

/** Finishes the sentence "The alert …". */
export function describePending(snapshot: Snapshot, { service, wait }: PlannedNotice): string {
  return wait ? `is held ${describeWait(snapshot, service, wait)}` : "goes out with the next run";
}

/** A sentence. */
export function describeNoIncident(snapshot: Snapshot, service: Service, why: NoIncident): string {
  const policy = policyOf(snapshot.config, service.id);
  switch (why.reason) {
    case "grace":
      return `No incident is open yet: after a gap in heartbeat's runs, it has a grace until ${formatTime(snapshot, why.until)} to report.`;
    case "host":
      return "No incident is open, since its host has reported none.";
    case "unseen":
      return "No run has seen this yet; the next one will.";
    case "maintenance":
      return "No incident is open, since failure is expected during maintenance.";
    case "after maintenance":
      return "No incident is open, since it failed during maintenance; one opens if it is found failing again.";
    case "unconfirmed":
      return "No incident is open yet: after a gap in heartbeat's runs, the next run must confirm a network failure.";
    case "fail_after":
      return why.isShare
        ? `No incident is open: that takes ${policy.failAfter} bad results among ${policy.failAmong}, and ${describeTally(service, policy)}.`
        : `No incident is open yet: that takes ${policy.failAfter} bad results in a row, and it has had ${service.streak?.count}.`;
  }
}

/** The same in a few words, for an outage that is over. */
export function recallNoIncident(snapshot: Snapshot, service: Service, why: NoIncident | undefined): string {
  if (why?.reason === "maintenance" || why?.reason === "after maintenance") return "it was in maintenance";
  if (why?.reason === "unconfirmed" || why?.reason === "grace") return "it was within the grace after a gap in runs";
  const { failAfter, failAmong } = policyOf(snapshot.config, service.id);
  return `it did not reach fail_after = ${failAmong === undefined ? failAfter : `"${failAfter} of ${failAmong}"`}`;
}
