import { CLASSES, type Class, type Row } from "../core/classify.ts";
import type { Table } from "../core/json.ts";
import { formatUtc } from "../core/zone.ts";

const STALE: Class[] = ["stale", "failed", "parse_error", "never_seen"];

export function statusJson(rows: Row[], now: number): Table {
  return {
    checked_at: formatUtc(now),
    summary: Object.fromEntries(CLASSES.map((name) => [name, rows.filter((row) => row.class === name).length])),
    services: rows.map(({ name, record, age, threshold, reason, class: classification }) => ({
      service: name,
      status: record?.status ?? "",
      last_run: record?.unreadableTime ?? formatUtc(record?.lastRun),
      last_success: formatUtc(record?.lastSuccess),
      age_seconds: age === undefined ? -1 : age / 1000,
      threshold_seconds: Math.round(threshold / 1000),
      classification,
      detail: record?.detail || (classification === "ok" ? "" : reason),
      reason,
    })),
    stale_services: rows.filter((row) => STALE.includes(row.class)).map(({ name }) => name),
  };
}
