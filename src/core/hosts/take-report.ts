/** A hub's side: a host's report becomes observations of its services, which then follow the rules of any other. */

import { plural } from "../../text/text.ts";
import { DAY } from "../../time/duration.ts";
import { inMaintenance } from "../incidents/maintenance.ts";
import { SELF } from "../model/config.ts";
import { logSpans } from "../model/events.ts";
import {
  type HostReport,
  hostId,
  isNewer,
  type ReceivedReport,
  type Remote,
  type ReportedService,
  type Stamp,
} from "../model/host-report.ts";
import type { Status } from "../model/result.ts";
import type { Service } from "../model/service.ts";
import type { Transaction } from "../model/snapshot.ts";
import { oweBetweenTicks } from "../notify/owed.ts";
import { observe } from "../services/observe.ts";
import { unwatch, watch } from "../services/sync.ts";
import { silentFrom, unknownSpans } from "./rows.ts";

const ORIGINS_KEPT = 3;
/** A time further off than this could not be stored. */
const FURTHEST_AHEAD = 36_500 * DAY;

/** One report on its way in. */
interface Taking {
  tx: Transaction;
  report: HostReport;
  /** The start of the run. */
  start: number;
  /** From the host's clock to ours. */
  ours(time: number): number;
  /** The hub knew nothing of the host. */
  isFirst: boolean;
}

/** `known` are the host's services so far. A report that is repeated or overtaken changes nothing. */
export function takeReport(tx: Transaction, received: ReceivedReport, known: Service[], start: number): void {
  const { state, now } = tx;
  const { report, receivedAt, uid } = received;
  const { host: name, services } = report;
  const before = state.services.get(hostId(name));
  const last = before?.remote?.reports;
  const isFirst = !last || before.unwatchedSince !== undefined;
  // With one config for all, the hub reports to itself.
  if (report.origin === state.origin || (last && !isNewer(report, last.stamp))) return;
  if (!isFirst && last.uid !== uid && now <= silentFrom(last)) return;

  const heardAt = Math.min(Math.max(receivedAt, state.previousRun ?? 0), now);
  const ours = (time: number): number => Math.max(0, heardAt + Math.min(time - report.at, FURTHEST_AHEAD));
  const taking = { tx, report, start, isFirst, ours };
  for (const service of known) logSpans(tx, unknownSpans(tx, service, heardAt));
  const present = new Set(services.map((reported) => takeService(taking, reported)));
  for (const service of known) if (!present.has(service)) unwatch(tx, service, "its host no longer reports it");

  const tick = Math.min(report.tick, DAY);
  const own = state.services.get(hostId(name) + SELF)?.remote;
  const troubled = services.filter((one) => one.class !== "ok" && !one.isAwaited).length;
  const host = watch(tx, hostId(name), name);
  host.remote = {
    host: name,
    class: "ok",
    message: `reports ${plural(services.length, "service")}${troubled > 0 ? `, ${troubled} not ok` : ""}`,
    lastRun: heardAt,
    lastSuccess: heardAt,
    threshold: 3 * tick,
    urgent: services.some(({ urgent }) => urgent) || undefined,
    mute: own?.mute,
    maintenance: own?.maintenance,
    reports: { stamp: stampOf(report, last?.stamp), heardAt, tick, uid },
  };
  if (now > heardAt + 3 * tick) return;
  observe(tx, host, { at: start, seenAt: heardAt, status: "ok", message: `host ${name} reports again`, results: 1 });
}

/** It keeps the latest time of all, so that no report from a clock that was ahead can come again. */
function stampOf({ origin, sequence, at }: HostReport, last?: Stamp): Stamp {
  if (!last) return { origin, sequence, at };
  const { formerOrigins } = last;
  const former = origin === last.origin ? formerOrigins : [...(formerOrigins ?? []), last.origin].slice(-ORIGINS_KEPT);
  return { origin, sequence, at: Math.max(at, last.at), formerOrigins: former };
}

function takeService(taking: Taking, reported: ReportedService): Service {
  const { tx, report, ours } = taking;
  const { lastRun, lastSuccess, mutedUntil, maintenance, incident, ended } = reported;
  const service = watch(tx, hostId(report.host) + reported.name);
  const before = service.remote;
  const wasOpen = service.incident !== undefined;
  const heardAt = ours(report.at);
  const remote: Remote = {
    host: report.host,
    class: reported.class,
    isAwaited: reported.isAwaited,
    message: reported.message,
    lastRun: lastRun && ours(lastRun),
    lastSuccess: lastSuccess && ours(lastSuccess),
    threshold: reported.threshold,
    duration: reported.duration,
    urgent: reported.urgent,
    note: reported.note,
    dependsOn: reported.dependsOn?.filter((id) => !leadsTo(tx, id, service.id)),
    mute: mutedUntil === undefined ? undefined : { since: heardAt, until: ours(mutedUntil) },
    maintenance: maintenance
      ? { since: ours(maintenance.since), until: ours(maintenance.until) }
      : before?.maintenance && { ...before.maintenance, until: Math.min(before.maintenance.until, heardAt) },
    open: incident?.id,
    taken: ended?.map(({ id }) => id),
    changedAt: before?.changedAt,
  };
  service.remote = remote;

  const timeOf = (time: number): number =>
    Math.min(Math.max(ours(time), service.incident?.statusSince ?? 0, service.ending?.at ?? 0), tx.now);
  // The host has applied its own fail_after and recover_after, so each observation decides.
  const see = (status: Status, message: string, time: number, items: ReportedService["items"] = []): void => {
    const seenAt = timeOf(time);
    const listed = items.length > 0 ? items : service.items && [];
    observe(tx, service, { at: taking.start, seenAt, status, message, items: listed, results: 1, decisive: true });
  };
  for (const past of ended ?? []) {
    if (before?.taken?.includes(past.id) || (taking.isFirst && past.until <= (report.acceptedAt ?? 0))) continue;
    if (past.id !== before?.open) {
      see(past.status, past.message, past.since);
      oweBetweenTicks(tx, service);
    }
    see("ok", incident ? "it recovered" : reported.message, past.until);
  }
  // A failure that began in maintenance counts from the first report after it.
  const wasExpected = incident && !service.incident && inMaintenance(tx, service.id, timeOf(incident.since));
  if (incident) see(incident.status, incident.message, wasExpected ? report.at : incident.since, reported.items);
  else if (service.incident || !reported.isAwaited) see("ok", reported.message, report.at);
  if (wasOpen !== (service.incident !== undefined)) remote.changedAt = tx.now;
  return service;
}

/** Hosts have their own configs, so only the hub can see a cycle among their dependencies. */
function leadsTo({ state }: Transaction, from: string, to: string): boolean {
  const reached = new Set([from]);
  for (const id of reached) for (const next of state.services.get(id)?.remote?.dependsOn ?? []) reached.add(next);
  return reached.has(to);
}
