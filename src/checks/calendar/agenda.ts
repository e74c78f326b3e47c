import type { Evidence } from "../../core/model/result.ts";
import { refusalIn } from "../../system/http/error-answer.ts";
import { type Pace, pacer } from "../../system/pace.ts";
import { describeError } from "../../text/errors.ts";
import { NOT_UTF8, UNREADABLE } from "../../text/text.ts";
import type { ProbeContext } from "../check-type.ts";
import { type Component, readCalendars, textOf } from "./components.ts";
import { type AgendaEvent, mergeCalendars } from "./conflicts.ts";
import { ownersOf } from "./declined.ts";
import type { CalendarText } from "./document.ts";
import { type CalendarEvent, readEvent, type Selection } from "./event.ts";
import type { CalendarKeys } from "./keys.ts";
import type { TimeRange } from "./recurrence.ts";
import { expandSeries } from "./series.ts";
import { listSources } from "./sources.ts";
import { clocksOf } from "./zones.ts";

export interface Agenda {
  /** The selected events that touch the window, in order. */
  events: AgendaEvent[];
  /** Why a whole source is missing. */
  failures: string[];
  /** What the first server that refused said. */
  evidence?: Evidence;
  /** What is missing from the other sources: each a name, and the cause in brackets. */
  unreadable: string[];
}

interface AgendaSoFar {
  window: TimeRange;
  selection: Selection;
  /** What may be the user's addresses. */
  addresses: string[];
  context: ProbeContext;
  pace: Pace;
  calendars: AgendaEvent[][];
  unreadable: string[];
}

/** Reads all sources of a check. Nothing that is broken hides what is not. */
export async function readAgenda(
  check: CalendarKeys,
  window: TimeRange,
  selection: Selection,
  context: ProbeContext,
): Promise<Agenda> {
  const reading: AgendaSoFar = {
    window,
    selection,
    addresses: [...(check.email ?? []), check.user ?? ""],
    context,
    pace: pacer(context.signal),
    calendars: [],
    unreadable: [],
  };
  const failures: string[] = [];
  let body: string | undefined;
  const sources = await listSources(check, window, context);
  for (const source of await Promise.allSettled(sources.map((open) => open()))) {
    try {
      if (source.status === "rejected") throw source.reason;
      for (const document of source.value) await readDocument(document, reading);
    } catch (error) {
      context.signal.throwIfAborted();
      failures.push(describeError(error));
      body ??= refusalIn(error);
    }
  }
  return {
    events: mergeCalendars(reading.calendars),
    failures,
    evidence: body ? { body } : undefined,
    unreadable: reading.unreadable,
  };
}

async function readDocument({ name, isPart, addresses = [], read }: CalendarText, reading: AgendaSoFar): Promise<void> {
  try {
    for (const calendar of await readCalendars(await read(), reading.pace)) {
      const owners = ownersOf(calendar, [...reading.addresses, ...addresses]);
      reading.calendars.push(await findEvents(calendar, name, owners, reading));
    }
  } catch (error) {
    reading.context.signal.throwIfAborted();
    if (!isPart) throw new Error(`cannot read ${name}: ${describeError(error)}`, { cause: error });
    reading.unreadable.push(`${name} (${describeError(error)})`);
  }
}

async function findEvents(
  calendar: Component,
  place: string,
  owners: string[],
  reading: AgendaSoFar,
): Promise<AgendaEvent[]> {
  const { window, selection, context, pace, unreadable } = reading;
  const report = (event: Component, error: unknown): void => {
    context.signal.throwIfAborted();
    const name = context.excerpt(nameOf(event), 60);
    const cause = context.excerpt(describeError(error), 120);
    unreadable.push(`${name ? `"${name}"` : "an event"} in ${place} (${cause})`);
  };

  const clocks = clocksOf(calendar, context.zone);
  const series = new Map<string | Component, CalendarEvent[]>();
  for (const component of calendar.children.filter(({ name }) => name === "VEVENT")) {
    try {
      const event = readEvent(component, selection, owners);
      const members = series.get(event.uid) ?? [];
      series.set(event.uid || component, members);
      members.push(event);
    } catch (error) {
      report(component, error);
    }
    await pace();
  }

  const found: AgendaEvent[][] = [];
  for (const members of series.values())
    found.push(await expandSeries(members, { window, zone: context.zone, clocks, pace, report }));
  const events = found.flat();
  const garbled = events.find(({ summary, location }) => `${summary}${location}`.includes(UNREADABLE));
  if (garbled) unreadable.push(`all of "${context.excerpt(garbled.summary, 60)}" in ${place} (it ${NOT_UTF8})`);
  return events;
}

function nameOf(event: Component): string {
  try {
    return textOf(event, "SUMMARY").trim() || textOf(event, "UID");
  } catch {
    return "";
  }
}
