/** What a tick makes of the records of jobs and other writers. Each finished run is a result, as a check's probe is. */

import { DAY } from "../../time/duration.ts";
import { formatNear } from "../../time/zone.ts";
import { policyOf, SELF } from "../model/config.ts";
import { type ServiceRecord, type Streak, THRESHOLDS } from "../model/record.ts";
import type { Status } from "../model/result.ts";
import type { Service } from "../model/service.ts";
import type { Transaction } from "../model/snapshot.ts";
import { oweBetweenTicks } from "../notify/owed.ts";
import { type Row, statusOfClass } from "./classify.ts";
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

interface FinishedRun {
  at: number;
  status: Status;
  message: string;
}

/** A longer streak would change nothing, and anyone may write any number into a record. */
const LONGEST_STREAK = 1000;

/** Takes the runs, oldest first, each under the holds of its own time. `tickStart` is that of the tick that found them. */
function observeRuns(tx: Transaction, service: Service, runs: FinishedRun[], tickStart: number): void {
  const lastOk = runs.findLastIndex(({ status }) => status === "ok");
  for (const [index, { at, status, message }] of runs.entries()) {
    // The job's clock may differ from ours, and nothing may end before it began.
    const earliest = service.incident?.statusSince ?? service.ending?.at ?? 0;
    const then = { ...tx, now: Math.min(Math.max(at, earliest), tx.now) };
    observe(then, service, { at: tickStart, seenAt: then.now, status, message, items: [], results: 1 });
    if (status !== "ok" && index < lastOk) oweBetweenTicks(tx, service, then.now);
  }
}

/**
 * The last `count` runs of these streaks, which all came after `lastLook`. Of the runs within one, only the times of the
 * first and the last are known. A success of unknown time is dated as early as it can be, so no outage is overstated.
 */
function lastRuns(streaks: Streak[], count: number, lastLook = 0): FinishedRun[] {
  let left = count;
  const newestFirst = streaks.toReversed().map(({ status, runs, since, until, detail }) => {
    const taken = Math.max(0, Math.min(runs, left));
    left -= taken;
    const earliest = taken === runs ? since : taken === 1 ? until : Math.min(Math.max(since, lastLook), until);
    return Array.from({ length: Math.min(taken, LONGEST_STREAK) }, (_, index) => ({
      at: status === "ok" || (index === 0 && taken === runs) ? earliest : until,
      status,
      message:
        detail || (status === "ok" ? "it has reported" : `it reports a ${status === "failed" ? "failure" : "warning"}`),
    }));
  });
  return newestFirst.reverse().flat();
}

/** How many runs a record has gained since the last look, which this one then becomes. Only ours count theirs. */
function takeNewRuns(service: Service, record: ServiceRecord | undefined): number {
  if (record?.lastRun === undefined) return 0;
  const { lastRun, status, runs = 0, streaks = [] } = record;
  const { mark: seenMark, runs: seenRuns = 0, oldest: seenOldest } = service.seen ?? {};
  const mark = `${lastRun} ${status} ${runs}`;
  if (mark === seenMark) return 0;
  const oldest = streaks[0] && `${streaks[0].since}`;
  service.seen = { mark, runs, oldest };
  // A record that was removed or garbled counts from one again, and may have passed the old count by now.
  const hasAllRuns = streaks.reduce((sum, streak) => sum + streak.runs, 0) === runs;
  const isAnother = runs < seenRuns || (hasAllRuns && oldest !== (seenOldest ?? oldest));
  return Math.max(1, isAnother ? runs : runs - seenRuns);
}
