/** How a service stands. The pages, `explain` and `simulate` all ask here. */
import { inMaintenance } from "../incidents/maintenance.ts";
import { badResults, failsTooOften } from "../incidents/tally.ts";
import { policyOf, SELF } from "../model/config.ts";
import type { Status } from "../model/result.ts";
import type { Service } from "../model/service.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { isWell, type Row, statusOfClass } from "../services/classify.ts";

export type Health = Status | "maintenance" | "unknown";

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
  | { reason: "fail_after"; isShare: boolean };

/** Health follows the incidents, as alerts and uptime do. The record counts only where no run has seen it yet. */
export function healthOf(snapshot: Snapshot, id: string, row?: Row, service?: Service): Health {
  if (inMaintenance(snapshot, id)) return "maintenance";
  if (row?.isUnknown) return "unknown";
  if (service?.incident) return service.incident.status;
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
  if (streak.count === 0 && isCheck) return { reason: "unconfirmed" };
  return streak.count >= policy.failAfter ? { reason: "after maintenance" } : { reason: "fail_after", isShare };
}
