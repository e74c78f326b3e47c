/** `create` as a tool. Aleph's defaults send every result to an agent, which a model that adds a check does not expect. */
import * as v from "valibot";
import { CHECK_TYPES } from "../checks/index.ts";
import { DEFAULT_AGENT } from "../config/agents.ts";
import { text, type Values } from "../schema/fields.ts";
import type { Tool } from "./method.ts";
import { ALEPH_DEFAULTS } from "./task-methods.ts";
import type { TASK_PARAMS } from "./task-params.ts";

type Params = Values<typeof TASK_PARAMS>;

const DEFAULTS =
  "By default it alerts on failure and calls no agent. With agent_id, or a prompt in options, each result goes to " +
  "an agent, which may cost money; trigger_condition limits that.";

export function withoutDefaultAgent(create: Tool): Tool {
  return {
    ...create,
    description: create.description.replace(ALEPH_DEFAULTS, DEFAULTS),
    params: { ...create.params, agent_id: v.nullish(text("The agent that the trigger wakes. Default: none.")) },
    call: (params, paths) => create.call(withDefaults(params as Params), paths),
  };
}

function withDefaults(params: Params): Params {
  const probe = params.probe ?? params;
  const type = CHECK_TYPES.find(({ type }) => type === probe.tool_name);
  const keys = { ...probe.tool_params, ...params.options };
  const { agent_id = type?.callsAgent || keys.prompt ? DEFAULT_AGENT : null } = params;
  // A type that makes news hands that to its agent, and needs no call when there is none.
  const needsTrigger = agent_id !== null && !type?.makesNews?.(keys);
  if (needsTrigger || probe.trigger_condition !== undefined) return { ...params, agent_id };
  const none = { trigger_condition: null };
  return { ...params, agent_id, ...(params.probe ? { probe: { ...params.probe, ...none } } : none) };
}
