/** From a job's event to its record and history. The state is left alone: a run reads the record like any other. */
import type { FullConfig } from "../../config/model.ts";
import type { EndEvent, JobEvent } from "../../core/model/job-event.ts";
import { besideCheck, besideUser } from "../../core/model/job-name.ts";
import { hasNoPid, type ServiceRecord } from "../../core/model/record.ts";
import { type Run, resultRun } from "../../core/model/run.ts";
import { describeSlowness, RUNS_COMPARED } from "../../core/model/slow-runs.ts";
import { withEvent } from "../../core/services/job-events.ts";
import { findInbox } from "../../store/inbox.ts";
import { unlessUnreadable } from "../../store/log-file.ts";
import { type Reading, readRecord, readThresholds, writeRecord } from "../../store/records.ts";
import { appendRuns, readRuns } from "../../store/runs.ts";
import { userName } from "../../system/accounts.ts";
import { describeOutput } from "../../system/command.ts";
import { tail } from "../../text/text.ts";
import { clean, cleanEvidence, excerpter, MESSAGE_LENGTH } from "./clean.ts";
import { checkNamed } from "./lookup.ts";

export interface Recorder {
  dir: string;
  config: FullConfig;
  /** The user who reports, unless that is the folder's owner. */
  uid?: number;
}

export interface ChosenName {
  name: string;
  mistake?: string;
}

/** A job that cannot have the name it asks for is watched under another. Throws where that one is taken too. */
export function chooseName({ dir, config, uid }: Recorder, wanted: string): ChosenName {
  const inbox = findInbox(dir);
  const known = [...config.jobs.keys()].find((job) => job.toLowerCase() === wanted.toLowerCase());
  const check = checkNamed(config, wanted);
  const name = check ? besideCheck(check.name) : (known ?? wanted);
  const isFree = (name: string): boolean => !checkNamed(config, name) && isOpenTo(readRecord(dir, name), uid);
  const instead = (name: string, why: string): ChosenName => ({
    name,
    mistake: `the name ${JSON.stringify(wanted)} ${why}, so the job is recorded as "${name}"`,
  });
  if (!inbox || isFree(name)) return check ? instead(name, "is a check's too") : { name };
  const own = besideUser(wanted, userName(uid ?? inbox.uid));
  if (!isFree(own)) throw new Error(`the names "${name}" and "${own}" belong to other users`);
  return instead(own, "belongs to another user");
}

/** A file that is no record names no user, and the next report replaces it. */
function isOpenTo({ record }: Reading, uid: number | undefined): boolean {
  return !record || record.uid === uid;
}

/** A run with a mistake in the way it was reported says so, since nobody may read its stderr. */
export function withMistakes(event: JobEvent, mistakes: string[]): JobEvent {
  if (event.type !== "end" || mistakes.length === 0) return event;
  const detail = [event.detail, ...mistakes].filter(Boolean).join("; ");
  return { ...event, status: event.status === "ok" ? "degraded" : event.status, detail };
}

/** The event with its texts redacted, and then cut to what is kept. */
export function cleanEvent(config: Pick<FullConfig, "redact">, event: JobEvent): JobEvent {
  const ending = (text: string): string => tail(clean(config, text).trim(), MESSAGE_LENGTH);
  if (event.type === "log") return { ...event, body: ending(event.body) };
  if (event.type !== "end") return event;
  const excerpt = excerpter(config);
  const { detail, output, evidence } = event.body ? fromBody(event, event.body, excerpt) : event;
  return {
    ...event,
    detail: excerpt(detail, MESSAGE_LENGTH),
    output: output && ending(output),
    evidence: event.status === "ok" ? undefined : cleanEvidence(config, evidence),
    body: undefined,
  };
}

function fromBody(event: EndEvent, body: string, excerpt: (text: string) => string): EndEvent {
  const detail = [event.detail, describeOutput({ stdout: body, stderr: "" }, excerpt)].filter(Boolean).join(": ");
  return { ...event, detail, output: body, evidence: { stdout: body } };
}

/**
 * For the holder of the lock, with a name that `chooseName` gave and a clean event. `receipts` gives the record's new
 * receipts, or `undefined` to leave it as it is. Returns whether this made a new job.
 */
export function recordEvent(
  { dir, config, uid }: Recorder,
  reported: JobEvent,
  receipts: (earlier: string[]) => string[] | undefined = (earlier) => earlier,
): boolean {
  const { name } = reported;
  const reading = readRecord(dir, name);
  const kept = receipts(reading.record?.receipts ?? []);
  const isTimed = reading.record?.running?.some(({ owner }) => hasNoPid(owner));
  const threshold = isTimed ? readThresholds(dir).thresholds.get(name) : undefined;
  const job = config.jobs.get(name);
  const recordAfter = (event: JobEvent): ServiceRecord | undefined =>
    withEvent({ name, ...reading, job, threshold }, event, config.zone);
  const limit = job?.warnRuntime;
  const earlier = (): Run[] => unlessUnreadable(() => readRuns(dir, name, RUNS_COMPARED));
  const slowness =
    limit &&
    reported.type === "end" &&
    reported.status !== "failed" &&
    describeSlowness(limit, recordAfter(reported)?.duration, earlier);
  const event = slowness ? withMistakes(reported, [slowness]) : reported;
  const record = kept && recordAfter(event);
  if (!record) return false;
  writeRecord(dir, name, { ...record, uid, receipts: kept });
  if (event.type === "end") logRun(dir, event, record);
  if (reading.record?.kind === "job") return false;
  // A clash with a check has ended, and the record from that time would go stale.
  if (isOpenTo(readRecord(dir, besideCheck(name)), uid)) writeRecord(dir, besideCheck(name), undefined);
  return true;
}

function logRun(dir: string, { name, at, status, detail, evidence }: EndEvent, record: ServiceRecord): void {
  const { runs = 0, duration = 0 } = record;
  const measure = record.duration === undefined ? undefined : { amount: duration, unit: "ms" };
  const run = resultRun(`${at.toString(36)}-${runs}`, at - duration, duration, {
    status,
    message: detail,
    evidence,
    measure,
  });
  appendRuns(dir, [{ id: name, run }]);
}
