/** Whether a probe that went wrong saw the service fail, or could not look. One rule for every type of check. */

import type { Check, FullConfig } from "../../config/model.ts";
import type { Proof, Result } from "../../core/model/result.ts";
import { contentOf } from "../../schema/content.ts";
import { findProgram } from "../../system/command.ts";
import { TimeoutError } from "../../system/deadline.ts";
import { isPeersFault } from "../../system/network-errors.ts";
import { programsOf, variablesOf } from "../../text/shell.ts";

/** How a shell says that it could not start a program. */
const NOT_STARTED: unknown[] = [126, 127];

export function needsProof({ policy, isInverted }: Check): boolean {
  return policy.action !== undefined || isInverted === true;
}

/** For `invert`. A probe that could not look stays failed, and so does one whose peer gave a wrong answer. */
export function inverted({ items: _, evidence, ...result }: Result, wasReached: boolean): Result {
  const { status, message, proves, inconclusive } = result;
  if (inconclusive || (status !== "ok" && proves === "nothing")) return { ...result, evidence };
  if (status === "failed" && wasReached)
    return { ...result, evidence, message: `it is reachable, and should not be: ${message}` };
  if (status === "failed")
    return { ...result, status: "ok", message: `it fails, as it should: ${message}`, proves: undefined };
  return { ...result, status: "failed", message: `it works, and should not: ${message}`, proves: undefined };
}

/** A server or the user's own command that hangs has failed. A tool or a file that hangs says nothing of the service. */
export function proofOfError(check: Check, error: unknown): Proof {
  const asksService = check.type.pool === "network" || shellTextOf(check).length > 0;
  const hasFailed = error instanceof TimeoutError ? asksService : isPeersFault(error);
  return hasFailed && !check.isLimited ? "failure" : "nothing";
}

/** A command that lacks a program or a variable fails whatever the service does. */
export function withProof({ env, workspace: cwd }: FullConfig, check: Check, result: Result): Result {
  if (result.status === "ok" || !needsProof(check)) return result;
  const isBlind = shellTextOf(check).some(
    (command) =>
      NOT_STARTED.includes(result.details?.exit_code) ||
      variablesOf(command).some((name) => env[name] === undefined) ||
      programsOf(command).some((name) => !findProgram(name, { env, cwd })),
  );
  return isBlind ? { ...result, proves: "nothing" } : result;
}

function shellTextOf({ type, keys }: Check): string[] {
  return Object.entries(keys).flatMap(([key, value]) =>
    typeof value === "string" && contentOf(type.keys[key]) === "shell" ? [value] : [],
  );
}
