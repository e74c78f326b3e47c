import type { Ack } from "../core/model/incident.ts";
import type { Snapshot } from "../core/model/snapshot.ts";
import type { Table } from "../text/json.ts";
import { formatUtc } from "../time/zone.ts";
import { formatTime } from "./times.ts";

/** "at 09:30 (disk ordered) by bob, until Tue 09:30". */
export function describeAck(snapshot: Snapshot, { at, note, by, until }: Ack): string {
  const end = until === undefined ? "" : `, until ${formatTime(snapshot, until)}`;
  return `at ${formatTime(snapshot, at)}${note ? ` (${note})` : ""}${by ? ` by ${by}` : ""}${end}`;
}

export function ackJson(ack: Ack | undefined): Table | null {
  return ack ? { at: formatUtc(ack.at), note: ack.note ?? "", by: ack.by ?? "", until: formatUtc(ack.until) } : null;
}

export function ackChangeJson({ incident, ack }: { incident: string; ack?: Ack }): Table {
  return { incident, acknowledged: ack !== undefined, ack: ackJson(ack) };
}
