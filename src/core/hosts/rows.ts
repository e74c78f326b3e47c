/** How hosts and their services stand on a hub. They have no record files, so their rows come from the state. */

import { groupBy } from "../../text/group.ts";
import { formatDuration, SECOND } from "../../time/duration.ts";
import type { Span } from "../model/events.ts";
import { hostId, type Remote } from "../model/host-report.ts";
import type { Service } from "../model/service.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { CLASSES, type Row, statusOfClass } from "../services/classify.ts";

export type RemoteService = Service & { remote: Remote };
type Reports = NonNullable<Remote["reports"]>;

/** A host or one of its services, while it is watched. */
export function isRemote(service: Service): service is RemoteService {
  return service.remote !== undefined && service.unwatchedSince === undefined;
}

export function reportsOf({ state }: Snapshot, { remote }: Service): Reports | undefined {
  return remote && state.services.get(hostId(remote.host))?.remote?.reports;
}

export function silentFrom({ heardAt, tick }: Reports): number {
  return heardAt + 3 * tick;
}

/** The time for which its host has been silent, which is neither uptime nor downtime. An open incident goes on. */
export function unknownSpans(snapshot: Snapshot, service: Service, until: number): Span[] {
  const { id, name, incident } = service;
  const reports = isRemote(service) && !service.remote.reports && !incident && reportsOf(snapshot, service);
  if (!reports || until <= silentFrom(reports)) return [];
  return [{ service: id, name, status: "unwatched", since: silentFrom(reports), until, message: "" }];
}

export function describeSilence(host: string, { heardAt, tick }: Reports, now: number): string {
  const [waited, limit] = [now - heardAt, 3 * tick].map((ms) => formatDuration(ms - (ms % SECOND)));
  return `host ${host} is silent: no report for ${waited}; expected within ${limit}`;
}

export function remoteRows(snapshot: Snapshot): Row[] {
  return [...snapshot.state.services.values()].filter(isRemote).map((service) => rowOf(snapshot, service));
}

function rowOf(snapshot: Snapshot, service: RemoteService): Row {
  const { now, state } = snapshot;
  const { host, message, lastRun, lastSuccess, duration, threshold, isAwaited } = service.remote;
  const found = service.remote.class;
  const status = found === "never_seen" ? "" : statusOfClass(found);
  const row: Row = {
    name: service.name,
    host,
    class: found,
    record: { lastRun, lastSuccess, duration, status, detail: message },
    age: lastRun === undefined ? undefined : Math.max(0, Math.floor((now - lastRun) / SECOND) * SECOND),
    threshold,
    overdue: found === "stale" || (found === "never_seen" && !isAwaited),
    isAwaited,
    reason: message,
  };
  const reports = reportsOf(snapshot, service);
  // Reports wait for the hub's next run, so only a run can tell that none has come.
  const isLate = reports && (state.lastRun ?? now) > silentFrom(reports);
  if (!isLate) return row;
  if (service.remote.reports)
    return { ...row, class: "stale", overdue: true, reason: describeSilence(host, reports, now) };
  const unknown = { class: "unknown_age", isUnknown: true, isAwaited: undefined, overdue: false } as const;
  const reason = `host ${host} is silent`;
  return { ...row, ...unknown, reason, record: { lastRun, lastSuccess, status: "", detail: reason } };
}

/** Each host's rows together, under the host's own. The rows come worst first, and so do the hosts. */
export function byHost(rows: Row[]): Row[] {
  if (!rows.some(({ host }) => host !== undefined)) return rows;
  const rank = (group: Row[]): number => CLASSES.indexOf(group.find(({ isAwaited }) => !isAwaited)?.class ?? "ok");
  return [...groupBy(rows, ({ host = "" }) => host)]
    .sort(([a, one], [b, other]) => rank(one) - rank(other) || (a < b ? -1 : 1))
    .flatMap(([, group]) => [...group.filter(isHostRow), ...group.filter((row) => !isHostRow(row))]);
}

export function isHostRow({ name, host }: Row): boolean {
  return host !== undefined && name.length <= hostId(host).length;
}
