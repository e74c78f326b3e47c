/**
 * Which stored service each check of the config is. All that is stored goes by that service's id.
 * A service belongs to one config: the same keys in another file may well look at something else.
 */

import { groupBy } from "../../text/group.ts";
import { fingerprint } from "../../text/text.ts";
import { DAY } from "../../time/duration.ts";
import type { CheckConfig } from "../model/config.ts";
import { type Alias, recordNameOf, type Service } from "../model/service.ts";
import type { DeepReadonly, Snapshot, Transaction } from "../model/snapshot.ts";

type Stored = Alias & DeepReadonly<Pick<Service, "check" | "formerCheck">>;

/** What the state does not show. */
export interface Surroundings {
  /** The file exists, and is not this config. One that is gone has been moved, and its services are this config's. */
  isOtherConfig(path: string): boolean;
  isJob(name: string): boolean;
  /** They outlast the state. */
  aliases: Alias[];
}

/** By its id in the config, each check that is stored under another id, or whose record has another name. */
export function storedIdentities(
  { config, state }: Pick<Snapshot, "config" | "state">,
  around: Surroundings,
): Map<string, Pick<Alias, "id" | "recordName">> {
  const stored: Stored[] = [...state.services.values(), ...around.aliases.filter(({ id }) => !state.services.has(id))];
  const known = new Map<string, Stored>();
  const [takenIds, takenRecords] = [new Set<string>(), new Set<string>()];
  const rank = (service: Stored): number => (service.configPath === config.path ? 2 : 0) + (service.check ? 1 : 0);
  for (const service of stored) {
    const { id, configId = id, configPath } = service;
    if (configPath === undefined) continue;
    takenIds.add(id);
    if (around.isOtherConfig(configPath)) {
      if (service.check ?? service.formerCheck) takenRecords.add(recordNameOf(service).toLowerCase());
      continue;
    }
    // A job that has taken the name which a check once had needs it as its id.
    if (configId !== id && around.isJob(id)) continue;
    const rival = known.get(configId);
    if (!rival || rank(service) > rank(rival)) known.set(configId, service);
  }
  const added = [...config.checks.values()].filter(({ id }) => !known.get(id)?.check);
  const removed = [...known].flatMap(([id, service]) =>
    (service.check ?? service.formerCheck) && !config.checks.has(id) ? service : [],
  );
  const identities = new Map<string, Pick<Alias, "id" | "recordName">>();
  for (const check of config.checks.values()) {
    // A check that is back under its own name has its own past.
    const candidates = known.has(check.id) ? removed.filter((service) => service.check) : removed;
    const renamed = candidates.length > 0 && added.includes(check) ? renamedFrom(check, added, candidates) : undefined;
    const service = renamed ?? known.get(check.id);
    const id = service?.id ?? freeName(check.id, (id) => takenIds.has(id));
    const record =
      (service?.name === check.name && service.recordName) ||
      freeName(check.name, (name) => takenRecords.has(name.toLowerCase()));
    const recordName = record === check.name ? undefined : record;
    if (id !== check.id || recordName) identities.set(check.id, { id, recordName });
  }
  return identities;

  function freeName(wanted: string, isTaken: (name: string) => boolean): string {
    let name = wanted;
    while (isTaken(name)) name = `${wanted}~${fingerprint(config.path + name)}`;
    return name;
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

/**
 * A config that is gone and has had no result for a day has left its checks behind, as when it was copied and then
 * deleted. They become this config's, which ends their incidents as it would for any check that was removed.
 */
export function adoptLeftovers({ config, state, now }: Transaction, isGone: (path: string) => boolean): void {
  if (config.suspended) return;
  const foreign = [...state.services.values()].filter(({ id, check }) => check && !config.checks.has(id));
  for (const [path, services] of groupBy(foreign, ({ configPath = config.path }) => configPath)) {
    const isIdle = services.every(({ resultAt, watchedSince }) => now - (resultAt ?? watchedSince) > DAY);
    if (isIdle && isGone(path)) for (const service of services) service.configPath = config.path;
  }
}

/** The aliases as they now stand. One whose service the state does not know is left for its config's next run. */
export function currentAliases({ services }: Snapshot["state"], before: Alias[]): Alias[] {
  const present = [...services.values()].filter(({ configId, recordName }) => configId ?? recordName);
  return [...before.filter(({ id }) => !services.has(id)), ...present].map(
    ({ id, name, configPath, configId, recordName }) => ({ id, name, configPath, configId, recordName }),
  );
}
