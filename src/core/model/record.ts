/** The public file of a service: how we write it, and how we read anyone's. */
import { isTable, type Table } from "../../text/json.ts";
import { parseJobSchedule } from "../../time/cron.ts";
import { MAX_DURATION, SECOND } from "../../time/duration.ts";
import { parseIso } from "../../time/when.ts";
import { formatUtc, isZone } from "../../time/zone.ts";
import type { Expectation } from "./config.ts";
import type { Status } from "./result.ts";

/** The file of thresholds goes by this name, like a service, where it is broken. */
export const THRESHOLDS = "_thresholds";

export const STREAKS_KEPT = 50;

export interface ServiceRecord extends Expectation {
  /** Who wrote it, if we did. */
  kind?: "check" | "job" | "run";
  lastRun?: number;
  lastSuccess?: number;
  nextExpected?: number;
  /** `last_run` as written, where it is no time. */
  unreadableTime?: string;
  /** One of our three, "" for none, or a word that we do not know. */
  status: string;
  detail: string;
  /** For a check and a run: the time between runs. */
  tick?: number;
  duration?: number;
  /** For a job: its last start, the copies of it that have not reported, and how its runs went. */
  startedAt?: number;
  running?: JobRunner[];
  runs?: number;
  inARow?: number;
  exitCode?: number;
  output?: string;
  /** The oldest first, and the latest run in the last. From these a tick learns of the runs that it did not see. */
  streaks?: Streak[];
  /** How many runs `--no-overlap` has skipped since the last start. */
  skips?: number;
  /** The `runWithoutPid` with an id that ended last, so that a ping that is sent twice counts once. */
  lastRunner?: string;
  /** The user whose job it is, unless that is the folder's owner. */
  uid?: number;
  /** Of the reports that it has taken in, those that may still be in the inbox. */
  receipts?: string[];
}

/** Runs in a row with one status: when the first and the last ended, and what the last said. */
export interface Streak {
  status: Status;
  runs: number;
  since: number;
  until: number;
  detail: string;
}

/** A copy of a job that has started and not yet reported. */
export interface JobRunner {
  owner: string;
  since: number;
}

/** Names a copy of a job that has no process to look for: one on another host, or one that `beat --start` told of. */
export function runWithoutPid(id = ""): string {
  return `loose:${id}`;
}

export function hasNoPid(owner: string): boolean {
  return owner.startsWith(runWithoutPid());
}

const STATUS_WORDS: Record<Status, RegExp> = {
  ok: /^(ok|success|succeeded|pass|passed|completed)$/,
  degraded: /^(degraded|warn|warning)$/,
  failed: /^(failed|fail|failure|error)$/,
};

export function parseStatus(word: string): Status | undefined {
  if (word === "ok") return word;
  const lower = word.trim().toLowerCase();
  return (["ok", "degraded", "failed"] as const).find((status) => STATUS_WORDS[status].test(lower));
}

export function parseRecord(written: Table): ServiceRecord {
  const file = withLowerCaseKeys(written);
  const status = asText(file.status).trim() || (/^(false|0|no)$/i.test(asText(file.ok)) ? "failed" : "");
  const lastRun = parseTime(file.last_run);
  const { kind } = file;
  return {
    kind: kind === "check" || kind === "job" || kind === "run" ? kind : undefined,
    lastRun,
    lastSuccess: file.last_success === file.last_run ? lastRun : parseTime(file.last_success),
    nextExpected: kind === "job" ? undefined : parseTime(file.next_expected),
    unreadableTime: lastRun === undefined ? asText(file.last_run) : undefined,
    status: parseStatus(status) ?? status,
    detail: asText(file.detail),
    maxAge: parseSeconds(file.max_age_seconds),
    schedule: asSchedule(file.schedule),
    timezone: asZone(file.timezone),
    grace: parseSeconds(file.grace_seconds),
    tick: parseSeconds(file.tick_seconds),
    duration: asNumber(file.duration_ms),
    startedAt: parseTime(file.started_at),
    running: Array.isArray(file.running) ? file.running.flatMap(asRunner) : undefined,
    runs: asNumber(file.runs),
    inARow: asNumber(file.in_a_row),
    exitCode: asNumber(file.exit_code),
    output: typeof file.output === "string" ? file.output : undefined,
    streaks: Array.isArray(file.streaks) ? file.streaks.slice(-STREAKS_KEPT).flatMap(asStreak) : undefined,
    skips: asNumber(file.skips),
    lastRunner: typeof file.last_runner === "string" ? file.last_runner : undefined,
    uid: kind === "job" ? asNumber(file.uid) : undefined,
    receipts: Array.isArray(file.receipts) ? file.receipts.map(asText) : undefined,
  };
}

/** No status means ok, so a "Status" that was passed over would hide a failure. */
function withLowerCaseKeys(file: Table): Table {
  if (file.status !== undefined && file.last_run !== undefined) return file;
  return Object.fromEntries(Object.entries(file).map(([key, value]) => [key.toLowerCase(), value]));
}

export function formatRecord(service: string, record: ServiceRecord): string {
  const seconds = (ms: number | undefined): number | undefined => (ms === undefined ? undefined : ms / SECOND);
  const file = {
    service,
    last_run: formatUtc(record.lastRun),
    last_success: formatUtc(record.lastSuccess),
    status: record.status,
    next_expected: formatUtc(record.nextExpected),
    detail: record.detail,
    kind: record.kind,
    max_age_seconds: seconds(record.maxAge),
    schedule: record.schedule,
    timezone: record.timezone,
    grace_seconds: seconds(record.grace),
    tick_seconds: seconds(record.tick),
    duration_ms: record.duration,
    started_at: formatUtc(record.startedAt) || undefined,
    running: record.running?.length
      ? record.running.map(({ owner, since }) => ({ owner, since: formatUtc(since) }))
      : undefined,
    runs: record.runs,
    in_a_row: record.inARow,
    exit_code: record.exitCode,
    output: record.output,
    streaks: record.streaks?.map((streak) => ({
      ...streak,
      since: formatUtc(streak.since),
      until: formatUtc(streak.until),
    })),
    skips: record.skips,
    last_runner: record.lastRunner,
    uid: record.uid,
    receipts: record.receipts?.length ? record.receipts : undefined,
  };
  return `${JSON.stringify(file, undefined, 2)}\n`;
}

/** Any ISO 8601 form (with no zone, the host's time), or epoch seconds or milliseconds. */
export function parseTime(value: unknown): number | undefined {
  if (typeof value !== "string" && typeof value !== "number") return undefined;
  const text = `${value}`.trim().toUpperCase();
  let time = NaN;
  if (typeof value === "number" || /^\d{9,}(\.\d+)?$/.test(text))
    time = Number(text) * (Number(text) < 1e11 ? SECOND : 1);
  // As git, Ruby and Go print a zone: " +0200", " +0200 CEST". The letters alone are ambiguous, and are not read.
  else time = parseIso(text.replace(/ ([+-]\d\d:?\d\d)( [A-Z]+)?$/, "$1").replace(/ GMT$/, "Z"), undefined);
  return time >= 0 && time < Date.UTC(10_000, 0) ? Math.round(time) : undefined;
}

/** Milliseconds of a number of seconds, which may stand in quotes. */
export function parseSeconds(value: unknown): number | undefined {
  const seconds = typeof value === "string" && value.trim() !== "" ? Number(value) : value;
  return typeof seconds === "number" && seconds >= 0 ? Math.min(seconds * SECOND, MAX_DURATION) : undefined;
}

function asText(value: unknown): string {
  return typeof value === "string" ? value : value === undefined || value === null ? "" : JSON.stringify(value);
}

function asNumber(value: unknown): number | undefined {
  return Number.isSafeInteger(value) ? Number(value) : undefined;
}

export function asSchedule(value: unknown): string | undefined {
  try {
    return typeof value === "string" ? parseJobSchedule(value) : undefined;
  } catch {
    // Another writer's "schedule" may be any text.
    return undefined;
  }
}

export function asZone(value: unknown): string | undefined {
  return typeof value === "string" && isZone(value) ? value : undefined;
}

function asStreak(value: unknown): Streak[] {
  if (!isTable(value)) return [];
  const status = parseStatus(asText(value.status));
  const [runs, since, until] = [asNumber(value.runs), parseTime(value.since), parseTime(value.until)];
  return status && runs && since && until ? [{ status, runs, since, until, detail: asText(value.detail) }] : [];
}

function asRunner(value: unknown): JobRunner[] {
  if (!isTable(value) || typeof value.owner !== "string") return [];
  const since = parseTime(value.since);
  return since === undefined ? [] : [{ owner: value.owner, since }];
}
