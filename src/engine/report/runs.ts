import type { Paths } from "../../config/load.ts";
import { nameFault } from "../../core/model/config.ts";
import { foldLog } from "../../core/model/history.ts";
import { type RunJson, toRunJson } from "../../output/run-json.ts";
import { readNotices } from "../../store/log/read.ts";
import { readRuns } from "../../store/runs.ts";
import { ConfigError, type Fault } from "../../text/faults.ts";
import { type Found, findFormer, findService, NotFoundError } from "../store-access/lookup.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import { takeLenientSnapshot } from "./lenient-snapshot.ts";

export const DEFAULT_RUNS = 20;

/** The newest runs of a check or a job, oldest first, even if it is gone. */
export function listRuns(
  paths: Paths,
  wanted: string,
  limit: number,
): { snapshot: StoreSnapshot; runs: RunJson[]; warning?: Fault[] } {
  const { snapshot, warning } = takeLenientSnapshot(paths);
  const runs = readRuns(paths.dir, findHistory(snapshot, wanted, warning).id, limit);
  const log = runs.some((run) => run.kind !== "attempt" && run.news) ? foldLog(readNotices(paths.dir)) : [];
  const delivered = new Set(log.filter(({ deliveries }) => deliveries.length > 0).map(({ notice }) => notice.id));
  return {
    snapshot,
    warning,
    runs: runs.map((run) => toRunJson(run, delivered)),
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
