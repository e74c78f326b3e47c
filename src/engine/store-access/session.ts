/** Every change to the store is a transaction: lock, read the config and the state afresh, change, write, unlock. */

import { type Loaded, loadConfig, type Paths } from "../../config/load.ts";
import type { FullConfig } from "../../config/model.ts";
import { logMaintenanceWindows } from "../../core/incidents/log-windows.ts";
import { SELF } from "../../core/model/config.ts";
import { HISTORY_SPAN } from "../../core/model/history.ts";
import type { ServiceRecord } from "../../core/model/record.ts";
import { recordNameOf } from "../../core/model/service.ts";
import type { Abilities, Transaction } from "../../core/model/snapshot.ts";
import type { State } from "../../core/model/state.ts";
import { owesFarewell } from "../../core/notify/farewell.ts";
import { latestState } from "../../core/notify/latest-state.ts";
import { noteUnsentReasons } from "../../core/notify/unsent-reasons.ts";
import { logAfterLostState, logWhatWasWatched } from "../../core/report/past.ts";
import { recordOf } from "../../core/services/claims.ts";
import { followClock } from "../../core/services/clock-steps.ts";
import { adoptLeftovers } from "../../core/services/identity.ts";
import { syncServices } from "../../core/services/sync.ts";
import { folderStore } from "../../store/folder-store.ts";
import { memoryState, memoryStore } from "../../store/memory-store.ts";
import { freshState, statePath } from "../../store/state-file.ts";
import type { StateStore, Store } from "../../store/store.ts";
import { type Clock, systemClock } from "../../system/clock.ts";
import { describeFileError } from "../../system/files.ts";
import { peekLatestState, type StoreSnapshot } from "./snapshot.ts";
import { isGone, keepAliases, withStoredIds } from "./stored-ids.ts";

/** All that transactions touch. */
export interface Storage {
  clock: Clock;
  store: Store;
  /** What is unchanged since `previous` need not be parsed again. */
  loadConfig(previous?: Loaded): Loaded;
}

/** A transaction under way. All that it adds here is written when it ends. */
export interface StoreTransaction extends StoreSnapshot, Transaction {
  readonly config: FullConfig;
  readonly state: State;
  readonly canRemember: boolean;
  /** By name; `undefined` removes one. */
  readonly records: Map<string, ServiceRecord | undefined>;
  readonly afterSave: (() => void)[];
}

/** One process's series of transactions. */
export interface Session {
  storage: Storage;
  loaded: Loaded;
  /** The places that may still take the state. The first is the one in use. */
  stores: (Abilities & { store: StateStore })[];
  /** Why the state is no longer saved in its own folder. */
  unsaved?: string;
  /** Why the records cannot be listed, so that no job is watched. */
  unlisted?: string;
  /** Records and logs that could not be written. */
  failedWrites: Set<string>;
  /** How far the latest transaction took the clock to be behind. */
  clockLag?: number;
}

export function storageAt(paths: Paths): Storage {
  return { clock: systemClock, store: folderStore(paths.dir), loadConfig: (previous) => loadConfig(paths, previous) };
}

/** It starts from what is stored, and keeps every change to itself. */
export function scratchCopyOf(storage: Storage): Storage {
  return { ...storage, store: memoryStore(peekLatestState(storage.store), storage.store) };
}

/** Its transactions throw where the state cannot be saved. */
export function openSession(storage: Storage): Session {
  const stores: Session["stores"] = [{ store: storage.store, canCount: true, canRemember: true }];
  return { storage, loaded: storage.loadConfig(), stores, failedWrites: new Set() };
}

/** Its transactions go on in a fallback where the state cannot be saved, and at worst in memory. */
export function openResilientSession(storage: Storage): Session {
  const session = openSession(storage);
  const { fallback } = storage.store;
  if (fallback) session.stores.push({ store: fallback, canCount: false, canRemember: true });
  session.stores.push({ store: memoryState(), canCount: false, canRemember: false });
  return session;
}

/** The time that the session's transactions go by. */
export function clockOfSession(session: Session): Clock {
  const { clock } = session.storage;
  return { ...clock, now: () => clock.now() + (session.clockLag ?? 0) };
}

class SaveError extends Error {}

/** `change` must touch nothing but its transaction: where saving fails, it is called again on the state as it was. */
export function transact<T>(session: Session, change: (tx: StoreTransaction) => T): T {
  for (const place of session.stores) {
    try {
      return transactIn(place, session, change);
    } catch (error) {
      if (!(error instanceof SaveError)) throw error;
      session.unsaved ??= `cannot save ${statePath(session.storage.store.dir)}: ${describeFileError(error.cause)}`;
      session.stores = session.stores.slice(1);
      // They have the same cause, and would make this run's errors differ from the next one's.
      session.failedWrites.clear();
    }
  }
  throw new Error(session.unsaved);
}

/** A command's one transaction. */
export function transactAt<T>(paths: Paths, change: (tx: StoreTransaction) => T): T {
  return transact(openSession(storageAt(paths)), change);
}

function transactIn<T>(
  { store, ...abilities }: Session["stores"][number],
  session: Session,
  change: (tx: StoreTransaction) => T,
): T {
  const unlock = saving(() => store.lock());
  try {
    const state = saving(() => (abilities.canCount ? openOwnState(session) : openFallbackState(session, store)));
    session.loaded = session.storage.loadConfig(session.loaded);
    const isNew = abilities.canCount && state.logged === undefined && state.services.size === 0;
    const tx = begin(session, state, abilities);
    if (isNew) tryWrite(new Set(), "the history", () => goOnFromLog(tx, session.storage.store));
    const result = change(tx);
    noteUnsentReasons(tx);
    logMaintenanceWindows(tx);
    logWhatWasWatched(tx);
    // If the state cannot be saved, that is already reported, and other failed writes add nothing.
    const failedWrites = tx.canCount ? session.failedWrites : new Set<string>();
    // The state goes last. A crash before it repeats the work; a crash after it would leave the rest undone for good.
    writeBesideState(session, tx, store, failedWrites);
    saving(() => store.saveState(state));
    tryWrite(failedWrites, "the history", () => store.commitLog?.(state));
    for (const action of tx.afterSave) action();
    return result;
  } finally {
    saving(unlock);
  }
}

function goOnFromLog(tx: StoreTransaction, store: Store): void {
  logAfterLostState(tx, store.readPast(tx.now - HISTORY_SPAN), store.readRecord(SELF).record?.lastRun);
}

function saving<T>(step: () => T): T {
  try {
    return step();
  } catch (cause) {
    throw new SaveError("the state cannot be saved", { cause });
  }
}

/** What runs have done in a fallback meanwhile is taken over first. */
function openOwnState({ storage: { store }, failedWrites }: Session): State {
  const own = store.openState();
  const copy = store.fallback?.peekState();
  const state = latestState(own, copy) ?? freshState();
  if (!copy) return state;
  state.damage ??= own?.damage;
  // The disk may have filled up between the own state and its events, and only that state names them.
  if (own) tryWrite(failedWrites, "the history", () => store.commitLog?.(own));
  store.saveState(state);
  tryWrite(failedWrites, "the history", () => store.fallback?.handOver());
  return state;
}

function openFallbackState({ storage: { store } }: Session, place: StateStore): State {
  // Memory begins from what the fallback had.
  const state = latestState(store.peekState(), place.openState() ?? store.fallback?.peekState()) ?? freshState();
  // From now on this copy is the later one.
  state.sequence++;
  return state;
}

function begin(session: Session, state: State, abilities: Abilities): StoreTransaction {
  const { loaded, storage } = session;
  const { store } = storage;
  const clock = storage.clock.now();
  const now = followClock({ config: loaded.config, state, ...abilities }, clock);
  session.clockLag = now - clock;
  const tx: StoreTransaction = {
    config: withStoredIds(loaded.config, state, store),
    state,
    now,
    ...abilities,
    dir: store.dir,
    store,
    journal: { events: [], runs: [] },
    records: new Map(),
    afterSave: [],
  };
  adoptLeftovers(tx, isGone);
  followConfig(tx);
  return tx;
}

/** Brings the state and the records into line with the config. A toggle calls it again. */
export function followConfig(tx: StoreTransaction): void {
  const { removed, changed } = syncServices(tx);
  for (const name of removed) tx.records.set(name, undefined);
  for (const check of changed) {
    const record = recordOf(tx, check);
    if (record) tx.records.set(recordNameOf(check), record);
  }
}

function writeBesideState(
  { storage, loaded }: Session,
  tx: StoreTransaction,
  place: StateStore,
  failedWrites: Set<string>,
): void {
  const { config, records, journal, canCount } = tx;
  for (const [name, record] of records)
    tryWrite(failedWrites, `the record of "${name}"`, () => storage.store.writeRecord(name, record));
  tryWrite(failedWrites, "the history", () => place.appendLogs(journal, tx.state));
  if (canCount) tryWrite(failedWrites, "the history", () => keepAliases(storage.store, tx.state));
  if (!canCount || loaded.loadStatus !== "valid" || loaded.isLastGood) return;
  // Only the older copy has the addresses of the removed channels, which are still owed a last message.
  if (owesFarewell(tx)) return;
  tryWrite(failedWrites, "a copy of the config", () => storage.store.keepConfig(config.path, config.sources));
  loaded.isLastGood = true;
}

/** A failure of this write is added to `failedWrites`, and does not stop the run. */
export function tryWrite(failedWrites: Set<string>, what: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    failedWrites.add(`cannot write ${what}: ${describeFileError(error)}`);
  }
}
