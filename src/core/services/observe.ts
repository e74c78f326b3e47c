/** What is seen of a service goes to its incident, and an incident's end to its subscriptions. */

import { DAY } from "../../time/duration.ts";
import { closeIncident, type IncidentEnd, type Observation, takeObservation } from "../incidents/incidents.ts";
import { logSpans } from "../model/events.ts";
import type { Status } from "../model/result.ts";
import type { Service } from "../model/service.ts";
import { type Transaction, tickOf } from "../model/snapshot.ts";
import { applyTo, applyToAll } from "../notify/subscription.ts";
import { gapBefore } from "./coverage.ts";
import { keepForHub } from "./past-incidents.ts";

export function observe(tx: Transaction, service: Service, observation: Observation): void {
  const gap = service.incident && gapBefore(tx, observation.at);
  // Days in which nobody looked, or by which the clock leapt, are no part of an incident that they ended.
  const isLeap = gap && gap.until - gap.since > DAY && observation.status !== service.incident?.status;
  const seenAt = isLeap ? gap.since + tickOf(tx) : observation.seenAt;
  if (!service.streak) resume(tx, service, observation.status, seenAt ?? observation.at);
  const failedSince = service.incident?.status === "failed" ? service.incident.statusSince : undefined;
  passOn(tx, service, takeObservation(tx, service, { ...observation, seenAt }));
  const { incident } = service;
  if (failedSince === undefined || incident?.status !== "degraded") return;
  for (const { name, minStatus } of tx.config.channels)
    if (minStatus === "failed") applyTo(service, name, { type: "failure eased", incident, since: failedSince });
}

/** If the first result after an absence is bad, the earlier trouble goes on: the service was not seen to be up. */
function resume(tx: Transaction, service: Service, status: Status, until: number): void {
  const { id, name, check, ending, resultAt = 0, watchedSince } = service;
  const count = check?.badBefore;
  if (check) check.badBefore = undefined;
  if (status === "ok") return;
  if (count) service.streak = { status, count, since: until };
  const wasCutOff = ending?.unwatched && resultAt <= ending.at;
  const since = wasCutOff ? ending.at : resultAt === 0 && check ? watchedSince : until;
  if (since < until) logSpans(tx, [{ service: id, name, status: "unwatched", since, until, message: "" }]);
}

/** Ends the incident of a service that is no longer watched. */
export function abandonIncident(tx: Transaction, service: Service, why: string): void {
  passOn(
    tx,
    service,
    closeIncident(tx, service, { message: `no longer watched: ${why}`, at: tx.now, unwatched: true }),
  );
}

function passOn(tx: Transaction, service: Service, end: IncidentEnd | undefined): void {
  if (!end) return;
  applyToAll(service, { type: "incident ended", ...end });
  keepForHub(tx, service, end);
}
