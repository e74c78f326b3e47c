/** One tick: load, claim, probe, apply, act, plan, save, deliver, record. steps.ts has what it decides on the way. */

import type { Channel } from "../../config/model.ts";
import type { Batch } from "../../core/notify/dispatch.ts";
import { loopTick } from "../../core/schedule/pace.ts";
import { probeHealth } from "../../core/services/abandoned.ts";
import { SECOND } from "../../time/duration.ts";
import { findCheck } from "../store-access/lookup.ts";
import { openResilientSession, transact } from "../store-access/session.ts";
import { Actions } from "./actions.ts";
import { applyOutcome } from "./apply.ts";
import { close, type TickReport } from "./close.ts";
import { Probes } from "./probes.ts";
import type { Outcome } from "./run-check.ts";
import { sendBatches } from "./send.ts";
import { advance, batchesDue, hasWork, isLast, open, type RunContext, type Step } from "./steps.ts";
import type { World } from "./world.ts";

export interface TickOptions {
  /** Only these checks. Empty means all. */
  names?: string[];
  force?: boolean;
  onResult?(outcome: Outcome): void;
}

/** How long the results that are in wait for those that are not. */
const COLLECT_TIMEOUT = 15 * SECOND;
/**
 * The first such wait is shorter after a run that was killed, so that this one saves some results before it may be too.
 */
const SHORT_COLLECT_TIMEOUT = SECOND;

export async function tick(
  world: World,
  { names = [], force = false, onResult }: TickOptions = {},
): Promise<TickReport> {
  const start = world.clock.now();
  const session = openResilientSession(world);
  const { config } = session.loaded;
  const only =
    names.length > 0 && !config.suspended ? new Set(names.map((name) => findCheck(config, name).id)) : undefined;
  const probes = new Probes(world, session, onResult);
  const run: RunContext = {
    world,
    id: world.identity(),
    start,
    session,
    probes,
    actions: new Actions(world, session),
    force,
    only,
    probed: new Set(),
    diagnosed: new Set(),
    sent: [],
    age: world.clock.stopwatch(),
    lastSentAt: 0,
    inbox: { faults: new Set(), refusals: new Set() },
  };

  takeInbox(run);
  let step = transact(session, (tx) => advance(tx, run, open(tx, run)));
  // A check is claimed until its result is saved, so that must happen before the next run comes for it.
  const usualPatience = Math.min(COLLECT_TIMEOUT, loopTick(config) / 3);
  let patience =
    probeHealth(step.snapshot) === "sound" ? usualPatience : Math.min(SHORT_COLLECT_TIMEOUT, usualPatience);
  const withdraw = step.claims.length > 0 ? world.onStop?.(() => keepResults(run)) : undefined;
  while (!isLast(step, run)) {
    if (!hasWork(step) && !probes.busy) await run.actions.nextEnd();
    for (const { check } of step.claims) run.probed.add(check.id);
    for (const id of step.diagnoses) run.diagnosed.add(id);
    probes.start(step.snapshot, step.claims);
    probes.diagnose(step.diagnoses);
    const batches = step.attempts.length > 0 ? await act(run, step) : step.batches;
    run.sent.push(...(await sendBatches(world, session, batches)));
    const finished = await probes.collect(patience);
    patience = usualPatience;
    takeInbox(run);
    step = transact(session, (tx) => {
      for (const { outcome, stage } of finished) applyOutcome(tx, outcome, stage);
      return advance(tx, run, []);
    });
  }
  withdraw?.();
  return close(run, step.snapshot);
}

/** The alerts are planned a moment after the attempts have begun, so that they can say how those ended. */
async function act(run: RunContext, { attempts, claims, snapshot }: Step): Promise<Batch<Channel>[]> {
  await run.actions.start(attempts);
  if (claims.length > 0 && probeHealth(snapshot) !== "failing") return [];
  return transact(run.session, (tx) => batchesDue(tx, run, false));
}

/** Called before each step, because each step decides whether a job is late. */
function takeInbox({ world, session: { loaded, unsaved }, inbox }: RunContext): void {
  if (!loaded.config.suspended && unsaved === undefined) world.takeInbox?.(loaded.config, inbox);
}

/**
 * Saves the finished results when a signal ends the run. The next run sends the alerts and takes over the other checks.
 */
function keepResults({ session, probes }: RunContext): void {
  const finished = probes.takeFinished();
  transact(session, (tx) => {
    for (const { outcome, stage } of finished) applyOutcome(tx, outcome, stage);
  });
}
