/** Releases 1 and 2 kept ended incidents in one file and notices in another. Until they are moved, readers get them from here. */

import { existsSync, renameSync } from "node:fs";
import * as v from "valibot";
import type { Event } from "../../core/model/events.ts";
import type { LogLine, Span } from "../../core/model/history.ts";
import { unlessMissing } from "../../system/files.ts";
import { groupBy } from "../../text/group.ts";
import { asOwner, privatePath } from "../folder.ts";
import { appendToDays } from "../log/days.ts";
import { type Entries, formatEntries, NoticeLine, SpanLine } from "../log/lines.ts";
import { read } from "../log-file.ts";
import { readOldEvents } from "./old-events.ts";

const [SPANS, NOTICES] = ["incidents.jsonl", "notifications.jsonl"];

const OldNoticeLine = v.object({ ...NoticeLine.entries, outlook: NoticeLine.entries.unsentReasons });

/** Only under the lock. Returns whether there were any. */
export function migrateOldLogs(dir: string): boolean {
  const files = oldFiles(dir);
  if (files.length === 0) return false;
  appendToDays(dir, formatEntries(readAllOld(dir)), { sync: true });
  // They are kept for a way back to the older release.
  for (const file of files) asOwner(dir, () => unlessMissing(() => renameSync(file, `${file}.old`)));
  return true;
}

function oldFiles(dir: string): string[] {
  return [SPANS, NOTICES].map((file) => privatePath(dir, file)).filter((file) => asOwner(dir, () => existsSync(file)));
}

/** With what is not in those two files. */
export function readAllOld(dir: string): Entries {
  const entries = readOldLogs(dir);
  return oldFiles(dir).length > 0 ? { ...entries, events: [...entries.events, ...readOldEvents(dir)] } : entries;
}

export function readOldLogs(dir: string): Entries {
  const spans = read<Span>(dir, SPANS, SpanLine);
  const notices = read<LogLine & { outlook?: LogLine["unsentReasons"] }>(dir, NOTICES, OldNoticeLine).map(
    ({ outlook, ...line }) => ({ ...line, unsentReasons: outlook }),
  );
  const arisen = notices.filter(({ channel, notice }) => !channel && ["failing", "recovered"].includes(notice.kind));
  const spansOf = groupBy(spans, ({ incident = "" }) => incident);
  const noticesOf = groupBy(arisen, ({ notice }) => notice.incident ?? "");
  const events = [...new Set([...spansOf.keys(), ...noticesOf.keys()])].flatMap((incident) =>
    incident === "" ? [] : changesOf(incident, spansOf.get(incident) ?? [], noticesOf.get(incident) ?? []),
  );
  return { events, notices, spans };
}

/** Spans tell of the statuses that have ended, and notices of the one that has not. Old notices may have been dropped. */
function changesOf(incident: string, spans: Span[], lines: LogLine[]): Event[] {
  const name = lines[0]?.notice.name ?? spans[0]?.name ?? "";
  const subject = { service: spans[0]?.service ?? name, name, incident };
  const [since, reached] = [spans[0]?.since ?? lines[0]?.notice.since ?? 0, spans.at(-1)?.until];
  const end = lines.find(({ notice }) => notice.kind === "recovered")?.notice;
  const open = end ? undefined : lines.at(-1)?.notice;
  const events: Event[] = [];
  for (const { status, since: at, message } of [...spans, ...(open ? [{ ...open, since: reached ?? since }] : [])]) {
    if ((status === "failed" || status === "degraded") && status !== events.at(-1)?.kind)
      events.push({ kind: status, at, ...subject, message });
  }
  if (open) return events;
  const { until: at = reached ?? since, message = "", unwatched } = end ?? {};
  return [...events, { kind: "recovered", at, ...subject, since, message, unwatched }];
}
