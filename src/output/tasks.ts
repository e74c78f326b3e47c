import { toJson } from "../text/json.ts";
import { oneLine } from "../text/text.ts";
import { formatAge, formatDuration } from "../time/duration.ts";
import { formatLocal, type Zone } from "../time/zone.ts";
import { renderEvidence } from "./evidence.ts";
import type { RunJson } from "./run-json.ts";
import { paint, type Style } from "./style.ts";
import { type Cell, renderTable } from "./table.ts";
import { fromTriggerCondition, type Task } from "./task-json.ts";

export function renderTasks(tasks: Task[], now: number, style: Style): Promise<string> {
  const rows = tasks.map((task): Cell[] => [
    task.name,
    task.probe.tool_name,
    describePace(task),
    stateCell(task, style),
    describeLast(task, now),
    describeNext(task, now),
  ]);
  return renderTable(["NAME", "TYPE", "RUNS", "STATE", "LAST RUN", "NEXT"], rows, style);
}

/** Not a table, which would cut a long command or URL. */
export function renderTask(task: Task, now: number, style: Style): string {
  const { probe, state } = task;
  const { schedule: _schedule, at: _at, ...options } = task.options;
  const [word, colour] = stateCell(task, style);
  const facts = Object.entries({
    id: task.id === task.name ? null : task.id,
    file: `${task.source}${task.editable ? "" : " (written by hand)"}`,
    type: probe.tool_name,
    ...probe.tool_params,
    runs: describePace(task),
    trigger: probe.trigger_condition && fromTriggerCondition(probe.trigger_condition),
    agent: task.agent_id,
    ...options,
    "last run": describeLast(task, now),
    "last result": state.last_probe_result === state.last_error ? null : state.last_probe_result,
    "last error": state.last_error && `${state.last_error} (${state.consecutive_errors} in a row)`,
    "next run": describeNext(task, now),
  }).filter(([, value]) => value !== null && value !== "");
  const width = Math.max(...facts.map(([label]) => label.length));
  const lines = facts.map(
    ([label, value]) =>
      `  ${style.dim(label.padEnd(width))}  ${oneLine(typeof value === "string" ? value : toJson(value))}`,
  );
  return [`${style.bold(task.name)}: ${colour(word)}`, ...lines].join("\n");
}

/** The table, and below it the latest evidence. */
export async function renderRuns(runs: RunJson[], zone: Zone, style: Style): Promise<string> {
  const hasAgent = runs.some(({ l2_status }) => l2_status !== null);
  const rows = runs.map((run): Cell[] => [
    formatLocal(run.started_at, zone),
    run.action ? "on_fail" : [run.status, (text) => paint(style, run.status, text)],
    formatDuration(run.ended_at - run.started_at, 1),
    ...(hasAgent ? [describeCall(run)] : []),
    `${run.trigger_source === "Wake" ? `(woken${run.reason ? `: ${run.reason}` : ""}) ` : ""}${run.error ?? run.message}`,
  ]);
  const head = ["STARTED", "STATE", "TOOK", ...(hasAgent ? ["AGENT"] : []), "DETAIL"];
  const table = (await renderTable(head, rows, style)) + besideSilence(runs, zone);
  const latest = runs.findLast(({ evidence }) => evidence);
  if (!latest?.evidence) return table;
  return `${table}\n\nThe ${latest.action ? "attempt" : "run"} at ${formatLocal(latest.started_at, zone)} saw:\n${renderEvidence(latest.evidence)}`;
}

export function describePace({ interval_ms, options }: Task): string {
  if (interval_ms === null) return options.at ? `once, at ${options.at}` : `at ${options.schedule}`;
  return interval_ms === 0 ? "every run" : `every ${formatDuration(interval_ms)}`;
}

function stateCell({ enabled, state: { health, last_status } }: Task, style: Style): Exclude<Cell, string> {
  if (!enabled) return ["off", style.dim];
  if (last_status === null) return ["new", String];
  if (health === "maintenance" || health === "unknown") return [health, style.dim];
  const status = health === "ok" ? last_status : health;
  return [status, (text) => paint(style, status, text)];
}

function describeLast({ state: { last_probe_at_ms: at } }: Task, now: number): string {
  return at === null ? "" : formatAge(now - at);
}

function describeNext({ state: { next_due_ms: at } }: Task, now: number): string {
  if (at === null) return "";
  return at - now < 1000 ? "due" : formatAge(now - at);
}

/** What the agent said beside HEARTBEAT_OK was sent to nobody, so it is shown whole. */
function besideSilence(runs: RunJson[], zone: Zone): string {
  const lines = runs.flatMap(({ l2_status, reply, started_at }) =>
    l2_status === "Silent" && reply ? `\n${formatLocal(started_at, zone)}  ${oneLine(reply)}` : [],
  );
  return lines.length > 0 ? `\n\nSaid beside HEARTBEAT_OK, and not sent:${lines.join("")}` : "";
}

function describeCall({ l2_status, tokens, cost_usd }: RunJson): string {
  const outcome = l2_status?.replace(/\B(?=[A-Z])/, " ").toLowerCase();
  return [outcome, tokens && `${tokens} tokens`, cost_usd && `$${cost_usd.toFixed(4)}`].filter(Boolean).join(", ");
}
