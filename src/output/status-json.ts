import { ackOn } from "../core/incidents/acks.ts";
import { actionStatus } from "../core/incidents/actions.ts";
import { maintenancePeriods } from "../core/incidents/maintenance.ts";
import { muteOn } from "../core/incidents/mutes.ts";
import { troubleSince } from "../core/report/health.ts";
import type { Overview } from "../core/report/overview.ts";
import { type History, recentShare } from "../core/report/uptime.ts";
import type { Class, Row } from "../core/services/classify.ts";
import type { Table } from "../text/json.ts";
import { formatUtc } from "../time/zone.ts";
import { ackJson } from "./ack.ts";
import { actionStatusJson } from "./actions.ts";
import { countClasses } from "./classes.ts";
import { usageJson } from "./cost.ts";
import { periodJson } from "./maintenance.ts";
import { waitEnd } from "./waits.ts";

const STALE: Class[] = ["stale", "failed", "parse_error", "never_seen"];

/** The staleness report, which the records alone decide. */
export function statusJson(rows: Row[], now: number): Table & { services: Table[] } {
  return {
    checked_at: formatUtc(now),
    summary: countClasses(rows),
    services: rows.map(rowJson),
    stale_services: rows.filter((row) => STALE.includes(row.class)).map(({ name }) => name),
  };
}

/** The staleness report, and all else that the screen shows. */
export function overviewJson(overview: Overview, history: History): Table {
  const { snapshot, entries } = overview;
  const report = statusJson(
    entries.map(({ row }) => row),
    snapshot.now,
  );
  entries.forEach((entry, index) => {
    const { service } = entry;
    const json = report.services[index] ?? {};
    json.health = entry.health;
    json.since = formatUtc(troubleSince(entry));
    json.recent = service?.recent ?? "";
    json.uptime_30d = recentShare(history, service, snapshot.now) ?? null;
    const action = service && actionStatus(snapshot, service);
    if (action) json.on_fail = actionStatusJson(action);
    json.ack = ackJson(service && ackOn(snapshot, service));
    json.maintenance = maintenancePeriods(snapshot, service?.id ?? entry.row.name).map(periodJson);
    json.muted_until = formatUtc(muteOn(snapshot, service ?? {})?.until);
  });
  return {
    ...report,
    host: snapshot.config.host,
    last_run: formatUtc(overview.lastRun),
    disabled: overview.off,
    not_yet_due: overview.notYetDue,
    held: overview.held.map(({ service, channel, notice, wait }) => ({
      service: service.name,
      channel,
      kind: notice.kind,
      reason: wait.reason,
      held_until: formatUtc(waitEnd(snapshot, service, wait)),
    })),
    undelivered: overview.undelivered.map(({ channel, notices, error = "" }) => ({ channel, notices, error })),
    agents: overview.agents.map(usageJson),
  };
}

function rowJson({ name, host, record, age, threshold, reason, class: classification }: Row): Table {
  const lastRun = formatUtc(record?.lastRun);
  return {
    service: name,
    host,
    status: record?.status ?? "",
    last_run: record?.unreadableTime ?? lastRun,
    last_success: record?.lastSuccess === record?.lastRun ? lastRun : formatUtc(record?.lastSuccess),
    age_seconds: age === undefined ? -1 : age / 1000,
    threshold_seconds: Math.round(threshold / 1000),
    classification,
    detail: record?.detail || (classification === "ok" ? "" : reason),
    reason,
  };
}
