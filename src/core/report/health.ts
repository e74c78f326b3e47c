/** How a service stands. `status`, `explain`, `list`, the pages, the metrics and the servers all ask here. */
import { inMaintenance } from "../incidents/maintenance.ts";
import { badResults, failsTooOften } from "../incidents/tally.ts";
import { policyOf, SELF } from "../model/config.ts";
import { STATUSES } from "../model/result.ts";
import type { Service } from "../model/service.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { isWell, type Row, statusOfClass } from "../services/classify.ts";

/** The worst first. */
export const HEALTHS = ["failed", "degraded", "maintenance", "unknown", "ok"] as const;
export type Health = (typeof HEALTHS)[number];

export interface ServiceStatus {
  health: Health;
  /** What its record says, which is its last result. The released JSON and metrics give this one. */
  row: Row;
  /** What its owner is shown: the worse of `row` and its health, so that nothing reads ok that was not seen to work. */
  shown: Row;
  /** Absent until a run has seen it. */
  service?: Service;
}

/** Why something bad that was seen of a service has opened no incident. */
export type NoIncident =
  /** After a gap in runs, a job has this long to report. */
  | { reason: "grace"; until: number }
  /** Only its record shows it so far. */
  | { reason: "unseen" }
  | { reason: "maintenance" }
  /** On a hub: the rules of its host decide, or the host is silent. */
  | { reason: "host" }
  /** It failed during maintenance, and has had no result since. */
  | { reason: "after maintenance" }
  /** After a gap in runs, a network failure counts only when it is seen again. */
  | { reason: "unconfirmed" }
  /** Its agent fails, and that is told in another way. */
  | { reason: "agent"; agent: string }
  | { reason: "fail_after"; isShare: boolean };

export function statusOf(snapshot: Snapshot, row: Row, service?: Service): ServiceStatus {
  const health = healthOf(snapshot, service?.id ?? row.name, row, service);
  const isWorse = isTrouble(health) && STATUSES.indexOf(health) > STATUSES.indexOf(statusOfClass(row.class));
  const shown = isWorse && !row.isAwaited ? { ...row, class: health, reason: service?.incident?.message ?? "" } : row;
  return { health, row, shown, service };
}

export function isTrouble(health: Health): health is "failed" | "degraded" {
  return health === "failed" || health === "degraded";
}

/** Since when a service has stood as badly as it does. Where no run has seen that, its record gives the latest time. */
export function troubleSince({ health, row, service }: ServiceStatus): number | undefined {
  const { record, age, threshold } = row;
  const lastRun = age === undefined ? undefined : record?.lastRun;
  if (row.class === "ok" && !isTrouble(health)) return undefined;
  if (row.class === "never_seen") return service?.watchedSince;
  if (row.class === "stale" && lastRun !== undefined) return lastRun + threshold;
  if (service?.incident) return service.incident.statusSince;
  if (service?.streak && service.streak.status !== "ok") return service.streak.since;
  // A job that hangs or has died may have reported well before, and that is not when its trouble began.
  return (record?.status === "failed" ? undefined : record?.running?.[0]?.since) ?? lastRun;
}

/** Health follows the incidents, as alerts and uptime do. The record counts only where no run has seen it yet. */
export function healthOf(snapshot: Snapshot, id: string, row?: Row, service?: Service): Health {
  if (inMaintenance(snapshot, id)) return "maintenance";
  if (row?.isUnknown) return "unknown";
  if (service?.incident) return row && endsIncident(snapshot, service, row) ? "ok" : service.incident.status;
  if (!row) return "unknown";
  if (service?.remote) return row.class === "never_seen" || row.overdue ? "unknown" : "ok";
  if (row.class === "ok" || !service) return statusOfClass(row.class);
  const { reason } = whyNoIncident(snapshot, service, row) ?? {};
  if (row.class === "failed" || row.class === "degraded") {
    const opensIncident = (reason ?? "unseen") === "unseen" && policyOf(snapshot.config, id).failAfter === 1;
    return opensIncident ? row.class : "ok";
  }
  return reason === "grace" || row.class === "never_seen" || service.check ? "unknown" : statusOfClass(row.class);
}

/** Whether a job has made a report that is enough for the next run to close its incident. */
function endsIncident({ config }: Snapshot, { id, check, remote }: Service, row: Row): boolean {
  const { recoverAfter, failAmong } = policyOf(config, id);
  const isJob = !check && !remote && id !== SELF;
  return isJob && row.class === "ok" && !row.record?.running?.length && recoverAfter === 1 && failAmong === undefined;
}

/** Absent if one is open, or nothing is wrong. */
export function whyNoIncident(snapshot: Snapshot, service: Service, row?: Row): NoIncident | undefined {
  const { id, incident, streak } = service;
  if (incident) return undefined;
  if (service.remote) return row && !isWell(row) ? { reason: "host" } : undefined;
  if (row?.graceUntil !== undefined) return { reason: "grace", until: row.graceUntil };
  const policy = policyOf(snapshot.config, id);
  const isCheck = snapshot.config.checks.has(id);
  const isShare = badResults(service, policy) > 0 && !failsTooOften(service, policy);
  if (!streak || streak.status === "ok") {
    const showsTrouble = row && row.class !== "ok" && (row.class !== "never_seen" || row.overdue);
    if (showsTrouble && !isCheck && id !== SELF) return { reason: "unseen" };
    return isShare ? { reason: "fail_after", isShare } : undefined;
  }
  if (inMaintenance(snapshot, id)) return { reason: "maintenance" };
  const agent = service.check?.brokenAgent;
  if (streak.count === 0 && isCheck)
    return agent === undefined ? { reason: "unconfirmed" } : { reason: "agent", agent };
  return streak.count >= policy.failAfter ? { reason: "after maintenance" } : { reason: "fail_after", isShare };
}
