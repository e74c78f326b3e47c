/** What `explain` says of `on_fail`. */

import type { Service } from "../core/model/service.ts";
import type { Snapshot } from "../core/model/snapshot.ts";
import type { ActionExplanation } from "../core/report/explanation.ts";
import type { ActionWait } from "../core/services/actions.ts";
import { asSentence, oneLine, plural } from "../text/text.ts";
import { formatDuration } from "../time/duration.ts";
import { formatLimit } from "./actions.ts";
import { formatTime } from "./times.ts";
import { describeWait } from "./waits.ts";

export function explainAction(snapshot: Snapshot, service: Service, action: ActionExplanation): string[] {
  const { limit, attempts, last, isFailing, wait } = action;
  const count = `It has made ${plural(attempts.length, "attempt")} in the last ${formatDuration(limit.span)}`;
  return [
    `When it fails, on_fail runs "${oneLine(action.command)}". ${count}; the limit is ${formatLimit(limit)}.`,
    ...[...attempts, ...(last?.byHand ? [last] : [])].map(({ number, at, end, request, byHand }) => {
      const which = `${byHand ? "A fix" : `Attempt ${number}`}${request ? ` by ${request.by}` : ""}`;
      return asSentence(`  ${which} at ${formatTime(snapshot, at)}: ${end?.outcome ?? "still running"}`);
    }),
    ...(isFailing ? [describeNextAttempt(snapshot, service, wait)] : []),
  ];
}

function describeNextAttempt(snapshot: Snapshot, service: Service, wait: ActionWait | undefined): string {
  if (!wait) return service.check ? "It runs if the check fails again." : "The next run starts it.";
  switch (wait.reason) {
    case "running":
      return "No other attempt starts before that one has ended.";
    case "harmful":
      return `It does not run: ${wait.why}.`;
    case "fail_after":
      return `It runs after ${plural(wait.toGo, "more failure")}, by fail_after.`;
    case "on_fail_wait":
      return `It does not run before ${formatTime(snapshot, wait.until)}, by on_fail_wait.`;
    case "next result":
      return "It runs again if the job reports another failure.";
    case "limit":
      return `The limit is reached, so it does not run before ${formatTime(snapshot, wait.until)}.`;
    case "ack":
      return "It does not run while the incident is acknowledged.";
    default:
      return `It is held ${describeWait(snapshot, service, wait)}.`;
  }
}
