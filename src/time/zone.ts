/**
 * Wall clocks. A "wall" time is what a zone's clock shows, held as the epoch milliseconds at which a UTC clock would
 * show the same. Read it with the `getUTC…` methods only, so that the host's own zone can never leak in.
 *
 * Offsets come from `Intl`, since date-fns-tz passes its times through the host's zone. Its `formatInTimeZone` is an
 * hour wrong for a time that the host's clock skips, `getTimezoneOffset` is wrong in the hours around a change, and
 * which of a repeated time `fromZonedTime` picks depends on the host. Its job is to read ISO 8601, in `parseIso`.
 */
import { attempt } from "../text/errors.ts";
import { DAY, MINUTE } from "./duration.ts";
import { type Offsets, readPosixZone } from "./posix-zone.ts";

/** An IANA name, or `undefined` for the host's zone, which spares a run the cost of starting `Intl`. */
export type Zone = string | undefined;

export const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

const formats = new Map<string, Intl.DateTimeFormat>();

function offsetFormat(timeZone: string): Intl.DateTimeFormat {
  const format = formats.get(timeZone) ?? new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  formats.set(timeZone, format);
  return format;
}

export function isZone(name: string): boolean {
  return name === "UTC" || attempt(() => offsetFormat(name)) !== undefined;
}

/** The host's zone, if `TZ` spells out its rules. */
let spelledOut: { name: string; offsets: Offsets } | undefined;

/** Call it at the start with `TZ`. The runtime reads a zone's name there by itself, but not its rules. */
export function followTz(tz = ""): void {
  const offsets = readPosixZone(tz);
  spelledOut = offsets && { name: `TZ=${tz}`, offsets };
}

export function zoneName(zone: Zone): string {
  return zone ?? spelledOut?.name ?? new Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC";
}

/** "Europe/Berlin", or "UTC+02:00" for the host's zone. */
export function zoneLabel(at: number, zone: Zone): string {
  if (zone !== undefined) return zone;
  const offset = offsetAt(at, zone);
  return offset === 0 ? "UTC" : `UTC${offset > 0 ? "+" : "-"}${new Date(Math.abs(offset)).toISOString().slice(11, 16)}`;
}

/** By zone, the offset at the start of each day of UTC that was asked about. A call to `Intl` is slow. */
const dayOffsets = new Map<string, Map<number, number>>();

/** How far the zone's clock is ahead of UTC at an instant. */
export function offsetAt(at: number, zone: Zone): number {
  if (zone === undefined) return spelledOut?.offsets(at) ?? -new Date(at).getTimezoneOffset() * MINUTE;
  if (zone === "UTC") return 0;
  const day = Math.floor(at / DAY);
  const offset = offsetOnDay(day, zone);
  // No zone changes its clock and changes it back within one day.
  return offset === offsetOnDay(day + 1, zone) ? offset : askOffset(at, zone);
}

function offsetOnDay(day: number, zone: string): number {
  const known = dayOffsets.get(zone) ?? new Map<number, number>();
  const offset = known.get(day) ?? askOffset(day * DAY, zone);
  if (!known.has(day)) dayOffsets.set(zone, known.set(day, offset));
  return offset;
}

function askOffset(at: number, zone: string): number {
  const [, sign, hours = 0, minutes = 0] = /GMT([+−-])(\d\d):(\d\d)/.exec(offsetFormat(zone).format(at)) ?? [];
  return (sign === "+" ? 1 : -1) * (Number(hours) * 60 + Number(minutes)) * MINUTE;
}

export function toWall(at: number, zone: Zone): number {
  return at + offsetAt(at, zone);
}

export function fromWall(wall: number, zone: Zone): number {
  return instantOf(wall, (at) => offsetAt(at, zone));
}

/** The instant of a wall time. A time shown twice means the first; one that is skipped moves on by the gap. */
export function instantOf(wall: number, offset: (at: number) => number): number {
  const early = wall - offset(wall - DAY);
  if (early + offset(early) === wall) return early;
  const late = wall - offset(wall + DAY);
  return late + offset(late) === wall ? late : early;
}

/** When the zone's clock is changed, after `from` and no later than `to`. Two changes that cancel out are not seen. */
export function clockChange(from: number, to: number, zone: Zone): number | undefined {
  const offset = offsetAt(from, zone);
  if (offsetAt(to, zone) === offset) return undefined;
  let [before, changed] = [Math.floor(from / MINUTE), Math.floor(to / MINUTE)];
  while (changed - before > 1) {
    const middle = Math.floor((before + changed) / 2);
    if (offsetAt(middle * MINUTE, zone) === offset) before = middle;
    else changed = middle;
  }
  return changed * MINUTE;
}

/** Days since 1970 on the zone's calendar. */
export function localDay(at: number, zone: Zone): number {
  return Math.floor(toWall(at, zone) / DAY);
}

/** "Saturday". */
export function weekdayAt(at: number, zone: Zone): string {
  return WEEKDAYS[new Date(toWall(at, zone)).getUTCDay()] as string;
}

/** The days from one to another, both included, which may go past the end of the week. Sunday is 0. */
export function weekdaysBetween(first: number, last: number): number[] {
  return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, step) => (first + step) % 7);
}

/** "2031-04-05 09:30". */
export function formatLocal(at: number, zone: Zone): string {
  return new Date(toWall(at, zone)).toISOString().slice(0, 16).replace("T", " ");
}

/** "09:30" today, "Sat 09:30" within a week, else the whole date. */
export function formatNear(at: number, now: number, zone: Zone): string {
  const wall = toWall(at, zone);
  const daysApart = Math.abs(localDay(wall, "UTC") - localDay(now, zone));
  if (daysApart > 6) return formatLocal(wall, "UTC");
  const time = new Date(wall).toISOString().slice(11, 16);
  return daysApart === 0 ? time : `${weekdayAt(wall, "UTC").slice(0, 3)} ${time}`;
}

/** "2031-04-05T09:30:00Z", the form of every time that other programs read. Absent is "". */
export function formatUtc(at: number | undefined): string {
  return at === undefined ? "" : `${new Date(at).toISOString().slice(0, -5)}Z`;
}
