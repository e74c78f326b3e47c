/** The lines of the log. One that does not fit its schema is passed over, like one that is torn. */
import * as v from "valibot";
import { Event } from "../../core/model/events.ts";
import type { Journal, LogLine, Span } from "../../core/model/history.ts";
import { Notice } from "../../core/model/notice.ts";
import { text, time } from "../../core/model/stored-fields.ts";
import { parseJson } from "../../text/json.ts";
import { DAY } from "../../time/duration.ts";

export const SpanLine = v.object({
  service: text,
  name: text,
  incident: v.optional(text),
  status: v.picklist(["degraded", "failed", "unwatched", "maintenance"]),
  since: time,
  until: time,
  message: text,
  watchedSince: v.optional(time),
});

export const NoticeLine = v.object({
  at: time,
  notice: Notice,
  channel: v.optional(text),
  unsentReasons: v.optional(v.array(v.object({ channel: text, reason: text }))),
});

export type Entries = Pick<Journal, "events" | "notices" | "spans">;
export type Kind = Event["kind"] | "notice" | "span";

/** Days since 1970, in UTC. */
export const dayOf = (at: number): number => Math.floor(at / DAY);

/** Each with the day whose file it goes to. A line starts with its kind and time, so that a reader can skip it unparsed. */
export function formatEntries({ events, notices, spans }: Entries): [day: number, line: string][] {
  const line = (at: number, kind: Kind, entry: object): [number, string] => [
    dayOf(at),
    JSON.stringify({ kind, at, ...entry }),
  ];
  return [
    ...spans.map((span) => line(span.until, "span", span)),
    ...events.map((event) => line(event.at, event.kind, event)),
    ...notices.map((notice) => line(notice.at, "notice", notice)),
  ];
}

const KIND_STARTS = '{"kind":"'.length;

/** A line that a crash had written twice is read once. Without `kinds`, all are read. */
export function parseEntries(lines: string[], kinds?: readonly Kind[], since = -Infinity): Entries {
  const entries: Entries = { events: [], notices: [], spans: [] };
  const kindOf = (line: string): string => line.slice(KIND_STARTS, line.indexOf('"', KIND_STARTS));
  const isEarlier = (line: string): boolean => Number.parseInt(line.slice(line.indexOf('"at":') + 5), 10) < since;
  const wanted = lines.filter((line) => (kinds?.includes(kindOf(line) as Kind) ?? true) && !isEarlier(line));
  for (const line of new Set(wanted)) {
    const [kind, value] = [kindOf(line), line && parseJson(line)];
    if (kind === "span" && v.is(SpanLine, value)) entries.spans.push(value as Span);
    else if (kind === "notice" && v.is(NoticeLine, value)) entries.notices.push(value as LogLine);
    else if (v.is(Event, value)) entries.events.push(value);
  }
  return entries;
}

export function joinEntries(all: Entries[]): Entries {
  return {
    events: all.flatMap(({ events }) => events),
    notices: all.flatMap(({ notices }) => notices),
    spans: all.flatMap(({ spans }) => spans),
  };
}
