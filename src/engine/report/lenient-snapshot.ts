/** A snapshot for reports, which go on where the config or the state is broken. */

import { type Loaded, loadConfig, type Paths } from "../../config/load.ts";
import { namedConfig } from "../../config/sources.ts";
import type { State } from "../../core/model/state.ts";
import { syncServices } from "../../core/services/sync.ts";
import type { Fault } from "../../text/faults.ts";
import { type StoreSnapshot, takeSnapshot } from "../store-access/snapshot.ts";

/** No config is needed, but one that the user named must exist. `warning` says what could not be read. */
export function takeLenientSnapshot(
  paths: Paths,
  loaded: Loaded = loadConfig(paths),
): { snapshot: StoreSnapshot; warning?: Fault[] } {
  const { loadStatus, config, error } = loaded;
  if (loadStatus === "missing" && namedConfig(paths.config)) throw error;
  const snapshot = takeSnapshot(paths, config);
  const faults = [...(error === undefined || loadStatus === "missing" ? [] : error.faults), ...(snapshot.faults ?? [])];
  return { snapshot, warning: faults.length > 0 ? faults : undefined };
}

/**
 * Brings the snapshot's own copy of the state in step with the config, as the next run will: the config may have been
 * edited or moved. A scratch transaction would read both again.
 */
export function asNextRunFinds(snapshot: StoreSnapshot): StoreSnapshot {
  const journal = { events: [], runs: [] };
  const tx = { ...snapshot, state: snapshot.state as State, journal, canCount: true, canRemember: true };
  if (!snapshot.config.suspended) syncServices(tx);
  return snapshot;
}
