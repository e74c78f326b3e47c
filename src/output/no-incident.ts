/** The words for why something bad that was seen has opened no incident. */
import { describeTally } from "../core/incidents/tally.ts";
import { policyOf } from "../core/model/config.ts";
import type { Service } from "../core/model/service.ts";
import type { Snapshot } from "../core/model/snapshot.ts";
import type { NoIncident } from "../core/report/health.ts";
import { formatTime } from "./times.ts";

/** A sentence. */
export function describeNoIncident(snapshot: Snapshot, service: Service, why: NoIncident): string {
  const policy = policyOf(snapshot.config, service.id);
  switch (why.reason) {
    case "grace":
      return `No incident is open yet: after a gap in heartbeat's runs, it has a grace until ${formatTime(snapshot, why.until)} to report.`;
    case "host":
      return "No incident is open, since its host has reported none.";
    case "unseen":
      return "No run has seen this yet; the next one will.";
    case "maintenance":
      return "No incident is open, since failure is expected during maintenance.";
    case "after maintenance":
      return "No incident is open, since it failed during maintenance; one opens if it is found failing again.";
    case "unconfirmed":
      return "No incident is open yet: after a gap in heartbeat's runs, the next run must confirm a network failure.";
    case "agent":
      return `No incident is open: its agent "${why.agent}" is what fails. You hear of that from another check's incident, or with the plain prompt of a call that is due.`;
    case "fail_after":
      return why.isShare
        ? `No incident is open: that takes ${policy.failAfter} bad results among ${policy.failAmong}, and ${describeTally(service, policy)}.`
        : `No incident is open yet: that takes ${policy.failAfter} bad results in a row, and it has had ${service.streak?.count}.`;
  }
}

/** The same in a few words, for an outage that is over. */
export function recallNoIncident(snapshot: Snapshot, service: Service, why: NoIncident | undefined): string {
  if (why?.reason === "maintenance" || why?.reason === "after maintenance") return "it was in maintenance";
  if (why?.reason === "agent") return "its agent's failure was told in another way";
  if (why?.reason === "unconfirmed" || why?.reason === "grace") return "it was within the grace after a gap in runs";
  const { failAfter, failAmong } = policyOf(snapshot.config, service.id);
  return `it did not reach fail_after = ${failAmong === undefined ? failAfter : `"${failAfter} of ${failAmong}"`}`;
}
