/**
 * What a transaction has to log is staged before its state is saved, and reaches the log after. The state names the
 * batch that it goes with, so after a kill the next transaction knows whether that batch happened.
 */
import { rmSync, truncateSync } from "node:fs";
import { HISTORY_SPAN } from "../../core/model/history.ts";
import type { State } from "../../core/model/state.ts";
import { parseJson } from "../../text/json.ts";
import { asOwner, privatePath } from "../folder.ts";
import { append, readBytes } from "../log-file.ts";
import { migrateOldLogs } from "../migrations/old-logs.ts";
import { appendToDays, fileOf, listDays } from "./days.ts";
import { dayOf, type Entries, formatEntries } from "./lines.ts";
import { summarizeDays } from "./summaries.ts";

const STAGED = "log-staged.jsonl";

interface Batch {
  id: string;
  /** The batch before it. */
  after?: string;
  lines: [day: number, line: string][];
}

export function stageEntries(dir: string, entries: Entries, state: State): void {
  commitStaged(dir, state);
  const batch: Batch = { id: Math.random().toString(36).slice(2), after: state.logged, lines: formatEntries(entries) };
  append(dir, STAGED, batch.lines.length > 0 ? [batch] : []);
  if (batch.lines.length > 0) state.logged = batch.id;
}

/** `state` is as it was last saved. */
export function commitStaged(dir: string, state: Pick<State, "logged"> | undefined): void {
  const text = readBytes(dir, STAGED).toString();
  if (text === "") return;
  const { id, after, lines } = (parseJson(text) ?? {}) as Partial<Batch>;
  const isStateLost = state?.logged === undefined && after !== undefined;
  if (Array.isArray(lines) && (id === state?.logged || isStateLost)) appendLines(dir, lines);
  asOwner(dir, () => truncateSync(privatePath(dir, STAGED)));
}

/** For what has happened whatever becomes of the state. */
export function appendEntries(dir: string, entries: Entries): void {
  appendLines(dir, formatEntries(entries));
}

function appendLines(dir: string, lines: Batch["lines"]): void {
  const hasMigrated = migrateOldLogs(dir);
  appendToDays(dir, lines);
  if (hasMigrated) summarizeDays(dir);
}

export function tidyLog(dir: string, now: number): void {
  migrateOldLogs(dir);
  for (const day of listDays(dir).filter((day) => day < dayOf(now - HISTORY_SPAN))) {
    for (const file of [fileOf(day, "summary"), fileOf(day)])
      asOwner(dir, () => rmSync(privatePath(dir, file), { force: true }));
  }
  summarizeDays(dir);
}
