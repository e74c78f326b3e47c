/** From the params of `create` and `update` to the keys of a check. */
import * as v from "valibot";
import { CADENCE_KEYS } from "../config/checks.ts";
import { FIELD_KEYS, type FoundCheck, isProbeKey, toTask } from "../engine/report/tasks.ts";
import { fromTriggerCondition } from "../output/task-json.ts";
import { described, type Field, flag, optional, text, type Values } from "../schema/fields.ts";
import { InputError } from "../text/errors.ts";
import { isTable, type Table } from "../text/json.ts";
import { formatDuration, MAX_DURATION } from "../time/duration.ts";

function keyTable(description: string): Field<Table> {
  const message = "must be an object";
  const [table, notAList] = [v.record(v.string(), v.unknown(), message), v.custom<Table>(isTable, message)];
  const schema = v.lazy((input) => (Array.isArray(input) ? notAList : table));
  return described(schema, description);
}

export function wholeNumber(description: string, min: number): Field<number> {
  const max = MAX_DURATION;
  const message = `must be a whole number from ${min} to ${max}`;
  const inRange = v.pipe(v.number(message), v.integer(message), v.minValue(min, message), v.maxValue(max, message));
  return described(inRange, description);
}

const TRIGGER_TYPES = ["Always", "NonEmpty", "Changed", "GreaterThan", "Contains"];

const triggerCondition = v.pipe(
  v.union(
    [v.string(), v.object({ type: v.picklist(TRIGGER_TYPES), value: v.nullish(v.union([v.string(), v.number()])) })],
    `must be text, or an object whose type is one of ${TRIGGER_TYPES.join(", ")}`,
  ),
  v.description(
    'When the value goes to the agent, or out as news: Always (the default with an agent), NonEmpty, Changed, "failed", or a ' +
      'condition such as "> 5". With null it never does, and the check only alerts when it fails.',
  ),
);

const PROBE_PARAMS = {
  tool_name: text("The type of check, such as url-health or shell-command."),
  tool_params: v.nullish(keyTable("That type's keys, as in the config, and timeout.")),
  trigger_condition: v.nullish(triggerCondition),
};

export const TASK_PARAMS = {
  name: optional(text("The check's name.")),
  interval_ms: v.nullish(wholeNumber("Milliseconds between runs of the check; 0 is every run of heartbeat.", 0)),
  interval: v.nullish(text('The same as a duration, such as "5m". Bare digits are milliseconds.')),
  probe: optional(v.strictObject(PROBE_PARAMS, "must be an object")),
  ...PROBE_PARAMS,
  tool_name: optional(PROBE_PARAMS.tool_name),
  agent_id: v.nullish(text("The agent that the trigger wakes. Default: main. With null, none.")),
  enabled: optional(flag("Whether it runs.")),
  options: optional(keyTable("Other keys of a check, such as schedule, at, fail_after or prompt. null removes one.")),
};

type TaskParams = Values<typeof TASK_PARAMS>;

export function keysOfNewTask(params: TaskParams): Table {
  const { name, agent_id = "main", enabled } = params;
  const keys: Table = { name, ...probeKeys(params, "Always"), ...paceKeys(params), ...otherKeys(params.options) };
  if (keys.type === undefined) throw new InputError('"probe" is missing, or its "tool_name"');
  if (CADENCE_KEYS.every((pace) => keys[pace] === undefined))
    throw new InputError('"interval_ms" or "interval" is missing');
  return { ...keys, agent: agent_id ?? false, enabled };
}

/** What comes back as `get` gave it is left as it is written, so that it goes on following `[defaults]`. */
export function changesToTask(params: TaskParams, found: FoundCheck): Table {
  const { check } = found;
  const task = toTask(found);
  const { name, agent_id = task.agent_id, enabled = task.enabled } = params;
  // A plain check must not start to send every result as news because its URL was changed.
  const probe = probeKeys(params, check.trigger && "Always");
  const isReplaced = "type" in probe || params.tool_params !== undefined;
  const replaced = Object.keys(check.entry.table).filter((key) => isReplaced && isProbeKey(check, key));
  const pace = paceKeys(params);
  const isNewPace = Object.keys(pace).length > 0 && params.interval_ms !== task.interval_ms;
  const isOldPace = ([key, value]: [string, unknown]): boolean =>
    (key === "schedule" || key === "at") && value === task.options[key];
  return {
    ...Object.fromEntries(replaced.map((key) => [key, undefined])),
    ...probe,
    ...(isNewPace && pace),
    ...otherKeys(Object.fromEntries(Object.entries(params.options ?? {}).filter((option) => !isOldPace(option)))),
    ...(name !== undefined && { name }),
    ...(agent_id !== task.agent_id && { agent: agent_id ?? false }),
    ...(enabled !== task.enabled && { enabled }),
  };
}

/** With a `tool_name` they are a whole probe. Without one, `update` changes just the part that is given. */
function probeKeys({ probe, ...params }: TaskParams, defaultTrigger: string | undefined): Table {
  if (probe && Object.keys(PROBE_PARAMS).some((key) => key in params))
    throw new InputError('give either "probe" or its fields at the top level, not both');
  const { tool_name: type, tool_params, trigger_condition = type && defaultTrigger } = probe ?? params;
  return {
    ...(type !== undefined && { type }),
    ...otherKeys(tool_params),
    ...(trigger_condition !== undefined && {
      trigger: trigger_condition === null ? undefined : fromTriggerCondition(trigger_condition),
    }),
  };
}

function paceKeys({ interval, interval_ms }: TaskParams): Table {
  if (typeof interval === "string" && typeof interval_ms === "number")
    throw new InputError('give either "interval_ms" or "interval", not both');
  const pace = interval ?? interval_ms;
  if (pace === undefined || pace === null) return {};
  if (typeof pace === "string" && !/^\s*\d+\s*$/.test(pace)) return { every: pace };
  // In the config an `every` of zero turns the check off.
  return Number(pace) === 0 ? { interval_minutes: 0 } : { every: formatDuration(Number(pace), Infinity) };
}

function otherKeys(table: Table | null | undefined): Table {
  const entries = Object.entries(table ?? {});
  const misplaced = entries.find(([key]) => FIELD_KEYS.includes(key));
  if (misplaced) throw new InputError(`"${misplaced[0]}" belongs to the task, not in "tool_params" or "options"`);
  return Object.fromEntries(entries.map(([key, value]) => [key, value ?? undefined]));
}
