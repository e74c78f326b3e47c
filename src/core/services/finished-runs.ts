/** The runs that a job has finished since the last tick. Each is a result, as a check's probe is. */

import type { ServiceRecord, Streak } from "../model/record.ts";
import type { Status } from "../model/result.ts";
import type { Service } from "../model/service.ts";
import type { Transaction } from "../model/snapshot.ts";
import { oweBetweenTicks } from "../notify/between-ticks.ts";
import { observe } from "./observe.ts";

export interface FinishedRun {
  at: number;
  status: Status;
  message: string;
}

/** A longer streak would change nothing, and anyone may write any number into a record. */
const LONGEST_STREAK = 1000;

/** Takes the runs, oldest first, each under the holds of its own time. `tickStart` is that of the tick that found them. */
export function observeRuns(tx: Transaction, service: Service, runs: FinishedRun[], tickStart: number): void {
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
export function lastRuns(streaks: Streak[], count: number, lastLook = 0): FinishedRun[] {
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
export function takeNewRuns(service: Service, record: ServiceRecord | undefined): number {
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
