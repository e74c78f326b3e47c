import type { Evidence, Item } from "../../core/model/result.ts";
import { describeFileError } from "../../system/files.ts";
import { refusalIn } from "../../system/http/error-answer.ts";
import { pacer } from "../../system/pace.ts";
import { describeError, withoutNumbers } from "../../text/errors.ts";
import { groupBy } from "../../text/group.ts";
import { listSome, NOT_UTF8, UNREADABLE } from "../../text/text.ts";
import type { ProbeContext } from "../check-type.ts";
import { type CalendarText, type Component, readCalendars, textOrNothing } from "./components.ts";
import { type AgendaEvent, type CalendarEvent, ownersOf, readEvent, type Selection } from "./event.ts";
import type { CalendarKeys } from "./keys.ts";
import type { TimeRange } from "./recurrence.ts";
import { type Expansion, expandSeries } from "./series.ts";
import { openSources } from "./sources.ts";
import { clocksOf } from "./zones.ts";

export interface Agenda {
  /** The selected events that touch the window, in order. */
  events: AgendaEvent[];
  /** A source that is missing fails a check, and an event that cannot be read degrades it. */
  gaps: Item[];
  /** The gaps in words: one for each missing source, then one for all the rest. */
  findings: string[];
  /** What the first server that refused said. */
  evidence?: Evidence;
  /** What is missing from the sources that were read: each a name, and the cause in brackets. */
  unreadable: string[];
}

/** Reads all sources of a check. Nothing that is broken hides what is not. */
export async function readAgenda(
  check: CalendarKeys,
  window: TimeRange,
  selection: Selection,
  context: ProbeContext,
): Promise<Agenda> {
  const { signal, zone, excerpt } = context;
  const pace = pacer(signal);
  const calendars: AgendaEvent[][] = [];
  const [failures, unreadable]: [string[], string[]] = [[], []];
  let body: string | undefined;
  const fail = (error: unknown, subject = ""): void => {
    failures.push(subject + describeFileError(error));
    body ??= refusalIn(error);
  };

  const readText = async ({ name, addresses = [], read }: CalendarText): Promise<void> => {
    const report = (event: Component, error: unknown): void => {
      signal.throwIfAborted();
      const title = excerpt(textOrNothing(event, "SUMMARY").trim() || textOrNothing(event, "UID"), 60);
      unreadable.push(`${title ? `"${title}"` : "an event"} in ${name} (${excerpt(describeError(error), 120)})`);
    };
    for (const calendar of await readCalendars(await read(), pace)) {
      const owners = ownersOf(calendar, [...(check.email ?? []), check.user ?? "", ...addresses]);
      const expansion = { window, zone, clocks: clocksOf(calendar, zone), pace, report };
      const events = await findEvents(calendar, (component) => readEvent(component, selection, owners), expansion);
      const garbled = events.find(({ summary, location }) => `${summary}${location}`.includes(UNREADABLE));
      if (garbled) unreadable.push(`all of "${excerpt(garbled.summary, 60)}" in ${name} (it ${NOT_UTF8})`);
      calendars.push(events);
    }
  };

  for (const source of await Promise.allSettled(openSources(check, window, context))) {
    if (source.status === "rejected") fail(source.reason);
    for (const text of source.status === "rejected" ? [] : source.value) {
      signal.throwIfAborted();
      await readText(text).catch((error) => {
        if (text.isPart) unreadable.push(`${text.name} (${describeFileError(error)})`);
        else fail(error, `cannot read ${text.name}: `);
      });
    }
  }
  signal.throwIfAborted();
  return {
    events: mergeCalendars(calendars),
    gaps: [
      ...failures.map((message): Item => ({ key: withoutNumbers(message), status: "failed", message })),
      ...unreadable.map((it): Item => ({ key: withoutNumbers(it), status: "degraded", message: `cannot read ${it}` })),
    ],
    findings: unreadable.length > 0 ? [...failures, `cannot read ${listSome(unreadable, 3)}`] : failures,
    evidence: body ? { body } : undefined,
    unreadable,
  };
}

async function findEvents(
  calendar: Component,
  read: (component: Component) => CalendarEvent,
  expansion: Expansion,
): Promise<AgendaEvent[]> {
  const events: CalendarEvent[] = [];
  for (const component of calendar.children.filter(({ name }) => name === "VEVENT")) {
    try {
      events.push(read(component));
    } catch (error) {
      expansion.report(component, error);
    }
    await expansion.pace();
  }
  const found: AgendaEvent[][] = [];
  for (const [uid, members] of groupBy(events, ({ uid }) => uid))
    for (const series of uid ? [members] : members.map((event) => [event]))
      found.push(await expandSeries(series, expansion));
  return found.flat();
}

/** What all calendars hold, in order of time. An event that several of them hold is taken from the first. */
function mergeCalendars(calendars: readonly AgendaEvent[][]): AgendaEvent[] {
  const byEvent = new Map<string, AgendaEvent[]>();
  const identity = ({ uid, summary }: AgendaEvent): string => uid || summary;
  for (const calendar of calendars) {
    const fresh = calendar.filter((found) => !byEvent.get(identity(found))?.some((known) => isCopy(found, known)));
    for (const [key, events] of groupBy(fresh, identity)) byEvent.set(key, (byEvent.get(key) ?? []).concat(events));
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
