/**
 * What one run has under way outside the lock: probes, and the actions that follow their stored results. An action is an
 * attempt of `on_fail`, or a call to an agent for a trigger, a check-in or a diagnosis.
 */

import type { Check } from "../../config/model.ts";
import { CALLS_AT_ONCE } from "../../core/model/budget.ts";
import { loopTick } from "../../core/schedule/pace.ts";
import { probeHealth } from "../../core/services/abandoned.ts";
import type { ClaimedCheck } from "../../core/services/claims.ts";
import type { ClaimedAction } from "../../core/services/fixes.ts";
import { pool } from "../../system/pool.ts";
import { SECOND } from "../../time/duration.ts";
import { type Session, type StoreTransaction, transact } from "../store-access/session.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import { type MadeAttempt, makeAttempt } from "./actions.ts";
import { finishCheck, storeResult } from "./apply.ts";
import type { QueuedCall } from "./call-agent.ts";
import { triggerCall } from "./call-for-trigger.ts";
import { checkInCall } from "./check-in.ts";
import { diagnosisCall } from "./diagnose.ts";
import { type Outcome, runCheck, wakesAgent } from "./run-check.ts";
import { withOwedNews } from "./timed.ts";
import type { World } from "./world.ts";

/** What finished work does to the state. The next round applies it. */
export type Change = (tx: StoreTransaction) => void;

interface NewWork {
  /** As it was just saved. */
  snapshot: StoreSnapshot;
  claims: ClaimedCheck<Check>[];
  attempts: ClaimedAction[];
  diagnoses: string[];
  batches: unknown[];
}

/** How long the results that are in wait for those that are not. */
const COLLECT_TIMEOUT = 15 * SECOND;
/** The same, where a call to an agent follows them. */
const COLLECT_TIMEOUT_FOR_CALLS = 5 * SECOND;
/** The first wait after a run that was killed, or where that cannot be known, so that some results get through. */
const SHORT_COLLECT_TIMEOUT = SECOND;
/** How long an alert waits to say how an attempt ended. After that it says that the attempt is still running. */
const ATTEMPT_TIMEOUT = 2 * SECOND;

export class UnderWay {
  /** The ids of the services for which it has begun a probe, or a diagnosis. A run does each at most once. */
  readonly probed = new Set<string>();
  readonly diagnosed = new Set<string>();
  /** Those that have ended. */
  readonly attempts: MadeAttempt[] = [];

  readonly #world: World;
  readonly #session: Session;
  readonly #onResult?: (outcome: Outcome) => void;
  readonly #probes = new Map<Promise<void>, Check>();
  readonly #attempts = new Map<Promise<void>, ClaimedAction>();
  readonly #calls = new Map<Promise<void>, QueuedCall>();
  readonly #inTurn = pool(CALLS_AT_ONCE);
  readonly #finished: Change[] = [];
  readonly #errors: unknown[] = [];
  /** The calls that wait for results to be stored. */
  #queue: QueuedCall[] = [];
  #hasJustBegunChecks = false;
  #hasUnsavedTrouble = false;
  #stopListening?: () => void;

  constructor(world: World, session: Session, onResult?: (outcome: Outcome) => void) {
    this.#world = world;
    this.#session = session;
    this.#onResult = onResult;
  }

  get isBusy(): boolean {
    return this.isOverdue || this.#queue.length + this.#attempts.size > 0;
  }

  /** Whether a probe or a call has outlasted the wait for it. */
  get isOverdue(): boolean {
    return this.#probes.size + this.#calls.size > 0;
  }

  /** Whether a check has yet to start, because its result is its agent's answer. */
  get awaitsResults(): boolean {
    return this.#queue.some(({ givesResult }) => givesResult);
  }

  start({ snapshot, claims, attempts, diagnoses }: NewWork): void {
    if (claims.length > 0) this.#stopListening ??= this.#world.onStop?.(() => this.#keepFinished());
    this.#hasJustBegunChecks = claims.length > 0 || (this.awaitsResults && this.#probes.size === 0);
    const probing = this.#probes.size;
    for (const claimed of claims) {
      this.probed.add(claimed.check.id);
      if (claimed.check.isLimited) this.#queue.push(checkInCall(claimed, this.#onResult));
      else this.#track(this.#probes, claimed.check, this.#probe(snapshot, claimed));
    }
    for (const claimed of attempts) this.#track(this.#attempts, claimed, this.#attempt(claimed));
    for (const id of diagnoses) {
      this.diagnosed.add(id);
      this.#queue.push(diagnosisCall(snapshot, id));
    }
    // A prompt shows stored results. So a call waits one round for any new probes, and for its `context` until that is in.
    if (this.#probes.size === probing) this.#startCalls(snapshot);
  }

  /** Resolves when the next round has something to apply, or has waited for long enough. */
  async wait({ snapshot, claims, attempts, batches }: NewWork): Promise<void> {
    const waits: Promise<void>[] = [];
    if (attempts.length > 0) waits.push(this.#waitAtMost(ATTEMPT_TIMEOUT, this.#attempts));
    // An answer that has been paid for is stored at once, since a probe that hangs may get the run killed.
    if (attempts.length === 0 || claims.length > 0) waits.push(this.#collect(this.#patience(snapshot)));
    await Promise.all(waits);
    const hasMoreToDo =
      this.isOverdue || this.#finished.length + this.#queue.length + attempts.length + batches.length > 0;
    if (!hasMoreToDo && this.#attempts.size > 0) await Promise.race(this.#attempts.keys());
  }

  add(change: Change): void {
    this.#finished.push(change);
  }

  takeFinished(): Change[] {
    this.#hasUnsavedTrouble = false;
    return this.#finished.splice(0);
  }

  /** If any work broke down, its error is thrown only here, so that it costs the rest nothing. */
  end(): void {
    this.#stopListening?.();
    this.#stopListening = undefined;
    if (this.#errors.length > 0) throw this.#errors[0];
  }

  async #probe(snapshot: StoreSnapshot, claimed: ClaimedCheck<Check>): Promise<void> {
    const outcome = withOwedNews(snapshot, await runCheck(this.#world, snapshot, claimed));
    this.add((tx) => storeResult(tx, outcome));
    this.#hasUnsavedTrouble ||= outcome.result.status !== "ok";
    if (wakesAgent(outcome)) this.#queue.push(triggerCall(outcome, this.#onResult));
    else {
      this.add((tx) => finishCheck(tx, outcome));
      this.#onResult?.(outcome);
    }
  }

  async #attempt(claimed: ClaimedAction): Promise<void> {
    this.attempts.push(await makeAttempt(this.#world, this.#session, claimed));
  }

  #startCalls(snapshot: StoreSnapshot): void {
    const pending = new Set([...this.#probes.values()].map(({ id }) => id));
    const isReady = ({ context }: QueuedCall): boolean => !context.some((id) => pending.has(id));
    for (const call of this.#queue.filter(isReady)) {
      const make = async (): Promise<void> => this.add(await call.make(this.#world, this.#session, snapshot));
      this.#track(this.#calls, call, this.#inTurn(make));
    }
    this.#queue = this.#queue.filter((call) => !isReady(call));
  }

  #track<T>(underWay: Map<Promise<void>, T>, what: T, work: Promise<void>): void {
    const tracked: Promise<void> = work
      .catch((error) => this.#errors.push(error))
      .then(() => void underWay.delete(tracked));
    underWay.set(tracked, what);
  }

  #patience(snapshot: StoreSnapshot): number {
    const mayCall = this.#queue.length > 0 || [...this.#probes.values()].some(({ agent }) => agent);
    const usual = mayCall ? COLLECT_TIMEOUT_FOR_CALLS : COLLECT_TIMEOUT;
    // A check is claimed until its result is saved, so that must happen before the next run comes for it.
    const limit = loopTick(snapshot.config) / 3;
    const mayBeKilled = probeHealth(snapshot) !== "sound" || snapshot.canRemember === false;
    return Math.min(limit, this.#hasJustBegunChecks && mayBeKilled ? SHORT_COLLECT_TIMEOUT : usual);
  }

  /** SIGKILL gives no warning, so trouble that was seen is saved while the run waits for its other results. */
  async #collect(limit: number): Promise<void> {
    const kinds = [this.#probes, this.#calls].filter(({ size }) => size > 0);
    const isPending = (): boolean => kinds.length > 0 && kinds.every(({ size }) => size > 0);
    for (let left = limit; left > 0 && isPending(); left -= SHORT_COLLECT_TIMEOUT) {
      if (left < limit && this.#hasUnsavedTrouble) this.#keepFinished();
      await this.#waitAtMost(Math.min(left, SHORT_COLLECT_TIMEOUT), ...kinds);
    }
  }

  /** Until all the work of one of these kinds has ended. It goes on either way. */
  async #waitAtMost(limit: number, ...kinds: Map<Promise<void>, unknown>[]): Promise<void> {
    const ends = kinds.filter(({ size }) => size > 0).map((kind) => Promise.all(kind.keys()));
    if (ends.length === 0) return;
    await new Promise<void>((resolve) => {
      const cancel = this.#world.clock.after(limit, resolve);
      void Promise.race(ends).then(() => resolve(cancel()));
    });
  }

  /** Saves what has finished, and sends nothing. If the run is ended, the next sends the alerts and takes over the rest. */
  #keepFinished(): void {
    const finished = this.takeFinished();
    transact(this.#session, (tx) => {
      for (const apply of finished) apply(tx);
    });
  }
}
