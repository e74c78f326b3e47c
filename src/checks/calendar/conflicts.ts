import type { TimeRange } from "./recurrence.ts";

/** A single event, or one occurrence of a recurring one. */
export interface AgendaEvent extends TimeRange {
  /** "" where the event has none. */
  uid: string;
  summary: string;
  location: string;
  description?: () => string;
  /** It then runs from one local midnight to another. */
  isAllDay: boolean;
}

export type Pair = [AgendaEvent, AgendaEvent];

/** The pairs that overlap, earliest first. Since they grow with the square of the events, they come one at a time. */
export function* findConflicts(agenda: readonly AgendaEvent[]): Generator<Pair> {
  let running: AgendaEvent[] = [];
  for (const next of agenda) {
    running = running.filter(({ end }) => end > next.start);
    for (const earlier of running) yield [earlier, next];
    running.push(next);
  }
}

/** What all calendars hold, in order of time. An event that several of them hold is taken from the first. */
export function mergeCalendars(calendars: readonly AgendaEvent[][]): AgendaEvent[] {
  const byEvent = new Map<string, AgendaEvent[]>();
  const identity = ({ uid, summary }: AgendaEvent): string => uid || summary;
  for (const calendar of calendars) {
    const fresh = calendar.filter((found) => !byEvent.get(identity(found))?.some((known) => isCopy(found, known)));
    for (const found of fresh) {
      const known = byEvent.get(identity(found)) ?? [];
      byEvent.set(identity(found), known);
      known.push(found);
    }
  }
  return [...byEvent.values()].flat().sort(byTime);
}

/**
 * A copy may have another title ("Busy") or lag behind a change of time. Where both differ, it is more likely that
 * two programs number their events alike.
 */
function isCopy(a: AgendaEvent, b: AgendaEvent): boolean {
  if (a.start === b.start && a.end === b.end) return true;
  return a.uid !== "" && a.summary === b.summary && a.start < b.end && b.start < a.end;
}

function byTime(a: AgendaEvent, b: AgendaEvent): number {
  return a.start - b.start || a.end - b.end || Number(a.summary > b.summary) - Number(a.summary < b.summary);
}
