/** How often a check can be due, from which `validate` works out the most calls that an agent may get. */

import { nextScheduled } from "../../time/cron.ts";
import { DAY, hasPassed, MINUTE } from "../../time/duration.ts";
import { fromWall, localDay } from "../../time/zone.ts";
import { type CheckConfig, type Config, isInActiveHours } from "../model/config.ts";
import { isIntervalOver } from "./pace.ts";

/** The most probes that a check gets on any day of the coming week, with calls at least `spacing` apart. */
export function mostProbesADay({ zone, tick = MINUTE }: Config, check: CheckConfig, now: number, spacing = 0): number {
  if (check.at !== undefined) return 1;
  const probesOn = new Map<number, number>();
  const start = fromWall(localDay(now, zone) * DAY, zone);
  let last: number | undefined;
  let next = start;
  for (let at = start; at < start + 7 * DAY; at += tick) {
    if (at < next || !hasPassed(spacing, last, at)) continue;
    if (check.schedule === undefined && !isIntervalOver(check.every, last, at, tick)) continue;
    if (!isInActiveHours(check, at, zone)) continue;
    // A schedule's first probe is the one that any new check gets, and is not counted.
    if (check.schedule === undefined || last !== undefined)
      probesOn.set(localDay(at, zone), (probesOn.get(localDay(at, zone)) ?? 0) + 1);
    last = at;
    if (check.schedule !== undefined) next = nextScheduled(check.schedule, at, zone);
  }
  return Math.max(1, ...probesOn.values());
}
