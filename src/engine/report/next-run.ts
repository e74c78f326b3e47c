import type { State } from "../../core/model/state.ts";
import { syncServices } from "../../core/services/sync.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";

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
