/** Which stored service each check of the config is. All that is stored goes by that service's id. */

import { fingerprint } from "../../text/text.ts";
import type { CheckConfig } from "../model/config.ts";
import type { Service } from "../model/service.ts";
import type { DeepReadonly, Snapshot } from "../model/snapshot.ts";

type Stored = DeepReadonly<Service>;

/** What the state does not show. */
export interface Surroundings {
  configExists(path: string): boolean;
  isJob(name: string): boolean;
}

/** The stored id of each check that has another in the config. */
export function storedIds(
  { config, state }: Pick<Snapshot, "config" | "state">,
  around: Surroundings,
): Map<string, string> {
  const ids = new Map<string, string>();
  const known = new Map<string, Stored>();
  const rank = (service: Stored): number => (service.configPath === config.path ? 2 : 0) + (service.check ? 1 : 0);
  for (const service of state.services.values()) {
    const { id, configId = id, configPath } = service;
    // A config that is gone has been moved, and its services are this one's.
    if (configPath === undefined || (configPath !== config.path && around.configExists(configPath))) continue;
    // A job that has taken the name which a check once had needs it as its id.
    if (configId !== id && around.isJob(id)) continue;
    const rival = known.get(configId);
    if (!rival || rank(service) > rank(rival)) known.set(configId, service);
  }
  const added = [...config.checks.values()].filter(({ id }) => !known.get(id)?.check);
  const removed = [...known].flatMap(([id, service]) =>
    (service.check ?? service.formerCheck) && !config.checks.has(id) ? service : [],
  );
  for (const check of config.checks.values()) {
    // A check that is back under its own name has its own past.
    const candidates = known.has(check.id) ? removed.filter((service) => service.check) : removed;
    const renamed = candidates.length > 0 && added.includes(check) ? renamedFrom(check, added, candidates) : undefined;
    const id = (renamed ?? known.get(check.id))?.id ?? freeId(check);
    if (id !== check.id) ids.set(check.id, id);
  }
  return ids;

  function freeId(check: CheckConfig): string {
    let id = check.id;
    while (isTaken(state.services.get(id), check)) id = `${check.id}~${fingerprint(config.path + id)}`;
    return id;
  }

  /** Two configs share a service only where their checks look at the same thing. */
  function isTaken(service: Stored | undefined, { id, probeFingerprint }: CheckConfig): boolean {
    if (service?.configPath === undefined) return false;
    if (service.configPath === config.path || (service.configId ?? service.id) !== id) return true;
    return service.check?.fingerprint.endsWith(probeFingerprint) === false;
  }
}

/** A check is renamed when it is added, and the only one that is otherwise the same goes or has gone. */
function renamedFrom({ likeness }: CheckConfig, added: CheckConfig[], removed: Stored[]): Stored | undefined {
  const justRemoved = removed.filter(({ check }) => check?.fingerprint.endsWith(likeness));
  const absent = removed.filter(({ formerCheck }) => formerCheck?.fingerprint.endsWith(likeness));
  const alike = justRemoved.length > 0 ? justRemoved : absent;
  const isClear = alike.length === 1 && added.filter((check) => check.likeness === likeness).length === 1;
  return isClear ? alike[0] : undefined;
}
