/** The log's files: `.state/log/2031-04-07.jsonl` for each day of UTC. They are appended to under the lock, and read without. */
import { readdirSync } from "node:fs";
import { describeFileError, makeFolder, unlessMissing } from "../../system/files.ts";
import { groupBy } from "../../text/group.ts";
import { DAY } from "../../time/duration.ts";
import { asOwner, privatePath } from "../folder.ts";
import { appendText, readBytes, UnreadableHistoryError } from "../log-file.ts";
import { dayOf } from "./lines.ts";

const LOG = "log";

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

export function readDay(dir: string, day: number, fromByte = 0): string[] {
  return readBytes(dir, fileOf(day), fromByte).toString().split("\n");
}

function ensureLog(dir: string): void {
  asOwner(dir, () => makeFolder(privatePath(dir, LOG), 0o700));
}

/** Each line starts with its line break, so that one torn by a crash or a full disk spoils no other. */
export function appendToDays(dir: string, lines: [day: number, line: string][], { sync = false } = {}): void {
  if (lines.length > 0) ensureLog(dir);
  for (const [day, own] of groupBy(lines, ([day]) => `${day}`))
    appendText(dir, fileOf(Number(day)), own.map(([, line]) => `\n${line}`).join(""), { sync });
}
