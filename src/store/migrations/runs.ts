/**
 * The history of runs as releases 1 and 2 stored it. It is translated as it is read, and ages out like any other: to
 * rewrite it all at once would hold the lock for long, and would need free space.
 */
import { isTable, type Table } from "../../text/json.ts";

/** It holds a service's runs from before those in its own file, and goes when that is next trimmed. */
export const earlierFile = (id: string): string => `runs/${id}.older`;

/** A line had Aleph's fields, and release 2 left out the usual values. */
export function upgradeRun(line: unknown): unknown {
  if (!isTable(line) || "kind" in line) return line;
  const { id, started_at: at, evidence, status, message, action, notice } = line;
  if (isTable(action)) {
    const { attempt: number, command, ok, outcome } = action;
    const duration = Number(line.ended_at ?? at) - Number(at);
    return { kind: "attempt", id, at, duration, number, command, ok, outcome, evidence };
  }
  const news = notice === undefined ? undefined : { notice, isQueued: line.delivery_status === "NotDelivered" };
  const call = line.l2_status ? toCall(line) : undefined;
  const seen = { id, at, status, message, evidence, call, news };
  if (line.trigger_source === "Diagnosis") return { kind: "diagnosis", ...seen };
  return {
    kind: "result",
    ...seen,
    duration: line.l1_duration_ms,
    latency: line.latency_ms,
    wake: line.trigger_source === "Wake" ? { reason: line.reason ?? undefined } : undefined,
    fired: line.l1_status === "Triggered" || undefined,
    notCalled: call || line.error === message ? undefined : (line.error ?? undefined),
  };
}

function toCall(line: Table): Table {
  return {
    duration: line.l2_duration_ms ?? undefined,
    error: line.l2_status === "Error" ? (line.error ?? line.message) : undefined,
    reply: line.reply,
    isRepeat: line.l2_status === "Deduped" || undefined,
    tokens: line.tokens,
    cost: line.cost_usd,
  };
}
