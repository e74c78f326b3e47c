/** Every change to the periods of maintenance that the state holds. */
import { DAY } from "../../time/duration.ts";
import type { Transaction } from "../model/snapshot.ts";
import type { AdHocMaintenance, State } from "../model/state.ts";

type StateAt = Pick<Transaction, "state" | "now">;

/** Adds the period for each of these services. An id that is `undefined` stands for all. */
export function addMaintenance(
  { state }: StateAt,
  ids: (string | undefined)[],
  period: Omit<AdHocMaintenance, "service">,
): void {
  state.maintenance = [...(state.maintenance ?? []), ...ids.map((service) => ({ ...period, service }))];
}

/**
 * Ends the matching periods that have begun. The end of work that outlasted its period is meant for that period too.
 * Only where there is neither does it cancel the planned ones.
 */
export function endMaintenancePeriods(
  { state, now }: StateAt,
  isMeant: (period: AdHocMaintenance) => boolean,
): "ended" | "ran out" | "cancelled" | "none" {
  const meant = state.maintenance?.filter(isMeant) ?? [];
  const left = new Set(meant.filter(({ until = Infinity }) => until > now));
  const begun = new Set(meant.filter(({ since, closed }) => since <= now && !closed));
  if (begun.size > 0) {
    rewrite(state, (period) => (begun.has(period) ? { ...endedBy(period, now), closed: true } : period));
    return [...left].some(({ since }) => since <= now) ? "ended" : "ran out";
  }
  rewrite(state, (period) => (left.has(period) ? undefined : period));
  return left.size > 0 ? "cancelled" : "none";
}

export function endOwnedMaintenance({ state, now }: StateAt, owner: string): void {
  rewrite(state, (period) => (period.owner === owner ? endedBy(period, now) : period));
}

/** Ends the periods of `maintenance -- command` whose process was killed, as of the last run that found it alive. */
export function endAbandonedMaintenance({ state, now }: StateAt, isAlive: (owner: string) => boolean): void {
  rewrite(state, (period) => {
    const { owner, since } = period;
    if (owner === undefined || isAlive(owner)) return period;
    return endedBy(period, Math.min(Math.max(since, state.lastRun ?? since), now));
  });
}

function endedBy(period: AdHocMaintenance, at: number): AdHocMaintenance {
  return { ...period, until: Math.min(period.until ?? at, at), owner: undefined };
}

/** A period that is over is kept for a day, for results that come late, and until the trouble that it overlaps is logged. */
export function forgetMaintenance({ state }: StateAt, asOf: number): void {
  let oldest = asOf - DAY;
  for (const { incident, streak } of state.services.values()) {
    const since = incident?.since ?? (streak?.status === "ok" ? undefined : streak?.since);
    if (since !== undefined) oldest = Math.min(oldest, since);
  }
  // However late its `--end` comes, that must not cancel what is planned.
  const planned = new Set(state.maintenance?.filter(({ since }) => since > asOf).map(({ service }) => service));
  const shields = ({ closed, service }: AdHocMaintenance): boolean => !closed && planned.has(service);
  rewrite(state, (period) => ((period.until ?? Infinity) > oldest || shields(period) ? period : undefined));
}

function rewrite(state: State, change: (period: AdHocMaintenance) => AdHocMaintenance | undefined): void {
  const kept = state.maintenance?.flatMap((period) => change(period) ?? []);
  state.maintenance = kept?.length ? kept : undefined;
}
