/** One entry in a service's history. These schemas are the stored form; output/run-json.ts has the published one. */
import * as v from "valibot";
import { Instant } from "./instant.ts";
import { measureOf } from "./measure.ts";
import { type Measure, type Result, STATUSES } from "./result.ts";
import type { ActionAttempt } from "./service.ts";
import { flag, text } from "./stored-fields.ts";

const amount = v.pipe(v.number(), v.finite());

const Call = v.object({
  /** The one that was asked last. */
  agent: v.optional(text),
  /** Absent if its end was never seen. */
  duration: v.optional(amount),
  error: v.optional(text),
  /** What the agent said beside `HEARTBEAT_OK`. */
  reply: v.optional(text),
  /** The reply was dropped, since it repeats an earlier one. */
  isRepeat: flag,
  tokens: v.optional(amount),
  cost: v.optional(amount),
});
export type Call = v.InferOutput<typeof Call>;

/** Whether it was delivered is in the log. It is not queued if no channel is to get it. */
const MadeNews = v.object({ notice: text, isQueued: v.boolean() });

const common = { id: text, at: Instant, evidence: v.optional(v.record(text, text)) };
const seen = { ...common, status: v.picklist(STATUSES), message: text, news: v.optional(MadeNews) };

/** What a check saw, or how a job ended. */
export const ResultRun = v.object({
  kind: v.literal("result"),
  ...seen,
  /** Without the call. */
  duration: amount,
  /** The part of the probe that was the request itself, for a check that makes one. */
  latency: v.optional(amount),
  /** The number for its trend, unless that is the latency. */
  amount: v.optional(amount),
  unit: v.optional(text),
  wake: v.optional(v.object({ reason: v.optional(text) })),
  /** Its trigger fired. */
  fired: flag,
  call: v.optional(Call),
  /** Why a call that was due was not made. */
  notCalled: v.optional(text),
});
export type ResultRun = v.InferOutput<typeof ResultRun>;

/** An attempt of `on_fail`. */
const AttemptRun = v.object({
  kind: v.literal("attempt"),
  ...common,
  duration: amount,
  number: amount,
  command: text,
  ok: v.boolean(),
  outcome: text,
});
export type AttemptRun = v.InferOutput<typeof AttemptRun>;

/** An agent was asked about a failure. `status` is the service's at the time. */
const DiagnosisRun = v.object({ kind: v.literal("diagnosis"), ...seen, call: Call });
export type DiagnosisRun = v.InferOutput<typeof DiagnosisRun>;

export const Run = v.variant("kind", [ResultRun, AttemptRun, DiagnosisRun]);
export type Run = v.InferOutput<typeof Run>;

export function resultRun(
  id: string,
  at: number,
  duration: number,
  result: Pick<Result, "status" | "message" | "evidence" | "latency" | "measure" | "value">,
): ResultRun {
  const { status, message, evidence, latency } = result;
  return {
    kind: "result",
    id,
    at,
    duration,
    status,
    message,
    evidence,
    latency,
    ...(latency === undefined && measureOf(result)),
  };
}

export function measureIn({ amount, unit, latency }: ResultRun): Measure | undefined {
  return amount === undefined ? measureOf({ latency }) : { amount, unit };
}

export function attemptRun(
  { token, at, number, command }: ActionAttempt,
  duration: number,
  { ok, outcome }: { ok: boolean; outcome: string },
  evidence?: Result["evidence"],
): AttemptRun {
  return { kind: "attempt", id: token, at, duration, number, command, ok, outcome, evidence };
}

export function describeAttemptRun({ number, outcome, command }: AttemptRun): string {
  return `attempt ${number}: ${outcome} (${command})`;
}

/** What went wrong with a result's call, or else with its probe. */
export function errorOf({ call, notCalled, status, message }: ResultRun): string | undefined {
  return call?.error ?? notCalled ?? (status === "failed" ? message : undefined);
}
