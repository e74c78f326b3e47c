import type { Agent } from "../agents/runner.ts";
import { mostProbesADay } from "../core/schedule/probes-a-day.ts";
import type { AgentUse, Check, FullConfig } from "./model.ts";
import { agentsOf, enabledChecks } from "./model.ts";

export interface AgentCalls {
  agent: Agent;
  /** The most calls a day that the schedules of its checks ask for. */
  scheduled: number;
  /** The part of that which needs no event, such as a mail or a meeting. */
  steady: number;
  /** The most that are made, with the cap. */
  most: number;
}

/** The check or the `[[services]]` entry with this id. */
export function watchedBy({ checks, jobs }: FullConfig, id: string): { agent?: AgentUse; target?: string } | undefined {
  return checks.get(id) ?? jobs.get(id);
}

/** For each agent that a check or a service uses. */
export function mostAgentCalls(config: FullConfig, now: number): AgentCalls[] {
  return [...config.agents.values()].flatMap((agent) => {
    const checks = enabledChecks(config).filter((check) => agentsOf(check.agent).includes(agent) && mayCall(check));
    // No schedule says how often something fails.
    const explained = [...checks, ...config.jobs.values()].filter(
      ({ trigger, agent: use }) => trigger === "failed" && agentsOf(use).includes(agent),
    );
    const capOf = ({ agent: use }: { agent?: AgentUse }): number => use?.maxCallsPerDay ?? Infinity;
    const callsOf = (some: Check[]): number =>
      some.reduce((sum, one) => sum + Math.min(mostProbesADay(config, one, now, timeBetweenCalls(one)), capOf(one)), 0);
    const paced = checks.filter(({ trigger }) => trigger !== "failed");
    const scheduled = callsOf(paced);
    const steady = callsOf(
      paced.filter(
        (one) => one.agent?.agent === agent && (one.trigger !== undefined || (one.isLimited && !one.waitsForChange)),
      ),
    );
    const most = Math.min(
      explained.reduce((sum, one) => sum + capOf(one), scheduled),
      agent.maxCallsPerDay,
    );
    return checks.length + explained.length > 0 ? [{ agent, scheduled, steady, most }] : [];
  });
}

export function mayCall(check: Check): boolean {
  return check.isLimited ? timeBetweenCalls(check) < Infinity : makesNews(check);
}

export function makesNews({ trigger, type, keys }: Check): boolean {
  return trigger !== undefined || type.makesNews?.(keys) === true;
}

export function usedAgents(config: FullConfig, now: number): Agent[] {
  return mostAgentCalls(config, now).map(({ agent }) => agent);
}

/** An unusable check may lack some of its keys, so its type is not asked. */
function timeBetweenCalls({ type, keys, unusable }: Check): number {
  return unusable ? 0 : (type.timeBetweenCalls?.(keys) ?? 0);
}
