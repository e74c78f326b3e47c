import { copyFileSync, rmSync } from "node:fs";
import { emptyState, type State } from "../core/model/state.ts";
import { now } from "../system/clock.ts";
import { describeFileError, readRegularFile, unlessMissing } from "../system/files.ts";
import { gunzip, gzip } from "../system/runtime.ts";
import { asOwner, privatePath, readPrivate, removePrivate, writePrivate } from "./folder.ts";
import { takeLock } from "./lock.ts";
import { commitStaged, stageEvents } from "./log/write.ts";
import { appendRuns } from "./runs.ts";
import { formatState, parseStateOrSpare, VERSION } from "./state-format.ts";
import type { StateStore } from "./store.ts";

const FILE = "state.json";
/** Mutes and counts are in no other file, so they would be lost with a torn one. Packed, it adds little to each save. */
const SPARE = "state.spare.json.gz";

export const statePath = (dir: string): string => privatePath(dir, FILE);

/** The state, its lock and its logs, in `<dir>/.state/`. */
export function stateFolder(dir: string): StateStore {
  const path = statePath(dir);
  /** The file's text as it was opened, and the last text that is known to be sound. */
  let [opened, sound]: (string | undefined)[] = [];

  function read(): ReturnType<typeof parseStateOrSpare> & { text?: string } {
    const text = readPrivate(dir, FILE);
    if (text === undefined) return { isDamaged: false };
    return { text, ...parseStateOrSpare(text, text === sound, readSpare) };
  }

  /** One that is missing or torn too is none. Any other fault may pass, and must not cost what the spare holds. */
  function readSpare(): string | undefined {
    const packed = asOwner(dir, () => unlessMissing(() => readRegularFile(privatePath(dir, SPARE))));
    try {
      return packed && gunzip(packed);
    } catch {
      return undefined;
    }
  }

  /** The state is saved by now, so a failure here only leaves it with no spare. An old one would repeat what is done. */
  function writeSpare(text: string): void {
    try {
      writePrivate(dir, SPARE, gzip(text));
    } catch {
      removePrivate(dir, SPARE);
    }
  }

  function saveState(state: State): void {
    const text = formatState(state);
    if (text !== opened) {
      writePrivate(dir, FILE, text, { sync: true });
      writeSpare(text);
    }
    opened = sound = text;
  }

  return {
    lock: () => takeLock(dir),
    openState() {
      const { text, state, version = VERSION, isSpare, isDamaged } = read();
      opened = text;
      // The release that wrote it cannot read what is saved next, so this copy is the way back.
      if (text && version < VERSION) writePrivate(dir, `state.version-${version}.json`, text, { sync: true });
      if (!isDamaged) return state;
      const aside = `${path}.corrupt-${now()}`;
      const used = isSpare ? "its spare copy" : "what could be read of it";
      const outcome = state ? `${used} is used` : "a new one was begun";
      const mended = {
        ...(state ?? freshState()),
        damage: `the state file was corrupt; it is kept as ${aside}, and ${outcome}`,
      };
      // The file stays until its successor is in place: on a full disk, runs must go on from what is sound in it.
      try {
        asOwner(dir, () => copyFileSync(path, aside));
        saveState(mended);
      } catch (error) {
        asOwner(dir, () => rmSync(aside, { force: true }));
        throw error;
      }
      return mended;
    },
    peekState(faults) {
      try {
        const { state, isDamaged } = read();
        if (isDamaged) faults?.push(`${path} is corrupt; the next run sets it aside and keeps what can be read`);
        return state;
      } catch (error) {
        faults?.push(`cannot read ${path}: ${describeFileError(error)}`);
        return undefined;
      }
    },
    saveState,
    appendLogs({ events, runs }, state) {
      stageEvents(dir, events, state);
      appendRuns(dir, runs);
    },
    commitLog: (saved) => commitStaged(dir, saved),
  };
}

export function freshState(): State {
  return emptyState(Math.random().toString(36).slice(2, 8));
}
