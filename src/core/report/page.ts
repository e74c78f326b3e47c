/** What a status page says: which services it has, under which titles, and how each stands for its readers. */

import { type MaintenancePeriod, maintenanceEnd, maintenancePeriods } from "../incidents/maintenance.ts";
import type { PageConfig, PageGroup } from "../model/config.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { HEALTHS, type Health, healthOf, isTrouble, type ServiceStatus, troubleSince } from "./health.ts";
import type { Overview } from "./overview.ts";
import { historyOf } from "./uptime.ts";

/** A check that has yet to run has no rows. */
export interface Listing extends Partial<ServiceStatus> {
  /** That of its service. */
  id: string;
  name: string;
  title: string;
  health: Health;
  /** For how long it has been in this trouble. */
  lasted?: number;
}

interface PageSection {
  heading?: string;
  listings: Listing[];
}

export interface PageContent {
  sections: PageSection[];
  /** Each service once. */
  listings: Listing[];
  /** Under way or planned, the earliest first. */
  maintenance: (Omit<MaintenancePeriod, "reason"> & { titles: string[] })[];
  /** The names that must not be on it. */
  unlisted: string[];
}

/** `machine` is the system's own host name, which the config's `host` may differ from. */
export function pageContent(
  { snapshot, entries, notYetDue, off }: Overview,
  { groups }: PageConfig,
  machine: string,
): PageContent {
  const checks = new Map([...snapshot.config.checks.values()].map((check) => [check.name, check]));
  const open = historyOf(snapshot, { spans: [] });
  /** An incident's time is counted as `report` counts it. */
  const lastedOf = (id: string, status: ServiceStatus): number | undefined => {
    const { service } = status;
    if (service?.incident)
      return open.uptime(service, service.incident.statusSince, snapshot.now)[service.incident.status];
    const began = troubleSince(status);
    return began === undefined ? undefined : snapshot.now - (maintenanceEnd(snapshot, id, began) ?? began);
  };
  const listingOf = (name: string, status?: ServiceStatus): Listing => {
    const id = status?.service?.id ?? checks.get(name)?.id ?? name;
    const { title = name } = checks.get(name) ?? snapshot.config.jobs.get(name) ?? {};
    const health = status?.health ?? healthOf(snapshot, id);
    return {
      ...status,
      id,
      name,
      title,
      health,
      lasted: status && isTrouble(health) ? lastedOf(id, status) : undefined,
    };
  };
  const all = entries.map((status) => listingOf(status.row.name, status));
  if (groups) all.push(...notYetDue.map((name) => listingOf(name)));

  const sections = groups ? inGroups(all, groups) : [{ listings: worstFirst(all) }];
  const listed = new Set(sections.flatMap(({ listings }) => listings));
  const names = new Set([...listed].flatMap(({ name, title }) => [name, title]));
  const known = [...[snapshot.config.host, machine].flatMap(withShortName), ...off, ...all.map(({ name }) => name)];
  return {
    sections: sections.filter(({ listings }) => listings.length > 0),
    listings: [...listed],
    maintenance: maintenanceOf(snapshot, [...listed]),
    unlisted: groups ? known.filter((name) => !names.has(name)) : [],
  };
}

/** "vps7.example.net" is also called "vps7". An IP address has no short name. */
function withShortName(host: string): string[] {
  const [short = host] = host.split(".");
  return /^\d*$/.test(short) ? [host] : [host, short];
}

function worstFirst(listings: Listing[]): Listing[] {
  return HEALTHS.flatMap((health) => listings.filter((listing) => listing.health === health));
}

/** A glob takes, in the order of the alphabet, what no group names and no earlier glob has taken. */
function inGroups(all: Listing[], groups: PageGroup[]): PageSection[] {
  const byName = new Map(all.map((listing) => [listing.name, listing]));
  const taken = new Set(groups.flatMap(({ members }) => members.map(({ pattern }) => pattern)));
  const names = [...byName.keys()].sort();
  return groups.map(({ heading, members }) => {
    const own = members.flatMap(({ pattern, matches }) => {
      const found = byName.has(pattern) ? [pattern] : names.filter((name) => !taken.has(name) && matches(name));
      for (const name of found) taken.add(name);
      return found;
    });
    return { heading, listings: [...new Set(own)].flatMap((name) => byName.get(name) ?? []) };
  });
}

/** A period that several services share is listed once. */
function maintenanceOf(snapshot: Snapshot, listings: Listing[]): PageContent["maintenance"] {
  const periods = new Map<string, PageContent["maintenance"][number]>();
  for (const { id, title } of listings) {
    for (const { reason: _, ...period } of maintenancePeriods(snapshot, id)) {
      const key = JSON.stringify([period.since, period.until, period.announcement]);
      const shared = periods.get(key) ?? { ...period, titles: [] };
      if (shared.titles.at(-1) !== title) shared.titles.push(title);
      periods.set(key, shared);
    }
  }
  return [...periods.values()].sort((a, b) => a.since - b.since);
}
