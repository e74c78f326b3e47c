/** The server's side of `report_to`: from one request to the host's file in the inbox, and an answer. */
import { createHmac } from "node:crypto";
import * as v from "valibot";
import { nameFault } from "../core/model/config.ts";
import { HostReport, REPORT_LIMITS } from "../core/model/host-report.ts";
import { readHubDeadline, storeHostReport } from "../store/host-reports.ts";
import { now } from "../system/clock.ts";
import { mapStrings, parseJson } from "../text/json.ts";
import { cut, oneLine, printable } from "../text/text.ts";
import { assertInbox, isSameSecret, type PingAnswer, type PingRequest } from "./ping.ts";

/** It lets its holder report as that host, and do nothing else. */
export function keyFor(host: string, key: string): string {
  return derive(key, `key of ${host}`);
}

function derive(key: string, purpose: string): string {
  return createHmac("sha256", key).update(purpose).digest("hex").slice(0, 32);
}

/** The request's body is absent where it was over the limit. Throws where the report cannot be stored. */
export function answerReport(
  { method, path, body }: Omit<PingRequest, "body"> & { body?: string },
  host: string,
  key: string,
  dir: string,
): PingAnswer {
  const given = path.replace(/^\/|\/$/g, "");
  if (!isSameSecret(given, keyFor(host, key)) && !isSameSecret(given, key))
    return { status: 404, text: "not found: the key is neither the hub's nor this host's" };
  if (method !== "POST") return { status: 405, text: "the method must be POST" };
  const fault = nameFault(host);
  if (fault) return { status: 400, text: `the host's name ${fault}` };
  if (body === undefined) return { status: 413, text: `a report may have at most ${REPORT_LIMITS.bytes / 1024} kB` };
  const json = parseJson(body);
  if (json === undefined) return { status: 400, text: "not a report: the body is not JSON, or is cut short" };
  const { success, output: report, issues } = v.safeParse(HostReport, json, { abortEarly: true });
  if (!success) {
    const where = v.getDotPath(issues[0]) ?? "the body";
    return { status: 400, text: cut(oneLine(`not a report: ${where}: ${issues[0].message}`), 200) };
  }
  if (report.host !== host) return { status: 400, text: "the report is another host's" };
  assertInbox(dir);
  if (now() > readHubDeadline(dir)) return { status: 503, text: "the hub's runs have stopped" };
  const plain = (text: string, field: string): string =>
    field === "note" ? printable(text) : field === "message" ? oneLine(text) : text;
  storeHostReport(dir, derive(key, `file of ${host}`), { receivedAt: now(), report: mapStrings(report, plain) });
  return { status: 200, text: "OK" };
}
