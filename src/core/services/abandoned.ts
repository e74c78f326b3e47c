/** Taking over what a dead or overdue run has left: its probes, calls, attempts, deliveries and maintenance. */

import { groupBy } from "../../text/group.ts";
import { listSome } from "../../text/text.ts";
import { formatDuration } from "../../time/duration.ts";
import { endAbandonedMaintenance, endOwnedMaintenance } from "../incidents/ad-hoc-maintenance.ts";
import { endCutOffCalls } from "../model/budget.ts";
import { type CheckConfig, SELF } from "../model/config.ts";
import type { CheckState, Claim, Service } from "../model/service.ts";
import type { Snapshot, Transaction } from "../model/snapshot.ts";
import { addNews, unreadNews } from "../notify/news.ts";
import { endCutOffAttempts } from "./actions.ts";
import { noteResult } from "./claims.ts";
import { isSteady } from "./coverage.ts";
import { watch } from "./sync.ts";

/** A check that this many runs in a row have left without a result has failed. */
const MOST_ABANDONED = 3;

/** A claim that was cut off once too often, or in the middle of a call to an agent. */
export interface Interruption {
  check: CheckConfig;
  token: string;
  error: string;
  inCall: boolean;
}

/** Frees what dead or overdue runs held. */
export function releaseAbandoned(tx: Transaction, isAlive: (owner: string) => boolean): Interruption[] {
  const { config, state, now } = tx;
  const isAbandoned = ({ owner, deadline }: Omit<Claim, "token">): boolean => deadline < now || !isAlive(owner);
  endCutOffAttempts(tx, isAlive);
  endCutOffCalls(tx, isAlive);
  endAbandonedMaintenance(tx, isAlive);
  tellOverrunMaintenance(tx);
  for (const channel of state.channels.values()) {
    if (channel.claim && isAbandoned(channel.claim)) channel.claim = undefined;
  }
  return [...state.services.values()].flatMap((service): Interruption[] => {
    const own = service.check;
    if (!own?.claim || !isAbandoned(own.claim)) return [];
    const { call, token, owner } = own.claim;
    own.claim = undefined;
    const check = config.checks.get(service.id);
    if (!check) return [];
    if (!call) {
      // Over a gap, a run that is past its deadline was only asleep.
      const isStuck = isAlive(owner) && isSteady(tx, state.lastRun ?? now);
      const error = noteAbandoned(tx, service, own, isStuck);
      return error === undefined ? [] : [{ check, token, error, inCall: false }];
    }
    const error = `heartbeat was stopped during a call to agent "${call.agent}"`;
    // What was due at a set time is tried again.
    if (own.pending) return [{ check, token, error, inCall: true }];
    if (call.news === undefined)
      noteResult(tx, service, own, { status: "failed", message: error, proves: "nothing" }, now, 0);
    else addNews(tx, service, unreadNews(error, call.news), check.target);
    return [{ check, token, error, inCall: true }];
  });
}

/** A command under `maintenance` that is alive and outlasts its period may hang, and nothing else would say so. */
function tellOverrunMaintenance(tx: Transaction): void {
  const over = tx.state.maintenance?.filter(({ owner, until = Infinity }) => owner && until <= tx.now) ?? [];
  if (!tx.canCount) return;
  for (const [owner, periods] of groupBy(over, ({ owner = "" }) => owner)) {
    const names = periods.map(({ service: id }) => (id ? (tx.state.services.get(id)?.name ?? id) : "all services"));
    const lasted = formatDuration(Math.max(...periods.map(({ since, until = since }) => until - since)));
    const ended = `the maintenance of ${listSome(names)} ended after ${lasted}`;
    addNews(tx, watch(tx, SELF), `${ended}, but its command is still running. Failures are reported again.`);
    endOwnedMaintenance(tx, owner);
  }
}

/** Returns why the check has failed, if it now has. */
function noteAbandoned(tx: Transaction, service: Service, own: CheckState, isStuck: boolean): string | undefined {
  const abandoned = Math.max((own.abandoned ?? 0) + 1, isStuck ? MOST_ABANDONED : 0);
  const message = isStuck
    ? "no result: the run that started this check is stuck, well past the check's timeout"
    : `no result: ${abandoned} runs in a row were ended before this check finished`;
  const hasFailed = abandoned >= MOST_ABANDONED;
  if (hasFailed)
    noteResult(tx, service, own, { status: "failed", message, proves: "nothing" }, tx.now, 0, { decisive: true });
  own.abandoned = abandoned;
  return hasFailed ? message : undefined;
}

/** Of the checks that are being probed, whether an earlier run has left one without a result, or too many have. */
export function probeHealth({ config, state }: Snapshot): "sound" | "cut short" | "failing" {
  let most = 0;
  for (const { id, check } of state.services.values())
    if (check?.claim && config.checks.has(id)) most = Math.max(most, check.abandoned ?? 0);
  return most >= MOST_ABANDONED ? "failing" : most > 0 ? "cut short" : "sound";
}
