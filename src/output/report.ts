/** The figures for a period, as a table, JSON or CSV. */

import type { Figures, ServiceFigures } from "../core/report/figures.ts";
import { formatShare } from "../core/report/uptime.ts";
import type { Table } from "../text/json.ts";
import { formatLasted, wholeSeconds } from "../time/duration.ts";
import type { Stretch } from "../time/window.ts";
import { formatLocal, formatUtc, type Zone, zoneName } from "../time/zone.ts";
import type { Style } from "./style.ts";
import { type Cell, renderTable } from "./table.ts";

const COLUMNS = ["service", "uptime", "incidents", "downtime_seconds", "longest_seconds", "unknown_seconds"] as const;

export async function renderReport(figures: Figures, zone: Zone, style: Style): Promise<string> {
  const length = (time: number): string => (wholeSeconds(time) === 0 ? "-" : formatLasted(time));
  const rows = figures.services.map(({ name, uptime, incidents, downtime, longest, unknown }): Cell[] => [
    name,
    uptime === undefined ? "-" : [formatShare(uptime), uptime < 1 ? style.red : style.green],
    `${incidents}`,
    ...[downtime, longest, unknown].map(length),
  ]);
  const head = ["SERVICE", "UPTIME", "INCIDENTS", "DOWNTIME", "LONGEST", "UNKNOWN"];
  return [
    `From ${describeStretch(figures, zone)} (${zoneName(zone)})`,
    rows.length > 0 ? await renderTable(head, rows, style) : "No service has been watched yet.",
    describeGapsInRuns(figures, zone),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function describeGapsInRuns({ gaps }: Figures, zone: Zone): string {
  return gaps
    .map((gap) => `No run from ${describeStretch(gap, zone)} (${formatLasted(gap.until - gap.since)}).`)
    .join("\n");
}

function describeStretch({ since, until }: Stretch, zone: Zone): string {
  return `${formatLocal(since, zone)} to ${formatLocal(until, zone)}`;
}

export function reportJson(figures: Figures): Table {
  const times = ({ since, until }: Stretch): Table => ({ since: formatUtc(since), until: formatUtc(until) });
  return {
    ...times(figures),
    services: figures.services.map(serviceJson),
    gaps: figures.gaps.map((gap) => ({ ...times(gap), duration_seconds: wholeSeconds(gap.until - gap.since) })),
  };
}

function serviceJson(service: ServiceFigures): Record<(typeof COLUMNS)[number], string | number | null> {
  return {
    service: service.name,
    uptime: service.uptime ?? null,
    incidents: service.incidents,
    downtime_seconds: wholeSeconds(service.downtime),
    longest_seconds: wholeSeconds(service.longest),
    unknown_seconds: wholeSeconds(service.unknown),
  };
}

export function reportCsv({ services }: Figures): string {
  const rows = services.map(serviceJson).map((row) => COLUMNS.map((column) => csvField(row[column])));
  return [COLUMNS, ...rows].map((row) => row.join()).join("\n");
}

/** An apostrophe keeps a spreadsheet from taking a name for a formula. Some split fields at a semicolon. */
function csvField(value: string | number | null): string {
  if (typeof value !== "string") return `${value ?? ""}`;
  const text = value.replace(/^(?=\s*[=+@-])/, "'");
  return /[",;\s]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
