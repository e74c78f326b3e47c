import type { Paths } from "../../config/load.ts";
import type { FullConfig } from "../../config/model.ts";
import { endAbandonedMaintenance } from "../../core/incidents/ad-hoc-maintenance.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import type { State } from "../../core/model/state.ts";
import { latestState } from "../../core/notify/latest-state.ts";
import { readClock } from "../../core/services/clock-steps.ts";
import { folderStore } from "../../store/folder-store.ts";
import { freshState } from "../../store/state-file.ts";
import type { Store } from "../../store/store.ts";
import { now } from "../../system/clock.ts";
import { isAlive } from "../../system/identity.ts";
import { withStoredIds } from "./stored-ids.ts";

/** The present, for those who only read. */
export interface StoreSnapshot extends Snapshot {
  readonly config: FullConfig;
  readonly dir: string;
  readonly store: Pick<Store, "listRecords" | "readRecord" | "readThresholds" | "readRuns">;
  /** What of the store could not be read. */
  readonly faults?: string[];
}

/** Takes no lock and changes nothing. */
export function takeSnapshot({ dir }: Paths, config: FullConfig): StoreSnapshot {
  const store = folderStore(dir);
  const faults: string[] = [];
  const state = peekLatestState(store, faults);
  const snapshot = {
    config: withStoredIds(config, state, store),
    state,
    now: readClock({ config, state }, now()),
    dir,
    store,
    faults,
  };
  endAbandonedMaintenance(snapshot, isAlive);
  return snapshot;
}

/** The state that the next run will go on from. */
export function peekLatestState(store: Store, faults?: string[]): State {
  return latestState(store.peekState(faults), store.fallback?.peekState()) ?? freshState();
}
