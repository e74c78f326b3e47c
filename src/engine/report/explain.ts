import { watchedBy } from "../../config/agent-calls.ts";
import type { Paths } from "../../config/load.ts";
import type { Evidence } from "../../core/model/result.ts";
import type { ResultRun } from "../../core/model/run.ts";
import type { Service } from "../../core/model/service.ts";
import { decisionsOf, type Explanation, explainService } from "../../core/report/explanation.ts";
import { releaseAbandoned } from "../../core/services/abandoned.ts";
import { serviceOf } from "../../core/services/sync.ts";
import { unlessUnreadable } from "../../store/log-file.ts";
import { type RunsReader, resultsReader } from "../../store/runs.ts";
import { isAlive } from "../../system/identity.ts";
import type { Fault } from "../../text/faults.ts";
import { programName } from "../../text/shell.ts";
import { findService } from "../store-access/lookup.ts";
import { openSession, scratchCopyOf, storageAt, transact } from "../store-access/session.ts";
import { classifyRecords } from "./classify-records.ts";
import { takeLenientSnapshot } from "./lenient-snapshot.ts";

/** It looks once at the state as the next run will find it, and stores nothing. */
export function explainer(paths: Paths): (wanted: string) => Explanation & { warning?: Fault[] } {
  const { snapshot, warning } = takeLenientSnapshot(paths);
  const rows = new Map(classifyRecords(snapshot).map((row) => [row.name, row]));
  const isPartial = Boolean(snapshot.faults?.length);
  const readResults = resultsReader(paths.dir);
  const { tx, decisions } = transact(openSession(scratchCopyOf(storageAt(paths))), (tx) => {
    releaseAbandoned(tx, isAlive);
    return { tx, decisions: decisionsOf(tx) };
  });
  return (wanted) => {
    const { id, name } = findService(snapshot, wanted);
    const service = serviceOf(tx, id, name);
    const explanation = explainService(tx, decisions, service, rows.get(name), watchedBy(snapshot.config, id)?.agent);
    const { action } = explanation;
    return {
      ...explanation,
      action: action && { ...action, command: tx.config.redact(programName(action.command)) },
      evidence: evidenceOf(readResults, service),
      warning,
      isPartial,
    };
  };
}

/** An incident that waits for `recover_after` is still about the run before the good ones. */
function evidenceOf(readResults: RunsReader<ResultRun>, { id, incident, streak }: Service): Evidence | undefined {
  const goodRuns = incident && streak?.status === "ok" ? streak.count : 0;
  return unlessUnreadable(() => readResults(id, goodRuns + 1)).findLast(({ status }) => status !== "ok")?.evidence;
}
