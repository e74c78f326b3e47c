import { existsSync } from "node:fs";
import type { Check, FullConfig, JobEntry } from "../../config/model.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import { storedIds } from "../../core/services/identity.ts";
import type { Store } from "../../store/store.ts";

/** The config, with each check under the id by which the state knows it. */
export function withStoredIds(
  config: FullConfig,
  state: Snapshot["state"],
  store: Pick<Store, "readRecord">,
): FullConfig {
  const isJob = (name: string): boolean =>
    config.jobs.has(name) || (store.readRecord(name).record?.kind ?? "check") !== "check";
  const ids = storedIds({ config, state }, { configExists: existsSync, isJob });
  if (ids.size === 0) return config;
  const stored = (id: string): string => ids.get(id) ?? id;
  const follow = <T extends Check | JobEntry>(one: T): T => ({
    ...one,
    policy: {
      ...one.policy,
      dependsOn: one.policy.dependsOn.map(stored),
      urgentDependents: one.policy.urgentDependents?.map(stored),
    },
    agent: one.agent && { ...one.agent, context: one.agent.context.map(stored) },
  });
  const checks = [...config.checks].map(([id, check]) => ({
    ...follow(check),
    id: stored(id),
    configId: ids.has(id) ? id : check.configId,
  }));
  return {
    ...config,
    checks: new Map(checks.map((check) => [check.id, check])),
    jobs: new Map([...config.jobs].map(([name, job]) => [name, follow(job)])),
  };
}
