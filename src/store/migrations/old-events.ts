/** Releases 1 and 2 logged no acks, mutes, maintenance or attempts. Their state and their history of runs know some. */
import { attemptEvent, type Event } from "../../core/model/events.ts";
import { readPrivate } from "../folder.ts";
import { unlessUnreadable } from "../log-file.ts";
import { readRuns } from "../runs.ts";
import { parseState, VERSION } from "../state-format.ts";

/** The first transaction keeps the old state under another name. */
const FILES = ["state.json", "state.version-2.json", "state.version-1.json"];

export function readOldEvents(dir: string): Event[] {
  const { state } =
    FILES.map((file) => parseState(readPrivate(dir, file) ?? "", false)).find(
      (parsed) => (parsed?.version ?? VERSION) < VERSION,
    ) ?? {};
  if (!state) return [];
  const events: Event[] = [];
  for (const { id: service, name, mute, incident, action } of state.services.values()) {
    if (mute) events.push({ kind: "mute", at: mute.since, service, name, until: mute.until, note: mute.reason });
    if (incident?.ack) events.push({ kind: "ack", service, name, ...incident.ack });
    for (const run of action ? unlessUnreadable(() => readRuns(dir, service, Infinity)) : []) {
      const isOld = run.at <= (state.lastRun ?? 0) || action?.attempts.some(({ token }) => token === run.id);
      if (run.kind === "attempt" && isOld) events.push(attemptEvent(service, name, run));
    }
  }
  const { muteAll: all, maintenance = [], lastRun = Infinity } = state;
  if (all) events.push({ kind: "mute", at: all.since, until: all.until, note: all.reason });
  for (const { service, since, until, reason: note, planned } of maintenance) {
    const name = service && (state.services.get(service)?.name ?? service);
    events.push({
      kind: "maintenance",
      at: planned ? Math.min(since, lastRun) : since,
      service,
      name,
      since,
      until,
      note,
    });
  }
  return events;
}
