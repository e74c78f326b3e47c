/**
 * What happens when a tick breaks down. The cause may lie in the state, a record or a check, so the alert uses none of
 * them: it has a state of its own in a fallback folder, where the ordinary rules pace it and send its all-clear.
 */

import type { Loaded } from "../../config/load.ts";
import { SELF } from "../../core/model/config.ts";
import { releaseAbandoned } from "../../core/services/abandoned.ts";
import { memoryStore } from "../../store/memory-store.ts";
import { describeError, InputError, withoutNumbers } from "../../text/errors.ts";
import { DAY, hasPassed } from "../../time/duration.ts";
import { openResilientSession, type Session, transact } from "../store-access/session.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import type { TickReport } from "./close.ts";
import { type OwnFault, observeSelf, pingOwnDeadman, writeOwnRecord } from "./self.ts";
import { claimChannels, sendBatches } from "./send.ts";
import type { TickOptions } from "./steps.ts";
import { tick } from "./tick.ts";
import type { World } from "./world.ts";

/**
 * Runs a tick. If it throws, an alert is sent before the error is passed on. `strays` collects uncaught exceptions,
 * which are reported after the tick has finished, so that no other check loses its result.
 */
export async function guardedTick(world: World, options?: TickOptions, strays: unknown[] = []): Promise<TickReport> {
  const pingDeadman: World["pingDeadman"] = async (...ping) => {
    if (strays.length === 0) await world.pingDeadman(...ping);
  };
  try {
    const report = await tick({ ...world, pingDeadman }, options);
    if (strays.length > 0) throw new Error(describeError(strays[0]));
    if (world.store.crashFallback?.peekState()) await sendCrashAllClear(world);
    return report;
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new Error(await sendCrashAlert(world, `a run broke down on an unexpected error: ${describeError(error)}`));
  }
}

/** Returns the fault, fit to print. */
async function sendCrashAlert(world: World, fault: string): Promise<string> {
  const session = openCrashAlertSession(world);
  const { config } = session.loaded;
  const errors = [fault];
  // An error that nobody expected has nothing but its words to be known by.
  const key = withoutNumbers(fault);
  try {
    writeOwnRecord(world, await tell(world, session, [{ key, lines: [fault] }]), errors, new Set());
  } catch (error) {
    errors.push(`so did the alert about it: ${describeError(error)}`);
  }
  errors.push(...(await pingOwnDeadman(world, { config }, errors)));
  return config.redact(errors.join("; "));
}

/** This alert's own state is kept for a day, so that a fault that comes and goes is treated as flapping. */
async function sendCrashAllClear(world: World): Promise<void> {
  const { state, now } = await tell(world, openCrashAlertSession(world), []);
  if (!hasPassed(DAY, state.services.get(SELF)?.ending?.at, now)) return;
  world.store.crashFallback?.handOver();
}

async function tell(world: World, session: Session, faults: OwnFault[]): Promise<StoreSnapshot> {
  const { snapshot, batches } = transact(session, (tx) => {
    releaseAbandoned(tx, world.isAlive);
    observeSelf(tx, faults, tx.now);
    const batches = claimChannels(tx, world);
    return { snapshot: tx, batches };
  });
  await sendBatches(world, session, batches);
  return snapshot;
}

function openCrashAlertSession({ clock, store, loadConfig }: World): Session {
  const whole = loadConfig();
  const loaded: Loaded = { ...whole, config: { ...whole.config, checks: new Map(), jobs: new Map() } };
  const session = openResilientSession({
    clock,
    store: { ...memoryStore(), fallback: store.crashFallback, stamps: store.stamps },
    loadConfig: () => loaded,
  });
  return { ...session, stores: session.stores.filter(({ canCount }) => !canCount) };
}
