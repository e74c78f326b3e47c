/** What a tick decides under the lock: which checks to probe, which actions to start, and what to send. */

import type { Channel, Check } from "../../config/model.ts";
import type { State } from "../../core/model/state.ts";
import { endBackOffs } from "../../core/notify/channels.ts";
import { dueDiagnoses } from "../../core/notify/diagnoses.ts";
import type { Batch } from "../../core/notify/dispatch.ts";
import { isPressing, isTimeToSend } from "../../core/notify/long-runs.ts";
import { queueResolvesAfterStateLoss } from "../../core/notify/lost-state.ts";
import { queueSummaries } from "../../core/report/summary.ts";
import { type History, historyOf } from "../../core/report/uptime.ts";
import { decideDue, isAwaited } from "../../core/schedule/due.ts";
import { probeHealth, releaseAbandoned } from "../../core/services/abandoned.ts";
import { type ClaimedAction, claimActions, noteGivingUp } from "../../core/services/actions.ts";
import { type ClaimedCheck, claim } from "../../core/services/claims.ts";
import { followClock } from "../../core/services/clock-steps.ts";
import { notePartialRun, noteRun } from "../../core/services/coverage.ts";
import { tidyWhenDue } from "../../core/services/tidying.ts";
import { unlessUnreadable } from "../../store/log-file.ts";
import { excerpter } from "../store-access/clean.ts";
import { type Session, type StoreTransaction, tryWrite } from "../store-access/session.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import type { Actions } from "./actions.ts";
import { applyInterruption } from "./apply.ts";
import { type Probes, timeAllowances } from "./probes.ts";
import { expectPing, type OwnFault, observeSelf, ownFaults, steadyFault } from "./self.ts";
import { type ChannelResult, claimChannels } from "./send.ts";
import { watchJobs } from "./watch-jobs.ts";
import type { InboxTrouble, World } from "./world.ts";

const CANNOT_PROBE = "runs do not finish their checks; give a run more time than its checks' timeouts";

export interface RunContext {
  world: World;
  id: string;
  start: number;
  session: Session;
  probes: Probes;
  actions: Actions;
  force: boolean;
  /** The ids of the named checks. */
  only?: Set<string>;
  probed: Set<string>;
  /** The ids of the services whose diagnosis it has begun. */
  diagnosed: Set<string>;
  sent: ChannelResult[];
  age(): number;
  /** Its age when it last sent anything. */
  lastSentAt: number;
  damage?: string;
  /** The latest ping of `deadman_url` before its own. */
  pinged?: State["pinged"];
  inbox: InboxTrouble;
}

export interface Step {
  snapshot: StoreSnapshot;
  claims: ClaimedCheck<Check>[];
  attempts: ClaimedAction[];
  /** Ids of services. */
  diagnoses: string[];
  batches: Batch<Channel>[];
}

/** Begins the run, and returns the checks that it may take. */
export function open(tx: StoreTransaction, { world, only, force, session }: RunContext): Check[] {
  const { config, state } = tx;
  followClock(tx);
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

/** Decides what to do next. Besides the candidates, it claims every check that an alert is waiting for. */
export function advance(tx: StoreTransaction, run: RunContext, candidates: Check[]): Step {
  run.damage ??= tx.state.damage;
  if (!tx.config.suspended) watchJobs(tx, run.session, run.start);
  const claims = claimDue(tx, run, candidates);
  const attempts = run.world.act ? claimActions(tx, run, excerpter(tx.config)) : [];
  const batches = attempts.length > 0 ? [] : batchesDue(tx, run, claims.length > 0);
  const diagnoses = dueDiagnoses(tx)
    .map(({ id }) => id)
    .filter((id) => !run.diagnosed.has(id) && (run.only?.has(id) ?? true));
  const step = { snapshot: tx, claims, attempts, diagnoses, batches };
  if (isLast(step, run)) run.pinged = expectPing(tx);
  return step;
}

export function hasWork({ claims, attempts, diagnoses, batches }: Step): boolean {
  return claims.length + attempts.length + diagnoses.length + batches.length > 0;
}

export function isLast(step: Step, { probes, actions }: RunContext): boolean {
  return !hasWork(step) && !probes.busy && !actions.busy;
}

export function batchesDue(tx: StoreTransaction, run: RunContext, hasNewProbes: boolean): Batch<Channel>[] {
  noteGivingUp(tx, run);
  const batches = shouldSend(tx, run, hasNewProbes) ? planBatches(tx, run) : [];
  if (batches.length > 0) run.lastSentAt = run.age();
  return batches;
}

function shouldSend(tx: StoreTransaction, run: RunContext, hasNewProbes: boolean): boolean {
  if (run.probes.busy) return isTimeToSend(tx, run.id, { age: run.age(), lastSentAt: run.lastSentAt });
  // Notices wait for the probes that are about to start, so that all go in one message, unless probes keep being cut
  // short.
  return !hasNewProbes || probeHealth(tx) === "failing";
}

/** All that is wrong with heartbeat itself, apart from its channels. */
export function faultsOf({ session, damage, inbox }: RunContext, snapshot: StoreSnapshot): OwnFault[] {
  return [
    ...ownFaults(session, damage),
    ...[...inbox.faults].map(steadyFault),
    ...(probeHealth(snapshot) === "failing" ? [steadyFault(CANNOT_PROBE)] : []),
  ];
}

function claimDue(tx: StoreTransaction, run: RunContext, candidates: Check[]): ClaimedCheck<Check>[] {
  const isWanted = (check: Check): boolean => !run.only || tx.state.services.get(check.id)?.check?.wanted === true;
  const awaited = [...tx.config.checks.values()].filter(
    (check) => !run.probed.has(check.id) && isAwaited(tx, check) && isWanted(check),
  );
  const allowance = timeAllowances(tx.config);
  // Probes start in the order of their claims.
  const urgentFirst = [...candidates, ...awaited].sort((a, b) => +isPressing(b.policy) - +isPressing(a.policy));
  return [...decideDue(tx, new Set(urgentFirst), run.force)].flatMap(([check, { due, reason }]) =>
    due ? [claim(tx, check, reason, { owner: run.id, deadline: tx.now + allowance(check) }, run.start)] : [],
  );
}

export function planBatches(tx: StoreTransaction, run: RunContext): Batch<Channel>[] {
  tx.state.damage = undefined;
  const { unwritten } = tx.state;
  observeSelf(tx, [...faultsOf(run, tx), ...(unwritten ? [steadyFault(unwritten)] : [])], run.start);
  if (!run.only && tx.canCount) queueSummaries(tx, () => historyNow(tx, run));
  return claimChannels(tx, run.id);
}

function historyNow(tx: StoreTransaction, { world }: RunContext): History | undefined {
  const faults: string[] = [];
  const spans = unlessUnreadable(world.store.readSpans, faults);
  return faults.length > 0 ? undefined : historyOf(tx, [...spans, ...tx.journal.spans]);
}
