/** Where a transaction's journal goes: results to their own history, and all else to the log. */
import type { Journal } from "../core/model/history.ts";
import type { State } from "../core/model/state.ts";
import { appendEntries, stageEntries } from "./log/write.ts";
import { appendRuns } from "./runs.ts";

/** With a `state`, the log gets its part only once that state is saved. */
export function appendLogs(dir: string, journal: Journal, state?: State): void {
  if (state) stageEntries(dir, journal, state);
  else appendEntries(dir, journal);
  appendRuns(dir, journal.runs);
}
