/** When the events that share a UID take place: a master with its rules, and the overrides of single occurrences. */

import type { Pace } from "../../system/pace.ts";
import { DAY } from "../../time/duration.ts";
import { fromWall, type Zone } from "../../time/zone.ts";
import type { Component } from "./components.ts";
import { descriptionOf } from "./components.ts";
import type { AgendaEvent } from "./conflicts.ts";
import { type CalendarEvent, type Period, readRecurrence } from "./event.ts";
import { findOccurrences, isAmong, occurrenceAt } from "./occurrences.ts";
import type { TimeRange } from "./recurrence.ts";
import { type Length, roughly, type Stamp } from "./values.ts";
import type { ZoneClock, ZoneClocks } from "./zones.ts";

interface Expansion {
  window: TimeRange;
  /** Where all-day events begin and end. */
  zone: Zone;
  clocks: ZoneClocks;
  pace: Pace;
  /** Takes an event whose times cannot be worked out. */
  report(event: Component, error: unknown): void;
}

type Override = CalendarEvent & Required<Pick<CalendarEvent, "replaces">>;

/** The occurrences of a series from the wall time `from` on, which look like `event` and are moved by `shift`. */
interface SeriesPart {
  event: CalendarEvent;
  from: number;
  shift: number;
}

export async function expandSeries(members: CalendarEvent[], expansion: Expansion): Promise<AgendaEvent[]> {
  const current = latestRevisions(members);
  const master = current.find((event) => !isOverride(event));
  const overrides = current.filter(isOverride);
  const found: AgendaEvent[][] = [];
  for (const event of current) {
    try {
      if (isOverride(event)) found.push(placeOverride(event, master, expansion));
      else found.push(await expandMaster(event, overrides, expansion));
    } catch (error) {
      expansion.report(event.component, error);
    }
    await expansion.pace();
  }
  const { window } = expansion;
  return found.flat().filter(({ start, end }) => start <= end && start < window.end && end > window.start);
}

function isOverride(event: CalendarEvent): event is Override {
  return event.replaces !== undefined;
}

/** Of equal revisions only true repeats go, since some programs give all their events the same UID. */
function latestRevisions(members: CalendarEvent[]): CalendarEvent[] {
  if (members.length === 1) return members;
  const occurrenceOf = ({ replaces }: CalendarEvent): string => `${replaces?.wall} ${replaces?.zone}`;
  const highest = new Map<string, number>();
  for (const event of members)
    highest.set(occurrenceOf(event), Math.max(event.sequence, highest.get(occurrenceOf(event)) ?? 0));
  const latest = members.filter((event) => event.sequence === highest.get(occurrenceOf(event)));
  const identity = (event: CalendarEvent): string =>
    event.replaces ? occurrenceOf(event) : JSON.stringify([event.start, event.end, event.summary]);
  return [...new Map(latest.map((event) => [identity(event), event])).values()];
}

/** An override stands for itself, with or without a master, unless the occurrence that it replaces is deleted. */
function placeOverride(event: Override, master: CalendarEvent | undefined, expansion: Expansion): AgendaEvent[] {
  const { window, zone, clocks } = expansion;
  const near = startsNear(window, roughLength(event));
  if (!event.counts || event.start.wall < near.start || event.start.wall >= near.end) return [];
  if (master) {
    const isDeleted = isAmong(readRecurrence(master).exceptDates, master.start, clocks);
    if (isDeleted(occurrenceAt(event.replaces, master.start, clocks))) return [];
  }
  const clock = clocks(event.start.zone);
  return [toAgendaEvent(event, clock.fromWall(event.start.wall), lengthOf(event, clocks), clock, zone)];
}

async function expandMaster(
  master: CalendarEvent,
  overrides: Override[],
  expansion: Expansion,
): Promise<AgendaEvent[]> {
  const { window, zone, clocks, pace } = expansion;
  const parts = partsOf(master, overrides, clocks);
  if (!parts.some(({ event }) => event.counts)) return [];
  const recurrence = readRecurrence(master);
  const exceptDates = [...recurrence.exceptDates, ...overrides.map(({ replaces }) => replaces)];
  const longestPeriod = recurrence.dates.reduce(
    (longest, { start, end }) => Math.max(longest, end ? roughLength({ start, end }) : 0),
    0,
  );

  const found: AgendaEvent[] = [];
  for (const [index, { event, from, shift }] of parts.entries()) {
    if (!event.counts) continue;
    const near = startsNear(window, Math.max(roughLength(event), longestPeriod));
    const until = parts[index + 1]?.from ?? Infinity;
    const span = { start: Math.max(from, near.start - shift), end: Math.min(until, near.end - shift) };
    for (const occurrence of await findOccurrences(master.start, { ...recurrence, exceptDates }, span, expansion)) {
      const clock = clocks(master.start.zone);
      const start = shift === 0 ? occurrence.at : clock.fromWall(occurrence.wall + shift);
      found.push(
        toAgendaEvent(event, start, lengthOf((event === master && occurrence.period) || event, clocks), clock, zone),
      );
      await pace();
    }
  }
  return found;
}

/** Each override for "this and all later occurrences" begins a new part. */
function partsOf(master: CalendarEvent, overrides: Override[], clocks: ZoneClocks): SeriesPart[] {
  const wallOf = (stamp: Stamp): number => occurrenceAt(stamp, master.start, clocks).wall;
  const changes = overrides
    .filter(({ replaces }) => replaces.andFuture)
    .map((event) => ({ event, from: wallOf(event.replaces), shift: wallOf(event.start) - wallOf(event.replaces) }))
    .sort((a, b) => a.from - b.from);
  return [{ event: master, from: -Infinity, shift: 0 }, ...changes];
}

/** The wall times at which something may start, in whatever zone, and touch the window. Zones are slow to consult. */
function startsNear(window: TimeRange, length: number): TimeRange {
  return { start: window.start - Math.max(0, length) - 2 * DAY, end: window.end + DAY };
}

function roughLength({ start, end }: Period): number {
  return "wall" in end ? end.wall - start.wall : roughly(end);
}

function lengthOf({ start, end }: Period, clocks: ZoneClocks): Length {
  if (!("wall" in end)) return end;
  const endZone = end.zone ?? start.zone;
  const elapsed = clocks(endZone).fromWall(end.wall) - clocks(start.zone).fromWall(start.wall);
  // A start that the clocks skip moves on, and may pass the end. The event then lasts as long as it seems to.
  const exact = elapsed <= 0 && endZone === start.zone ? end.wall - start.wall : elapsed;
  if (exact < 0) throw new Error("it ends before it starts");
  return { days: 0, exact };
}

function toAgendaEvent(
  { uid, summary, location, isAllDay, component }: CalendarEvent,
  start: number,
  length: Length,
  clock: ZoneClock,
  zone: Zone,
): AgendaEvent {
  const event = { uid, summary, location, isAllDay, description: descriptionOf(component) };
  if (isAllDay) {
    // A birthday is on its date wherever the calendar was made. Outlook gives that date as some zone's midnight.
    const first = Math.round(clock.toWall(start) / DAY);
    const days = Math.max(1, Math.round(roughly(length) / DAY));
    return { start: fromWall(first * DAY, zone), end: fromWall((first + days) * DAY, zone), ...event };
  }
  const lastDay = length.days === 0 ? start : clock.fromWall(clock.toWall(start) + length.days * DAY);
  return { start, end: lastDay + length.exact, ...event };
}
