/** A hub's look at all its hosts, once in a run: their reports, their silence, and what waits for whom. */

import { groupBy } from "../../text/group.ts";
import { dependenciesOf } from "../incidents/holds.ts";
import { policyOf } from "../model/config.ts";
import { hostId, type ReceivedReport, type Remote } from "../model/host-report.ts";
import type { Service } from "../model/service.ts";
import type { Transaction } from "../model/snapshot.ts";
import { isSteady } from "../services/coverage.ts";
import { observe } from "../services/observe.ts";
import { describeSilence, isRemote, type RemoteService, reportsOf, silentFrom } from "./rows.ts";
import { takeReport } from "./take-report.ts";

/** In ticks of a host: the longest that a notice waits for its next report. */
const LONGEST_WAIT = 1.25;

export function watchHosts(tx: Transaction, reports: Iterable<ReceivedReport>, start: number): void {
  const watched = (): RemoteService[] => [...tx.state.services.values()].filter(isRemote);
  const known = groupBy(watched(), ({ remote }) => (remote.reports ? "" : remote.host));
  for (const received of reports) takeReport(tx, received, known.get(received.report.host) ?? [], start);
  const all = watched();
  for (const service of all) {
    if (service.remote.waitsUntil) service.remote.waitsUntil = undefined;
    if (service.remote.holdsUrgent) service.remote.holdsUrgent = undefined;
    if (service.remote.reports) watchHost(tx, service, service.remote.reports, start);
  }
  waitForOtherHosts(tx, all);
  markUrgentDependencies(tx);
}

function watchHost(tx: Transaction, host: RemoteService, reports: NonNullable<Remote["reports"]>, at: number): void {
  const { config, state, now } = tx;
  const name = host.remote.host;
  // A check or a job of the hub's own may have the host's name.
  host.name = state.services.has(name) || config.jobs.has(name) ? hostId(name) : name;
  if (now <= silentFrom(reports)) return;
  // A hub that has stopped refuses reports, so a host gets its three ticks again, once.
  if (!host.incident && !isSteady(tx, state.previousRun ?? now)) reports.graceFrom ??= now;
  if (!host.incident && now <= silentFrom({ ...reports, heardAt: reports.graceFrom ?? 0 })) return;
  const message = describeSilence(name, reports, now);
  observe(tx, host, { at, seenAt: now, status: "failed", message, results: 0, decisive: true });
}

/**
 * The first host's word of a service is sent at once. That of the next hosts waits until all the others have reported
 * since, and so makes one more message. A failure also waits for a report from the host of its dependency.
 */
function waitForOtherHosts(tx: Transaction, all: RemoteService[]): void {
  const waitFor = (other: Service, since: number): number => {
    const reports = reportsOf(tx, other);
    return reports && reports.heardAt < since ? since + LONGEST_WAIT * reports.tick : 0;
  };
  const recent = all.filter((one) => {
    const { changedAt } = one.remote;
    return changedAt !== undefined && tx.now - changedAt < LONGEST_WAIT * (reportsOf(tx, one)?.tick ?? 0);
  });
  if (recent.length === 0) return;
  const ownName = ({ id, remote }: RemoteService): string => id.slice(remote.host.length);
  const namesakes = groupBy(all, ownName);
  for (const alike of groupBy(recent, (one) => `${!one.incident}${ownName(one)}`).values()) {
    const [one] = alike as [RemoteService];
    const first = Math.min(...alike.map(({ remote }) => remote.changedAt ?? tx.now));
    const others = namesakes.get(ownName(one))?.filter(({ incident }) => !incident !== !one.incident) ?? [];
    const gathered = Math.max(0, ...others.map((other) => waitFor(other, first)));
    for (const service of alike) {
      const causes = service.incident ? dependenciesOf(tx, service).filter(({ incident }) => !incident) : [];
      const explained = causes.map((cause) => waitFor(cause, service.incident?.since ?? 0));
      const until = Math.max(service.remote.changedAt === first ? 0 : gathered, ...explained);
      if (until > tx.now) service.remote.waitsUntil = until;
    }
  }
}

/** A config names the urgent dependents of its own services. Those of other hosts' are known only now. */
function markUrgentDependencies(tx: Transaction): void {
  const above = new Set<Service>();
  for (const service of tx.state.services.values())
    if (service.incident && (service.remote?.urgent || policyOf(tx.config, service.id).urgent))
      for (const dependency of dependenciesOf(tx, service)) above.add(dependency);
  for (const service of above) {
    if (service.remote) service.remote.holdsUrgent = true;
    for (const dependency of dependenciesOf(tx, service)) above.add(dependency);
  }
}
