/** What the results of a check with `on_fail` have proved. Only a proven failure changes the host. */

import { MOST_RESULTS, type Policy } from "../model/config.ts";
import type { Result } from "../model/result.ts";
import type { CheckState, Service } from "../model/service.ts";

const [FAILED, OTHER] = ["x", "."];

/** A probe that could not look neither counts nor ends a row. Nor does one that began before the last attempt ended. */
export function noteProof(service: Service, own: CheckState, result: Result, at: number, counts: boolean): void {
  const { status, inconclusive, proves = status === "ok" || inconclusive ? undefined : "failure" } = result;
  own.proves = proves;
  if (!counts || !isAfterLastAttempt(service, at) || (status !== "ok" && proves !== "failure")) return;
  own.sinceAttempt = `${own.sinceAttempt ?? ""}${status === "ok" ? OTHER : FAILED}`.slice(-MOST_RESULTS);
}

/** For a probe of the run that started at `at`. The run that made the attempt began its probes before that ended. */
export function isAfterLastAttempt({ action }: Service, at = 0): boolean {
  const last = action?.attempts.at(-1);
  return !last || at > (last.end?.at ?? Infinity);
}

/** Whether the check works, and has found a failure in what it reads: a match in a log. That opens no incident. */
export function hasFoundFailure({ check }: Service): boolean {
  return check?.proves === "failure" && check.last?.status === "ok";
}

/** How many more failures `fail_after` asks for before the next attempt. */
export function failuresToGo({ sinceAttempt = "" }: CheckState, { failAfter, failAmong = failAfter }: Policy): number {
  return Math.max(0, failAfter - sinceAttempt.slice(-failAmong).replaceAll(OTHER, "").length);
}
