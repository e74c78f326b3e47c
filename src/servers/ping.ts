/** The server's side of the Healthchecks ping protocol: from one request to an event in the inbox, and an answer. */
import { createHash, timingSafeEqual } from "node:crypto";
import { type Expectation, nameFault, SELF } from "../core/model/config.ts";
import type { JobEvent } from "../core/model/job-event.ts";
import { asSchedule, asZone, parseSeconds, parseStatus, runWithoutPid } from "../core/model/record.ts";
import type { Status } from "../core/model/result.ts";
import { clean } from "../engine/store-access/clean.ts";
import { addToInbox, findInbox, InboxFullError } from "../store/inbox.ts";
import { readRecord } from "../store/records.ts";
import { now } from "../system/clock.ts";
import { redactor } from "../system/redact.ts";
import { tail } from "../text/text.ts";

export interface PingRequest {
  method: string;
  /** Decoded, as CGI gives it. */
  path: string;
  query: string;
  body: string;
}

export interface PingAnswer {
  status: 200 | 400 | 404 | 405 | 413 | 429 | 500 | 503;
  text: string;
}

export const METHODS = ["GET", "HEAD", "POST"];
/** More than a record keeps, so that the run can redact its config's secrets before it cuts. */
const BODY_KEPT = 8000;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** Throws where the event cannot be stored. */
export function answerPing(request: PingRequest, key: string, dir: string): PingAnswer {
  const [, given = "", name = "", ...rest] = request.path.replace(/\/$/, "").split("/");
  if (!isSameSecret(given, key)) return { status: 404, text: "not found" };
  if (!METHODS.includes(request.method)) return { status: 405, text: `the method must be ${METHODS.join(", ")}` };
  const query = new URLSearchParams(request.query);
  const [suffix, rid] = [rest.join("/"), query.get("rid") ?? undefined];
  const fault = faultOf(name, suffix, rid) ?? faultOfQuery(query, suffix);
  if (fault) return { status: 400, text: fault };

  assertInbox(dir);

  const kept = (text: string): string => tail(clean({ redact: redactor([key]) }, text).trim(), BODY_KEPT);
  const about = { name, at: now(), runner: runWithoutPid(rid?.toLowerCase()), expectation: expectationIn(query) };
  try {
    addToInbox(dir, toEvent(about, suffix, kept(request.body), kept(query.getAll("msg").at(-1) ?? ""), query));
    return { status: 200, text: "OK" };
  } catch (error) {
    if (error instanceof InboxFullError) return { status: 429, text: "the inbox is full" };
    throw error;
  }
}

export function assertInbox(dir: string): void {
  // Otherwise a mistyped folder would take every ping, and nothing would ever read them.
  if (!findInbox(dir) && !readRecord(dir, SELF).record)
    throw new Error(`${dir} has no inbox: check HEARTBEAT_DIR, set report_group, and call "heartbeat run" there first`);
}

/** Digests have one length, so the time tells nothing of the key's either. */
export function isSameSecret(a: string, b: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(a), digest(b));
}

function faultOf(name: string, suffix: string, rid: string | undefined): string | undefined {
  const fault = nameFault(name);
  if (fault) return `the name ${fault}`;
  if (!/^(|start|fail|log|\d{1,3})$/.test(suffix) || Number(suffix) > 255)
    return "only start, fail, log or an exit code up to 255 may follow the name";
  return rid === undefined || UUID.test(rid) ? undefined : "rid must be a UUID";
}

/** `up` and `down` are the words of Uptime Kuma's push monitors. */
function statusIn(query: URLSearchParams): Status | "skipped" | undefined {
  // A script may append its own status to a push URL that has status=up.
  const words = query.getAll("status").map((word) => word.toLowerCase());
  const word = words.findLast((one) => !["", "ok", "up"].includes(one)) ?? "ok";
  if (word === "skipped") return word;
  return word === "down" ? "failed" : parseStatus(word);
}

function expectationIn(query: URLSearchParams): Expectation {
  return {
    schedule: asSchedule(query.get("schedule")),
    timezone: asZone(query.get("timezone")),
    maxAge: parseSeconds(query.get("max_age")),
    grace: parseSeconds(query.get("grace")),
  };
}

function faultOfQuery(query: URLSearchParams, suffix: string): string | undefined {
  const status = statusIn(query);
  if (!status) return "status must be ok, up, degraded, failed or down";
  const fits = suffix === "start" ? ["ok"] : suffix === "log" ? ["ok", "skipped"] : ["ok", "degraded", "failed"];
  if (!fits.includes(status)) return `the status ${status} does not go with this path`;
  const { schedule, timezone, maxAge, grace } = expectationIn(query);
  if (query.has("schedule") && !schedule) return "schedule must be a cron expression";
  if (query.has("timezone") && !timezone) return "timezone must be the IANA name of a time zone";
  if ((query.has("max_age") && !maxAge) || (query.has("grace") && grace === undefined))
    return "max_age and grace must be numbers of seconds";
  return undefined;
}

/** The `query` has what `--report-to` has to say that the protocol cannot. */
function toEvent(
  about: Pick<JobEvent, "name" | "at" | "runner" | "expectation">,
  suffix: string,
  body: string,
  message: string,
  query: URLSearchParams,
): JobEvent {
  const hint = statusIn(query);
  if (suffix === "start") return { ...about, type: "start" };
  if (suffix === "log") return hint === "skipped" ? { ...about, type: "skip" } : { ...about, type: "log", body };
  const exitCode = /^\d/.test(suffix) ? Number(suffix) : undefined;
  const status =
    suffix === "fail" || exitCode || hint === "failed" ? "failed" : hint === "degraded" ? "degraded" : "ok";
  const end = { ...about, type: "end", status, exitCode } as const;
  if (query.get("detail") !== "last-line")
    return { ...end, detail: message || (exitCode ? `exit ${exitCode}` : ""), body };
  const lines = body.split("\n");
  const output = lines.slice(0, -1).join("\n") || undefined;
  return { ...end, detail: lines.at(-1) ?? "", output, evidence: { stdout: output } };
}
