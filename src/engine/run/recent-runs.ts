import type { AttemptRun, ResultRun } from "../../core/model/run.ts";
import { unlessUnreadable } from "../../store/log-file.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";

const RUNS_SHOWN = 20;

/** What an agent is shown of a service's history, oldest first. One that cannot be read is no reason not to ask. */
export function recentRuns({ store }: StoreSnapshot, id: string): (ResultRun | AttemptRun)[] {
  return unlessUnreadable(() => store.readRuns(id, RUNS_SHOWN)).filter((run) => run.kind !== "diagnosis");
}
