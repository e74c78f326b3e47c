/** A stretch of the past, as the flags of `report` and `log` name it. */
import { InputError, naming } from "../text/errors.ts";
import { DAY, parseDuration } from "./duration.ts";
import { parseWhen } from "./when.ts";
import { fromWall, toWall, type Zone } from "./zone.ts";

interface ReportFlags {
  month?: string;
  since?: string;
  until?: string;
}

/** Where no start is named, it is `usual` long. It ends now at the latest. */
export function parsePeriod(
  named: ReportFlags,
  zone: Zone,
  now: number,
  usual: number,
): { since: number; until: number } {
  const [since, until] = named.month === undefined ? between(named, zone, now, usual) : wholeMonth(named, zone, now);
  if (since > now) throw new InputError(`${named.month ? "--month" : "--since"} is in the future`);
  if (named.until !== undefined && since >= until) throw new InputError("--until must be later than --since");
  return { since, until: Math.min(until, now) };
}

function wholeMonth({ month = "", since, until }: ReportFlags, zone: Zone, now: number): [number, number] {
  if (since ?? until) throw new InputError("--month cannot be used with --since or --until");
  const today = new Date(toWall(now, zone));
  const last = new Date(Date.UTC(today.getUTCFullYear(), today.getUTCMonth() - 1)).toISOString().slice(0, 7);
  const [, year, number] = /^([1-9]\d{3})-(0?[1-9]|1[0-2])$/.exec(month.trim().replace(/^last$/i, last)) ?? [];
  if (!year) throw new InputError('--month must be a month such as "2031-04", or "last"');
  const start = (index: number): number => fromWall(Date.UTC(Number(year), index), zone);
  return [start(Number(number) - 1), start(Number(number))];
}

function between({ since, until }: ReportFlags, zone: Zone, now: number, usual: number): [number, number] {
  const endAfter = (time: number): number =>
    until === undefined ? now : naming("--until", () => parseWhen(until, zone, time));
  if (since === undefined) {
    const end = Math.min(endAfter(now - DAY), now);
    return [end - usual, end];
  }
  // "20310405T22" and "2031W14" are dates.
  const isDuration = /^[\d.]+\s*[a-z]/i.test(since.trim()) && !/^\d{4,}[TW]\d/i.test(since.trim());
  const start = naming("--since", () => (isDuration ? now - parseDuration(since) : parseWhen(since, zone, now - DAY)));
  return [start, endAfter(start + 1)];
}
