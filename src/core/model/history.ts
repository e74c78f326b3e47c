import { DAY } from "../../time/duration.ts";
import type { Event, EventOf } from "./events.ts";
import type { Run } from "./run.ts";

/** What one transaction adds to the log, and to the history of runs. */
export interface Journal {
  events: Event[];
  /** `id` is the service's. */
  runs: { id: string; run: Run }[];
}

/** How long the log is kept. */
export const HISTORY_SPAN = 400 * DAY;

export interface LoggedNotice extends Omit<EventOf<"notice">, "kind" | "channel"> {
  deliveries: { channel: string; at: number }[];
}

/** One entry a notice, the oldest first. */
export function foldLog(lines: EventOf<"notice">[]): LoggedNotice[] {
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
