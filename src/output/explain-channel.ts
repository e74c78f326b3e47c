/** What `explain` says of each channel. */

import type { Snapshot } from "../core/model/snapshot.ts";
import type { PlannedNotice } from "../core/notify/planned.ts";
import type { ChannelStatus, Explanation } from "../core/report/explanation.ts";
import { plural } from "../text/text.ts";
import { formatDuration } from "../time/duration.ts";
import { describeTime } from "./times.ts";
import { describeWait, NOTICE_WORDS } from "./waits.ts";

export function explainChannel(explanation: Explanation, channelStatus: ChannelStatus): string {
  const { snapshot } = explanation;
  const {
    channel,
    subscription: { phase, lastAlert },
    planned,
    refusal,
    retryAt,
  } = channelStatus;
  const past =
    lastAlert &&
    `was notified ${describeTime(snapshot, lastAlert.at)} that it ${lastAlert.status === "failed" ? "had failed" : "was degraded"}${phase === "cleared" ? ", and later that it had recovered" : ""}.`;
  const retry = retryAt === undefined ? "on the next run" : describeTime(snapshot, retryAt);
  return [
    `${channel.name} ${past ?? describeUntold(explanation, channelStatus)}`,
    ...planned.map((plannedNotice) => `  ${describePlanned(snapshot, plannedNotice, channel.style === "repeat")}`),
    ...(refusal
      ? [
          `  It ${refusal.runs > 0 ? `has refused messages for ${plural(refusal.runs, "run")}` : "could not be used"} (${refusal.error}), and is tried again ${retry}.`,
        ]
      : []),
  ].join("\n");
}

function describeUntold({ service: { incident }, policy }: Explanation, { channel, planned }: ChannelStatus): string {
  if (policy.channels && !policy.channels.includes(channel.name)) return "is not among its channels.";
  if (incident?.except?.includes(channel.name)) return "is what the incident is about.";
  if (incident?.status === "degraded" && channel.minStatus === "failed")
    return "hears only of failures, and this is degraded.";
  if (channel.after) return `hears only of incidents that last ${formatDuration(channel.after)} unacknowledged.`;
  return planned.length > 0
    ? "has not been notified yet."
    : "has no open alert about it, and nothing waiting to be sent.";
}

function describePlanned(snapshot: Snapshot, { notice, service, wait }: PlannedNotice, repeats: boolean): string {
  if (repeats && notice.kind === "reminder") return "It gets the open incident again on every run.";
  return `${NOTICE_WORDS[notice.kind]} ${wait ? `is held ${describeWait(snapshot, service, wait)}` : "goes out with the next run"}.`;
}
