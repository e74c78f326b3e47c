/** Jobs and other writers: what a start or a report does to a record, and what a run makes of the records. */

import { cut } from "../../text/text.ts";
import { DAY } from "../../time/duration.ts";
import { formatNear } from "../../time/zone.ts";
import { type Expectation, policyOf, SELF } from "../model/config.ts";
import { type JobRunner, type ServiceRecord, STREAKS_KEPT, type Streak, THRESHOLDS } from "../model/record.ts";
import type { Status } from "../model/result.ts";
import type { Service } from "../model/service.ts";
import type { Transaction } from "../model/snapshot.ts";
import { type Row, statusOfClass } from "./classify.ts";
import { type FinishedRun, lastRuns, observeRuns, takeNewRuns } from "./finished-runs.ts";
import { nextTurn } from "./job-clock.ts";
import { observe } from "./observe.ts";
import { unwatch, watch } from "./sync.ts";

export function observeJobs(tx: Transaction, rows: Row[], at: number): void {
  for (const row of rows) {
    const service = watch(tx, row.name);
    Object.assign(service, { name: row.name, configPath: undefined, configId: undefined, recordName: undefined });
    if (row.class === "never_seen" && !row.overdue) continue;
    const runs = newRuns(tx, service, row);
    observeRuns(tx, service, row.isUp ? withUptime(tx, service, row, runs) : runs, at);
    // A start has satisfied the schedule, but only a finished run can end an incident.
    if (row.class === "ok" && row.record?.running?.length) continue;
    // The grace after a gap excuses a late report, and no failed one.
    const hasGrace = row.graceUntil !== undefined;
    if (hasGrace && row.class !== "failed") continue;
    const { status, message } = statusOf(row);
    // To stop running is a fault of its own, which an acknowledgement of the failure does not cover.
    const hadStopped = service.items?.some(({ goneAt }) => goneAt === undefined);
    const stopped = hasGrace && !hadStopped ? undefined : row.stopped;
    observe(tx, service, {
      at,
      seenAt: tx.now,
      status,
      message: [message, stopped].filter(Boolean).join("; ") + aboutGap(tx, row),
      items: stopped ? [{ key: "stopped", status: "failed", message: "it has stopped running" }] : [],
      results: 0,
      decisive: row.overdue && !hasGrace,
    });
  }
  const present = new Set([SELF, ...rows.map(({ name }) => name)]);
  for (const service of tx.state.services.values()) {
    if (service.configPath !== undefined || service.remote || present.has(service.id)) continue;
    // That file is a service only while it is broken, so its going is a true recovery.
    if (service.id === THRESHOLDS && service.incident) {
      const results = policyOf(tx.config, THRESHOLDS).recoverAfter;
      observe(tx, service, { at: tx.now, status: "ok", message: "it can be read again", results });
    }
    unwatch(tx, service, "its record is gone");
  }
}

const ENDED_BY_SIGTERM = 143;

/** A daemon never reports a success, so its running counts as one. The SIGTERM before its restart was a shutdown. */
function withUptime({ now }: Transaction, service: Service, row: Row, runs: FinishedRun[]): FinishedRun[] {
  const ended = row.record?.exitCode === ENDED_BY_SIGTERM ? runs.slice(0, -1) : runs;
  const isSettled = ended.length === 0 && !service.incident && service.streak?.status === "ok";
  return isSettled ? [] : [...ended, { at: now, ...statusOf(row) }];
}

function statusOf({ class: found, reason }: Row): Pick<FinishedRun, "status" | "message"> {
  return { status: statusOfClass(found), message: reason || "it has reported" };
}

function aboutGap({ config, now }: Transaction, { missedIn }: Row): string {
  if (!missedIn) return "";
  const [since, until] = [missedIn.since, missedIn.until].map((time) => formatNear(time, now, config.zone));
  return `; heartbeat did not run from ${since} to ${until}, so the host may have been off or asleep`;
}

function newRuns({ now, state }: Transaction, service: Service, row: Row): FinishedRun[] {
  const isFirstLook = service.seen === undefined;
  const count = takeNewRuns(service, row.record);
  if (count === 0 || !row.record) return [];
  const { streaks = [], inARow = 1, lastRun } = row.record;
  if (streaks.at(-1)?.until !== lastRun) {
    // Another writer's record shows only how its latest runs went. One before them went the other way.
    if (count > inARow && service.streak) service.streak.count = 0;
    return lastRuns(
      [{ status: statusOf(row).status, detail: row.reason, runs: inARow, since: now, until: now }],
      count,
    );
  }
  // What was over long before the job was first seen, as after the loss of the state, is no news.
  const recent = streaks.filter(({ until }) => !isFirstLook || until === lastRun || now - until < DAY);
  // While one copy hangs, the success of another ends nothing.
  const staysOpen = service.incident && row.overdue && row.graceUntil === undefined;
  return lastRuns(recent, count, state.previousRun).filter(({ status }) => status !== "ok" || !staysOpen);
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
