/** When failure is expected: in the windows of the config, and in the one-off periods that the state holds. */

import { groupBy } from "../../text/group.ts";
import { DAY } from "../../time/duration.ts";
import { inWindows, presentOrNext, type Stretch, stretchesBetween } from "../../time/window.ts";
import { policyOf } from "../model/config.ts";
import type { Span } from "../model/events.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { AdHocMaintenance } from "../model/state.ts";

/** A maintenance that lasts longer than this has no end that is worth naming. */
const HORIZON = 60 * DAY;

export interface MaintenancePeriod {
  since: number;
  /** Absent where it lasts as long as a command, or a window never ends. */
  until?: number;
  /** As the user gave it for a one-off period. */
  reason?: string;
  announcement?: string;
  /** The window of the config that it comes from. Absent for a one-off period. */
  window?: string;
}

export function inMaintenance(snapshot: Snapshot, id: string, at = snapshot.now): boolean {
  const { config } = snapshot;
  return (
    adHocPeriodsOf(snapshot, id).some(({ since, until = Infinity }) => since <= at && at < until) ||
    inWindows(policyOf(config, id).maintenance, at, config.zone)
  );
}

/** The end of the maintenance that the service was in at that time, if it was in one and that is known. */
export function maintenanceEnd(snapshot: Snapshot, id: string, at = snapshot.now): number | undefined {
  if (!inMaintenance(snapshot, id, at)) return undefined;
  const [present] = maintenanceBetween(snapshot, id, at, at + HORIZON);
  return present && present.until < at + HORIZON ? present.until : undefined;
}

/** Those under way and those planned, the earliest first. A weekly window is listed once. */
export function maintenancePeriods(snapshot: Snapshot, id: string): MaintenancePeriod[] {
  const { config, now } = snapshot;
  const periods = adHocPeriodsOf(snapshot, id)
    .filter(({ until = Infinity }) => until > now)
    .map(({ since, until, reason, announcement }) => ({ since, until, reason, announcement }));
  const windows = policyOf(config, id).maintenance.flatMap((window) => {
    const stretch = presentOrNext(window, now, config.zone);
    return stretch ? [{ ...stretch, window: window.text }] : [];
  });
  return [...periods, ...windows].sort((a, b) => a.since - b.since);
}

/** The parts of that time which the service spent in maintenance, in order and apart from each other. */
export function maintenanceBetween(snapshot: Snapshot, id: string, from: number, to: number): Stretch[] {
  const { config } = snapshot;
  const all = [
    ...adHocPeriodsOf(snapshot, id),
    ...stretchesBetween(policyOf(config, id).maintenance, from, to, config.zone),
  ]
    .map(({ since, until = to }) => ({ since: Math.max(since, from), until: Math.min(until, to) }))
    .filter(({ since, until }) => since < until)
    .sort((a, b) => a.since - b.since);
  const joined: Stretch[] = [];
  for (const stretch of all) {
    const last = joined.at(-1);
    if (last && stretch.since <= last.until) last.until = Math.max(last.until, stretch.until);
    else joined.push(stretch);
  }
  return joined;
}

/**
 * Cuts a span of trouble into the parts that are downtime and those that are not: maintenance, the service's own or
 * that of one which it depends on, and the time outside its active hours, in which nobody looked.
 */
export function splitByMaintenance(snapshot: Snapshot, span: Span): Span[] {
  const { config } = snapshot;
  let parts = [span];
  const cut = (stretchesIn: (part: Span) => Stretch[], inside: Span["status"], outside: Span["status"]): void => {
    parts = parts.flatMap((part) =>
      part.status === span.status ? mark(part, stretchesIn(part), inside, outside) : part,
    );
  };
  const chain = new Set([span.service]);
  for (const id of chain) {
    cut(({ since, until }) => maintenanceBetween(snapshot, id, since, until), "maintenance", span.status);
    for (const dependency of policyOf(config, id).dependsOn) chain.add(dependency);
  }
  const { activeHours = [] } = config.checks.get(span.service) ?? {};
  if (activeHours.length > 0 && span.since < span.until)
    cut(({ since, until }) => stretchesBetween(activeHours, since, until, config.zone), span.status, "unwatched");
  return parts;
}

/** The span in parts, with one status inside the stretches and another outside. */
function mark(span: Span, stretches: Stretch[], inside: Span["status"], outside: Span["status"]): Span[] {
  const parts: Span[] = [];
  let reached = span.since;
  for (const stretch of stretches) {
    if (stretch.since > reached) parts.push({ ...span, since: reached, until: stretch.since, status: outside });
    parts.push({ ...span, ...stretch, status: inside });
    reached = stretch.until;
  }
  return reached < span.until || parts.length === 0 ? [...parts, { ...span, since: reached, status: outside }] : parts;
}

/** The state's list is replaced whenever it changes, so its index holds for as long as it does. */
const indexes = new WeakMap<readonly AdHocMaintenance[], Map<string | undefined, AdHocMaintenance[]>>();

function periodsFor(periods: readonly AdHocMaintenance[], id: string): AdHocMaintenance[] {
  const byService = indexes.get(periods) ?? groupBy(periods, ({ service }) => service);
  indexes.set(periods, byService);
  return [...(byService.get(undefined) ?? []), ...(byService.get(id) ?? [])];
}

function adHocPeriodsOf({ state }: Snapshot, id: string): AdHocMaintenance[] {
  const own = state.maintenance ? periodsFor(state.maintenance, id) : [];
  const onItsHost = state.services.get(id)?.remote?.maintenance;
  return onItsHost ? [...own, onItsHost] : own;
}
