/** Checks as programs see them. The RPC calls one a task. */

import { whereIs } from "../../config/document.ts";
import { isManaged } from "../../config/drop-in.ts";
import { type Loaded, loadConfig, type Paths } from "../../config/load.ts";
import type { Check } from "../../config/model.ts";
import { isSecretName, secretsIn } from "../../config/secrets.ts";
import { namedConfig } from "../../config/sources.ts";
import { spellingsOf } from "../../config/spellings.ts";
import { hasVariable } from "../../config/variables.ts";
import { warningsAbout } from "../../config/warnings.ts";
import { isTimed } from "../../core/model/config.ts";
import { errorOf } from "../../core/model/run.ts";
import { healthOf } from "../../core/report/health.ts";
import { isEnabled, isSpent, nextDue } from "../../core/schedule/due.ts";
import { type Task, toTriggerCondition } from "../../output/task-json.ts";
import { resultsReader } from "../../store/runs.ts";
import { REDACTED, type Redact, redactor } from "../../system/redact.ts";
import type { Fault } from "../../text/faults.ts";
import { isTable, type Table } from "../../text/json.ts";
import { findCheck } from "../store-access/lookup.ts";
import { type StoreSnapshot, takeSnapshot } from "../store-access/snapshot.ts";
import { classifyCheck } from "./classify-records.ts";

export interface FoundCheck {
  snapshot: StoreSnapshot;
  check: Check;
}

/** The keys that a task has fields of its own for. */
export const FIELD_KEYS = ["id", "name", "type", "enabled", "agent", "trigger", ...spellingsOf("every")];

/** While the config is broken, these are the checks that runs go on with, and `warning` says what is wrong. */
export function listTasks(paths: Paths): { snapshot: StoreSnapshot; tasks: Task[]; warning?: Fault[] } {
  const { snapshot, warning } = openChecks(paths);
  const checks = [...snapshot.config.checks.values()].filter((check) => !isSpent(snapshot, check));
  return { snapshot, warning, tasks: checks.map((check) => toTask({ snapshot, check })) };
}

export function getCheck(paths: Paths, wanted: string): FoundCheck & { warning?: Fault[] } {
  const { snapshot, warning } = openChecks(paths);
  return { snapshot, warning, check: findCheck(snapshot.config, wanted, snapshot.dir) };
}

function openChecks(paths: Paths): { snapshot: StoreSnapshot; warning?: Fault[] } {
  const loaded = loadConfig(paths);
  assertReadable(paths, loaded);
  return {
    snapshot: takeSnapshot(paths, loaded.config),
    warning: loaded.loadStatus === "stale" ? loaded.error.faults : undefined,
  };
}

/** "There is no such check" must not be the answer where the truth is that the config cannot be read. */
export function assertReadable(paths: Paths, { loadStatus, error }: Loaded): void {
  if (loadStatus === "broken" || loadStatus === "gone" || (loadStatus === "missing" && namedConfig(paths.config)))
    throw error;
}

/** For a check that has just been made or changed. `warning` is what `validate` would say of it, one a line. */
export function toChangedTask(found: FoundCheck): { task: Task; warning?: string } {
  const { snapshot, check } = found;
  return { task: toTask(found), warning: warningsAbout(snapshot.config, check, snapshot.now).join("\n") || undefined };
}

export function toTask({ snapshot, check }: FoundCheck): Task {
  const { redact, path } = snapshot.config;
  const written = Object.entries(check.entry.table).filter(([key]) => !FIELD_KEYS.includes(key));
  const shown = (keep: (key: string) => boolean): Table =>
    Object.fromEntries(written.filter(([key]) => keep(key)).map(([key, value]) => [key, hide(key, value, redact)]));
  const trigger = hasVariable(`${check.entry.table.trigger}`)
    ? `${check.entry.table.trigger}`
    : toTriggerCondition(check.trigger, redact);
  return {
    id: check.id,
    name: check.name,
    agent_id: check.agent?.agent.id ?? null,
    enabled: isEnabled(snapshot, check),
    interval_ms: isTimed(check) ? null : check.every,
    probe: {
      tool_name: check.type.type,
      tool_params: shown((key) => isProbeKey(check, key)),
      trigger_condition: trigger,
    },
    options: { ...(check.schedule && { schedule: check.schedule }), ...shown((key) => !isProbeKey(check, key)) },
    source: whereIs(check.entry),
    editable: isManaged(check, path),
    state: stateOfTask(snapshot, check),
  };
}

export function isProbeKey({ type }: Check, key: string): boolean {
  return key === "timeout" || Object.hasOwn(type.keys, key);
}

function stateOfTask(snapshot: StoreSnapshot, check: Check): Task["state"] {
  const service = snapshot.state.services.get(check.id);
  const { streak, check: own } = service ?? {};
  const last = own?.last;
  const failures = last?.status === "failed" ? (streak?.count ?? 1) : 0;
  // A call counts as an error from its start, in case it never ends.
  const agentErrors = (own?.backoff?.errors ?? 0) - (own?.backoff && own.claim?.call ? 1 : 0);
  const agentError = agentErrors > 0 ? resultsReader(snapshot.dir)(check.id, 1).map(errorOf)[0] : undefined;
  const next = own?.wake ? snapshot.now : nextDue(snapshot, check);
  return {
    health: healthOf(snapshot, check.id, classifyCheck(snapshot, check), service),
    next_due_ms: isEnabled(snapshot, check) && Number.isFinite(next) ? next : null,
    last_probe_at_ms: last?.at ?? null,
    last_probe_result: last ? (last.value ?? last.message) : null,
    last_status: last?.status ?? null,
    consecutive_errors: Math.max(failures, agentErrors),
    last_error: (failures > 0 ? last?.message : agentError) ?? null,
  };
}

/** The config's own redaction knows neither very short secrets, nor those beside a variable that is not set. */
function hide(key: string, value: unknown, redact: Redact): unknown {
  if (Array.isArray(value)) return value.map((item) => hide(key, item, redact));
  if (isTable(value))
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, hide(name, item, redact)]));
  if (isSecretName(key) && !hasVariable(`${value}`)) return REDACTED;
  if (typeof value !== "string") return typeof value === "bigint" ? `${value}` : value;
  const literal = hasVariable(value) ? secretsIn("", value.replace(/\$\{\w+\}/g, "0"), false) : [];
  return redact(literal.length > 0 ? redactor(literal)(value) : value);
}
