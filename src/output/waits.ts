import { holdEnd } from "../core/incidents/holds.ts";
import type { Service } from "../core/model/service.ts";
import type { Snapshot } from "../core/model/snapshot.ts";
import type { Wait } from "../core/notify/planned.ts";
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
      return `by the cooldown${until}`;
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
