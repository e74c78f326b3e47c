/**
 * A full or read-only disk is when a monitor is needed most. The state then goes on, as it is, in a folder elsewhere.
 * That may fail too, so the fallback moves on through its places; of the copies that it leaves, the latest counts.
 */
import { existsSync, rmSync } from "node:fs";
import type { State } from "../core/model/state.ts";
import { highestSequence } from "../core/notify/latest-state.ts";
import { ensurePrivatePlace, fallbackPlaces, isPrivatePlace } from "./fallback-places.ts";
import { ensureFolder } from "./folder.ts";
import { readEvents } from "./log/read.ts";
import { addToLog } from "./log/write.ts";
import { stateFolder, statePath } from "./state-file.ts";
import type { Fallback, StateStore } from "./store.ts";

/** `key` tells it from the other fallbacks of this user. */
export function fallbackOf(dir: string, key = dir): Fallback {
  const places = fallbackPlaces(key).map((path) => ({ path, folder: stateFolder(path) }));
  const existing = (): typeof places => places.filter(({ path }) => existsSync(path) && isPrivatePlace(path));
  const peekState = (): State | undefined => highestSequence(existing().map(({ folder }) => folder.peekState()));

  function inFirstThatWorks<T>(action: (folder: StateStore) => T): T {
    let failure: unknown;
    // One that is in use comes first. cron has no XDG_RUNTIME_DIR, and would never see what a run by hand left there.
    const inUse = existing().filter(({ path }) => existsSync(statePath(path)));
    for (const { path, folder } of new Set([...inUse, ...places])) {
      try {
        ensureFolder(ensurePrivatePlace(path));
        return action(folder);
      } catch (error) {
        failure = error;
      }
    }
    throw failure;
  }

  function commitLog(saved: State): void {
    for (const { folder } of existing()) folder.commitLog?.(saved);
  }

  return {
    lock: () => inFirstThatWorks((folder) => folder.lock()),
    openState: () => highestSequence([inFirstThatWorks((folder) => folder.openState()), peekState()]),
    peekState,
    saveState: (state) => inFirstThatWorks((folder) => folder.saveState(state)),
    // These places are small, and often in memory, so the history of single runs is let go.
    appendLogs: (journal, state) => inFirstThatWorks((folder) => folder.appendLogs({ ...journal, runs: [] }, state)),
    commitLog,
    handOver() {
      const saved = peekState();
      if (saved) commitLog(saved);
      for (const { path } of existing()) {
        addToLog(dir, readEvents(path));
        rmSync(path, { recursive: true, force: true });
      }
    },
  };
}
