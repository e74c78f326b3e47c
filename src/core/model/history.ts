import { DAY } from "../../time/duration.ts";
import type { Event } from "./events.ts";
import type { Trouble } from "./incident.ts";
import type { Notice } from "./notice.ts";
import type { Run } from "./run.ts";

/** What one transaction adds to the logs. */
export interface Journal {
  events: Event[];
  notices: LogLine[];
  spans: Span[];
  /** `id` is the service's. */
  runs: { id: string; run: Run }[];
}

/** How long the log is kept. */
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

/** One line of the log: a notice as it arose, or as a channel accepted it. */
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
