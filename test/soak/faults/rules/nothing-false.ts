/** No recovery without an alert, no alert for what did not fail, no duration that overstates, no trigger left open. */
import { MINUTE, parseDuration } from "../../../../src/time/duration.ts";
import { allows } from "../excuses.ts";
import { arrivals, had, isAboutStatus, isAlert, isRemembered, PRECISION, runsToldOf } from "../history.ts";
import { idOf, isReadByPeople, SELF } from "../setup.ts";
import type { Moment } from "../truth.ts";
import { timedWorkIsTrue } from "./timed.ts";

const CLAIMED_DURATION = /recovered after (?:\d+ outages, )?((?:[\d.]+ (?:d|h|min|s|ms)\b ?)+)/;

export function* nothingFalse(runs: Moment[]) {
  yield* alertsAreTrue(runs);
  yield* recoveriesAreTrue(runs);
  yield* triggersAreResolved(runs);
  yield* timedWorkIsTrue(runs);
}

/** heartbeat's own faults include what it makes of its channels' answers, so only other services are judged. */
function aboutServices(run: Moment) {
  return arrivals(run)
    .map((arrival) => ({ ...arrival, standing: run.truth[idOf(arrival.notice.name)] }))
    .filter(({ standing }) => standing && standing.service.kind !== "self");
}

function* alertsAreTrue(runs: Moment[]) {
  for (const run of runs) {
    for (const { notice, channel, standing } of aboutServices(run)) {
      const hasEverFailed = () =>
        runs.slice(0, run.number + 1).some(({ truth }) => truth[standing.service.id].mayBeOpen);
      const toldOf = runsToldOf(runs, run, notice, standing.service, channel);
      const hasFailed = toldOf.some(({ truth }) => truth[standing.service.id].mayBeOpen);
      if (notice.kind === "missed" ? !hasEverFailed() : isAlert(notice) && !hasFailed)
        yield { run, text: `${channel.name} was told of a failure that there was not: "${notice.text}"` };
    }
  }
}

function* recoveriesAreTrue(runs: Moment[]) {
  /** For each alert that stands, the service's downtime before the trouble that it told of. */
  const alerts = new Map<string, number>();
  for (const run of runs) {
    for (const { notice, channel, standing, settled } of aboutServices(run)) {
      const key = `${channel.name} ${standing.service.id}`;
      if (isAlert(notice) && !alerts.has(key)) alerts.set(key, standing.downtimeBefore);
      if (notice.kind !== "recovered" || !isReadByPeople(channel)) continue;
      const fault = (what: string) => ({ run, text: `${channel.name} got "${notice.text}", ${what}` });
      const [, claimed] = notice.text.match(CLAIMED_DURATION) ?? [];
      const most = standing.downtime - alerts.get(key);
      if (!alerts.has(key)) yield fault("with no alert before it");
      if (standing.sure === "failed") yield fault("though it still fails");
      if (!claimed && !notice.unwatched) yield fault("whose duration this rule cannot read");
      if (claimed && parseDuration(claimed) > most + PRECISION) yield fault(`after at most ${most / MINUTE} min`);
      if (settled) alerts.delete(key);
    }
  }
}

/** Judged where a scenario ends in calm, for the services that are well by then. A run that can store nothing anywhere cannot leave word of what it triggered. */
function* triggersAreResolved(runs: Moment[]) {
  if (!runs.some((run) => had(run, "calm"))) return;
  const open = new Map<string, Moment>();
  for (const run of runs) {
    for (const { notice, channel } of arrivals(run)) {
      if (channel.type !== "pagerduty" || notice.name === "stranger" || !isAboutStatus(notice)) continue;
      if (!isAlert(notice)) open.delete(notice.key);
      else if (run.disk !== "all full" || !allows(run, "nothing can be saved")) open.set(notice.key, run);
    }
  }
  const last = runs.at(-1);
  // Only the next message to a channel can show that it reaches everyone again.
  const answers = runs.flatMap((run) =>
    run.requests.filter(({ accepted }) => accepted).map((one) => ({ run, ...one })),
  );
  const isPartial = answers.some(
    ({ manner, channel }, index) =>
      manner === "refuses a recipient" &&
      allows(last, "a recipient is not reached") &&
      !answers
        .slice(index + 1)
        .some((later) => later.channel === channel && isRemembered(later.run) && later.manner !== manner),
  );
  for (const [key, run] of open) {
    const id = idOf(key.split("/")[1]);
    // A briefing that failed stays so until its next turn.
    const { mayBeOpen } = last.truth[id] ?? { mayBeOpen: id === "briefing" };
    const mayLast =
      id === SELF.id
        ? isPartial || (runs.slice(-3).some(({ killed }) => killed) && allows(run, "its runs still stall"))
        : mayBeOpen;
    if (!mayLast) yield { run, text: `the trigger ${key} never got its resolve` };
  }
}
