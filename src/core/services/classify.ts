/** From a record, or the lack of one, to one of seven classes. */

import { plural } from "../../text/text.ts";
import { AT_BOOT } from "../../time/cron.ts";
import { CLOCK_TOLERANCE, formatDuration, HOUR, MAX_DURATION, SECOND } from "../../time/duration.ts";
import { formatNear, type Zone } from "../../time/zone.ts";
import type { Expectation } from "../model/config.ts";
import type { JobRunner, ServiceRecord } from "../model/record.ts";
import type { Status } from "../model/result.ts";
import type { Gap } from "../model/state.ts";
import { type ClockHistory, dated } from "./clock-steps.ts";
import { DEFAULT_GRACE, nextTurn, turnAfterStart } from "./job-clock.ts";

/** The first that fits wins, and rows come in this order. */
export const CLASSES = ["parse_error", "failed", "stale", "degraded", "never_seen", "unknown_age", "ok"] as const;
export type Class = (typeof CLASSES)[number];

const DEFAULT_THRESHOLD = 36 * HOUR;
/** How far another program may miss its own `next_expected`. */
const NEXT_EXPECTED_GRACE = HOUR;

/** All that is known of one service. */
export interface ServiceFacts {
  name: string;
  record?: ServiceRecord;
  /** Why its file is no record. */
  error?: string;
  /** Those of the record's runners whose process is gone. */
  dead?: JobRunner[];
  /** Its entry in `[[services]]`. */
  job?: Expectation;
  /** Its entry in `_thresholds.json`. */
  threshold?: number;
  /** When it was first expected. */
  expectedSince?: number;
  /** For a check that is being probed: the deadline of that. */
  busyUntil?: number;
}

export interface Row {
  name: string;
  class: Class;
  record?: ServiceRecord;
  /** Whole seconds, as milliseconds. Absent when unknown. */
  age?: number;
  threshold: number;
  /** Whether its report is late, whatever its class. */
  overdue: boolean;
  /** A job whose first report is not due yet. Nothing is wrong with it. */
  isAwaited?: boolean;
  /** On a hub: the host that it is, or belongs to. */
  host?: string;
  /** Its host is silent, so nothing is known of it. */
  isUnknown?: boolean;
  /** Why it has this class, for a person. */
  reason: string;
  /** Set where it has failed, and since then missed its time too: the words for that. */
  stopped?: string;
  /** It starts at boot and is running, so it is ok without a report. */
  isUp?: boolean;
  /** The gap in runs in which it missed its time. */
  missedIn?: Gap;
  /** After a gap, until when it may make its next report with no incident. */
  graceUntil?: number;
}

export interface Timing extends ClockHistory {
  zone: Zone;
  gap?: Gap;
}

export function isWell({ class: found, isAwaited }: Row): boolean {
  return found === "ok" || isAwaited === true;
}

export function classify(facts: ServiceFacts, timing: Timing): Row {
  const { name, record, error, dead = [] } = facts;
  const { now, zone } = timing;
  const expectation = expectationOf(facts, timing);
  const lastRun = record?.lastRun === undefined ? undefined : dated(record.lastRun, timing);
  const isAwaited = !record || isOnlyRegistered(record);
  const anchor = lastRun ?? record?.running?.[0]?.since ?? (isAwaited ? (facts.expectedSince ?? now) : now);
  const { threshold, expected, isAge } = allowance(expectation, anchor, record, timing);
  const waited = Math.max(0, Math.floor((now - anchor) / SECOND) * SECOND);
  // The report of a job that is running is on its way, and its time is limited by `runtimeLimit`.
  const isUnderWay = isAge && record?.running?.some((runner) => !dead.includes(runner));
  const overdue = waited > threshold && !isUnderWay && now > (facts.busyUntil ?? 0);
  const row = (found: Class, reason: string, late = overdue): Row => {
    return {
      name,
      class: found,
      record,
      age: lastRun === undefined ? undefined : waited,
      threshold,
      overdue: late,
      reason,
    };
  };

  if (error !== undefined) return row("parse_error", error, true);
  const excuse = overdue && excuseOfGap(expectation, record, anchor + threshold, timing);
  if (!record || isAwaited) return { ...row("never_seen", `has never reported; ${expected()}`), ...excuse };
  const { status, detail, running = [] } = record;
  const since = (runner: JobRunner): string => formatNear(runner.since, now, zone);
  const skipped = record.skips ? ` (${plural(record.skips, "later run")} skipped)` : "";
  const [overrun] = overrunning(facts, timing);
  if (overrun) {
    const limit = formatDuration(runtimeLimit(expectation, overrun));
    return row("failed", `still running since ${since(overrun)}${skipped}; expected to end within ${limit}`, true);
  }
  const late = (): string => `no report for ${formatDuration(waited)}; ${expected()}`;
  const stopped = overdue ? late() : undefined;
  if (dead[0]) return { ...row("failed", `the run that started at ${since(dead[0])} died without reporting`), stopped };
  if (running[0] && expectation.schedule === AT_BOOT)
    return { ...row("ok", `running since ${since(running[0])}${skipped}`), isUp: true };
  if (status === "failed") return { ...row("failed", detail || "it reports a failure"), stopped, ...excuse };
  if (overdue) return { ...row("stale", late()), ...excuse };
  if (status === "degraded") return row("degraded", detail || "it reports a warning");
  if (status !== "ok" && status !== "") return row("degraded", `unknown status "${status}"${detail && `: ${detail}`}`);
  if (running[0]) return row("ok", `running since ${since(running[0])}${skipped}`);
  if (!record.kind && lastRun !== undefined && (record.nextExpected ?? lastRun) < lastRun - NEXT_EXPECTED_GRACE)
    return row("degraded", "its next_expected lies before its last_run");
  if (lastRun !== undefined) return row("ok", detail + skipped);
  if (record.lastRun !== undefined)
    return row("unknown_age", `last_run lies ${formatDuration(record.lastRun - now)} ahead`, true);
  return row(
    "unknown_age",
    record.unreadableTime ? `last_run "${record.unreadableTime}" is not a time` : "it has no last_run",
    true,
  );
}

/** An import writes a job's record before its first run. */
function isOnlyRegistered({ kind, status, lastRun, unreadableTime, running }: ServiceRecord): boolean {
  return kind === "job" && status === "" && lastRun === undefined && !unreadableTime && !running?.length;
}

/** The copies of a job that are past their time, and are not known to be dead. */
export function overrunning(facts: ServiceFacts, timing: Timing): JobRunner[] {
  const { record, dead = [] } = facts;
  const { now } = timing;
  return (record?.running ?? []).filter(
    (runner) =>
      !dead.includes(runner) &&
      now - (dated(runner.since, timing) ?? now) > runtimeLimit(expectationOf(facts, timing), runner),
  );
}

/** What the latest gap in runs means for a service that is past its deadline. It excuses none that was late before. */
function excuseOfGap(
  expectation: Expectation,
  record: ServiceRecord | undefined,
  deadline: number,
  timing: Timing,
): Pick<Row, "missedIn" | "graceUntil"> | undefined {
  const { gap, now } = timing;
  if (!gap) return undefined;
  const { schedule, maxAge = Infinity, grace = DEFAULT_GRACE } = expectation;
  const next = schedule === undefined ? gap.until + maxAge : nextTurn(expectation, gap.until);
  const isFrequent = next - gap.until <= HOUR;
  // A host that woke only briefly may have given the job no turn. A third gap excuses it no further.
  if (deadline <= (isFrequent ? (gap.earlierSince ?? gap.since) : gap.since)) return undefined;
  const graceUntil = gap.until + allowance(expectation, gap.until, record, timing).threshold;
  return {
    missedIn: deadline - grace <= gap.until ? gap : undefined,
    graceUntil: isFrequent && now <= graceUntil ? graceUntil : undefined,
  };
}

/** The first source that says how often the service must report. */
export function expectationOf(
  { record, job = {}, threshold }: ServiceFacts,
  { tick }: Pick<Timing, "tick">,
): Expectation {
  const { maxRuntime, grace = record?.grace, timezone = record?.timezone } = job;
  const says = (source?: Expectation): boolean => source?.maxAge !== undefined || source?.schedule !== undefined;
  if (says(job)) return { ...job, timezone };
  if (threshold !== undefined) return { maxAge: threshold, maxRuntime };
  if (says(record)) return { maxAge: record?.maxAge, schedule: record?.schedule, timezone, grace, maxRuntime };
  if (record?.nextExpected === undefined || record.lastRun === undefined)
    return { maxAge: DEFAULT_THRESHOLD, maxRuntime };
  const promised = record.nextExpected - record.lastRun;
  if (record.kind) return { maxAge: promised + 2 * tick };
  return { maxAge: Math.min(Math.max(0, promised) + NEXT_EXPECTED_GRACE, DEFAULT_THRESHOLD), maxRuntime };
}

/** How long after `anchor` the next report may come, and the words for that. */
function allowance(
  expectation: Expectation,
  anchor: number,
  record: ServiceRecord | undefined,
  { now, zone }: Timing,
): { threshold: number; expected(): string; isAge: boolean } {
  const { maxAge = MAX_DURATION, schedule, grace } = expectation;
  const byAge = {
    threshold: maxAge + (grace ?? 0),
    expected: (): string =>
      maxAge === MAX_DURATION ? "it has no deadline" : `expected within ${formatDuration(byAge.threshold)}`,
    isAge: true,
  };
  if (schedule === undefined) return byAge;
  const { startedAt = Infinity, lastRun, duration, running } = record ?? {};
  // Of a run that told only of its end, that is all we know of its start.
  const isEndOnly = anchor === lastRun && duration === undefined && !running?.length;
  const due = Math.max(
    isEndOnly ? turnAfterStart(expectation, anchor) : nextTurn(expectation, anchor),
    startedAt <= now + CLOCK_TOLERANCE ? turnAfterStart(expectation, startedAt) : 0,
  );
  const threshold = due + (grace ?? DEFAULT_GRACE) - anchor;
  const expected = (): string => `a run ${due > now ? "is" : "was"} due at ${formatNear(due, now, zone)}`;
  return threshold < byAge.threshold ? { threshold, expected, isAge: false } : byAge;
}

function runtimeLimit(expectation: Expectation, { since }: JobRunner): number {
  const { maxRuntime, schedule, maxAge = DEFAULT_THRESHOLD } = expectation;
  return maxRuntime ?? (schedule === undefined ? maxAge : turnAfterStart(expectation, since) - since);
}

export function statusOfClass(found: Class): Status {
  if (found === "ok") return "ok";
  return found === "degraded" || found === "unknown_age" ? "degraded" : "failed";
}
