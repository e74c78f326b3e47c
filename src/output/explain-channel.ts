/** What `explain` says of each channel. */

import { dutyAt } from "../core/incidents/rota.ts";
import type { Snapshot } from "../core/model/snapshot.ts";
import type { PlannedNotice } from "../core/notify/planned.ts";
import type { ChannelStatus, Explanation } from "../core/report/explanation.ts";
import { plural } from "../text/text.ts";
import { formatDuration } from "../time/duration.ts";
import { describeTime, formatTime } from "./times.ts";
import { describePending, NOTICE_WORDS, whyUnsent } from "./waits.ts";

export function explainChannel(explanation: Explanation, channelStatus: ChannelStatus): string {
  const { snapshot } = explanation;
  const {
    channel,
    subscription: { phase, lastAlert },
    planned,
    exclusion,
    refusal,
    retryAt,
  } = channelStatus;
  const past =
    lastAlert &&
    `was notified ${describeTime(snapshot, lastAlert.at)} that it ${lastAlert.status === "failed" ? "had failed" : "was degraded"}${phase === "cleared" ? ", and later that it had recovered" : ""}.`;
  const retry = retryAt === undefined ? "on the next run" : describeTime(snapshot, retryAt);
  const excluded = exclusion && `is not told: ${whyUnsent(snapshot, { channel: channel.name, reason: exclusion })}.`;
  return [
    `${channel.name} ${past ?? excluded ?? describeUntold(channelStatus)}`,
    ...describeDuty(snapshot, channel.name),
    ...(past && excluded ? [`  Now it ${excluded}`] : []),
    ...planned.map((plannedNotice) => `  ${describePlanned(snapshot, plannedNotice, channel.style === "repeat")}`),
    ...describeReplies(explanation, channelStatus),
    ...(refusal
      ? [
          `  It ${refusal.runs > 0 ? `has refused messages for ${plural(refusal.runs, "run")}` : "could not be used"} (${refusal.error}), and is tried again ${retry}.`,
        ]
      : []),
  ].join("\n");
}

function describeDuty(snapshot: Snapshot, channel: string): string[] {
  const { rota } = snapshot.config;
  if (!rota?.channels.includes(channel)) return [];
  const duty = dutyAt(snapshot, rota);
  const who = duty.channel === channel ? "It is" : `It is off duty: ${duty.channel} is`;
  return [`  ${who} on duty until ${formatTime(snapshot, duty.until)}.`];
}

function describeReplies({ snapshot, service }: Explanation, { channel, replies }: ChannelStatus): string[] {
  if (!replies || !service.incident) return [];
  const { failures, error } = replies;
  if (failures > 0) return [`  Its replies could not be read for ${plural(failures, "run")} (${error}).`];
  const asked = service.recheck?.channels.includes(channel.name) && describeTime(snapshot, service.recheck.since);
  return [
    `  Each run asks it for ${channel.style === "pager" ? "an acknowledgement" : "replies"}.`,
    ...(asked ? [`  It asked for a recheck ${asked}.`] : []),
  ];
}

function describeUntold({ channel, planned }: ChannelStatus): string {
  if (channel.after) return `hears only of incidents that last ${formatDuration(channel.after)} unacknowledged.`;
  return planned.length > 0
    ? "has not been notified yet."
    : "has no open alert about it, and nothing waiting to be sent.";
}

function describePlanned(snapshot: Snapshot, planned: PlannedNotice, repeats: boolean): string {
  if (repeats && planned.notice.kind === "reminder") return "It gets the open incident again on every run.";
  return `${NOTICE_WORDS[planned.notice.kind]} is ${describePending(snapshot, planned)}.`;
}
