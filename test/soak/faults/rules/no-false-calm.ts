/** While heartbeat cannot probe, save or deliver, the service "heartbeat" is not ok and the dead-man gets no success. */
import { ownFaults } from "../history.ts";
import type { Moment } from "../truth.ts";
import { halfReached } from "./half-reached.ts";

export function* noFalseCalm(runs: Moment[]) {
  yield* halfReached(runs);
  let hasRefused = false;
  for (const run of runs) {
    hasRefused ||= run.deadmanRefuses;
    // A ping cannot know what becomes of the message that tells how that ping went.
    const tellsOfPing = ({ isAfterPing, notices }) =>
      hasRefused && isAfterPing && notices.some(({ name }) => name === "heartbeat");
    const known = run.requests.filter((request) => !tellsOfPing(request));
    const lastAnswers = new Map(known.map(({ channel, accepted }) => [channel, accepted]));
    const [fault] = [
      ...ownFaults(run),
      ...[...lastAnswers].filter(([, accepted]) => !accepted).map(([channel]) => `${channel} took no message`),
      ...run.results.filter(({ status }) => status === "hangs").map(({ id }) => `the probe of ${id} hangs`),
    ];
    if (!fault) continue;
    if (run.pings.includes("success")) yield { run, text: `the dead-man got a success ping, though ${fault}` };
    if (run.killed) continue;
    // After a step back, the clock may show the very time of an earlier run, and the same ping is not repeated so soon.
    const wasPinged = runs.slice(0, run.number + 1).some(({ at, pings }) => at === run.at && pings.includes("fail"));
    if (!wasPinged) yield { run, text: `the dead-man got no /fail, though ${fault}` };
    if (run.disk === "sound" && run.ownStatus === "ok") yield { run, text: `heartbeat is ok, though ${fault}` };
  }
}
