/** The days that a status page shows. */
import { DAY } from "../../time/duration.ts";
import { fromWall, localDay } from "../../time/zone.ts";
import type { Service } from "../model/service.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { Outage, Uptime } from "./uptime.ts";

export const DAYS_SHOWN = 90;
export const OUTAGES_LISTED = 15;

/** A day of the local calendar. Today ends now. */
export interface Day {
  date: string;
  from: number;
  to: number;
}

/** The days shown, as a page reads them. */
export interface RecentHistory {
  days: Day[];
  /** One for each day. */
  uptimes(service: Service): Uptime[];
  /** The latest, oldest first, and how many there were in all. */
  outages(service: Service): { latest: Outage[]; count: number };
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
