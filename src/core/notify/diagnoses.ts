/** `trigger = "failed"`: once for each incident, a message about its cause follows the alert. */

import { holdOn } from "../incidents/holds.ts";
import { isOurs } from "../model/config.ts";
import type { Incident } from "../model/incident.ts";
import type { Service } from "../model/service.ts";
import type { Snapshot, Transaction } from "../model/snapshot.ts";
import { hasHeardOf } from "./subscription.ts";

type Failing = Service & { incident: Incident };

/** The services to diagnose now. There are none if the state cannot be saved: every run would pay for the same call. */
export function dueDiagnoses(tx: Transaction): Failing[] {
  return tx.canCount ? [...tx.state.services.values()].filter((service) => awaitsDiagnosis(tx, service)) : [];
}

/** A diagnosis waits until a channel has accepted the alert, so an alert that is held costs no call. */
function awaitsDiagnosis(snapshot: Snapshot, service: Service): service is Failing {
  const { config } = snapshot;
  const { id, incident, streak, check, subscriptions } = service;
  if (incident?.status !== "failed" || incident.diagnosed || !isOurs(config, service)) return false;
  if ((config.checks.get(id) ?? config.jobs.get(id))?.trigger !== "failed") return false;
  const mayBeOver = streak?.status === "ok" || check?.claim !== undefined;
  return !mayBeOver && !holdOn(snapshot, service) && subscriptions.some((one) => hasHeardOf(one, incident.id));
}

/** Takes a service's diagnosis for this run, unless another has it or it is no longer due. */
export function takeDiagnosis(tx: Transaction, id: string): Failing | undefined {
  const service = dueDiagnoses(tx).find((one) => one.id === id);
  if (service) service.incident.diagnosed = true;
  return service;
}
