/**
 * What stays of results once they leave a service's history: their numbers, thinned. Nothing is written here but when
 * that history is trimmed. A crash in between may leave a point twice: readers take it once.
 */
import { HISTORY_SPAN } from "../core/model/history.ts";
import { Point, thin } from "../core/report/trend.ts";
import { DAY, HOUR, MINUTE } from "../time/duration.ts";
import { writePrivate } from "./folder.ts";
import { append, asLines, read } from "./log-file.ts";

/** A count and not an age, so that a wrong clock erases nothing. */
const HOURS_KEPT = HISTORY_SPAN / HOUR;
const SPARE_HOURS = 30 * 24;

const hoursFile = (id: string): string => `runs/${id}.hours`;
/** The points whose hour is not yet a day old, or not yet whole. */
const minutesFile = (id: string): string => `runs/${id}.minutes`;

export function readThinned(dir: string, id: string): Point[] {
  return [hoursFile(id), minutesFile(id)].flatMap((file) => readPoints(dir, file));
}

/** `kept` has the times of the oldest and the newest run that stay in the history. */
export function keepThinned(dir: string, id: string, leaving: Point[], kept: { oldest: number; newest: number }): void {
  const points = [...readPoints(dir, minutesFile(id)), ...leaving];
  if (points.length === 0) return;
  const start = Math.floor(Math.min(kept.oldest, kept.newest - DAY) / HOUR) * HOUR;
  const isRecent = ([at]: Point): boolean => at >= start && at <= kept.newest;
  const hours = thin(
    points.filter((point) => !isRecent(point)),
    HOUR,
  );
  const all = [...readPoints(dir, hoursFile(id)), ...hours];
  if (all.length > HOURS_KEPT + SPARE_HOURS)
    writePrivate(dir, hoursFile(id), asLines(all.slice(-HOURS_KEPT)), { sync: true });
  else append(dir, hoursFile(id), hours, { sync: true });
  writePrivate(dir, minutesFile(id), asLines(thin(points.filter(isRecent), MINUTE)), { sync: true });
}

function readPoints(dir: string, file: string): Point[] {
  return [...new Map(read(dir, file, Point).map((point) => [`${point}`, point])).values()];
}
