/** The days that a status page shows. */
import { DAY } from "../../time/duration.ts";
import { fromWall, localDay } from "../../time/zone.ts";
import type { Service } from "../model/service.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { History, Outage, Uptime } from "./uptime.ts";

export const DAYS_SHOWN = 90;
export const OUTAGES_LISTED = 15;

/** A day of the local calendar. Today ends now. */
export interface Day {
  date: string;
  from: number;
  to: number;
}

/** Of one service, for all the days together. Taken in one go, while its spans are in the processor's cache. */
export interface Totals extends ReturnType<History["countOutages"]> {
  service: Service;
  uptime: Uptime;
}

interface LatestOutages {
  /** Those that last come first, and then the newest. */
  latest: { service: Service; outage: Outage }[];
  /** How many there were in all. */
  count: number;
}

/** The days shown, as a page reads them. */
export interface RecentHistory {
  days: Day[];
  /** One for each day. */
  uptimes(service: Service): Uptime[];
  /** Of all the days together. */
  uptime(service: Service): Uptime;
  outages(services: Service[]): LatestOutages;
  /** It may have to be looked up in the log, so ask only for those that are shown. */
  messageOf(service: Service, outage: Outage): string;
}

export function daysShown({ now, config: { zone } }: Snapshot): Day[] {
  const first = localDay(now, zone) - DAYS_SHOWN + 1;
  const starts = Array.from({ length: DAYS_SHOWN }, (_, index) => fromWall((first + index) * DAY, zone));
  return starts.map((from, index) => ({
    date: new Date((first + index) * DAY).toISOString().slice(0, 10),
    from,
    to: starts[index + 1] ?? now,
  }));
}

export function totalsOf(history: History, service: Service, from: number, to: number): Totals {
  return { service, uptime: history.uptime(service, from, to), ...history.countOutages(service, from) };
}

/** They are found among the services whose own last outage ranks highest, so the outages of the rest are only totals. */
export function latestOutages(history: History, totals: Totals[], from: number): LatestOutages {
  const isOpen = ({ until }: Outage): number => Number(until === undefined);
  const latest = totals
    .filter(({ count }) => count > 0)
    .sort((a, b) => Number(!!b.service.incident) - Number(!!a.service.incident) || b.lastSince - a.lastSince)
    .slice(0, OUTAGES_LISTED)
    .flatMap(({ service }) => history.outages(service).map((outage) => ({ service, outage })))
    .filter(({ outage: { until = Infinity } }) => until >= from)
    .sort(({ outage: a }, { outage: b }) => isOpen(b) - isOpen(a) || b.since - a.since)
    .slice(0, OUTAGES_LISTED);
  return { latest, count: totals.reduce((sum, { count }) => sum + count, 0) };
}
