/**
 * Beside each day of the log is a summary of what uptime needs of it, with no messages, and with a flapping service's
 * incidents added up by the half hour. It says how many bytes of the day it covers, and can always be made anew.
 */
import type { Event } from "../../core/model/events.ts";
import { OUTAGES_LISTED } from "../../core/report/days.ts";
import { type NeedsDetail, type Past, type PastSpan, pastOf } from "../../core/report/past.ts";
import { groupBy } from "../../text/group.ts";
import { parseJson } from "../../text/json.ts";
import { DAY, MINUTE } from "../../time/duration.ts";
import { readOptional, statPrivate, writePrivate } from "../folder.ts";
import { readBytes } from "../log-file.ts";
import { fileOf, listDays, parseEvents, readDay } from "./days.ts";

const UPTIME_KINDS = ["span", "runs", "watched", "unwatched", "failed", "degraded"] as const;

const SLOT = 30 * MINUTE;
const STATUSES = ["failed", "degraded", "unwatched", "maintenance"] as const;
const OPEN = -1;

/** A column for each field of the spans, which parses several times faster than objects do. */
interface Summary {
  bytes: number;
  coverage: [number, number][];
  service: string[];
  /** Empty where it is the id. */
  name: string[];
  incident: string[];
  status: number[];
  /** From the start of the day. */
  since: number[];
  length: number[];
  /** 0 where it is not known, here and below. */
  watchedSince: number[];
  count: number[];
}

export function readPastOfDay(dir: string, day: number, needsDetail: NeedsDetail): Required<Past>[] {
  const readFrom = (byte: number): Required<Past> => pastOf(readDay(dir, day, { kinds: UPTIME_KINDS }, byte));
  const summary = readSummary(dir, day);
  const spans = summary ? spansOf(summary, day) : [];
  const isTooRough = ({ count, since }: PastSpan): boolean =>
    count !== undefined && needsDetail(since - (since % SLOT), since - (since % SLOT) + SLOT);
  if (!summary || spans.some(isTooRough)) return [readFrom(0)];
  return [{ spans, coverage: summary.coverage }, readFrom(summary.bytes)];
}

/** For the days that have grown since they were last summarized. Only under the lock. */
export function summarizeDays(dir: string): void {
  const changedAt = (file: string): number => statPrivate(dir, file)?.mtimeMs ?? 0;
  for (const day of listDays(dir)) {
    if (changedAt(fileOf(day, "summary")) > changedAt(fileOf(day))) continue;
    const bytes = readBytes(dir, fileOf(day));
    const events = parseEvents(bytes, { kinds: [...UPTIME_KINDS, "recovered"] });
    writePrivate(dir, fileOf(day, "summary"), JSON.stringify(summarize(events, day, bytes.length)));
  }
}

function summarize(events: Event[], day: number, bytes: number): Summary {
  const past = pastOf(events);
  const spans = addUpFlapping(past, events);
  return {
    bytes,
    coverage: past.coverage,
    service: spans.map(({ service }) => service),
    name: spans.map(({ service, name }) => (name === service ? "" : name)),
    incident: spans.map(({ incident = "" }) => incident),
    status: spans.map(({ status }) => STATUSES.indexOf(status)),
    since: spans.map(({ since }) => since - day * DAY),
    length: spans.map(({ since, until, isOpen }) => (isOpen ? OPEN : until - since)),
    watchedSince: spans.map(({ watchedSince = 0 }) => watchedSince),
    count: spans.map(({ count = 0 }) => count),
  };
}

/** Joins whole incidents of one status that follow each other in one half hour, with no gap in runs among them. */
function addUpFlapping({ spans, coverage }: Required<Past>, events: Event[]): PastSpan[] {
  const whole = new Set(
    events.map((event) => event.kind === "recovered" && `${event.incident} ${event.since} ${event.at}`),
  );
  const isWhole = ({ incident, since, until }: PastSpan): boolean => whole.has(`${incident} ${since} ${until}`);
  const canJoin = (sum: PastSpan, span: PastSpan): boolean =>
    sum.status === span.status &&
    sum.until <= span.since &&
    span.until <= sum.since - (sum.since % SLOT) + SLOT &&
    (sum.count !== undefined || isWhole(sum)) &&
    isWhole(span) &&
    !coverage.some(([first]) => sum.since < first && first <= span.until);

  return [...groupBy(spans, ({ service }) => service).values()].flatMap((own) => {
    const sums: PastSpan[] = [];
    own.sort((a, b) => a.since - b.since);
    // The latest stay apart, since a page lists them.
    const apartFrom = own.filter(isWhole).at(-OUTAGES_LISTED)?.since ?? -Infinity;
    for (const span of own) {
      const sum = sums.at(-1);
      if (!sum || span.since >= apartFrom || !canJoin(sum, span)) sums.push({ ...span });
      else Object.assign(sum, { until: sum.until + span.until - span.since, count: (sum.count ?? 1) + 1 });
    }
    return sums;
  });
}

function readSummary(dir: string, day: number): Summary | undefined {
  const text = readOptional(dir, fileOf(day, "summary"));
  const summary = (text ? parseJson(text) : undefined) as Summary | undefined;
  if (!summary) return undefined;
  const { bytes, coverage, service, name, incident, status, since, length, watchedSince, count } = summary;
  const columns = [service, name, incident, status, since, length, watchedSince, count];
  const isWhole = columns.every((column) => Array.isArray(column) && column.length === service.length);
  return isWhole && bytes >= 0 && Array.isArray(coverage) ? summary : undefined;
}

function spansOf(summary: Summary, day: number): PastSpan[] {
  return summary.service.map((service, index) => {
    const since = day * DAY + (summary.since[index] ?? 0);
    const length = summary.length[index] ?? 0;
    return {
      service,
      name: summary.name[index] || service,
      incident: summary.incident[index] || undefined,
      status: STATUSES[summary.status[index] ?? 0] ?? "unwatched",
      since,
      until: since + Math.max(0, length),
      message: "",
      watchedSince: summary.watchedSince[index] || undefined,
      isOpen: length === OPEN,
      count: summary.count[index] || undefined,
    };
  });
}
