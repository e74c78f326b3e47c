import { readAliases, writeAliases } from "./aliases.ts";
import { fallbackOf, stampsOf } from "./fallback.ts";
import { sweepDrafts } from "./folder.ts";
import { saveLastGood } from "./last-good.ts";
import { readPast } from "./log/read.ts";
import { tidyLog } from "./log/write.ts";
import { listRecords, readRecord, readThresholds, writeRecord } from "./records.ts";
import { readRuns } from "./runs.ts";
import { stateFolder } from "./state-file.ts";
import type { Store } from "./store.ts";

export function folderStore(dir: string): Store {
  return {
    ...stateFolder(dir),
    dir,
    stamps: stampsOf(dir),
    aliases: { read: () => readAliases(dir), write: (aliases) => writeAliases(dir, aliases) },
    fallback: fallbackOf(dir),
    crashFallback: fallbackOf(dir, `${dir}/.state/last-resort`),
    listRecords: () => listRecords(dir),
    readRecord: (name) => readRecord(dir, name),
    writeRecord: (name, record) => writeRecord(dir, name, record),
    readThresholds: () => readThresholds(dir),
    readRuns: (id, limit) => readRuns(dir, id, limit),
    readPast: (since) => readPast(dir, since, (_, until) => until > since),
    keepConfig: (path, sources) => saveLastGood(dir, path, sources),
    tidy(now) {
      sweepDrafts(dir);
      tidyLog(dir, now);
    },
  };
}
