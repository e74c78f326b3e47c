/** The log's files: `.state/log/2031-04-07.jsonl` for each day of UTC. They are appended to under the lock, and read without. */
import { readdirSync } from "node:fs";
import { Event } from "../../core/model/events.ts";
import { conforms } from "../../schema/conforms.ts";
import { describeFileError, makeFolder, unlessMissing } from "../../system/files.ts";
import { groupBy } from "../../text/group.ts";
import { parseJson } from "../../text/json.ts";
import { DAY } from "../../time/duration.ts";
import { asOwner, privatePath } from "../folder.ts";
import { append, readBytes, UnreadableHistoryError } from "../log-file.ts";

const LOG = "log";

/** Days since 1970, in UTC. */
export const dayOf = (at: number): number => Math.floor(at / DAY);

export function fileOf(day: number, ending: "jsonl" | "summary" = "jsonl"): string {
  return `${LOG}/${new Date(day * DAY).toISOString().split("T")[0]}.${ending}`;
}

/** The oldest first. */
export function listDays(dir: string): number[] {
  const folder = privatePath(dir, LOG);
  try {
    const names = asOwner(dir, () => unlessMissing(() => readdirSync(folder))) ?? [];
    const days = names.flatMap((name) => (name.endsWith(".jsonl") ? dayOf(Date.parse(name.slice(0, -6))) : []));
    return days.filter(Number.isFinite).sort((a, b) => a - b);
  } catch (error) {
    throw new UnreadableHistoryError(`cannot read ${folder}: ${describeFileError(error)}`);
  }
}

/** A line starts with its kind and time, so that a reader can skip it unparsed. */
export function appendEvents(dir: string, events: Event[], { sync = false } = {}): void {
  if (events.length > 0) asOwner(dir, () => makeFolder(privatePath(dir, LOG), 0o700));
  for (const [file, own] of groupBy(events, ({ at }) => fileOf(dayOf(at)))) {
    const lines = own.map(({ kind, at, ...rest }) => ({ kind, at, ...rest }));
    append(dir, file, lines, { sync });
  }
}

export interface Wanted {
  /** Absent means all. */
  kinds?: readonly Event["kind"][];
  since?: number;
}

export function readDay(dir: string, day: number, wanted: Wanted, fromByte = 0): Event[] {
  return parseEvents(readBytes(dir, fileOf(day), fromByte), wanted);
}

const KIND_STARTS = '{"kind":"'.length;

/** A line that a crash had written twice is read once. One that is torn or does not fit its schema is passed over. */
export function parseEvents(bytes: Buffer, { kinds, since }: Wanted): Event[] {
  const kindOf = (line: string): string => line.slice(KIND_STARTS, line.indexOf('"', KIND_STARTS));
  const isEarlier = (line: string): boolean =>
    since !== undefined && Number.parseInt(line.slice(line.indexOf('"at":') + 5), 10) < since;
  const isWanted = (line: string): boolean =>
    line !== "" && (kinds?.includes(kindOf(line) as Event["kind"]) ?? true) && !isEarlier(line);
  const lines = new Set(bytes.toString().split("\n").filter(isWanted));
  return [...lines].map((line) => parseJson(line)).filter((value) => conforms(Event, value));
}
