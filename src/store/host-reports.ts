/** The latest report of each host: one file in the inbox, which `receive` replaces and runs only read. */

import { readdirSync, rmSync } from "node:fs";
import { isNewer, REPORT_LIMITS, ReceivedReport } from "../core/model/host-report.ts";
import { conforms } from "../schema/conforms.ts";
import { readRegularFile, unlessMissing } from "../system/files.ts";
import { parseJson } from "../text/json.ts";
import { asOwner, draftPath } from "./folder.ts";
import { findInbox, HOST_REPORT, inboxPath, makeInbox, writeDurably } from "./inbox.ts";
import { readPlainFile, removeFromInbox } from "./inbox-files.ts";
import { replaceFile } from "./replace.ts";

/** A report may grow when it is written out again. */
const LARGEST_FILE = 2 * REPORT_LIMITS.bytes;

/** `secret` names the file, so that no other user of the inbox can take its place. */
export function storeHostReport(dir: string, secret: string, received: ReceivedReport): void {
  asOwner(dir, () => {
    if (!findInbox(dir)) makeInbox(dir);
    const waiting = read(dir, HOST_REPORT + secret)?.report;
    if (!waiting || isNewer(received.report, waiting))
      writeDurably(inboxPath(dir), HOST_REPORT + secret, JSON.stringify(received));
  });
}

export function listHostReports(dir: string): string[] {
  if (!findInbox(dir)) return [];
  return asOwner(dir, () => readdirSync(inboxPath(dir), "latin1")).filter((file) => file.startsWith(HOST_REPORT));
}

/** One at a time, so that memory holds only one. */
export function* readHostReports(dir: string, files: string[], refusals: Set<string>): Generator<ReceivedReport> {
  for (const file of files) {
    const received = read(dir, file);
    if (received) yield received;
    else refusals.add(`a host's report in ${inboxPath(dir)} cannot be read`);
  }
}

export function removeHostReports(dir: string, host: string): void {
  for (const file of listHostReports(dir)) if (read(dir, file)?.report.host === host) removeFromInbox(dir, file);
}

function read(dir: string, file: string): ReceivedReport | undefined {
  try {
    const { uid, text } = readPlainFile(dir, file, LARGEST_FILE);
    const parsed = parseJson(text);
    return conforms(ReceivedReport, parsed) ? { ...parsed, uid } : undefined;
  } catch {
    // A host whose file cannot be read counts as silent.
    return undefined;
  }
}

/** `receive` can read no record, so each run of a hub notes here by when the next must have come. */
const deadlinePath = (dir: string): string => `${dir}/.hub-deadline`;

export function writeHubDeadline(dir: string, deadline: number | undefined): void {
  asOwner(dir, () => {
    if (deadline === undefined) rmSync(deadlinePath(dir), { force: true });
    else replaceFile(deadlinePath(dir), `${deadline}`, { draft: draftPath(dir), mode: 0o644 });
  });
}

export function readHubDeadline(dir: string): number {
  return Number(unlessMissing(() => readRegularFile(deadlinePath(dir)).toString()) || Infinity);
}
