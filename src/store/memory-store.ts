import { ofKind, type Span } from "../core/model/events.ts";
import type { ServiceRecord } from "../core/model/record.ts";
import type { State } from "../core/model/state.ts";
import type { StateStore, Store } from "./store.ts";

/** It has no logs, and nothing outlasts it. */
export function memoryState(initial?: State): StateStore {
  let kept = initial;
  return {
    lock: () => () => {},
    openState: () => kept,
    peekState: () => kept,
    saveState(state) {
      kept = state;
    },
    appendLogs() {},
  };
}

/** Until a record is written here, it is that of `beneath`, which is only read. */
export function memoryStore(state?: State, beneath?: Store): Store {
  const written = new Map<string, ServiceRecord | undefined>();
  const spans: Span[] = [];
  return {
    ...memoryState(state),
    appendLogs: (journal) => void spans.push(...ofKind("span", journal.events)),
    readPast(since) {
      const past = beneath?.readPast(since);
      return { ...past, spans: [...(past?.spans ?? []), ...spans] };
    },
    dir: beneath?.dir ?? "",
    aliases: { read: () => beneath?.aliases?.read() ?? [], write() {} },
    listRecords: () => [
      ...(beneath?.listRecords().filter((name) => !written.has(name)) ?? []),
      ...[...written.keys()].filter((name) => written.get(name)),
    ],
    readRecord: (name) => (written.has(name) || !beneath ? { record: written.get(name) } : beneath.readRecord(name)),
    writeRecord: (name, record) => void written.set(name, record),
    readThresholds: () => beneath?.readThresholds() ?? { thresholds: new Map() },
    readRuns: (id, limit) => beneath?.readRuns(id, limit) ?? [],
    keepConfig() {},
    tidy() {},
  };
}
