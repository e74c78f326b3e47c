/** What a tick decides under the lock: which checks to probe, which actions to start, and what to send. */

import type { Check } from "../../config/model.ts";
import { endBackOffs } from "../../core/notify/channels.ts";
import { dueDiagnoses } from "../../core/notify/diagnoses.ts";
import { queueResolvesAfterStateLoss } from "../../core/notify/lost-state.ts";
import { answerRechecks } from "../../core/replies/rechecks.ts";
import { queueSummaries } from "../../core/report/summary.ts";
import { awaitedChecks, decideDue } from "../../core/schedule/due.ts";
import { probeHealth, releaseAbandoned } from "../../core/services/abandoned.ts";
import { type ClaimedCheck, claim } from "../../core/services/claims.ts";
import { notePartialRun, noteRun } from "../../core/services/coverage.ts";
import { HUB_FAULT } from "../../core/services/past-incidents.ts";
import { tidyWhenDue } from "../../core/services/tidying.ts";
import { unlessUnreadable } from "../../store/log-file.ts";
import { type Session, type StoreTransaction, tryWrite } from "../store-access/session.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import { applyInterruption } from "./apply.ts";
import { timeAllowances } from "./pools.ts";
import { type OwnFault, observeSelf, ownFaults, steadyFault } from "./self.ts";
import { claimChannels, type Sending } from "./send.ts";
import { heldReminders } from "./timed.ts";
import type { InboxTrouble, World } from "./world.ts";

const CANNOT_PROBE = "runs do not finish their checks; give a run more time than its checks' timeouts";

/** One run. */
export interface Tick {
  world: World;
  session: Session;
  /** The name under which it claims things. */
  id: string;
  start: number;
  force: boolean;
  /** The ids of the named checks. */
  only?: Set<string>;
  /** What it has found wrong with the inbox, and with the state file. */
  trouble: InboxTrouble & { damage?: string };
}

/** Takes in what others have sent. It comes before each round, because each round decides whether a job is late. */
export function hear({ world, session: { loaded, unsaved }, trouble }: Tick): void {
  if (!loaded.config.suspended && unsaved === undefined) world.takeInbox?.(loaded.config, trouble);
}

/** Begins the run, and returns the checks that it may take. */
export function open(tx: StoreTransaction, { world, only, force, session }: Tick): Check[] {
  const { config, state } = tx;
  for (const interruption of releaseAbandoned(tx, world.isAlive)) applyInterruption(tx, interruption);
  if (state.damage !== undefined) queueResolvesAfterStateLoss(tx, (name) => tx.store.readRecord(name).record);
  if (force) endBackOffs(tx);
  if (!config.suspended) (only ? notePartialRun : noteRun)(tx);
  const asOf = tidyWhenDue(tx);
  if (asOf !== undefined) {
    tx.afterSave.push(() => tryWrite(session.failedWrites, "the history", () => world.store.tidy(asOf)));
  }
  return [...config.checks.values()].filter(({ id }) => only?.has(id) ?? true);
}

/** The ids of the services to diagnose now. */
export function diagnosesDue(tx: StoreTransaction, { only }: Tick, begun: ReadonlySet<string>): string[] {
  return dueDiagnoses(tx)
    .map(({ id }) => id)
    .filter((id) => !begun.has(id) && (only?.has(id) ?? true));
}

/** All that is wrong with heartbeat itself, apart from its channels. */
export function faultsOf({ session, trouble }: Tick, snapshot: StoreSnapshot): OwnFault[] {
  const unreported = snapshot.config.reportsToHub && snapshot.state.unreported;
  return [
    ...ownFaults(session, trouble.damage),
    ...(session.unsaved === undefined ? [] : heldReminders(snapshot).map(steadyFault)),
    ...[...trouble.faults].map(steadyFault),
    ...(unreported ? [{ key: HUB_FAULT, lines: [unreported] }] : []),
    ...(probeHealth(snapshot) === "failing" ? [steadyFault(CANNOT_PROBE)] : []),
  ];
}

/** Besides the candidates that are due, it claims every check that an alert is waiting for. */
export function claimDue(
  tx: StoreTransaction,
  run: Tick,
  candidates: Check[],
  probed: ReadonlySet<string>,
): ClaimedCheck<Check>[] {
  const inRun = [...tx.state.services.values()].filter(({ id, check }) => !check || (run.only?.has(id) ?? true));
  const ids = awaitedChecks(tx, inRun);
  const awaited = [...tx.config.checks.values()].filter(({ id }) => ids.has(id) && !probed.has(id));
  const allowance = timeAllowances(tx.config);
  // Probes start in the order of their claims: first those whose result may make an urgent alert, or release one.
  const rank = ({ policy }: Check): number => (policy.urgent || policy.urgentDependents?.length ? 0 : 1);
  const urgentFirst = [...candidates, ...awaited].sort((a, b) => rank(a) - rank(b));
  return [...decideDue(tx, new Set(urgentFirst), run.force)].flatMap(([check, { due, reason }]) =>
    due ? [claim(tx, check, reason, { owner: run.id, deadline: tx.now + allowance(check) }, run.start)] : [],
  );
}

export function planBatches(tx: StoreTransaction, run: Tick, mayHear: boolean): Sending[] {
  answerRechecks(tx);
  run.trouble.damage ??= tx.state.damage;
  tx.state.damage = undefined;
  const { unwritten } = tx.state;
  observeSelf(tx, [...faultsOf(run, tx), ...(unwritten ? [steadyFault(unwritten)] : [])], run.start);
  if (!run.only && tx.canCount)
    queueSummaries(tx, (since) => unlessUnreadable(() => [run.world.store.readPast(since)])[0]);
  return claimChannels(tx, run.world, mayHear);
}
