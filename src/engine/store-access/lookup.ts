/** From a name or an id that someone typed to what it means. */

import type { Check, FullConfig } from "../../config/model.ts";
import { SELF } from "../../core/model/config.ts";
import { readOldDeleted } from "../../store/migrations/deleted.ts";
import { listRecords, readRecord } from "../../store/records.ts";
import { globMatcher } from "../../system/globs.ts";
import { InputError } from "../../text/errors.ts";
import { groupBy } from "../../text/group.ts";
import { isGlob } from "../../text/patterns.ts";
import { didYouMean } from "../../text/text.ts";
import type { StoreSnapshot } from "./snapshot.ts";

export interface Found {
  id: string;
  name: string;
}

export class NotFoundError extends InputError {
  readonly wanted: string;

  constructor(what: string, wanted: string, known: Iterable<string>, message?: string) {
    super(message ?? `there is no ${what} named ${JSON.stringify(wanted)}.${didYouMean(wanted, known)}`);
    this.wanted = wanted;
  }
}

/** A command may look up thousands of names. */
const indexes = new WeakMap<FullConfig["checks"], Record<"byId" | "byName", Map<string, Check[]>>>();

export function checkNamed({ checks }: FullConfig, wanted: string): Check | undefined {
  const index = indexes.get(checks) ?? {
    byId: groupBy([...checks.values()], ({ id, configId = id }) => configId),
    byName: groupBy([...checks.values()], ({ name }) => name.toLowerCase()),
  };
  indexes.set(checks, index);
  return (index.byId.get(wanted) ?? index.byName.get(wanted.toLowerCase()))?.[0] ?? checks.get(wanted);
}

export function findCheck(config: FullConfig, wanted: string, dir?: string): Check {
  const check = checkNamed(config, wanted);
  if (check) return check;
  const name = JSON.stringify(wanted);
  const refuse = (why: string): Error => new NotFoundError("check", wanted, [], why);
  // Only the services of a hub's hosts have a slash in their names.
  if (/^[^/]+\/[^/]+$/.test(wanted))
    throw refuse(`there is no check named ${name} here: for a host's check, run the command on that host`);
  const isRecorded = dir !== undefined && wanted !== SELF && listRecords(dir).includes(wanted);
  if (config.jobs.has(wanted) || (isRecorded && readRecord(dir, wanted).record?.kind !== "check"))
    throw refuse(`${name} is a job, not a check: "heartbeat explain" and "heartbeat runs" show it`);
  throw new NotFoundError("check", wanted, checkNames(config));
}

const checkNames = ({ checks }: FullConfig): string[] => [...checks.values()].map(({ name }) => name);

/** A check, a job, or heartbeat itself. */
export function findService({ config, state, dir }: StoreSnapshot, wanted: string): Found & { check?: Check } {
  const check = checkNamed(config, wanted);
  if (check) return { id: check.id, name: check.name, check };
  const isIt = ({ id, name, unwatchedSince }: Found & { unwatchedSince?: number }): boolean =>
    unwatchedSince === undefined && (id === wanted || name === wanted);
  const byId = state.services.get(wanted);
  const known = byId && isIt(byId) ? byId : [...state.services.values()].find(isIt);
  if (known) return { id: known.id, name: known.name };
  const names = [SELF, ...config.jobs.keys(), ...listRecords(dir)];
  if (names.includes(wanted)) return { id: wanted, name: wanted };
  throw new NotFoundError("check or service", wanted, [...names, ...checkNames(config)]);
}

/** One that is no longer there, by its id or its last name. Of several that had one name, the last to go. */
export function findFormer({ state, dir }: StoreSnapshot, wanted: string): Found | undefined {
  const gone = [...state.services.values()]
    .filter(({ check, unwatchedSince }) => !check && unwatchedSince !== undefined)
    .sort((a, b) => (a.unwatchedSince ?? 0) - (b.unwatchedSince ?? 0));
  const isWanted = ({ id, name }: Found): boolean => id === wanted || name.toLowerCase() === wanted.toLowerCase();
  return gone.findLast(isWanted) ?? readOldDeleted(dir).findLast(isWanted);
}

/** By name, id or glob; a host's name stands for its services too. Each once, however often it is named. */
export function findServices(snapshot: StoreSnapshot, wanted: string[]): Found[] {
  const found = wanted.flatMap((word) => {
    if (isPattern(snapshot, word)) return matching(word, everyService(snapshot), "check or service");
    const one = findService(snapshot, word);
    return one.id.endsWith("/") ? everyService(snapshot).filter(({ id }) => id.startsWith(one.id)) : [one];
  });
  return [...new Map(found.map((service) => [service.id, service])).values()];
}

/** By name, id or glob. */
export function findChecks(config: FullConfig, wanted: string[], dir?: string): Check[] {
  return wanted.flatMap((word) =>
    isGlob(word) && !checkNamed(config, word)
      ? matching(word, [...config.checks.values()], "check")
      : [findCheck(config, word, dir)],
  );
}

/** A name may have * or [ in it, and then means itself. */
export function isPattern(snapshot: StoreSnapshot, word: string): boolean {
  return isGlob(word) && !everyService(snapshot).some(({ id, name }) => id === word || name === word);
}

function matching<T extends { name: string }>(glob: string, all: T[], what: string): T[] {
  const matches = globMatcher(glob.toLowerCase());
  const found = all.filter(({ name }) => matches(name.toLowerCase()));
  if (found.length === 0) throw new NotFoundError(what, glob, [], `no ${what} matches ${JSON.stringify(glob)}`);
  return found;
}

function everyService({ config, state, dir }: StoreSnapshot): Found[] {
  const recorded = [SELF, ...config.jobs.keys(), ...listRecords(dir)].map((name) => ({ id: name, name }));
  const watched = [...state.services.values()].filter(({ unwatchedSince }) => unwatchedSince === undefined);
  const all = [...recorded, ...watched, ...config.checks.values()];
  return [...new Map(all.map(({ id, name }) => [name, { id, name }])).values()];
}
