/** What each event of a job does to its record. */
import { CLOCK_TOLERANCE, MINUTE, SECOND } from "../../time/duration.ts";
import { formatNear, type Zone } from "../../time/zone.ts";
import type { EndEvent, JobEvent } from "../model/job-event.ts";
import { hasNoPid, type JobRunner, runWithoutPid, type ServiceRecord } from "../model/record.ts";
import { overrunning, type ServiceFacts } from "./classify.ts";
import { withClock, withExpectation, withReport, withStart } from "./jobs.ts";

/** Anyone with the ping key can start any number. The oldest, which are the first to be overdue, are kept. */
const MOST_RUNS_WITHOUT_PID = 100;

/** `undefined` where the event leaves nothing to record. */
export function withEvent(known: ServiceFacts, event: JobEvent, zone: Zone): ServiceRecord | undefined {
  // A `log` or a `skip` alone would create a job that has never run.
  if (!known.record && (event.type === "log" || event.type === "skip")) return undefined;
  if (known.record && event.type === "end" && isResent(known.record, event)) return undefined;
  const changed = change({ ...known, record: withExpectation(known.record, event.expectation ?? {}) }, event, zone);
  return withClock(changed, known.job, zone);
}

type Known = ServiceFacts & { record: ServiceRecord };

function change(known: Known, event: JobEvent, zone: Zone): ServiceRecord {
  const { record, dead = [] } = known;
  switch (event.type) {
    case "start":
      return isRedundant(record, event)
        ? { ...record, startedAt: event.at }
        : { ...withStart(record, { owner: event.runner, since: event.at }, dead, zone), skips: undefined };
    case "skip":
      // The copy that is running takes this turn too. Its time is limited by `max_runtime`.
      return {
        ...record,
        startedAt: record.running?.length ? event.at : record.startedAt,
        skips: (record.skips ?? 0) + 1,
      };
    case "log":
      return { ...record, output: event.body };
    case "end":
      return withEnd(known, event, zone);
  }
}

function hasJustEnded({ lastRunner, lastRun = 0 }: ServiceRecord, { runner, at }: JobEvent): boolean {
  return runner === lastRunner && at - lastRun < MINUTE;
}

/** A client that got no answer sends its ping again. */
function isResent(record: ServiceRecord, event: EndEvent): boolean {
  return hasJustEnded(record, event) && record.status === event.status && record.detail === event.detail;
}

/** A start that was sent twice, or that its end overtook. Without an id, the first start that has not ended counts. */
function isRedundant(record: ServiceRecord, event: JobEvent): boolean {
  const [{ running = [] }, { runner }] = [record, event];
  if (!hasNoPid(runner)) return false;
  if (hasJustEnded(record, event)) return true;
  return running.length >= MOST_RUNS_WITHOUT_PID || running.some(({ owner }) => owner === runner);
}

function withEnd(known: Known, event: EndEvent, zone: Zone): ServiceRecord {
  const { record, dead = [] } = known;
  const { runner, status, detail, exitCode, output } = event;
  const { running = [], lastRun = 0 } = record;
  // Two events can reach the inbox in the wrong order, by a moment.
  const at = lastRun - event.at < CLOCK_TOLERANCE ? Math.max(event.at, lastRun) : event.at;
  const own = running.filter(({ owner }) => isEndedBy(owner, runner));
  // Nothing else would ever end a start that has no process, and whose own end was lost.
  const lost = overrunning(known, { now: at, zone, tick: 0 }).filter(
    (one) => hasNoPid(one.owner) && !own.includes(one),
  );
  const before = lost[0] ? withLoss(record, lost, lost[0].since, at, zone) : record;
  // A record keeps whole seconds.
  const measured = own.length === 1 && own[0] ? Math.max(0, at - (at % SECOND) - own[0].since) : undefined;
  const report = { status, detail, exitCode, output, duration: event.duration ?? measured };
  const lastRunner = hasNoPid(runner) && runner !== runWithoutPid() ? runner : undefined;
  return { ...withReport(before, report, [...dead, ...own], at, zone), lastRunner };
}

/** Where either a start or an end has no id, they are taken for a pair. */
function isEndedBy(started: string, ended: string): boolean {
  return started === ended || (hasNoPid(started) && hasNoPid(ended) && [started, ended].includes(runWithoutPid()));
}

function withLoss(record: ServiceRecord, lost: JobRunner[], since: number, at: number, zone: Zone): ServiceRecord {
  const detail = `the run that started at ${formatNear(since, at, zone)} never reported its end`;
  return withReport(record, { status: "failed", detail }, lost, at, zone);
}
