import { realpathSync, statSync } from "node:fs";
import { dirname } from "node:path";
import type { Check, FullConfig, JobEntry } from "../../config/model.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import { currentAliases, storedIdentities } from "../../core/services/identity.ts";
import type { Store } from "../../store/store.ts";

/** The config, with each check under the id by which the state knows it. */
export function withStoredIds(
  config: FullConfig,
  state: Snapshot["state"],
  store: Pick<Store, "readRecord" | "aliases">,
): FullConfig {
  const isJob = (name: string): boolean =>
    config.jobs.has(name) || (store.readRecord(name).record?.kind ?? "check") !== "check";
  const others = new Map([[config.path, false]]);
  const isOtherConfig = (path: string): boolean => {
    if (!others.has(path)) others.set(path, !isGone(path) && placeOf(path) !== placeOf(config.path));
    return others.get(path) === true;
  };
  const aliases = store.aliases?.read() ?? [];
  const identities = storedIdentities({ config, state }, { isOtherConfig, isJob, aliases });
  if (identities.size === 0) return config;
  const stored = (id: string): string => identities.get(id)?.id ?? id;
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
    ...identities.get(id),
    configId: stored(id) === id ? check.configId : id,
  }));
  return {
    ...config,
    checks: new Map(checks.map((check) => [check.id, check])),
    jobs: new Map([...config.jobs].map(([name, job]) => [name, follow(job)])),
  };
}

/** A file that cannot be looked at may well be there. */
export function isGone(config: string): boolean {
  try {
    return statSync(config, { throwIfNoEntry: false }) === undefined;
  } catch {
    return false;
  }
}

/** Two paths are one config if they lead to the same file, and its relative paths start in the same folder. */
function placeOf(config: string): string {
  try {
    return `${realpathSync(dirname(config))}\0${realpathSync(config)}`;
  } catch {
    return config;
  }
}

export function keepAliases({ aliases }: Store, state: Snapshot["state"]): void {
  if (!aliases) return;
  const before = aliases.read();
  const current = currentAliases(state, before);
  if (JSON.stringify(current) !== JSON.stringify(before)) aliases.write(current);
}
