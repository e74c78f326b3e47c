/** Warnings about an agent, and about the keys with which a check or a job calls one. */
import { existsSync } from "node:fs";
import { isSandboxed } from "../agents/launch.ts";
import { type Agent, isGivenTools } from "../agents/runner.ts";
import { resolvePath } from "../system/files.ts";
import { type AgentCalls, mayCall } from "./agent-calls.ts";
import type { Check, JobEntry } from "./model.ts";

const NEVER_WOKEN = 'it has an "agent" but no "trigger", so the agent is never called';

export function aboutAgentOfCheck(check: Check): string[] {
  const { entry, isLimited, agent: use } = check;
  return [
    isLimited &&
      (entry.table.trigger ?? "always") !== "always" &&
      !check.waitsForChange &&
      'its "trigger" has no effect, since the check itself calls the agent',
    check.waitsForChange === true &&
      use?.context.length === 0 &&
      use.include.length === 0 &&
      'it waits for a change, but has no "context" or "include" that could change',
    "grace" in entry.table &&
      check.grace === undefined &&
      'its "grace" has no effect: it only applies to calls to an agent',
    Boolean(entry.table.agent) && !isLimited && !mayCall(check) && NEVER_WOKEN,
    use?.agent.runner.needsModel === true &&
      use.model === undefined &&
      mayCall(check) &&
      `neither it nor agent "${use.agent.id}" has a "model", and most servers refuse a call without one`,
    ...aboutAgentKeys(check),
  ].filter((warning) => warning !== false);
}

export function aboutAgentOfJob(job: JobEntry): string[] {
  return [...(job.agent && !job.trigger ? [NEVER_WOKEN] : []), ...aboutAgentKeys(job)];
}

function aboutAgentKeys({ entry, agent: use }: Check | JobEntry): string[] {
  if (!use) {
    const idle = ["prompt", "context", "include", "instructions", "max_calls_per_day"].filter(
      (key) => key in entry.table,
    );
    return idle.map((key) => `it has "${key}" but no "agent", so that has no effect`);
  }
  return (["include", "instructions"] as const).flatMap((key) =>
    missingFiles(use[key], use.agent).map((path) => `the file ${path} in its "${key}" does not exist`),
  );
}

export function aboutAgent({ agent, scheduled, steady }: AgentCalls): string[] {
  const { id, maxCallsPerDay } = agent;
  return [
    !existsSync(agent.workspace) && `the workspace of agent "${id}", ${agent.workspace}, does not exist`,
    steady > maxCallsPerDay &&
      `the schedules can call agent "${id}" ${scheduled} times a day, which is over its cap of ${maxCallsPerDay}`,
    ...aboutCaps(agent),
    isGivenTools(agent) &&
      !isSandboxed(agent) &&
      `agent "${id}" has tools and no sandbox, so it can ${describeReach(agent)}: ${agent.sandbox === false ? "" : "install bwrap, and "}set sandbox = true`,
    ...missingFiles(agent.instructions, agent).map(
      (path) => `the file ${path} in the "instructions" of agent "${id}" does not exist`,
    ),
  ].filter((warning) => warning !== false);
}

function describeReach(agent: Agent): string {
  const onlyReads =
    !isGivenTools({ ...agent, tools: [] }) &&
    agent.tools.every((tool) => /^(Read|Glob|Grep|Web(Search|Fetch))\b/.test(tool));
  return onlyReads ? "read what you can, such as your secrets" : "write the config, which holds commands";
}

function missingFiles(files: string[], { workspace }: Agent): string[] {
  return files.map((file) => resolvePath(file, workspace)).filter((path) => !existsSync(path));
}

function aboutCaps({ id, runner: { type, reports = [] }, maxTokensPerDay, maxCostPerDay }: Agent): string[] {
  const caps = [
    { key: "max_tokens_per_day", cap: maxTokensPerDay, usage: "tokens" },
    { key: "max_cost_per_day", cap: maxCostPerDay, usage: "cost" },
  ] as const;
  const lacking = reports.length === 0 ? "neither tokens nor cost" : undefined;
  return caps
    .filter(({ cap, usage }) => cap !== undefined && !reports.includes(usage))
    .map(
      ({ key, usage }) =>
        `"${key}" of agent "${id}" is never reached: the type ${type} reports ${lacking ?? `no ${usage}`}`,
    );
}
