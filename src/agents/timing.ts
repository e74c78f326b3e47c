/** When a section of a checklist may be sent. */
import { DAY, formatDuration, hasPassed } from "../time/duration.ts";
import { formatLocal, formatNear, toWall, WEEKDAYS, type Zone } from "../time/zone.ts";

export interface Section {
  /** An entry of a `tasks:` block, a bullet with a time, what a heading with no time starts, or anything else. */
  kind: "task" | "bullet" | "untimed heading" | "text";
  /** "" for what stands before the first heading. */
  heading: string;
  /** Tells it from a section with the same heading elsewhere. */
  key: string;
  text: string;
  /** Whether it asks for anything: headings, comments and empty bullets do not. */
  hasContent: boolean;
  /** From its own heading, and from those that it stands under. */
  timings: SectionTiming[];
  lacksInterval?: boolean;
}

export interface SectionTiming {
  /** The weekdays on which a slot may begin; Sunday is 0. Absent: all. */
  days?: number[];
  /** A day that a month lacks means its last. */
  dayOfMonth?: number;
  /** None means the whole day. */
  slots: TimeSlot[];
  /** Milliseconds, once in each slot, or by the calendar. Absent: on every check-in. */
  pace?: number | "once" | CalendarPace;
  /** Where the heading names a zone. */
  zone?: string;
  /** "cst" or "ist", where the heading has one. Several zones have each name, so it is taken for the config's. */
  sharedZone?: string;
}

/** Milliseconds from midnight. The end is over a day where the slot crosses the next. */
export interface TimeSlot {
  start: number;
  end: number;
}

export interface CalendarPace {
  count: number;
  unit: "day" | "week" | "month";
}

/** Whether it is for an occasion, such as each morning, and not for whenever some time has passed. */
export function hasSetTime({ hasContent, timings }: Section): boolean {
  return hasContent && timings.some(({ pace }) => pace !== undefined && typeof pace !== "number");
}

interface JudgedSection {
  section: Section;
  due: boolean;
  why: string;
}

/** `sentAt` says, by key, when each section last went to the agent. */
export function judgeSections(
  sections: Section[],
  sentAt: Map<string, number>,
  now: number,
  zone: Zone,
): JudgedSection[] {
  const judged = sections.map((section): JudgedSection => {
    const objection = section.timings
      .map((timing) => objectionTo(timing, sentAt.get(section.key), now, zone))
      .find(Boolean);
    if (objection) return { section, due: false, why: objection };
    return { section, due: true, why: section.timings.length > 0 ? "its time has come" : "it always goes" };
  });
  if (!sections.some(({ kind }) => kind === "task")) return judged;

  // As in OpenClaw, the text around a `tasks:` block says how to do the tasks, and is no reason for a call.
  const isNote = ({ kind, timings }: Section): boolean => kind !== "task" && timings.length === 0;
  const isCalled = judged.some(({ section, due }) => due && section.hasContent && !isNote(section));
  return judged.map((one) =>
    isNote(one.section) ? { ...one, due: isCalled, why: "it is sent with any task that is due" } : one,
  );
}

/** Why the section is not due, if it is not. `sent` is when it last went to the agent. */
function objectionTo(timing: SectionTiming, sent: number | undefined, now: number, local: Zone): string | undefined {
  const { pace, zone = local } = timing;
  const opened = openedAt(timing, toWall(now, zone));
  if (opened === undefined) return `it is for ${describeTimes(timing)}`;
  // A time far ahead was stored under a wrong clock.
  if (sent === undefined || sent > now + DAY || pace === undefined) return undefined;
  if (typeof pace === "number") {
    if (hasPassed(pace, sent, now)) return undefined;
    return `it was sent ${formatDuration(now - sent)} ago, and is sent every ${formatDuration(pace)}`;
  }
  const sentWall = toWall(sent, zone);
  const went = `it was sent at ${formatNear(sent, now, zone)}`;
  if (pace === "once") return sentWall >= opened ? `${went}, and is sent once for ${describeTimes(timing)}` : undefined;
  const { count, unit } = pace;
  if (ordinalOf(opened, unit) - ordinalOf(openedAt(timing, sentWall) ?? sentWall, unit) >= count) return undefined;
  return `${went}, and is sent ${count === 1 ? `once a ${unit}` : `every ${count} ${unit}s`}`;
}

/** The wall time at which the slot began that holds this one. */
export function openedAt(timing: SectionTiming, wall: number): number | undefined {
  const slots = timing.slots.length > 0 ? timing.slots : [{ start: 0, end: DAY }];
  const today = Math.floor(wall / DAY) * DAY;
  const starts = [today, today - DAY].flatMap((midnight) =>
    slots
      .filter(({ start, end }) => wall >= midnight + start && wall < midnight + end && isItsDay(timing, midnight))
      .map(({ start }) => midnight + start),
  );
  return starts.length > 0 ? Math.max(...starts) : undefined;
}

function isItsDay({ days, dayOfMonth }: SectionTiming, midnight: number): boolean {
  const date = new Date(midnight);
  if (days && !days.includes(date.getUTCDay())) return false;
  if (dayOfMonth === undefined || dayOfMonth === date.getUTCDate()) return true;
  return dayOfMonth > date.getUTCDate() && new Date(midnight + DAY).getUTCDate() === 1;
}

/** Days, weeks from Monday, or months, counted on from long ago. 1 January 1970 was a Thursday. */
function ordinalOf(wall: number, unit: CalendarPace["unit"]): number {
  if (unit === "month") return new Date(wall).getUTCFullYear() * 12 + new Date(wall).getUTCMonth();
  return Math.floor(unit === "day" ? wall / DAY : (wall / DAY + 3) / 7);
}

/** "Sun 10:00-24:00". */
export function describeTimes({ days, dayOfMonth, slots, zone }: SectionTiming): string {
  const clock = (time: number): string => (time === DAY ? "24:00" : formatLocal(time, "UTC").slice(11));
  const parts = [
    dayOfMonth && `day ${dayOfMonth} of the month`,
    days?.map((day) => WEEKDAYS[day]?.slice(0, 3)).join(", "),
    slots.map(({ start, end }) => `${clock(start)}-${clock(end)}`).join(" and "),
    zone,
  ];
  return parts.filter(Boolean).join(" ") || "each day";
}
