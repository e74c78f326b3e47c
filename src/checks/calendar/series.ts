/** When the events that share a UID take place: a master with its rules, and the overrides of single occurrences. */

import type { Pace } from "../../system/pace.ts";
import { DAY } from "../../time/duration.ts";
import { fromWall, type Zone } from "../../time/zone.ts";
import { type Component, textOrNothing } from "./components.ts";
import { type AgendaEvent, type CalendarEvent, type Period, type Recurrence, readRecurrence } from "./event.ts";
import { expandRule, type TimeRange } from "./recurrence.ts";
import { type BoundedRule, type Length, roughly, type Stamp } from "./values.ts";
import type { ZoneClock, ZoneClocks } from "./zones.ts";

export interface Expansion {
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

interface Occurrence {
  /** On the clock of the series' first start. */
  wall: number;
  at: number;
  /** For a listed occurrence that has an end of its own. */
  period?: Period;
}

const MOST_OCCURRENCES = 20_000;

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
  const { window, clocks } = expansion;
  const near = startsNear(window, roughLength(event));
  if (!event.counts || event.start.wall < near.start || event.start.wall >= near.end) return [];
  if (master) {
    const isDeleted = isAmong(readRecurrence(master).exceptDates, master.start, clocks);
    if (isDeleted(occurrenceAt(event.replaces, master.start, clocks))) return [];
  }
  const clock = clocks(event.start.zone);
  return [toAgendaEvent(event, clock.fromWall(event.start.wall), event, clock, expansion)];
}

async function expandMaster(
  master: CalendarEvent,
  overrides: Override[],
  expansion: Expansion,
): Promise<AgendaEvent[]> {
  const { window, clocks, pace } = expansion;
  const parts = partsOf(master, overrides, clocks);
  if (!parts.some(({ event }) => event.counts)) return [];
  const recurrence = readRecurrence(master);
  const exceptDates = [...recurrence.exceptDates, ...overrides.map(({ replaces }) => replaces)];
  const periods = recurrence.dates.map(({ start, end }) => (end ? roughLength({ start, end }) : 0));
  const longestPeriod = periods.reduce((longest, length) => Math.max(longest, length), 0);

  const found: AgendaEvent[] = [];
  for (const [index, { event, from, shift }] of parts.entries()) {
    if (!event.counts) continue;
    const near = startsNear(window, Math.max(roughLength(event), longestPeriod));
    const until = parts[index + 1]?.from ?? Infinity;
    const span = { start: Math.max(from, near.start - shift), end: Math.min(until, near.end - shift) };
    for (const occurrence of await findOccurrences(master.start, { ...recurrence, exceptDates }, span, expansion)) {
      const clock = clocks(master.start.zone);
      const start = shift === 0 ? occurrence.at : clock.fromWall(occurrence.wall + shift);
      found.push(toAgendaEvent(event, start, (event === master && occurrence.period) || event, clock, expansion));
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
  source: CalendarEvent,
  start: number,
  period: Period,
  clock: ZoneClock,
  expansion: Expansion,
): AgendaEvent {
  const { uid, summary, location, isAllDay, component } = source;
  const [{ zone }, length] = [expansion, lengthOf(period, expansion.clocks)];
  const event = { uid, summary, location, isAllDay, description: () => textOrNothing(component, "DESCRIPTION") };
  if (isAllDay) {
    // A birthday is on its date wherever the calendar was made. Outlook gives that date as some zone's midnight.
    const first = Math.round(clock.toWall(start) / DAY);
    const days = Math.max(1, Math.round(roughly(length) / DAY));
    return { start: fromWall(first * DAY, zone), end: fromWall((first + days) * DAY, zone), ...event };
  }
  const lastDay = length.days === 0 ? start : clock.fromWall(clock.toWall(start) + length.days * DAY);
  return { start, end: lastDay + length.exact, ...event };
}

/** The starts whose wall time lies in `span`: the first, those of the rules and those listed, less the exceptions. */
async function findOccurrences(
  first: Stamp,
  { rules, dates, exceptRules, exceptDates }: Recurrence,
  span: TimeRange,
  { clocks, pace }: Expansion,
): Promise<Occurrence[]> {
  const isInSpan = (wall: number): boolean => wall >= span.start && wall < span.end;
  const follow = async (all: BoundedRule[]): Promise<Occurrence[]> => {
    const occurrences: Occurrence[] = [];
    for (const rule of all) {
      const end = Math.min(span.end, (rule.until?.wall ?? Infinity) + 2 * DAY);
      const walls = end > span.start ? expandRule(rule, first.wall, { ...span, end }) : [];
      if (occurrences.length + walls.length > MOST_OCCURRENCES) throw new Error("its rule repeats too often to follow");
      for (const wall of walls) {
        const occurrence = occurrenceAt({ wall, isDate: false }, first, clocks);
        if (!hasEnded(rule, occurrence)) occurrences.push(occurrence);
        await pace();
      }
      await pace();
    }
    return occurrences;
  };

  const occurrences = await follow(rules);
  if (isInSpan(first.wall)) {
    const occurrence = occurrenceAt(first, first, clocks);
    // Deleting "this and all later occurrences" at the first one leaves a rule that ends before it begins.
    if (rules.length === 0 || rules.some((rule) => !hasEnded(rule, occurrence))) occurrences.push(occurrence);
  }
  for (const { start, end } of dates) {
    const occurrence = occurrenceAt(start, first, clocks);
    const period = end && { start: { ...start, zone: start.zone ?? first.zone }, end };
    if (isInSpan(occurrence.wall)) occurrences.push({ ...occurrence, period });
    await pace();
  }
  if (occurrences.length === 0) return [];

  const byInstant = new Map(occurrences.map((occurrence) => [occurrence.at, occurrence]));
  for (const { at } of await follow(exceptRules)) byInstant.delete(at);
  const nearby = exceptDates.filter(({ wall }) => wall > span.start - 2 * DAY && wall < span.end + 2 * DAY);
  const isExcepted = isAmong(nearby, first, clocks);
  return [...byInstant.values()].filter((occurrence) => !isExcepted(occurrence));
}

/** What a stamp means in a series. Whatever it lacks, a zone or a time of day, is as in the first start. */
function occurrenceAt(stamp: Stamp, first: Stamp, clocks: ZoneClocks): Occurrence {
  const clock = clocks(first.zone);
  if (stamp.zone !== undefined && stamp.zone !== first.zone) {
    const at = clocks(stamp.zone).fromWall(stamp.wall);
    return { wall: clock.toWall(at), at };
  }
  const wall = stamp.isDate ? stamp.wall + first.wall - midnightOf(first.wall) : stamp.wall;
  return { wall, at: clock.fromWall(wall) };
}

/** A test for whether one of the stamps names an occurrence. A bare date names all occurrences of that day. */
function isAmong(stamps: Stamp[], first: Stamp, clocks: ZoneClocks): (occurrence: Occurrence) => boolean {
  const days = new Set(stamps.filter(({ isDate }) => isDate).map(({ wall }) => wall));
  const instants = new Set(stamps.map((stamp) => occurrenceAt(stamp, first, clocks).at));
  return ({ wall, at }) => instants.has(at) || days.has(midnightOf(wall));
}

function hasEnded({ until }: BoundedRule, { wall, at }: Occurrence): boolean {
  if (!until) return false;
  if (until.isDate) return midnightOf(wall) > until.wall;
  return (until.zone === "UTC" ? at : wall) > until.wall;
}

function midnightOf(wall: number): number {
  return Math.floor(wall / DAY) * DAY;
}
