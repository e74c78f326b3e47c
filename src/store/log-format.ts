/** What a line of a history must hold for its readers. One that does not is passed over, like one that is torn. */
import * as v from "valibot";
import { plainRun, type Run } from "../core/model/history.ts";
import { Instant } from "../core/model/instant.ts";
import { Notice } from "../core/model/notice.ts";
import { STATUSES } from "../core/model/result.ts";
import { isTable } from "../text/json.ts";

const text = v.string();
const amount = v.pipe(v.number(), v.finite());

const WholeRun = v.object({
  id: text,
  trigger_source: text,
  reason: v.nullable(text),
  status: v.picklist(STATUSES),
  message: text,
  evidence: v.optional(v.record(text, text)),
  l1_status: text,
  l2_status: v.nullable(text),
  started_at: Instant,
  ended_at: Instant,
  created_at: Instant,
  l1_duration_ms: amount,
  l2_duration_ms: v.nullable(amount),
  latency_ms: v.optional(amount),
  error: v.nullable(text),
  delivery_status: text,
  notice: v.optional(text),
  reply: v.optional(text),
  tokens: v.optional(amount),
  cost_usd: v.optional(amount),
  action: v.optional(v.object({ command: text, attempt: amount, ok: v.boolean(), outcome: text })),
});

const WholeResult = v.object({
  ...WholeRun.entries,
  action: v.optional(v.never()),
  trigger_source: v.pipe(text, v.notValue("Diagnosis")),
});

const ALWAYS_STORED = ["id", "started_at", "l1_duration_ms", "status", "message"] as const;

/** A run is stored without the fields that are as `plainRun` makes them, so those values are part of the format. */
export type StoredRun = Pick<Run, (typeof ALWAYS_STORED)[number]> & Partial<Run>;

export function shortenRun(run: Run): StoredRun {
  const plain = plainFormOf(run);
  const isStored = (key: keyof Run): boolean => run[key] !== plain[key] || ALWAYS_STORED.some((each) => each === key);
  return Object.fromEntries(Object.entries(run).filter(([key]) => isStored(key as keyof Run))) as StoredRun;
}

export function expandRun(stored: StoredRun): Run {
  return { ...plainFormOf(stored), ...stored };
}

function plainFormOf({ id, started_at, l1_duration_ms, status, message }: StoredRun): Run {
  return plainRun(id, started_at, l1_duration_ms, { status, message });
}

const lineOf = (Whole: v.GenericSchema) =>
  v.custom((line) => isTable(line) && v.is(Whole, expandRun(line as StoredRun)));
export const RunLine = lineOf(WholeRun);
export const ResultLine = lineOf(WholeResult);

/** A run with the id of its service, which names a file. */
export const RecentLine = v.tuple([v.pipe(text, v.regex(/^[^/\0]+$/)), v.unknown()]);

export const SpanLine = v.object({
  service: text,
  name: text,
  incident: v.optional(text),
  status: v.picklist(["degraded", "failed", "unwatched", "maintenance"]),
  since: Instant,
  until: Instant,
  message: text,
});

/** Where a reader left off: the last line that it read, and the byte at which that began. */
export const Bookmark = v.object({ offset: v.pipe(amount, v.safeInteger(), v.minValue(0)), line: text });
export type Bookmark = v.InferOutput<typeof Bookmark>;

export const NoticeLine = v.object({
  at: Instant,
  notice: Notice,
  channel: v.optional(text),
  unsentReasons: v.optional(v.array(v.object({ channel: text, reason: text }))),
});
