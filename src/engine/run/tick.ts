/** One tick: load, hear, claim, probe, apply, act, plan, save, send, publish. */

import type { Channel, Check } from "../../config/model.ts";
import type { Service } from "../../core/model/service.ts";
import { isTimeToSend } from "../../core/notify/long-runs.ts";
import { isAnswerable, type Poll } from "../../core/replies/offers.ts";
import { probeHealth } from "../../core/services/abandoned.ts";
import { type ClaimedAction, claimActions, noteGivingUp } from "../../core/services/actions.ts";
import type { ClaimedCheck } from "../../core/services/claims.ts";
import { excerpter } from "../store-access/clean.ts";
import { findChecks } from "../store-access/lookup.ts";
import { clockOfSession, openResilientSession, type StoreTransaction, transact } from "../store-access/session.ts";
import { peekLatestState, type StoreSnapshot } from "../store-access/snapshot.ts";
import { withStoredIds } from "../store-access/stored-ids.ts";
import { close, ping, publishFiles, recordSelf, type TickReport } from "./close.ts";
import { hearHosts, reportToHub } from "./hub.ts";
import { Listening } from "./listening.ts";
import type { Outcome } from "./run-check.ts";
import { expectPing } from "./self.ts";
import { type ChannelResult, type Sending, sendBatches } from "./send.ts";
import { claimDue, diagnosesDue, hear, open, planBatches, type Tick } from "./steps.ts";
import { type Change, UnderWay } from "./under-way.ts";
import { watchJobs } from "./watch-jobs.ts";
import type { World } from "./world.ts";

export interface TickOptions {
  /** Only these checks. Empty means all. */
  names?: string[];
  force?: boolean;
  /** For the look that follows an `on_fail` which the user ran. */
  startsNoAction?: boolean;
  onResult?(outcome: Outcome): void;
}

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
  pinged: StoreSnapshot["state"]["pinged"];
}

export async function tick(given: World, options: TickOptions = {}): Promise<TickReport> {
  const run = load(given, options);
  const { world, session } = run;
  const work = new UnderWay(world, session, options.onResult);
  const listening = new Listening();
  const age = world.clock.stopwatch();
  const sent: ChannelResult[] = [];
  let lastSentAt = 0;
  let isPublished = false;

  /** All that a round decides. Where the state cannot be saved it is called again, so it changes nothing but `tx`. */
  function decide(tx: StoreTransaction, finished: Change[], isFirst: boolean): Round {
    const candidates = isFirst ? open(tx, run) : [];
    if (isFirst && !tx.config.suspended) hearHosts(tx, run);
    for (const apply of finished) apply(tx);
    if (!tx.config.suspended) watchJobs(tx, session, run.start);
    const polls = world.poll ? listening.due(tx, isFirst) : [];
    const mayHear = listening.mayHear(tx, polls);
    const claims = claimDue(tx, run, candidates, work.probed);
    const goesNow = (service: Service): boolean => !(mayHear && isAnswerable(service));
    const attempts = world.act && !options.startsNoAction ? claimActions(tx, run, excerpter(tx.config), goesNow) : [];
    // An alert waits a round for an attempt, so that it can say how that ended.
    if (attempts.length === 0) noteGivingUp(tx, run);
    const batches = attempts.length === 0 && maySend(tx, claims) ? planBatches(tx, run, mayHear) : [];
    const diagnoses = diagnosesDue(tx, run, work.diagnosed);
    const isIdle =
      !work.isBusy && [claims, attempts, diagnoses, batches, polls, listening.ends].every(({ length }) => length === 0);
    const pinged = isIdle && !isPublished ? expectPing(tx) : undefined;
    return { snapshot: tx, claims, attempts, diagnoses, batches, polls, isIdle, pinged };
  }

  /** Notices wait for the run's results, so that one message says it all, unless those are slow or keep being cut short. */
  function maySend(tx: StoreTransaction, claims: ClaimedCheck[]): boolean {
    if (work.isOverdue) return isTimeToSend(tx, run.id, { age: age(), lastSentAt });
    return (claims.length === 0 && !work.awaitsResults) || probeHealth(tx) === "failing";
  }

  /** One transaction, then what it has decided, then the wait for results. */
  async function nextRound(isFirst: boolean): Promise<Round> {
    hear(run);
    const finished = work.takeFinished();
    const round = transact(session, (tx) => decide(tx, finished, isFirst));
    work.start(round);
    listening.start(run, round.snapshot, round.polls, (change) => work.add(change));
    if (round.batches.length > 0) {
      lastSentAt = age();
      sent.push(...(await sendBatches(world, session, round.batches)));
    }
    if (round.isIdle) work.end();
    else await wait(round);
    return round;
  }

  /** The end of a poll is worth a round of its own, unless the wait for new work is short anyway. */
  function wait(round: Round): Promise<void> {
    const { ends } = listening;
    if (ends.length === 0 || round.claims.length + round.attempts.length + round.batches.length > 0)
      return work.wait(round);
    return Promise.race(work.isBusy ? [...ends, work.wait(round)] : ends);
  }

  async function untilIdle(isFirst = false): Promise<Round> {
    let round = await nextRound(isFirst);
    while (!round.isIdle) round = await nextRound(false);
    return round;
  }

  let round = await untilIdle(true);
  const { pinged } = round;
  if (round.snapshot.config.reportsToHub && (await reportToHub(run, round.snapshot))) round = await untilIdle();
  const recorded = recordSelf(run, round.snapshot);
  const failedWrites = await publishFiles(run, round.snapshot);
  isPublished = true;
  // The files are written after the alerts have gone, so the alert about a failed write takes further rounds.
  if (failedWrites) {
    work.add(failedWrites);
    round = await untilIdle();
  }
  if (await ping(run, round.snapshot, pinged)) round = await untilIdle();
  return close(run, round.snapshot, { sent, attempts: work.attempts, recorded });
}

function load(world: World, { names = [], force = false }: TickOptions): Tick {
  const start = world.clock.now();
  const session = openResilientSession(world);
  const { config: written } = session.loaded;
  const config = names.length > 0 ? withStoredIds(written, peekLatestState(world.store), world.store) : written;
  const only =
    names.length > 0 && !config.suspended ? new Set(findChecks(config, names).map(({ id }) => id)) : undefined;
  const trouble = { faults: new Set<string>(), refusals: new Set<string>() };
  return {
    world: { ...world, clock: clockOfSession(session) },
    session,
    id: world.identity(),
    get start() {
      return start + (session.clockLag ?? 0);
    },
    force,
    only,
    trouble,
  };
}
