import type { Paths } from "../../config/load.ts";
import { nameFault } from "../../core/model/config.ts";
import { type RunJson, toRunJson } from "../../output/run-json.ts";
import { readNotices } from "../../store/log/read.ts";
import { readRuns, runsReader } from "../../store/runs.ts";
import { ConfigError, type Fault } from "../../text/faults.ts";
import { type Found, findFormer, findService, NotFoundError } from "../store-access/lookup.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import { takeLenientSnapshot } from "./lenient-snapshot.ts";

export const DEFAULT_RUNS = 20;

/** The newest runs of a check or a job, oldest first, even if it is gone. */
export function runsLister(
  paths: Paths,
): (wanted: string, limit: number) => { snapshot: StoreSnapshot; runs: RunJson[]; warning?: Fault[] } {
  const { snapshot, warning } = takeLenientSnapshot(paths);
  const read = runsReader(paths.dir);
  let delivered: Set<string> | undefined;
  return (wanted, limit) => {
    const runs = read(findHistory(snapshot, wanted, warning).id, limit);
    if (runs.some((run) => run.kind !== "attempt" && run.news))
      delivered ??= new Set(
        readNotices(paths.dir).flatMap(({ notice, channel }) => (channel === undefined ? [] : notice.id)),
      );
    return { snapshot, warning, runs: runs.map((run) => toRunJson(run, delivered ?? new Set())) };
  };
}

export function findHistory(snapshot: StoreSnapshot, wanted: string, faults?: Fault[]): Found {
  try {
    return findService(snapshot, wanted);
  } catch (error) {
    if (!(error instanceof NotFoundError)) throw error;
    const former = findFormer(snapshot, wanted);
    if (former) return former;
    // A check that a person took out of the config has left nothing but its history.
    if (!nameFault(wanted) && readRuns(snapshot.dir, wanted, 1).length > 0) return { id: wanted, name: wanted };
    throw faults && snapshot.config.suspended ? new ConfigError(faults) : error;
  }
}
