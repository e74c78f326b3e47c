/** A check in the shape that the RPC, MCP and `--json` give it. */

import type { Status } from "../core/model/result.ts";
import type { Trigger } from "../core/model/trigger.ts";
import type { Health } from "../core/report/health.ts";
import type { Table } from "../text/json.ts";

export interface Task {
  id: string;
  name: string;
  agent_id: string | null;
  enabled: boolean;
  /** Zero is every run. `null` where `options` has a `schedule` or an `at`. */
  interval_ms: number | null;
  probe: { tool_name: string; tool_params: Table; trigger_condition: TriggerCondition | null };
  /** Its other keys, such as `fail_after`. */
  options: Table;
  /** "file:line". */
  source: string;
  /** Whether `update` and `delete` will touch that file. */
  editable: boolean;
  state: {
    health: Health;
    next_due_ms: number | null;
    last_probe_at_ms: number | null;
    last_probe_result: string | null;
    last_status: Status | null;
    consecutive_errors: number;
    last_error: string | null;
  };
}

/** What has no type of its own is a string, as in the config. */
type TriggerCondition = string | { type: string; value?: string | number | null };

const TYPE_OF = new Map([
  ["always", "Always"],
  ["non-empty", "NonEmpty"],
  ["changed", "Changed"],
]);

export function toTriggerCondition(
  trigger: Trigger | undefined,
  redact: (text: string) => string,
): TriggerCondition | null {
  if (trigger === undefined) return null;
  if (typeof trigger === "string") {
    const type = TYPE_OF.get(trigger);
    return type ? { type } : trigger;
  }
  if (trigger.operator === ">") return { type: "GreaterThan", value: trigger.number };
  return trigger.operator === "contains:" ? { type: "Contains", value: redact(trigger.operand) } : redact(trigger.text);
}

/** The config's `trigger` for it. What is wrong with that is for the config's rules to say. */
export function fromTriggerCondition(condition: TriggerCondition): string {
  const { type, value } = typeof condition === "string" ? { type: condition, value: "" } : condition;
  if (type === "GreaterThan") return `> ${value ?? ""}`;
  if (type === "Contains") return `contains:${value ?? ""}`;
  return [...TYPE_OF].find(([, name]) => name === type)?.[0] ?? type;
}
