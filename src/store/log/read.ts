/** Reading the log. Each of these throws an `UnreadableHistoryError` where it is there and cannot be read. */
import { type Event, type EventOf, ofKind } from "../../core/model/events.ts";
import { type NeedsDetail, type Past, type PastSpan, pastOf, stretchesIn } from "../../core/report/past.ts";
import { readAllOld, readOldLogs } from "../migrations/old-logs.ts";
import { dayOf, listDays, readDay, type Wanted } from "./days.ts";
import { readPastOfDay } from "./summaries.ts";

const NOTICES_LISTED = 10_000;

/** At least all that was logged in that time. */
export function readEvents(dir: string, since = -Infinity, until = Infinity, kinds?: Wanted["kinds"]): Event[] {
  const days = listDays(dir).filter((day) => day >= dayOf(since) && day <= dayOf(until));
  const read = (day: number): Event[] => readDay(dir, day, { kinds, since: day === dayOf(since) ? since : undefined });
  return readAllOld(dir).concat(...days.map(read));
}

/** The latest days' notices, the oldest first. It stops at the day that brings them to 10,000. */
export function readNotices(dir: string): EventOf<"notice">[] {
  const [days, ids, found] = [listDays(dir), new Set<string>(), [] as EventOf<"notice">[][]];
  for (let day = days.pop(); day !== undefined && ids.size < NOTICES_LISTED; day = days.pop()) {
    const notices = ofKind("notice", readDay(dir, day, { kinds: ["notice"] }));
    for (const { notice } of notices) ids.add(notice.id);
    found.unshift(notices);
  }
  return [ofKind("notice", readOldLogs(dir)), ...found].flat();
}

/** The last stretch of runs before that time, for a gap that reaches into it. It looks at two days of the log at most. */
export function readLastRunBefore(dir: string, time: number): [number, number][] {
  for (const day of listDays(dir)
    .filter((day) => day <= dayOf(time))
    .slice(-2)
    .reverse()) {
    const events = readDay(dir, day, { kinds: ["runs"] }).filter(({ at }) => at < time);
    if (events.length > 0) return stretchesIn(events).slice(-1);
  }
  return [];
}

/** All that bears on uptime from `since` on. Messages may be left out. */
export function readPast(dir: string, since: number, needsDetail: NeedsDetail): Past {
  const days = listDays(dir);
  const parts: Required<Past>[] = [];
  const reaching = new Set<string | undefined>();
  // It goes on to the start of each incident that reaches into that time, and a day more for the start of a gap.
  let start = since;
  for (const day of days.reverse()) {
    const own = readPastOfDay(dir, day, needsDetail);
    parts.unshift(...own);
    for (const span of own.flatMap(({ spans }) => spans.filter((span) => span.since <= since && span.incident))) {
      if (span.until >= since) reaching.add(span.incident);
      if (reaching.has(span.incident)) start = Math.min(start, span.since);
    }
    if (day < dayOf(start)) break;
  }
  parts.push(pastOf(readOldLogs(dir)));
  // Over a hundred thousand spans, `flatMap` is many times slower.
  const spans = ([] as PastSpan[]).concat(...parts.map((part) => part.spans));
  return { spans, coverage: parts.flatMap(({ coverage }) => coverage) };
}
