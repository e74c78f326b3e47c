/** What a host tells its hub, and what the hub keeps of it. Each report is whole, so the latest replaces all before it. */

import * as v from "valibot";
import { Trouble } from "./incident.ts";
import { count, flag, listOf, text, time } from "./stored-fields.ts";

export const REPORT_LIMITS = { bytes: 1024 * 1024, services: 2000, text: 1000, list: 20 };

const words = v.pipe(v.string(), v.maxLength(REPORT_LIMITS.text));
const word = v.pipe(v.string(), v.regex(/^[^/\p{Cc}]{1,255}$/u));
/** Milliseconds. A time is on the host's clock, and counts only by its distance from the report's `at`. */
const whole = v.pipe(v.number(), v.minValue(0), v.maxValue(8e15));
const few = <S extends v.GenericSchema>(item: S) => v.optional(v.pipe(v.array(item), v.maxLength(REPORT_LIMITS.list)));
const Class = v.picklist(["parse_error", "failed", "stale", "degraded", "never_seen", "unknown_age", "ok"]);

/** An incident that is over. Its host keeps it for its reports. */
export const PastIncident = v.object({ id: word, status: Trouble, since: whole, until: whole, message: words });
export type PastIncident = Readonly<v.InferOutput<typeof PastIncident>>;

const ReportedService = v.object({
  name: word,
  class: Class,
  isAwaited: flag,
  message: words,
  lastRun: v.optional(whole),
  lastSuccess: v.optional(whole),
  threshold: whole,
  duration: v.optional(whole),
  incident: v.optional(v.object({ id: word, status: Trouble, since: whole, message: words })),
  items: few(v.object({ key: word, status: Trouble, message: words })),
  ended: few(PastIncident),
  urgent: flag,
  note: v.optional(words),
  /** As the hub names them: "db1/redis". */
  dependsOn: few(v.pipe(words, v.regex(/^[^/]+\/[^/]+$/))),
  mutedUntil: v.optional(whole),
  maintenance: v.optional(v.object({ since: whole, until: whole })),
});
export type ReportedService = v.InferOutput<typeof ReportedService>;

export const HostReport = v.object({
  version: v.literal(1),
  host: word,
  /** Those of the host's state. */
  origin: word,
  sequence: whole,
  at: whole,
  tick: v.pipe(whole, v.minValue(1000)),
  /** When the hub last accepted one. */
  acceptedAt: v.optional(whole),
  services: v.pipe(v.array(ReportedService), v.maxLength(REPORT_LIMITS.services)),
});
export type HostReport = v.InferOutput<typeof HostReport>;

export const ReceivedReport = v.object({ receivedAt: whole, report: HostReport });
export type ReceivedReport = v.InferOutput<typeof ReceivedReport> & {
  /** The user who stored it. */
  uid?: number;
};

/** Where a report stands among its host's others. */
const Stamp = v.object({ origin: text, sequence: count, at: count, formerOrigins: v.optional(listOf(text)) });
export type Stamp = v.InferOutput<typeof Stamp>;

/** A clock may be set back, and a state may be lost or restored. Each of the two orders covers for the other. */
export function isNewer(report: Stamp, last: Stamp): boolean {
  if (report.at > last.at) return true;
  return report.origin === last.origin ? report.sequence > last.sequence : !last.formerOrigins?.includes(report.origin);
}

/** On a hub: what its host last said of a service. The host itself is a service too, with `reports`. */
export const Remote = v.object({
  host: text,
  class: Class,
  isAwaited: flag,
  message: text,
  lastRun: v.optional(time),
  lastSuccess: v.optional(time),
  threshold: count,
  duration: v.optional(count),
  urgent: flag,
  note: v.optional(text),
  dependsOn: v.optional(listOf(text)),
  mute: v.optional(v.object({ since: time, until: time })),
  maintenance: v.optional(v.object({ since: time, until: time })),
  /** The host's ids of the open incident, and of the ended ones that have been taken. */
  open: v.optional(text),
  taken: v.optional(listOf(text)),
  /** The run that saw its incident open or end. */
  changedAt: v.optional(time),
  /** Its notices wait until then for other hosts' reports. */
  waitsUntil: v.optional(time),
  /** An urgent service that is in trouble depends on it. */
  holdsUrgent: flag,
  reports: v.optional(
    v.object({
      stamp: Stamp,
      heardAt: time,
      tick: count,
      uid: v.optional(count),
      /** The hub's first run after a gap in its own runs, in which it took no reports. */
      graceFrom: v.optional(time),
    }),
  ),
});
export type Remote = v.InferOutput<typeof Remote>;

/** The id of a host, with which those of its services begin. No check's or job's has a slash. */
export function hostId(host: string): string {
  return `${host}/`;
}
