/** All that a status report says, whatever its format: the rows, and what the state knows around them. */

import { agentToday, type Caps, capReached } from "../model/budget.ts";
import type { Service } from "../model/service.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { refusingChannels } from "../notify/channels.ts";
import { plan } from "../notify/plan.ts";
import { isHeld, isOwed, type PlannedNotice, type Wait } from "../notify/planned.ts";
import { isEnabled, isSpent } from "../schedule/due.ts";
import type { Row } from "../services/classify.ts";
import { type ServiceStatus, statusOf } from "./health.ts";

export interface Overview {
  snapshot: Snapshot;
  /** Problems first. */
  entries: ServiceStatus[];
  /** Whether services were asked for by name. */
  narrowed: boolean;
  /** When `run` last ended or, failing that, began. */
  lastRun?: number;
  /** Whether the next run is overdue. */
  stopped: boolean;
  /** The names of the checks that have no row: those turned off, and those whose first probe has yet to come. */
  off: string[];
  notYetDue: string[];
  /** One entry for each notice and channel. */
  held: (PlannedNotice & { wait: Wait })[];
  undelivered: Backlog[];
  agents: AgentUsage[];
}

/** What one channel has yet to accept. */
interface Backlog {
  channel: string;
  notices: number;
  /** Its last refusal. With none, the notices only wait for the next run. */
  error?: string;
}

/** What an agent has used today. */
export interface AgentUsage {
  id: string;
  calls: number;
  cap: number;
  tokens: number;
  /** US dollars. */
  cost: number;
  isCapped: boolean;
}

export function usageOf(snapshot: Snapshot, agent: Caps): AgentUsage {
  const { calls, tokens, cost } = agentToday(snapshot, agent.id);
  const isCapped = capReached(snapshot, agent) !== undefined;
  return { id: agent.id, calls, cap: agent.maxCallsPerDay, tokens, cost, isCapped };
}

type Sight = Pick<Overview, "lastRun" | "stopped" | "agents"> & { rows: Row[]; only?: Set<string> };

export function overviewOf(snapshot: Snapshot, { rows, only, ...rest }: Sight): Overview {
  const isWanted = ({ name }: { name: string }): boolean => only?.has(name) ?? true;
  const services = new Map<string, Service>();
  for (const service of snapshot.state.services.values()) {
    const isNamesake = services.has(service.name) && !snapshot.config.checks.has(service.id);
    if (service.unwatchedSince === undefined && !isNamesake) services.set(service.name, service);
  }
  const rowless = new Map([...snapshot.config.checks.values()].filter(isWanted).map((check) => [check.name, check]));
  if (rowless.size > 0) for (const { name } of rows) rowless.delete(name);
  const namesOf = (enabled: boolean): string[] =>
    [...rowless.values()]
      .filter((check) => isEnabled(snapshot, check) === enabled && !isSpent(snapshot, check))
      .map(({ name }) => name);
  const planned = plan(snapshot).filter(({ silent, service }) => !silent && isWanted(service));

  return {
    ...rest,
    snapshot,
    entries: rows.map((row) => statusOf(snapshot, row, services.get(row.name))),
    narrowed: only !== undefined,
    off: namesOf(false),
    notYetDue: namesOf(true),
    held: planned.filter(isHeld),
    undelivered: backlogs(snapshot, planned),
  };
}

/** A `repeat` channel is owed a reminder at every moment, so one counts only where the channel refuses it. */
function backlogs(snapshot: Snapshot, planned: PlannedNotice[]): Backlog[] {
  const errors = new Map(refusingChannels(snapshot).map(({ channel, error }) => [channel, error]));
  return snapshot.config.channels.flatMap(({ name }) => {
    const error = errors.get(name);
    const { length: notices } = planned.filter(
      (one) => one.channel === name && isOwed(one) && (one.notice.kind !== "reminder" || error !== undefined),
    );
    return notices > 0 ? [{ channel: name, notices, error }] : [];
  });
}
