/**
 * One tick: load, hear, claim, probe, apply, act, plan, save, send, publish.
 *
 * No lock is held while a probe, an action or a delivery is under way, so the middle steps go in rounds. Most runs take
 * two: the first claims and probes, and the second applies the results and sends.
 */

import type { Channel, Check } from "../../config/model.ts";
import type { State } from "../../core/model/state.ts";
import { isTimeToSend } from "../../core/notify/dispatch.ts";
import { isAnswerable, type Poll } from "../../core/replies/offers.ts";
import { probeHealth } from "../../core/services/abandoned.ts";
import { claimActions, noteGivingUp } from "../../core/services/actions.ts";
import type { ClaimedCheck } from "../../core/services/claims.ts";
import type { ClaimedAction } from "../../core/services/fixes.ts";
import { excerpter } from "../store-access/clean.ts";
import { type StoreTransaction, transact } from "../store-access/session.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import { expectPing, ping, reportOf, type TickReport, writeFiles } from "./close.ts";
import { reportToHub } from "./hub.ts";
import { type Sending, sendBatches } from "./send.ts";
import { claimDue, diagnosesDue, hear, load, open, type Progress, planBatches, type TickOptions } from "./steps.ts";
import type { Change } from "./under-way.ts";
import { watchJobs } from "./watch-jobs.ts";
import type { World } from "./world.ts";

/** What one transaction has decided and saved, and is now to be done outside the lock. */
interface Round {
  snapshot: StoreSnapshot;
  claims: ClaimedCheck<Check>[];
  attempts: ClaimedAction[];
  /** Ids of services. */
  diagnoses: string[];
  batches: Sending[];
  polls: Poll<Channel>[];
  /** It has started nothing, and nothing is under way. */
  isIdle: boolean;
  /** The latest ping of `deadman_url` that was really made. */
  pinged: State["pinged"];
}

export async function tick(world: World, options: TickOptions = {}): Promise<TickReport> {
  const run = load(world, options);
  let { snapshot, pinged } = await goRounds(run, true);
  // Publishing comes after the alerts have gone, so the alert about a step of it that fails takes further rounds.
  if (await reportToHub(run, snapshot)) ({ snapshot } = await goRounds(run));
  if (await writeFiles(run, snapshot)) ({ snapshot } = await goRounds(run));
  if (await ping(run, snapshot, pinged)) ({ snapshot } = await goRounds(run));
  return reportOf(run, snapshot);
}

/** Until one finds nothing to do, which it returns. */
async function goRounds(run: Progress, opensRun = false): Promise<Round> {
  const { world, session, work, listening } = run;
  for (let isFirst = opensRun; ; isFirst = false) {
    hear(run);
    const finished = work.takeFinished();
    // Apply, claim, act, plan and save.
    const round = transact(session, (tx) => {
      const decided = decide(tx, run, finished, isFirst);
      return { ...decided, pinged: opensRun && decided.isIdle ? expectPing(tx) : undefined };
    });
    // Probe, and start the actions and polls.
    work.start(round);
    listening.start(run, round.snapshot, round.polls, (change) => work.add(change));
    if (round.isIdle) {
      work.end();
      return round;
    }
    if (round.batches.length > 0) {
      run.lastSentAt = run.age();
      run.sent.push(...(await sendBatches(world, session, round.batches)));
    }
    await waitForWork(run, round);
  }
}

/** Where the state cannot be saved it is called again, so it changes nothing but `tx`. */
function decide(tx: StoreTransaction, run: Progress, finished: Change[], isFirst: boolean): Omit<Round, "pinged"> {
  const { world, session, work, listening } = run;
  const candidates = isFirst ? open(tx, run) : [];
  for (const apply of finished) apply(tx);
  if (!tx.config.suspended) watchJobs(tx, session, run.start);

  const polls = world.poll ? listening.due(tx, isFirst) : [];
  const mayHear = listening.mayHear(tx, polls);
  const claims = claimDue(tx, run, candidates);

  const attempts =
    world.act && !run.startsNoAction
      ? claimActions(tx, run, excerpter(tx.config), (service) => !(mayHear && isAnswerable(service)))
      : [];
  // An alert waits a round for an attempt, so that it can say how that ended.
  if (attempts.length === 0) noteGivingUp(tx, run);
  const batches = attempts.length === 0 && maySend(tx, run, claims) ? planBatches(tx, run, mayHear) : [];
  const diagnoses = diagnosesDue(tx, run);

  const isIdle =
    !work.isBusy && [claims, attempts, diagnoses, batches, polls, listening.ends].every(({ length }) => length === 0);
  return { snapshot: tx, claims, attempts, diagnoses, batches, polls, isIdle };
}

/** Notices wait for the run's results, so that one message says it all, unless those are slow or keep being cut short. */
function maySend(tx: StoreTransaction, { id, work, age, lastSentAt }: Progress, claims: ClaimedCheck[]): boolean {
  // What cannot be saved is lost if the run is killed during a pause.
  if (work.isOverdue) return !tx.canRemember || isTimeToSend(tx, id, { age: age(), lastSentAt });
  return (claims.length === 0 && !work.awaitsResults) || probeHealth(tx) === "failing";
}

/** The end of a poll is worth a round of its own, unless the wait for new work is short anyway. */
function waitForWork({ work, listening: { ends } }: Progress, round: Round): Promise<void> {
  if (ends.length === 0 || round.claims.length + round.attempts.length + round.batches.length > 0)
    return work.wait(round);
  return Promise.race(work.isBusy ? [...ends, work.wait(round)] : ends);
}
