/**
 * How each service really stood after each run. A result that a killed run saw may or may not have been stored, so
 * there are two bounds: the trouble that heartbeat must know of, and the trouble that it may believe in.
 */
import { HOUR } from "../../../src/time/duration.ts";
import { type Answers, answerFollower, shareCounter } from "./answers.ts";
import { allows } from "./excuses.ts";
import { had, isRemembered, mayBeServiced, ownFaults, type Run, stepAheadOf, wasCutShort } from "./history.ts";
import { MAX_AGE, SELF, type ServiceSetup, START } from "./setup.ts";

export interface Standing extends Answers {
  service: ServiceSetup;
  /** The status of a failure that has surely passed `fail_after`, and lasts. */
  sure?: "degraded" | "failed";
  /** A failure passed `fail_after` and ended since the run before. */
  cameAndWent: boolean;
  /** An incident may have been open at some point of this run. */
  mayBeOpen: boolean;
  /** Its latest result may have been bad, whether or not that has passed `fail_after`. */
  isInDoubt: boolean;
  /** The most time that it can have been in trouble, in all and before its latest trouble. */
  downtime: number;
  downtimeBefore: number;
  /** The most that the escalation clock can show, which runs on through a flap. */
  mostAge: number;
  /** The last run in which anything about it changed. */
  changedIn: number;
  isAfterGap: boolean;
}

export interface Moment extends Run {
  truth: Record<string, Standing>;
}

/** So many runs may die over a check before it has failed. */
export const ABANDONMENTS = 3;

export function withTruth(runs: Run[]): Moment[] {
  const followers = [...runs[0].setup.services, SELF].map(({ id }) => [id, follower(id)] as const);
  let lastGap = -Infinity;
  return runs.map((run, index) => {
    const passed = run.at - (runs[index - 1]?.at ?? START);
    // Runs that saved nothing end no gap, and three of them make one.
    const unsaved = runs.slice(runs.slice(0, index).findLastIndex(({ saved }) => saved) + 1, index);
    const hasLeapt = [...unsaved, run].some((one) => had(one, "gap", "clock step", "wrong clock"));
    const isAfterGap = (hasLeapt || unsaved.length >= 3) && allows(run, "grace after a gap");
    if (isAfterGap) lastGap = run.at;
    const time = { passed, isAfterGap, inGrace: run.at - lastGap <= HOUR, before: runs[index - 1] };
    return { ...run, truth: Object.fromEntries(followers.map(([id, follow]) => [id, follow(run, time)])) };
  });
}

function follower(id: string) {
  /** Bad results in a row, at the least and at the most, and good ones at the least. */
  let [fewestBad, mostBad, fewestGood] = [0, 0, 0];
  let [isOpen, abandoned, downtime, downtimeBefore, changedIn] = [false, 0, 0, 0, 0];
  let [latest, mostAge, wellFor] = ["ok", 0, 0];
  let [wasInGrace, mayShowIn] = [false, 0];
  const [share, followAnswers] = [shareCounter(), answerFollower(id)];

  return function follow(run: Run, { passed, isAfterGap, inGrace, before }): Standing {
    const service = run.setup.services.find((one) => one.id === id) ?? SELF;
    const { kind, failAfter, recoverAfter } = service;
    const isJob = kind === "job";
    const results = resultsOf(run, service);
    // A job's record outlasts any run, but a probe's result lasts only if the run has time to store it.
    const counts = isJob || !(wasCutShort(run) && allows(run, "a result dies with its run"));
    const hasLostCount =
      (run.disk === "all full") !== (before?.disk === "all full") && allows(run, "a count had nowhere to go");
    if (hasLostCount || (isAfterGap && !isJob)) fewestBad = isAfterGap ? -1 : 0;
    const earlier = before?.setup.services.find((one) => one.id === id) ?? service;
    const wasEdited = service.removed !== earlier.removed || `${service.channels}` !== `${earlier.channels}`;
    if (wasEdited || hasLostCount) changedIn = Math.max(changedIn, run.number);

    const isCountGarbled = run.job.isGarbled && allows(run, "a garbled record lost its count");
    const isServiced = mayBeServiced(run, service);
    if (hasLostCount || isAfterGap || isCountGarbled) share.mayForget();

    const wasTroubled = isOpen || mostBad > 0;
    if (!wasTroubled) downtimeBefore = downtime;
    if (wasTroubled || (isJob && results.some((status) => status !== "ok"))) downtime += run.elapsed;

    // A step ahead of the clock is no time of being well, and the next step may take it back.
    wellFor = wasTroubled ? 0 : wellFor + Math.max(0, Math.min(passed, run.elapsed) - stepAheadOf(run));
    const mayBeFlap = wellFor <= Math.min(downtime, HOUR / 2) + run.setup.tick || had(run, "clock step", "wrong clock");
    mostAge = wasTroubled || (mayBeFlap && allows(run, "trouble that returns")) ? mostAge + run.elapsed : 0;
    mostAge = Math.max(mostAge, downtime - downtimeBefore);

    const mustNotWait = run.disk === "all full" && allows(run, "nothing can be counted");
    let [mayBeOpen, hasPassed] = [isOpen, false];
    const suspect = (isDecisive: boolean) => {
      fewestGood = 0;
      share.mayAdd(true);
      if (++mostBad >= failAfter || share.mayReach(service) || isDecisive) mayBeOpen = isOpen = true;
    };
    for (const status of results) {
      if (status !== latest) changedIn = run.number;
      latest = status;
      share.mustAdd(status !== "ok" && isRemembered(run) && !isAfterGap && fewestBad >= 0 && !isServiced);
      if (status === "ok") {
        fewestBad = 0;
        // The success of a job that has since gone stale ends nothing.
        if (
          (!isRemembered(run) && allows(run, "a success was not saved")) ||
          (isJob && isOpen && run.job.age >= MAX_AGE)
        )
          continue;
        mostBad = 0;
        share.mayAdd(false);
        if (++fewestGood >= recoverAfter && !share.mayReach(service)) isOpen = false;
      } else if (status !== "hangs") {
        suspect(mustNotWait);
        if (counts && ++fewestBad >= failAfter) hasPassed = true;
      }
    }
    if (fewestBad < 0 && counts && results.length > 0) fewestBad = 0;

    const hasFailed = fewestBad >= failAfter || (latest !== "ok" && share.mustReach(service));
    let sure = hasFailed && latest !== "hangs" && (results.length > 0 || !isJob) ? latest : undefined;
    if (isJob) {
      // With the state stored nowhere, `fail_after` counts as 1, also for a report that an earlier run has seen.
      if (mustNotWait && latest !== "ok") suspect(true);
      const isStale = run.job.age > MAX_AGE;
      const sleptThrough = run.setup.statesTick && had(run, "gap") && before && isRemembered(before);
      const mayBeStale = mayBeOverdue(run);
      if (run.job.isGarbled || (mayBeStale && (!sleptThrough || run.job.age - passed >= MAX_AGE))) suspect(true);
      // With no earlier run to go by, a report from the future cannot be put down to a step of the clock.
      const hasRunToGoBy = before && isRemembered(before);
      if (run.job.age < 0 && !hasRunToGoBy && allows(run, "a report from the future")) suspect(true);
      if (run.job.isGarbled || (isStale && !inGrace)) sure = "failed";
      if (isCountGarbled) fewestBad = 0;
      const mayHaveTurned =
        isStale !== before?.job.age > MAX_AGE || mayBeStale !== Boolean(before && mayBeOverdue(before));
      if (mayHaveTurned || run.job.isGarbled !== before?.job.isGarbled) changedIn = run.number;
    } else if (kind !== "self") {
      if (run.killed) abandoned++;
      if (abandoned >= ABANDONMENTS && allows(run, "runs die over a check")) {
        suspect(true);
        changedIn = run.number;
      }
      if (isRemembered(run) && results.length > 0) abandoned = 0;
    } else if (`${ownFaults(run)}` !== `${before && ownFaults(before)}` || run.killed || before?.killed) {
      // Some of its own faults come to light only as a run ends, after its first messages.
      changedIn = run.number + 1;
    }

    if (service.removed || isServiced) [sure, hasPassed] = [undefined, false];
    const cameAndWent =
      hasPassed && latest === "ok" && !(isJob && run.job.wasHeld && allows(run, "a job failed in a hold"));
    const mayHaveEnded =
      results.includes("ok") ||
      isServiced ||
      service.removed ||
      hasLostCount ||
      (isJob && !sure) ||
      (kind === "self" && changedIn > run.number);
    // That a job has stopped may come to light only when the grace after a gap is over.
    if (isJob && run.job.age > MAX_AGE && (inGrace || wasInGrace)) mayShowIn = run.number;
    wasInGrace = inGrace;
    const seen = { sure, latest, mayBeOpen, changedIn: Math.max(changedIn, mayShowIn), mayHaveEnded };
    const answers = followAnswers(run, before, seen);
    return {
      ...answers,
      service,
      sure,
      cameAndWent,
      mayBeOpen,
      isInDoubt: mostBad > 0,
      downtime,
      downtimeBefore,
      mostAge: downtime === 0 ? 0 : mostAge,
      changedIn,
      isAfterGap,
    };
  };
}

/** By the host's clock, or in truth. The deadline may pass while the run is under way. */
export const mayBeOverdue = ({ job, clockError }: Run) => Math.max(job.age, job.age - clockError) >= MAX_AGE;

function resultsOf(run: Run, { id, kind }: ServiceSetup): string[] {
  if (kind === "self") {
    // The page is written last, so a killed run has not tried it.
    const found = ownFaults(
      run.killed && allows(run, "the page was not tried") ? { ...run, pageIsUnwritable: false } : run,
    );
    return found.length > 0 ? ["failed"] : ownFaults(run).length > 0 ? [] : ["ok"];
  }
  return run.results.filter((result) => result.id === id).map(({ status }) => status);
}
