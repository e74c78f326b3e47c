/** The files of a scenario. They hold text, so all that is stored goes through the real formats and their schemas. */
import { parseConfig } from "../../../src/config/parse.ts";
import type { Journal } from "../../../src/core/model/history.ts";
import { formatRecord, parseRecord } from "../../../src/core/model/record.ts";
import { memoryStore } from "../../../src/store/memory-store.ts";
import { formatState, parseStateOrSpare } from "../../../src/store/state-format.ts";
import { isTable, parseJson } from "../../../src/text/json.ts";
import type { DiskCondition } from "./events.ts";

export interface Disk {
  condition: DiskCondition;
  states: { own?: string; fallback?: string };
  /** The spare copy of the own state. */
  spare?: string;
  /** The journals of the transactions that were saved, in either place. */
  log: Journal[];
  records: Record<string, string>;
  /** These need no free space. */
  stamps: Record<string, number>;
}

export const copyOf = (disk: Disk): Disk => ({
  ...disk,
  states: { ...disk.states },
  log: [...disk.log],
  records: { ...disk.records },
  stamps: { ...disk.stamps },
});

/** One process's way to the disk. */
export interface Process {
  /** Each use is a call into the world, at which the process may die. */
  disk(): Disk;
  locks: number;
  /** The records that it wrote or removed. */
  wrote: string[];
  /** How many parts of a stored state it could not read back. */
  unreadable: number;
}

export function storeOf(process: Process) {
  function writable(place = "own") {
    const disk = process.disk();
    if (disk.condition === "all full" || (disk.condition === "full" && place === "own"))
      throw Object.assign(new Error("ENOSPC: no space left on device"), { code: "ENOSPC" });
    return disk;
  }

  function stateIn(place: keyof Disk["states"]) {
    /** As in the real store, a text that this process has written or checked is not checked again. */
    let sound: string | undefined;
    function read() {
      const { states, spare } = process.disk();
      const text = states[place];
      if (text === undefined) return undefined;
      const { state, lost = 1, isDamaged } = parseStateOrSpare(text, text === sound, () => spare);
      process.unreadable += lost;
      sound = text;
      return state && isDamaged ? { ...state, damage: "the state file was corrupt" } : state;
    }
    let staged: Journal | undefined;
    /** Parsing is most of the cost, so a transaction takes over what the one before it in this process saved. */
    let saved: { text: string; state: object } | undefined;
    return {
      lock() {
        process.locks++;
        return () => void process.locks--;
      },
      openState() {
        const { text, state } = saved ?? {};
        saved = undefined;
        return text !== undefined && text === process.disk().states[place] ? state : read();
      },
      peekState: read,
      saveState(state) {
        const text = formatState(state);
        const journal = staged;
        staged = undefined;
        const disk = writable(place);
        disk.states[place] = text;
        if (place === "own") disk.spare = text;
        if (journal) disk.log.push(journal);
        sound = text;
        saved = { text, state };
      },
      appendLogs(journal: Journal, state) {
        staged = journal;
        if (journal.events.length > 0) state.logged = "batch";
      },
    };
  }

  return {
    ...memoryStore(),
    ...stateIn("own"),
    dir: "/records",
    stamps: {
      read: (name: string) => process.disk().stamps[name],
      set: (name: string, at: number) => void Object.assign(process.disk().stamps, { [name]: at }),
    },
    fallback: { ...stateIn("fallback"), handOver: () => void delete writable().states.fallback },
    listRecords: () => Object.keys(process.disk().records),
    readRecord: (name: string) => readRecord(process.disk(), name),
    writeRecord(name: string, record) {
      const { records } = writable();
      process.wrote.push(name);
      if (record) records[name] = formatRecord(name, record);
      else delete records[name];
    },
  };
}

/** For a function of a text alone, which the scenarios call with the same few again and again. */
function remembering<T>(compute: (text: string) => T) {
  const known = new Map<string, T>();
  return (text: string) => {
    if (known.size > 200) known.clear();
    if (!known.has(text)) known.set(text, compute(text));
    return known.get(text);
  };
}

export const CONFIG_PATH = "/heartbeat.toml";

export const configOf = remembering((text) => {
  const config = parseConfig(CONFIG_PATH, [{ path: CONFIG_PATH, text }], {});
  return { ...config, redact: remembering(config.redact) };
});

const recordOf = remembering((text) => {
  const table = parseJson(text);
  return isTable(table) ? parseRecord(table) : undefined;
});

export function readRecord({ records }: Disk, name: string) {
  if (records[name] === undefined) return {};
  const record = recordOf(records[name]);
  return record ? { record: { ...record } } : { error: `${name}.json is not a JSON object` };
}
