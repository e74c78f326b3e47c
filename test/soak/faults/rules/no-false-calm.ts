/** While heartbeat cannot probe, save or deliver, the service "heartbeat" is not ok and the dead-man gets no success. */
import { allows } from "../excuses.ts";
import { isRemembered, ownFaults } from "../history.ts";
import type { Moment } from "../truth.ts";
import { halfReached } from "./half-reached.ts";

export function* noFalseCalm(runs: Moment[]) {
  yield* halfReached(runs);
  /** Whether heartbeat may have to tell that pings fail, or that they work again. */
  let isPingNews = false;
  for (const run of runs) {
    isPingNews ||= run.deadmanRefuses;
    // A ping cannot know what becomes of the message that tells how that ping went.
    const tellsOfPing = ({ isAfterPing, notices }) =>
      isPingNews &&
      isAfterPing &&
      notices.some(({ name }) => name === "heartbeat") &&
      allows(run, "the ping came first");
    const known = run.requests.filter((request) => !tellsOfPing(request));
    const [fault, anyFault] = [faultOf(run, known), faultOf(run, run.requests)];
    if (!run.deadmanRefuses && run.pings.length > 0 && isRemembered(run) && run.disk === "sound") isPingNews = false;
    if (
      anyFault &&
      !(run.killed && allows(run, "a dead run says nothing")) &&
      run.disk === "sound" &&
      run.ownStatus === "ok"
    )
      yield { run, text: `heartbeat is ok, though ${anyFault}` };
    if (!fault) continue;
    if (run.pings.includes("success")) yield { run, text: `the dead-man got a success ping, though ${fault}` };
    if (run.killed && allows(run, "a dead run says nothing")) continue;
    // After a step back, the clock may show the very time of an earlier run, and the same ping is not repeated so soon.
    const wasPinged = runs
      .slice(allows(run, "a ping at the very same time") ? 0 : run.number, run.number + 1)
      .some(({ at, pings }) => at === run.at && pings.includes("fail"));
    if (!wasPinged) yield { run, text: `the dead-man got no /fail, though ${fault}` };
  }
}

function faultOf(run: Moment, requests: Moment["requests"]): string | undefined {
  const lastAnswers = [...new Map(requests.map((request) => [request.channel, request])).values()];
  // One member of a cluster passes on what it takes, so everyone is reached.
  const isCluster = (name: string) =>
    run.setup.channels.some((one) => one.name === name && one.type === "alertmanager") &&
    allows(run, "one of a cluster is enough");
  return [
    ...ownFaults(run),
    ...lastAnswers.filter(({ accepted }) => !accepted).map(({ channel }) => `${channel} took no message`),
    ...lastAnswers
      .filter(({ channel, manner }) => manner === "refuses a recipient" && !isCluster(channel))
      .map(({ channel }) => `${channel} refused a recipient`),
    ...run.results.filter(({ status }) => status === "hangs").map(({ id }) => `the probe of ${id} hangs`),
  ][0];
}
