import { watchedBy } from "../../config/agent-calls.ts";
import type { Paths } from "../../config/load.ts";
import type { Evidence } from "../../core/model/result.ts";
import type { Service } from "../../core/model/service.ts";
import { type Explanation, explainService } from "../../core/report/explanation.ts";
import { releaseAbandoned } from "../../core/services/abandoned.ts";
import { serviceOf } from "../../core/services/sync.ts";
import { unlessUnreadable } from "../../store/log-file.ts";
import { resultsReader } from "../../store/runs.ts";
import { isAlive } from "../../system/identity.ts";
import type { Fault } from "../../text/faults.ts";
import { programName } from "../../text/shell.ts";
import { findService } from "../store-access/lookup.ts";
import { openSession, scratchCopyOf, storageAt, transact } from "../store-access/session.ts";
import { classifyRecords } from "./classify-records.ts";
import { takeLenientSnapshot } from "./lenient-snapshot.ts";

/** It looks at the state as the next run will find it, and stores nothing. */
export function explain(paths: Paths, wanted: string): Explanation & { warning?: Fault[] } {
  const { snapshot, warning } = takeLenientSnapshot(paths);
  const { id, name } = findService(snapshot, wanted);
  const row = classifyRecords(snapshot).find((row) => row.name === name);
  const isPartial = Boolean(snapshot.faults?.length);
  return transact(openSession(scratchCopyOf(storageAt(paths))), (tx) => {
    releaseAbandoned(tx, isAlive);
    const service = serviceOf(tx, id, name);
    const explanation = explainService(tx, service, row, watchedBy(snapshot.config, id)?.agent);
    const { action } = explanation;
    return {
      ...explanation,
      action: action && { ...action, command: tx.config.redact(programName(action.command)) },
      evidence: evidenceOf(paths, service),
      warning,
      isPartial,
    };
  });
}

/** An incident that waits for `recover_after` is still about the run before the good ones. */
function evidenceOf({ dir }: Paths, { id, incident, streak }: Service): Evidence | undefined {
  const goodRuns = incident && streak?.status === "ok" ? streak.count : 0;
  return unlessUnreadable(() => resultsReader(dir)(id, goodRuns + 1)).findLast(({ status }) => status !== "ok")
    ?.evidence;
}
