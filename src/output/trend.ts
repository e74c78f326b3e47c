/** A service's trend: as a drawing for the terminal, as JSON and as CSV. */
import type { Measure } from "../core/model/result.ts";
import { merge, type Point } from "../core/report/trend.ts";
import { groupBy } from "../text/group.ts";
import type { Table } from "../text/json.ts";
import { formatSize } from "../text/size.ts";
import { plural, printable } from "../text/text.ts";
import { formatDuration, MINUTE, SECOND } from "../time/duration.ts";
import { formatLocal, formatUtc, type Zone, zoneName } from "../time/zone.ts";
import type { Style } from "./style.ts";

const ROWS = 10;
const EIGHTHS = " ▁▂▃▄▅▆▇█";
const COLUMNS = { least: 36, most: 100 };

export function formatMeasure({ amount, unit = "" }: Measure): string {
  if (unit === "B" && amount >= 0) return formatSize(amount);
  if (unit === "ms" && amount >= SECOND)
    return amount < MINUTE ? `${(amount / SECOND).toFixed(1)} s` : formatDuration(amount);
  const digits = Math.abs(amount) >= 1000 ? Math.round(amount) : Number(amount.toPrecision(3));
  return unit === "" || unit === "%" ? `${digits}${unit}` : `${digits} ${printable(unit)}`;
}

export function trendJson(name: string, points: Point[]): Table {
  return {
    name,
    unit: points[0]?.[5] || null,
    points: points.map(([at, count, min, mean, max]) => ({ at: formatUtc(at), min, mean, max, count })),
  };
}

export function trendCsv(points: Point[]): string {
  const rows = points.map(([at, count, min, mean, max]) => [formatUtc(at), min, mean, max, count].join(","));
  return ["at,min,mean,max,count", ...rows].join("\n");
}

/** Each column is an equal stretch of time: solid up to its mean, shaded up to its most, and empty with no result. */
export function renderTrend(name: string, points: Point[], zone: Zone, width: number, style: Style): string {
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last) return `${name} has no result with a number in this period.`;
  const [, count, min, mean, max, unit] = merge(points, first[0]);
  const format = (amount: number): string => formatMeasure({ amount, unit });
  const figures = `last ${format(last[3])}, least ${format(min)}, mean ${format(mean)}, most ${format(max)}`;
  const heading = `${style.bold(name)}: ${figures} (${plural(count, "result")})`;
  if (min === max || first[0] === last[0]) return heading;

  // A level that hardly moves would look flat from zero up.
  const floor = min < 0 || min > max / 2 ? min - (max - min) / (ROWS - 1) : 0;
  const range = max - floor;
  const labels = new Map([
    [ROWS - 1, format(max)],
    [ROWS / 2 - 1, format(floor + range / 2)],
    [-1, format(floor)],
  ]);
  const margin = Math.max(...[...labels.values()].map(({ length }) => length));
  const room = Math.max(COLUMNS.least, Math.min(COLUMNS.most, width - margin - 3));
  const columns = columnsOf(points, room);
  const eighths = (amount: number): number => Math.max(1, Math.round((8 * ROWS * (amount - floor)) / range));
  const cell = (point: Point | undefined, row: number): string => {
    if (!point) return " ";
    const solid = Math.min(8, eighths(point[3]) - 8 * row);
    if (solid > 0) return style.cyan(EIGHTHS.charAt(solid));
    return eighths(point[4]) - 8 * row >= 4 ? style.dim("░") : " ";
  };
  const rows = Array.from({ length: ROWS }, (_, index) => ROWS - 1 - index).map((row) =>
    `${(labels.get(row) ?? "").padStart(margin)} ${labels.has(row) ? "┤" : "│"}${columns.map((point) => cell(point, row)).join("")}`.trimEnd(),
  );
  const [from, to] = [formatLocal(first[0], zone), formatLocal(last[0], zone)];
  const indent = " ".repeat(margin + 2);
  return [
    heading,
    "",
    ...rows,
    `${format(floor).padStart(margin)} └${"─".repeat(room)}`,
    `${indent}${from}${to.padStart(room - from.length)}`,
    style.dim(`${indent}█ mean  ░ most  (${zoneName(zone)})`),
  ].join("\n");
}

/** A point lasts until the next one, unless that comes much later than usual. */
function columnsOf(points: Point[], room: number): (Point | undefined)[] {
  const times = points.map(([at]) => at);
  const [start = 0, end = 0] = [times[0], times.at(-1)];
  const gapAfter = (index: number): number => (times[index + 1] ?? Infinity) - (times[index] ?? -Infinity);
  const reach = end - start + gapAfter(times.length - 2);
  const columnAt = (at: number): number => Math.floor((room * (at - start)) / reach);
  const covered = points.flatMap((point, index) => {
    const [gap, usual] = [gapAfter(index), gapAfter(index === 0 ? 1 : index - 1)];
    const until = gap <= 2 * usual && gap < Infinity ? point[0] + gap : point[0] + usual;
    const from = columnAt(point[0]);
    return Array.from({ length: Math.max(1, columnAt(until) - from) }, (_, step) => ({ column: from + step, point }));
  });
  const groups = groupBy(covered, ({ column }) => `${column}`);
  return Array.from({ length: room }, (_, column) => {
    const group = groups.get(`${column}`)?.map(({ point }) => point);
    return group && merge(group, start);
  });
}
