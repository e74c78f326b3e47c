/** The numbers of a service's results over time: each of the last day, and of older ones a point an hour. */
import * as v from "valibot";
import { groupBy } from "../../text/group.ts";
import { DAY, HOUR } from "../../time/duration.ts";
import type { Stretch } from "../../time/window.ts";
import { HISTORY_SPAN } from "../model/history.ts";
import { Instant } from "../model/instant.ts";
import { measureIn, type ResultRun } from "../model/run.ts";

/** The stored form: the time, the number of results, their least, mean and most, and the unit. */
export const Point = v.tuple([
  Instant,
  v.pipe(v.number(), v.minValue(1)),
  v.number(),
  v.number(),
  v.number(),
  v.string(),
]);
export type Point = [at: number, count: number, min: number, mean: number, max: number, unit: string];

export function pointsOf(runs: ResultRun[]): Point[] {
  return runs.flatMap((run): Point[] => {
    const { amount, unit = "" } = measureIn(run) ?? {};
    return amount === undefined ? [] : [[run.at, 1, amount, amount, amount, unit]];
  });
}

/** One point for each `step` of time and each unit. */
export function thin(points: Point[], step: number): Point[] {
  const startOf = (at: number): number => Math.floor(at / step) * step;
  const groups = groupBy(points, ([at, , , , , unit]) => `${startOf(at)} ${unit}`);
  return [...groups.values()].map((group) => merge(group, startOf(group[0]?.[0] ?? 0)));
}

/** Of one or more points. */
export function merge(points: Point[], at: number): Point {
  const count = points.reduce((sum, [, count]) => sum + count, 0);
  const min = points.reduce((least, [, , min]) => Math.min(least, min), Infinity);
  const max = points.reduce((most, [, , , , max]) => Math.max(most, max), -Infinity);
  const mean = points.reduce((sum, [, weight, , mean]) => sum + mean * (weight / count), 0);
  return [at, count, min, Math.min(max, Math.max(min, Number(mean.toPrecision(12)))), max, points[0]?.[5] ?? ""];
}

/** Oldest first. Numbers in another unit than the latest are left out, since they cannot be compared. */
export function trendOf(points: Point[], { since, until }: Stretch, now: number): Point[] {
  const start = Math.max(since, now - HISTORY_SPAN);
  const within = points.filter(([at]) => at >= start && at <= until).sort((a, b) => a[0] - b[0]);
  const alike = within.filter((point) => point[5] === within.at(-1)?.[5]);
  const recent = Math.floor((now - DAY) / HOUR) * HOUR;
  return [
    ...thin(
      alike.filter(([at]) => at < recent),
      HOUR,
    ),
    ...alike.filter(([at]) => at >= recent),
  ];
}
