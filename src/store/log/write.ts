/**
 * What a transaction has to log is staged before its state is saved, and reaches the log after. The state names the
 * batch that it goes with, so after a kill the next transaction knows whether that batch happened.
 */
import { truncateSync } from "node:fs";
import * as v from "valibot";
import { Event } from "../../core/model/events.ts";
import { HISTORY_SPAN } from "../../core/model/history.ts";
import type { State } from "../../core/model/state.ts";
import { parseJson } from "../../text/json.ts";
import { asOwner, privatePath, removePrivate } from "../folder.ts";
import { append, readBytes } from "../log-file.ts";
import { migrateOldLogs } from "../migrations/old-logs.ts";
import { appendEvents, dayOf, fileOf, listDays } from "./days.ts";
import { summarizeDays } from "./summaries.ts";

const STAGED = "log-staged.jsonl";

interface Batch {
  id: string;
  /** The batch before it. */
  after?: string;
  events: Event[];
}

export function stageEvents(dir: string, events: Event[], state: State): void {
  commitStaged(dir, state);
  const batch: Batch = { id: Math.random().toString(36).slice(2), after: state.logged, events };
  append(dir, STAGED, events.length > 0 ? [batch] : []);
  if (events.length > 0) state.logged = batch.id;
}

/** `logged` is that of the state as it was last saved. */
export function commitStaged(dir: string, { logged }: Pick<State, "logged">): void {
  const text = readBytes(dir, STAGED).toString();
  if (text === "") return;
  const { id, after, events } = (parseJson(text) ?? {}) as Partial<Batch>;
  const isStateLost = logged === undefined && after !== undefined;
  if (Array.isArray(events) && (id === logged || isStateLost))
    addToLog(
      dir,
      events.filter((event) => v.is(Event, event)),
    );
  asOwner(dir, () => truncateSync(privatePath(dir, STAGED)));
}

/** For what has happened whatever becomes of the state. */
export function addToLog(dir: string, events: Event[]): void {
  const hasMigrated = migrateOldLogs(dir);
  appendEvents(dir, events);
  if (hasMigrated) summarizeDays(dir);
}

export function tidyLog(dir: string, now: number): void {
  migrateOldLogs(dir);
  for (const day of listDays(dir).filter((day) => day < dayOf(now - HISTORY_SPAN))) {
    for (const file of [fileOf(day, "summary"), fileOf(day)]) removePrivate(dir, file);
  }
  summarizeDays(dir);
}
