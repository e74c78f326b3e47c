/** What each event of a job does to its record. */

import { cut } from "../../text/text.ts";
import { AT_BOOT } from "../../time/cron.ts";
import { CLOCK_TOLERANCE, MINUTE, SECOND } from "../../time/duration.ts";
import { formatNear, type Zone } from "../../time/zone.ts";
import type { Expectation } from "../model/config.ts";
import type { EndEvent, JobEvent } from "../model/job-event.ts";
import {
  hasNoPid,
  type JobRunner,
  runWithoutPid,
  type ServiceRecord,
  STREAKS_KEPT,
  type Streak,
} from "../model/record.ts";
import type { Status } from "../model/result.ts";
import { expectationOf, overrunning, type ServiceFacts } from "./classify.ts";
import { nextTurn } from "./job-clock.ts";

/** Anyone with the ping key can start any number. The oldest, which are the first to be overdue, are kept. */
const MOST_RUNS_WITHOUT_PID = 100;
/** A start with no id that follows another this soon is the same one, sent again. */
const RESENT_WITHIN = 50 * SECOND;

type Known = ServiceFacts & { record: ServiceRecord };

/** `undefined` where the event leaves nothing to record. */
export function withEvent(facts: ServiceFacts, event: JobEvent, zone: Zone): ServiceRecord | undefined {
  // A `log` or a `skip` alone would create a job that has never run.
  if (!facts.record && (event.type === "log" || event.type === "skip")) return undefined;
  if (facts.record && event.type === "end" && isResent(facts.record, event)) return undefined;
  const record = withExpectation(facts.record, event.expectation ?? {});
  const known = { ...facts, record };
  switch (event.type) {
    case "start":
      return isRedundant(record, event)
        ? { ...record, startedAt: event.at }
        : { ...withNewStart(known, event, zone), skips: undefined };
    case "skip":
      return withSkip(known, event);
    case "log":
      return { ...record, output: event.body };
    case "end":
      return withEnd(known, event, zone);
  }
}

function withNewStart(known: Known, { runner: owner, at }: JobEvent, zone: Zone): ServiceRecord {
  const { record, dead = [] } = known;
  const { running = [] } = record;
  const { schedule, maxRuntime = 0 } = expectationOf(known, { tick: 0 });
  const runner = { owner, since: at };
  if (schedule === AT_BOOT) {
    // A copy that ended with its host has not failed.
    const isOfThisBoot = (one: JobRunner): boolean => !hasNoPid(one.owner) && bootOf(one.owner) === bootOf(owner);
    return withStart({ ...record, running: running.filter(isOfThisBoot) }, runner, dead.filter(isOfThisBoot));
  }
  // Unless `max_runtime` gives it longer, a run has until the next one.
  const lost = running.filter((one) => one.owner === owner && hasNoPid(owner) && at - one.since > maxRuntime);
  return withStart(lost[0] ? withLoss(record, lost, lost[0].since, at, zone) : record, runner, dead);
}

function bootOf(identity: string): string | undefined {
  return identity.split(".")[0];
}

/**
 * A copy that is running takes this turn too, and `max_runtime` limits it. A lock that something else holds has no such
 * limit, so it excuses only the first turn after a run.
 */
function withSkip(known: Known, { runner, at }: JobEvent): ServiceRecord {
  const { record } = known;
  const running = record.running?.filter(({ owner }) => owner !== runner || owner === runWithoutPid());
  const skipped = { ...record, running, skips: (record.skips ?? 0) + 1 };
  if (running?.length) return { ...skipped, startedAt: at };
  if (running?.length === record.running?.length) return skipped;
  const firstTurn = record.lastRun && nextTurn(expectationOf(known, { tick: 0 }), record.lastRun);
  return { ...skipped, startedAt: firstTurn && Math.min(at, firstTurn) };
}

function hasJustEnded({ lastRunner, lastRun = 0 }: ServiceRecord, { runner, at }: JobEvent): boolean {
  return runner === lastRunner && at - lastRun < MINUTE;
}

/** A client that got no answer sends its ping again. */
function isResent(record: ServiceRecord, event: EndEvent): boolean {
  return hasJustEnded(record, event) && record.status === event.status && record.detail === event.detail;
}

/** A start that was sent twice, or that its end overtook. */
function isRedundant(record: ServiceRecord, event: JobEvent): boolean {
  const [{ running = [] }, { runner }] = [record, event];
  if (!hasNoPid(runner)) return false;
  if (hasJustEnded(record, event)) return true;
  const isSame = ({ owner, since }: JobRunner): boolean =>
    owner === runner && (runner !== runWithoutPid() || event.at - since < RESENT_WITHIN);
  return running.length >= MOST_RUNS_WITHOUT_PID || running.some(isSame);
}

function withEnd(known: Known, event: EndEvent, zone: Zone): ServiceRecord {
  const { record, dead = [] } = known;
  const { runner, status, detail, exitCode, output } = event;
  const { running = [], lastRun = 0 } = record;
  // Two events can reach the inbox in the wrong order, by a moment.
  const at = lastRun - event.at < CLOCK_TOLERANCE ? Math.max(event.at, lastRun) : event.at;
  // Of several starts with no id, an end is for the latest. One that is left over has died.
  const own = running.filter(
    (one) => isEndedBy(one.owner, runner) && one === running.findLast(({ owner }) => owner === one.owner),
  );
  // Nothing else would ever end a start that has no process, and whose own end was lost.
  const lost = overrunning(known, { now: at, zone, tick: 0 }).filter(
    (one) => hasNoPid(one.owner) && !own.includes(one),
  );
  const before = lost[0] ? withLoss(record, lost, lost[0].since, at, zone) : record;
  // A record keeps whole seconds.
  const measured = own.length === 1 && own[0] ? Math.max(0, at - (at % SECOND) - own[0].since) : undefined;
  const report = { status, detail, exitCode, output, duration: event.duration ?? measured };
  const lastRunner = hasNoPid(runner) && runner !== runWithoutPid() ? runner : undefined;
  return { ...withReport(before, report, [...dead, ...own], at), lastRunner };
}

/** Where either a start or an end has no id, they are taken for a pair. */
function isEndedBy(started: string, ended: string): boolean {
  return started === ended || (hasNoPid(started) && hasNoPid(ended) && [started, ended].includes(runWithoutPid()));
}

function withLoss(record: ServiceRecord, lost: JobRunner[], since: number, at: number, zone: Zone): ServiceRecord {
  const detail = `the run that started at ${formatNear(since, at, zone)} never reported its end`;
  return withReport(record, { status: "failed", detail }, lost, at);
}

interface JobReport extends Pick<ServiceRecord, "detail" | "duration" | "exitCode" | "output"> {
  status: Status;
}

const STREAK_DETAIL_LENGTH = 500;

const BLANK: ServiceRecord = { status: "", detail: "" };

/** A job's record with the expectation that `exec` or `beat` was given. Given none, it keeps the one it had. */
export function withExpectation(record: ServiceRecord = BLANK, given: Expectation): ServiceRecord {
  const isNew = given.maxAge !== undefined || given.schedule !== undefined;
  const { maxAge, schedule } = isNew ? given : record;
  const { grace, timezone } = isNew ? given : record;
  return {
    ...record,
    kind: "job",
    maxAge,
    schedule,
    grace: given.grace ?? grace,
    timezone: given.timezone ?? timezone,
  };
}

/** A start is no run, and clears no failure. An earlier copy that died unreported becomes a failed run. */
export function withStart(record: ServiceRecord, runner: JobRunner, dead: JobRunner[]): ServiceRecord {
  const died = { status: "failed", detail: "an earlier run died without reporting" } as const;
  const before = dead[0] ? withReport(record, died, dead, dead[0].since) : record;
  return { ...before, startedAt: runner.since, running: [...(before.running ?? []), runner] };
}

export function withReport(record: ServiceRecord, report: JobReport, ended: JobRunner[], now: number): ServiceRecord {
  const isOk = report.status === "ok";
  const continues = record.status !== "" && (record.status === "ok") === isOk;
  return {
    ...record,
    ...{ duration: undefined, exitCode: undefined, output: undefined },
    ...report,
    lastRun: now,
    lastSuccess: isOk ? now : record.lastSuccess,
    nextExpected: nextReport(record, now),
    running: record.running?.filter(
      (one) => !ended.some(({ owner, since }) => one.owner === owner && one.since === since),
    ),
    runs: (record.runs ?? 0) + 1,
    inARow: continues ? (record.inARow ?? 0) + 1 : 1,
    streaks: withRun(record.streaks ?? [], report, now),
  };
}

function withRun(streaks: Streak[], { status, detail }: JobReport, now: number): Streak[] {
  const last = streaks.at(-1);
  const run = { status, runs: 1, since: now, until: now, detail: cut(detail, STREAK_DETAIL_LENGTH) };
  if (last?.status !== status) return [...streaks, run].slice(-STREAKS_KEPT);
  return streaks.with(-1, { ...run, runs: last.runs + 1, since: last.since });
}

/** When a job that has just reported should next do so, if that is known. */
function nextReport(record: ServiceRecord, now: number): number | undefined {
  const next = record.schedule === undefined ? now + (record.maxAge ?? Infinity) : nextTurn(record, now);
  return next === Infinity ? undefined : next;
}
