/** What a transaction needs of a store. folder-store.ts is the real one, and memory-store.ts keeps nothing. */

import type { Journal } from "../core/model/history.ts";
import type { ServiceRecord } from "../core/model/record.ts";
import type { Run } from "../core/model/run.ts";
import type { Alias } from "../core/model/service.ts";
import type { State } from "../core/model/state.ts";
import type { Past } from "../core/report/past.ts";
import type { Source } from "./last-good.ts";
import type { Reading, Thresholds } from "./records.ts";

/** A place for the state and the logs. */
export interface StateStore {
  /** Returns the function that unlocks it. */
  lock(): () => void;
  /** For the holder of the lock. It throws where there is a state that must not be replaced. */
  openState(): State | undefined;
  /** For readers. It changes nothing, and a state that cannot be used is none: `faults` is told why. */
  peekState(faults?: string[]): State | undefined;
  saveState(state: State): void;
  /** The log gets its part only when `commitLog` finds that state saved. */
  appendLogs(journal: Journal, state: State): void;
  commitLog?(saved: State): void;
}

/** Where runs go on while the state cannot be saved in its own folder. */
export interface Fallback extends StateStore {
  /** Passes its log on to the own folder, and ceases to be. */
  handOver(): void;
}

/** Times by name, for when no state can be saved anywhere. Neither function throws. */
export interface Stamps {
  read(name: string): number | undefined;
  set(name: string, at: number): void;
}

export interface Store extends StateStore {
  dir: string;
  stamps?: Stamps;
  aliases?: { read(): Alias[]; write(aliases: Alias[]): void };
  fallback?: Fallback;
  /** For the alert about a run that broke down, which must not depend on the ordinary state. */
  crashFallback?: Fallback;
  /** Throws an `UnlistedError` where the folder is there and cannot be listed. */
  listRecords(): string[];
  readRecord(name: string): Reading;
  /** `undefined` removes it. */
  writeRecord(name: string, record: ServiceRecord | undefined): void;
  readThresholds(): Thresholds;
  /** A service's newest, oldest first. */
  readRuns(id: string, limit: number): Run[];
  /** What uptime needs from that time on. Throws an `UnreadableHistoryError` where the log cannot be read. */
  readPast(since: number): Past;
  /** Keeps a config's valid text, for when its files are broken. */
  keepConfig(path: string, sources: Source[]): void;
  /** Drops what is too old to keep. */
  tidy(now: number): void;
}
