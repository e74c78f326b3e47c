import type { Paths } from "../../config/load.ts";
import { agentsOf } from "../../config/model.ts";
import { SELF } from "../../core/model/config.ts";
import { type AgentUsage, type Overview, overviewOf, usageOf } from "../../core/report/overview.ts";
import type { NeedsDetail } from "../../core/report/past.ts";
import { type History, historyOf, RECENT_DAYS } from "../../core/report/uptime.ts";
import { readPast } from "../../store/log/read.ts";
import { unlessUnreadable } from "../../store/log-file.ts";
import type { Fault } from "../../text/faults.ts";
import { DAY } from "../../time/duration.ts";
import { findServices } from "../store-access/lookup.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import { classifyRecords } from "./classify-records.ts";
import { takeLenientSnapshot } from "./lenient-snapshot.ts";

export interface StatusReading {
  snapshot: StoreSnapshot;
  overview: Overview;
  /** What is wrong with the config or the state, which does not keep us from reading the records. */
  warning?: Fault[];
}

export function readStatus(paths: Paths, names: string[] = []): StatusReading {
  const { snapshot, warning } = takeLenientSnapshot(paths);
  return { snapshot, warning, overview: readOverview(snapshot, names) };
}

/** Of the named services. With no name, of all. */
export function readOverview(snapshot: StoreSnapshot, names: string[] = []): Overview {
  const all = classifyRecords(snapshot);
  const named = new Set(names.length > 0 ? all.map(({ name }) => name) : []);
  const meant = (word: string): { name: string }[] =>
    named.has(word) && !snapshot.state.services.has(`${word}/`) ? [{ name: word }] : findServices(snapshot, [word]);
  const only = names.length > 0 ? new Set(names.flatMap(meant).map(({ name }) => name)) : undefined;
  const own = all.find(({ name }) => name === SELF);
  return overviewOf(snapshot, {
    rows: only ? all.filter(({ name }) => only.has(name)) : all,
    only,
    lastRun: own?.record?.lastRun ?? snapshot.state.lastRun,
    stopped: own?.age !== undefined && own.overdue,
    agents: agentsInUse(snapshot, only),
  });
}

/** By default, for the one figure of uptime that `status` gives. */
export function readHistory(
  snapshot: StoreSnapshot,
  since = snapshot.now - RECENT_DAYS * DAY,
  needsDetail: NeedsDetail = (from, until) => from < since && since < until,
): History {
  const { state, dir, faults } = snapshot;
  // With no state, the folder may not be ours to look into.
  const [past] = unlessUnreadable(() => [readPast(dir, since, needsDetail)], state.services.size > 0 ? faults : []);
  return historyOf(snapshot, past ?? { spans: [] });
}

/** `main` always exists, so an agent is listed only where a check asks for it or it has been called today. */
function agentsInUse(snapshot: StoreSnapshot, only: Set<string> | undefined): AgentUsage[] {
  const { checks, jobs, agents } = snapshot.config;
  const asked = new Set(
    [...checks.values(), ...jobs.values()].flatMap(({ name, agent }) =>
      (only?.has(name) ?? true) ? agentsOf(agent).map(({ id }) => id) : [],
    ),
  );
  return [...agents.values()]
    .map((agent) => usageOf(snapshot, agent))
    .filter(({ id, calls }) => asked.has(id) || (!only && calls > 0));
}
