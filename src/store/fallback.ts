/**
 * A full or read-only disk is when a monitor is needed most. The state then goes on, as it is, in a folder elsewhere.
 * That may fail too, so the fallback moves on through its places; of the copies that it leaves, the latest counts.
 */
import { existsSync, mkdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import type { State } from "../core/model/state.ts";
import { ensurePrivatePlace, fallbackPlaces, isPrivatePlace } from "./fallback-places.ts";
import { asOwner, ensureFolder } from "./folder.ts";
import { readEvents } from "./log/read.ts";
import { addToLog } from "./log/write.ts";
import { stateFolder, statePath } from "./state-file.ts";
import type { Fallback, Stamps, StateStore } from "./store.ts";

/**
 * `key` tells it from the folder's other fallback. Root uses that of the folder's owner, and with the owner's ids, or
 * each would miss what the other has done.
 */
export function fallbackOf(dir: string, key = dir): Fallback {
  const places = asOwner(dir, () => fallbackPlaces(key)).map((path) => ({ path, folder: stateFolder(path) }));
  const inEach = <T>(action: (place: (typeof places)[number]) => T): T[] =>
    asOwner(dir, () => places.filter(({ path }) => existsSync(path) && isPrivatePlace(path)).map(action));
  const peekState = (): State | undefined => highestSequence(inEach(({ folder }) => folder.peekState()));
  const commitLog = (saved: State): void => void inEach(({ folder }) => folder.commitLog?.(saved));

  function inFirstThatWorks<T>(action: (folder: StateStore) => T): T {
    let failure: unknown;
    // One that is in use comes first. cron has no XDG_RUNTIME_DIR, and would never see what a run by hand left there.
    const inUse = inEach((place) => (existsSync(statePath(place.path)) ? [place] : [])).flat();
    for (const { path, folder } of new Set([...inUse, ...places])) {
      try {
        return asOwner(dir, () => {
          ensureFolder(ensurePrivatePlace(path));
          return action(folder);
        });
      } catch (error) {
        failure = error;
      }
    }
    throw failure;
  }

  return {
    lock() {
      const unlock = inFirstThatWorks((folder) => folder.lock());
      return () => asOwner(dir, unlock);
    },
    openState: () => highestSequence([inFirstThatWorks((folder) => folder.openState()), peekState()]),
    peekState,
    saveState: (state) => inFirstThatWorks((folder) => folder.saveState(state)),
    // These places are small, and often in memory, so the history of single runs is let go.
    appendLogs: (journal, state) => inFirstThatWorks((folder) => folder.appendLogs({ ...journal, runs: [] }, state)),
    commitLog,
    handOver() {
      const saved = peekState();
      if (saved) commitLog(saved);
      inEach(({ path }) => {
        addToLog(dir, readEvents(path));
        rmSync(path, { recursive: true, force: true });
      });
    },
  };
}

/** On a tie, the first. */
function highestSequence(copies: (State | undefined)[]): State | undefined {
  return copies.filter((copy) => copy !== undefined).sort((a, b) => b.sequence - a.sequence)[0];
}

/** Empty files whose times are all that they say. A disk or a tmpfs with no free block still takes them. */
export function stampsOf(dir: string): Stamps {
  const pathOf = (place: string, name: string): string => `${place}/sent-${name}`;

  /** A place that fails is passed over: without a stamp a notice is repeated, and nothing is lost. */
  function inEachPlace<T>(action: (place: string) => T): T[] {
    return fallbackPlaces(dir).flatMap((place) => {
      try {
        return [action(place)];
      } catch {
        return [];
      }
    });
  }

  return {
    read(name) {
      const times = inEachPlace((place) => (isPrivatePlace(place) ? statSync(pathOf(place, name)).mtimeMs : 0));
      return Math.max(0, ...times) || undefined;
    },
    set(name, at) {
      inEachPlace((place) => {
        mkdirSync(ensurePrivatePlace(place), { recursive: true, mode: 0o700 });
        writeFileSync(pathOf(place, name), "");
        utimesSync(pathOf(place, name), new Date(at), new Date(at));
      });
    },
  };
}
