import type { Paths } from "../../config/load.ts";
import { openSession, scratchCopyOf, storageAt, transact } from "../store-access/session.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";

/** With the state in step with the config, as the next run will find it: the config may have been edited or moved. */
export function asNextRunFinds(paths: Paths, snapshot: StoreSnapshot): StoreSnapshot {
  return transact(openSession(scratchCopyOf(storageAt(paths))), ({ state }) => ({ ...snapshot, state }));
}
