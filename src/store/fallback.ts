/** A full or read-only disk is when a monitor is needed most. The state then goes on, as it is, in a folder elsewhere. */
import { existsSync, rmSync } from "node:fs";
import { ensurePrivatePlace, fallbackPlaces, isPrivatePlace } from "./fallback-places.ts";
import { readNotices, readSpans } from "./logs.ts";
import { stateFolder } from "./state-file.ts";
import type { Fallback } from "./store.ts";

export function fallbacksOf(dir: string): Fallback[] {
  return fallbackPlaces(dir).map((place) => {
    const folder = stateFolder(place);
    const exists = (): boolean => existsSync(place) && isPrivatePlace(place);
    return {
      ...folder,
      lock() {
        ensurePrivatePlace(place);
        return folder.lock();
      },
      peekState: () => (exists() ? folder.peekState() : undefined),
      // These places are small, and often in memory, so the history of single runs is let go.
      appendLogs: (journal) => folder.appendLogs({ ...journal, runs: [] }),
      handOver(to) {
        if (!exists()) return;
        to.appendLogs({ events: [], notices: readNotices(place), spans: readSpans(place), runs: [] });
        rmSync(place, { recursive: true, force: true });
      },
    };
  });
}
