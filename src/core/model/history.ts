import { DAY } from "../../time/duration.ts";
import type { Event } from "./events.ts";
import type { Trouble } from "./incident.ts";
import type { Notice } from "./notice.ts";
import type { Evidence, Result, Status } from "./result.ts";
import type { ActionAttempt } from "./service.ts";

/** What one transaction adds to the logs. */
export interface Journal {
  events: Event[];
  notices: LogLine[];
  spans: Span[];
  /** `id` is the service's. */
  runs: { id: string; run: Run }[];
}

/** How long ended incidents are kept. */
export const HISTORY_SPAN = 400 * DAY;

/** A stretch in which a service was not known to be ok. Uptime is made of these. */
export interface Span {
  service: string;
  name: string;
  incident?: string;
  /** `maintenance` is a part of an incident that is no downtime. */
  status: Trouble | "unwatched" | "maintenance";
  since: number;
  until: number;
  message: string;
  /** As the state had it then, so that the past outlasts the state. */
  watchedSince?: number;
}

/** One line of a service's history, in the shape that `runs --json` and the RPC give it. */
export interface Run {
  id: string;
  /** `OnFail` and `Diagnosis` mark lines that are no result. */
  trigger_source: "Interval" | "Wake" | "OnFail" | "Diagnosis";
  reason: string | null;
  status: Status;
  message: string;
  evidence?: Evidence;
  /** The probe. */
  l1_status: "Triggered" | "Skipped" | "Error";
  /** The agent. */
  l2_status: "Silent" | "Delivered" | "NotDelivered" | "Deduped" | "Error" | null;
  started_at: number;
  ended_at: number;
  created_at: number;
  l1_duration_ms: number;
  l2_duration_ms: number | null;
  /** The part of the probe that was the request itself, for a check that makes one. */
  latency_ms?: number;
  error: string | null;
  delivery_status: "Delivered" | "NotDelivered" | "NotRequested";
  /** The id of its news. Whether that was delivered is looked up when the history is read. */
  notice?: string;
  /** What an agent said beside `HEARTBEAT_OK`, or a finding that was dropped as a repeat. */
  reply?: string;
  tokens?: number;
  cost_usd?: number;
  /** Set where the line is no result, but an attempt of `on_fail`. */
  action?: { command: string; attempt: number; ok: boolean; outcome: string };
}

/** A run in which no agent and no news had a part. */
export function plainRun(
  id: string,
  start: number,
  duration: number,
  { status, message, evidence, latency }: Pick<Result, "status" | "message" | "evidence" | "latency">,
): Run {
  return {
    id,
    trigger_source: "Interval",
    reason: null,
    status,
    message,
    evidence,
    l1_status: status === "failed" ? "Error" : "Skipped",
    l2_status: null,
    started_at: start,
    ended_at: start + duration,
    created_at: start + duration,
    l1_duration_ms: duration,
    l2_duration_ms: null,
    latency_ms: latency,
    error: status === "failed" ? message : null,
    delivery_status: "NotRequested",
  };
}

/** Its `status` is that of the service, which an attempt alone does not change. */
export function attemptRun(
  { token, at, number, command }: ActionAttempt,
  duration: number,
  { ok, outcome }: { ok: boolean; outcome: string },
  evidence?: Evidence,
): Run {
  const message = `attempt ${number}: ${outcome} (${command})`;
  return {
    ...plainRun(token, at, duration, { status: "failed", message, evidence }),
    trigger_source: "OnFail",
    l1_status: "Skipped",
    l1_duration_ms: 0,
    error: ok ? null : message,
    action: { command, attempt: number, ok, outcome },
  };
}

/** One line of the notifications log: a notice as it arose, or as a channel accepted it. */
export interface LogLine {
  at: number;
  notice: Notice;
  channel?: string;
  /** As it arose: for each channel, the `UnsentReason` that applies unless a later line shows it accepted. */
  unsentReasons?: { channel: string; reason: string }[];
}

export interface LoggedNotice extends Omit<LogLine, "channel"> {
  deliveries: { channel: string; at: number }[];
}

/** One entry a notice, the oldest first. */
export function foldLog(lines: LogLine[]): LoggedNotice[] {
  const entries = new Map<string, LoggedNotice>();
  for (const { at, notice, channel, unsentReasons } of lines) {
    const entry = entries.get(notice.id) ?? { at, notice, unsentReasons, deliveries: [] };
    entries.set(notice.id, entry);
    if (channel === undefined || entry.deliveries.some((delivery) => delivery.channel === channel)) continue;
    if (entry.deliveries.length === 0) entry.notice = notice;
    entry.deliveries.push({ channel, at });
  }
  return [...entries.values()];
}
