/** A dead-man that takes no ping, and a channel that reaches only some of its people, are heartbeat's own trouble. */
import { isRemembered } from "../history.ts";
import type { Moment } from "../truth.ts";

export function* halfReached(runs: Moment[]) {
  for (const run of runs) {
    if (!isRemembered(run) || run.disk !== "sound") continue;
    const lastAnswers = new Map(run.requests.map((request) => [request.channel, request]));
    const isPartial = [...lastAnswers.values()].some(({ manner }) => manner === "refuses a recipient");
    if (((run.deadmanRefuses && run.pings.length > 0) || isPartial) && run.ownStatus === "ok")
      yield { run, text: `heartbeat is ok, though ${isPartial ? "a recipient" : "the ping"} was refused` };
  }
}
