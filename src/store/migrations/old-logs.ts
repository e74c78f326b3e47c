/** Releases 1 and 2 kept ended incidents in one file and notices in another. Until they are moved, readers get them from here. */

import { existsSync, renameSync } from "node:fs";
import * as v from "valibot";
import { type Event, type EventOf, Span, spanEvent } from "../../core/model/events.ts";
import { Notice } from "../../core/model/notice.ts";
import { text, time } from "../../core/model/stored-fields.ts";
import { unlessMissing } from "../../system/files.ts";
import { groupBy } from "../../text/group.ts";
import { asOwner, privatePath } from "../folder.ts";
import { appendEvents } from "../log/days.ts";
import { read } from "../log-file.ts";
import { readOldEvents } from "./old-events.ts";

const [SPANS, NOTICES] = ["incidents.jsonl", "notifications.jsonl"];

const OldNotice = v.object({
  at: time,
  notice: Notice,
  channel: v.optional(text),
  outlook: v.optional(v.array(v.object({ channel: text, reason: text }))),
});

/** Only under the lock. Returns whether there were any. */
export function migrateOldLogs(dir: string): boolean {
  const files = oldFiles(dir);
  if (files.length === 0) return false;
  appendEvents(dir, readAllOld(dir), { sync: true });
  // They are kept for a way back to the older release.
  for (const file of files) asOwner(dir, () => unlessMissing(() => renameSync(file, `${file}.old`)));
  return true;
}

function oldFiles(dir: string): string[] {
  return [SPANS, NOTICES].map((file) => privatePath(dir, file)).filter((file) => asOwner(dir, () => existsSync(file)));
}

/** With what is not in those two files. */
export function readAllOld(dir: string): Event[] {
  return oldFiles(dir).length > 0 ? [...readOldLogs(dir), ...readOldEvents(dir)] : [];
}

export function readOldLogs(dir: string): Event[] {
  const spans = read(dir, SPANS, Span);
  const notices = read(dir, NOTICES, OldNotice).map(
    ({ outlook, ...line }): EventOf<"notice"> => ({ kind: "notice", ...line, unsentReasons: outlook }),
  );
  const arisen = notices.filter(({ channel, notice }) => !channel && ["failing", "recovered"].includes(notice.kind));
  const spansOf = groupBy(spans, ({ incident = "" }) => incident);
  const noticesOf = groupBy(arisen, ({ notice }) => notice.incident ?? "");
  const events = [...new Set([...spansOf.keys(), ...noticesOf.keys()])].flatMap((incident) =>
    incident === "" ? [] : changesOf(incident, spansOf.get(incident) ?? [], noticesOf.get(incident) ?? []),
  );
  return [...spans.map(spanEvent), ...events, ...notices];
}

/** Spans tell of the statuses that have ended, and notices of the one that has not. Old notices may have been dropped. */
function changesOf(incident: string, spans: Span[], lines: EventOf<"notice">[]): Event[] {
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
