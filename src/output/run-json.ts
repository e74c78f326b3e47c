/** A run in the shape that `runs --json`, the RPC and MCP give it, which is Aleph's. */
import type { Evidence, Status } from "../core/model/result.ts";
import { type Call, describeAttemptRun, errorOf, type Run } from "../core/model/run.ts";

export interface RunJson {
  id: string;
  trigger_source: "Interval" | "Wake" | "OnFail" | "Diagnosis";
  reason: string | null;
  status: Status;
  message: string;
  evidence?: Evidence;
  /** The probe. */
  l1_status: "Triggered" | "Skipped" | "Error";
  /** The agent. */
  l2_status: "Silent" | "Delivered" | "NotDelivered" | "Deduped" | "Error" | null;
  started_at: number;
  ended_at: number;
  created_at: number;
  l1_duration_ms: number;
  l2_duration_ms: number | null;
  latency_ms?: number;
  error: string | null;
  delivery_status: "Delivered" | "NotDelivered" | "NotRequested";
  notice?: string;
  reply?: string;
  tokens?: number;
  cost_usd?: number;
  action?: { command: string; attempt: number; ok: boolean; outcome: string };
}

/** `delivered` holds the ids of the notices that a channel has accepted. */
export function toRunJson(run: Run, delivered: ReadonlySet<string> = new Set()): RunJson {
  const { call, news } = run.kind === "attempt" ? ({} as Partial<Extract<Run, { kind: "result" }>>) : run;
  const end = run.at + (run.kind === "diagnosis" ? 0 : run.duration) + (call?.duration ?? 0);
  const delivery = news && (delivered.has(news.notice) ? "Delivered" : "NotDelivered");
  return {
    id: run.id,
    ...fieldsOfKind(run),
    evidence: run.evidence,
    l2_status: call ? callStatus(call, delivery) : null,
    started_at: run.at,
    ended_at: end,
    created_at: end,
    l2_duration_ms: call?.duration ?? null,
    delivery_status: delivery === "Delivered" ? delivery : news?.isQueued ? "NotDelivered" : "NotRequested",
    notice: news?.notice,
    reply: call?.reply,
    tokens: call?.tokens,
    cost_usd: call?.cost,
  };
}

type KindField = "trigger_source" | "reason" | "status" | "message" | "l1_status" | "l1_duration_ms" | "error";

function fieldsOfKind(run: Run): Pick<RunJson, KindField | "latency_ms" | "action"> {
  switch (run.kind) {
    case "result":
      return {
        trigger_source: run.wake ? "Wake" : "Interval",
        reason: run.wake?.reason ?? null,
        status: run.status,
        message: run.message,
        l1_status: run.fired || run.call ? "Triggered" : run.status === "failed" ? "Error" : "Skipped",
        l1_duration_ms: run.duration,
        latency_ms: run.latency,
        error: errorOf(run) ?? null,
      };
    case "attempt":
      return {
        trigger_source: "OnFail",
        reason: null,
        status: "failed",
        message: describeAttemptRun(run),
        l1_status: "Skipped",
        l1_duration_ms: 0,
        error: run.ok ? null : describeAttemptRun(run),
        action: { command: run.command, attempt: run.number, ok: run.ok, outcome: run.outcome },
      };
    case "diagnosis":
      return {
        trigger_source: "Diagnosis",
        reason: null,
        status: run.status,
        message: run.message,
        l1_status: "Triggered",
        l1_duration_ms: 0,
        error: run.call.error ?? null,
      };
  }
}

function callStatus({ error, isRepeat }: Call, delivery?: "Delivered" | "NotDelivered"): RunJson["l2_status"] {
  if (error !== undefined) return "Error";
  return isRepeat ? "Deduped" : (delivery ?? "Silent");
}
