/** A host's side: the report that it posts after each run. */

import { cut, oneLine } from "../../text/text.ts";
import { DAY } from "../../time/duration.ts";
import { inMaintenance, maintenanceBetween, maintenanceEnd } from "../incidents/maintenance.ts";
import { muteOn } from "../incidents/mutes.ts";
import { policyOf, SELF } from "../model/config.ts";
import { type HostReport, hostId, REPORT_LIMITS, type ReportedService } from "../model/host-report.ts";
import type { Service } from "../model/service.ts";
import { type Snapshot, tickOf } from "../model/snapshot.ts";
import type { Row } from "../services/classify.ts";
import { faultsBesideHub } from "../services/past-incidents.ts";

const MESSAGE_LENGTH = 500;

/** `redact` is given each text. A hub does not pass on what other hosts have told it. */
export function composeReport(snapshot: Snapshot, rows: Row[], redact: (text: string) => string): HostReport {
  const { config, state, now } = snapshot;
  const rowOf = new Map(rows.map((row) => [row.name, row]));
  const own = [...state.services.values()].filter(({ remote, unwatchedSince }) => !remote && !unwatchedSince);
  const services = [...new Map(own.map((service) => [service.name, service])).values()].map((service) =>
    describe(snapshot, service, rowOf.get(service.name), redact),
  );
  const { origin, sequence, reportedAt: acceptedAt } = state;
  const tick = tickOf(snapshot);
  return { version: 1, host: config.host, origin, sequence, at: now, tick, acceptedAt, services };
}

function describe(
  snapshot: Snapshot,
  service: Service,
  row: Row | undefined,
  redact: (text: string) => string,
): ReportedService {
  const { config, state, now } = snapshot;
  const { id, items = [] } = service;
  const { urgent, note, dependsOn } = policyOf(config, id);
  const said = (text: string): string => cut(redact(text), MESSAGE_LENGTH);
  // If this report arrives, the hub is not out of reach.
  const present = id === SELF ? faultsBesideHub(service) : items.filter(({ goneAt }) => goneAt === undefined);
  const incident = id === SELF && present.length === 0 ? undefined : service.incident;
  const ownWords = [...new Set(present.map(({ message }) => message))].join("; ") || "it runs";
  const gaveUp = incident?.gaveUp && { key: "on_fail", status: incident.status, message: "on_fail has given up" };
  const listed = [...(gaveUp ? [gaveUp] : []), ...present].slice(0, REPORT_LIMITS.list);
  const ended = service.past?.filter(({ until }) => until > (state.reportedAt ?? 0) - DAY);
  return {
    name: oneLine(service.name),
    ...(id === SELF
      ? { class: incident?.status ?? "ok", message: said(ownWords), lastRun: now }
      : {
          class: row?.class ?? "never_seen",
          isAwaited: row ? row.isAwaited : true,
          message: said(row?.reason ?? "has not run yet"),
          lastRun: row?.record?.lastRun,
        }),
    lastSuccess: row?.record?.lastSuccess,
    threshold: row?.threshold ?? 0,
    duration: row?.record?.duration && Math.max(0, row.record.duration),
    incident: incident && {
      id: incident.id,
      status: incident.status,
      since: incident.statusSince,
      message: said(id === SELF ? ownWords : incident.message),
    },
    items: incident && listed.map(({ key, status, message }) => ({ key, status, message: said(message) })),
    ended: ended?.map((one) => ({ ...one, message: said(one.message) })),
    urgent: urgent || undefined,
    note: note && cut(redact(note), REPORT_LIMITS.text),
    dependsOn:
      dependsOn.length === 0
        ? undefined
        : dependsOn
            .slice(0, REPORT_LIMITS.list)
            .map((other) => (other.includes("/") ? other : hostId(config.host) + nameOf(snapshot, other))),
    mutedUntil: muteOn(snapshot, service)?.until,
    maintenance: maintenanceOf(snapshot, id),
  };
}

function nameOf({ state }: Snapshot, id: string): string {
  return oneLine(state.services.get(id)?.name ?? id);
}

/** One with no known end lasts as long as the report holds, so that a host that dies in it is missed. */
function maintenanceOf(snapshot: Snapshot, id: string): ReportedService["maintenance"] {
  const { now } = snapshot;
  if (!inMaintenance(snapshot, id)) return undefined;
  const since = maintenanceBetween(snapshot, id, now - DAY, now).at(-1)?.since ?? now;
  return { since, until: maintenanceEnd(snapshot, id) ?? now + 3 * tickOf(snapshot) };
}
