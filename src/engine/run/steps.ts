/** The steps of a tick up to its sending, in their order. */

import type { Check } from "../../config/model.ts";
import { endBackOffs } from "../../core/notify/channels.ts";
import { dueDiagnoses } from "../../core/notify/diagnoses.ts";
import { queueResolvesAfterStateLoss } from "../../core/notify/owed.ts";
import { answerRechecks } from "../../core/replies/rechecks.ts";
import { queueSummaries } from "../../core/report/summary.ts";
import { awaitedChecks, decideDue } from "../../core/schedule/due.ts";
import { releaseAbandoned } from "../../core/services/abandoned.ts";
import { type ClaimedCheck, claim } from "../../core/services/claims.ts";
import { notePartialRun, noteRun } from "../../core/services/coverage.ts";
import { tidyWhenDue } from "../../core/services/tidying.ts";
import { unlessUnreadable } from "../../store/log-file.ts";
import { findChecks } from "../store-access/lookup.ts";
import { clockOfSession, openResilientSession, type StoreTransaction, tryWrite } from "../store-access/session.ts";
import { peekLatestState } from "../store-access/snapshot.ts";
import { withStoredIds } from "../store-access/stored-ids.ts";
import { applyInterruption } from "./apply.ts";
import { hearHosts } from "./hub.ts";
import { Listening } from "./listening.ts";
import { timeAllowances } from "./pools.ts";
import type { Outcome } from "./run-check.ts";
import { faultsOf, observeSelf, steadyFault } from "./self.ts";
import { type ChannelResult, claimChannels, type Sending } from "./send.ts";
import { UnderWay } from "./under-way.ts";
import type { Tick, World } from "./world.ts";

export interface TickOptions {
  /** Only these checks. Empty means all. */
  names?: string[];
  force?: boolean;
  /** For the look that follows an `on_fail` which the user ran. */
  startsNoAction?: boolean;
  onResult?(outcome: Outcome): void;
}

/** A run with all that it has begun and done. */
export interface Progress extends Tick, Pick<TickOptions, "startsNoAction"> {
  work: UnderWay;
  listening: Listening;
  sent: ChannelResult[];
  age(): number;
  /** Its age when it last sent. */
  lastSentAt: number;
  /** The trouble that its own record names, once it has written that. */
  recorded?: string;
}

export function load(given: World, { names = [], force = false, startsNoAction, onResult }: TickOptions): Progress {
  const start = given.clock.now();
  const session = openResilientSession(given);
  const world = { ...given, clock: clockOfSession(session) };
  const { config } = session.loaded;
  const named =
    names.length > 0 && !config.suspended
      ? findChecks(withStoredIds(config, peekLatestState(world.store), world.store), names)
      : undefined;
  return {
    world,
    session,
    id: world.identity(),
    get start() {
      return start + (session.clockLag ?? 0);
    },
    age: world.clock.stopwatch(),
    force,
    startsNoAction,
    only: named && new Set(named.map(({ id }) => id)),
    work: new UnderWay(world, session, onResult),
    listening: new Listening(),
    sent: [],
    lastSentAt: 0,
    trouble: { faults: new Set(), refusals: new Set() },
  };
}

/** Takes in what others have sent. It comes before each round, because each round decides whether a job is late. */
export function hear({ world, session: { loaded, unsaved }, trouble }: Tick): void {
  if (!loaded.config.suspended && unsaved === undefined) world.takeInbox?.(loaded.config, trouble);
}

/** Begins the run, and returns the checks that it may take. */
export function open(tx: StoreTransaction, run: Tick): Check[] {
  const { world, only, force, session } = run;
  const { config, state } = tx;
  for (const interruption of releaseAbandoned(tx, world.isAlive)) applyInterruption(tx, interruption);
  if (state.damage !== undefined) queueResolvesAfterStateLoss(tx, (name) => tx.store.readRecord(name).record);
  if (force) endBackOffs(tx);
  if (!config.suspended) (only ? notePartialRun : noteRun)(tx);
  const asOf = tidyWhenDue(tx);
  if (asOf !== undefined) {
    tx.afterSave.push(() => tryWrite(session.failedWrites, "the history", () => world.store.tidy(asOf)));
  }
  if (!config.suspended) hearHosts(tx, run);
  return [...config.checks.values()].filter(({ id }) => only?.has(id) ?? true);
}

/** Besides the candidates that are due, it claims every check that an alert is waiting for. */
export function claimDue(tx: StoreTransaction, run: Progress, candidates: Check[]): ClaimedCheck<Check>[] {
  const inRun = [...tx.state.services.values()].filter(({ id, check }) => !check || (run.only?.has(id) ?? true));
  const ids = awaitedChecks(tx, inRun);
  const awaited = [...tx.config.checks.values()].filter(({ id }) => ids.has(id) && !run.work.probed.has(id));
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

/** The ids of the services to diagnose now. */
export function diagnosesDue(tx: StoreTransaction, { only, work }: Progress): string[] {
  return dueDiagnoses(tx)
    .map(({ id }) => id)
    .filter((id) => !work.diagnosed.has(id) && (only?.has(id) ?? true));
}
