/** The changes to checks that the commands, the RPC and MCP share. */

import { CADENCE_KEYS } from "../../config/checks.ts";
import { whereIs } from "../../config/document.ts";
import { formatDropIn, freeDropInPath, isManaged } from "../../config/drop-in.ts";
import type { Paths } from "../../config/load.ts";
import type { Check } from "../../config/model.ts";
import { spellingsOf } from "../../config/spellings.ts";
import { hasVariable } from "../../config/variables.ts";
import { isRemote, unknownSpans } from "../../core/hosts/rows.ts";
import { nameFault, SELF } from "../../core/model/config.ts";
import { logSpans } from "../../core/model/events.ts";
import { THRESHOLDS } from "../../core/model/record.ts";
import { recordNameOf } from "../../core/model/service.ts";
import { isEnabled } from "../../core/schedule/due.ts";
import { addWake } from "../../core/services/claims.ts";
import { enrol, serviceOf, unwatch } from "../../core/services/sync.ts";
import { removeHostReports, writeHubDeadline } from "../../store/host-reports.ts";
import { listRecords, readThresholds } from "../../store/records.ts";
import { REDACTED } from "../../system/redact.ts";
import { InputError } from "../../text/errors.ts";
import { type Table, toJson } from "../../text/json.ts";
import { parseRelative } from "../../time/when.ts";
import { formatLocal } from "../../time/zone.ts";
import { assertReadable, type FoundCheck } from "../report/tasks.ts";
import { excerpter, MESSAGE_LENGTH } from "../store-access/clean.ts";
import { checkNamed, type Found, findCheck, findFormer, findService } from "../store-access/lookup.ts";
import { followConfig, openSession, type StoreTransaction, storageAt, transact } from "../store-access/session.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import { editConfig } from "./edit-config.ts";

/** Keys that cannot stand together: to set one is to remove the others. */
const RIVALS: (readonly string[])[] = [CADENCE_KEYS, spellingsOf("channels")];

/** `keys` are those of a `[[checks]]` table. */
export function createCheck(paths: Paths, keys: Table): FoundCheck {
  const id = crypto.randomUUID();
  const name = readName(keys.name);
  const table = withChanges({ id, name }, keys);
  const snapshot = editConfig(paths, (tx) => {
    assertNameIsFree(tx, name, id);
    return { to: { path: freeDropInPath(tx.config.path, name, id), text: formatDropIn(withDate(tx, table)) } };
  });
  return { snapshot, check: findCheck(snapshot.config, id) };
}

/** `changesTo` is called under the lock. A key that it gives as `undefined` is removed. */
export function updateCheck(paths: Paths, wanted: string, changesTo: (found: FoundCheck) => Table): FoundCheck {
  let id = wanted;
  const snapshot = editConfig(paths, (tx) => {
    const check = findCheck(tx.config, wanted, tx.dir);
    const from = managedFile(tx, check);
    const changes = changesTo({ snapshot: tx, check });
    const table = withChanges(check.entry.table, changes);
    const name = readName(table.name);
    id = check.id;
    if (name !== check.name) assertNameIsFree(tx, name, id);
    const path = name === check.name ? from : freeDropInPath(tx.config.path, name, id);
    const endToggle = ({ state }: StoreTransaction): void => {
      const own = state.services.get(id)?.check;
      if (own) own.enabled = undefined;
    };
    return {
      from,
      to: { path, text: formatDropIn(withDate(tx, table)) },
      follow: "enabled" in changes ? endToggle : undefined,
    };
  });
  return { snapshot, check: findCheck(snapshot.config, id) };
}

interface Deletion {
  wanted: string;
  name: string;
  was: "check" | "record" | "gone";
}

/** Removes checks' files, and forgets jobs. To do so again is no error. A transaction goes as far as the next file. */
export function* deleteServices(paths: Paths, wanted: string[]): Generator<Deletion> {
  for (let count = 0; count < wanted.length; ) {
    const done: Deletion[] = [];
    editConfig(paths, (tx) => {
      const records = new Set(listRecords(tx.dir));
      for (const name of wanted.slice(count)) {
        const check = checkNamed(tx.config, name);
        // A file may be refused, which must not undo what came before it.
        if (check && done.length > 0) break;
        done.push(check ? { wanted: name, name: check.name, was: "check" } : deleteRecord(tx, name, records));
        if (check) return { from: managedFile(tx, check) };
      }
      return undefined;
    });
    count += done.length;
    yield* done;
  }
}

export const deleteService = (paths: Paths, wanted: string): Deletion[] => [...deleteServices(paths, [wanted])];

function deleteRecord(tx: StoreTransaction, wanted: string, records: Set<string>): Deletion {
  const isBack = tx.config.jobs.has(wanted) || records.has(wanted);
  const remote = isBack ? undefined : (tx.state.services.get(`${wanted}/`) ?? tx.state.services.get(wanted));
  if (remote?.remote) {
    const deletion: Deletion = { wanted, name: remote.name, was: isRemote(remote) ? "record" : "gone" };
    if (isRemote(remote)) retireHost(tx, remote.remote.host, remote.id);
    return deletion;
  }
  if (!isBack && findFormer(tx, wanted)) return { wanted, name: wanted, was: "gone" };
  const found = findService(tx, wanted);
  forget(tx, found);
  return { wanted, name: found.name, was: "record" };
}

/** Without `enabled` it flips. A toggle is kept in the state, so it also works on a check that was written by hand. */
export function toggleChecks(paths: Paths, wanted: string[], enabled?: boolean): { check: Check; enabled: boolean }[] {
  return changeState(paths, wanted, (tx, checks) => {
    for (const check of checks) enrol(tx, check).own.enabled = enabled ?? !isEnabled(tx, check);
    followConfig(tx);
    return checks.map((check) => ({ check, enabled: isEnabled(tx, check) }));
  });
}

export function wakeChecks(paths: Paths, wanted: string[], why?: string): { checks: Check[]; reason?: string } {
  return changeState(paths, wanted, (tx, checks) => {
    const off = checks.find((check) => !isEnabled(tx, check));
    if (off) throw new InputError(`check "${off.name}" is disabled; toggle it on to wake it`);
    const reason = excerpter(tx.config)(why ?? "", MESSAGE_LENGTH) || undefined;
    for (const check of checks) addWake(enrol(tx, check).own, reason);
    return { checks, reason };
  });
}

function changeState<T>(paths: Paths, wanted: string[], change: (tx: StoreTransaction, checks: Check[]) => T): T {
  const session = openSession(storageAt(paths));
  return transact(session, (tx) => {
    assertReadable(paths, session.loaded);
    return change(
      tx,
      wanted.map((name) => findCheck(tx.config, name, tx.dir)),
    );
  });
}

function withChanges(table: Table, changes: Table): Table {
  const set = Object.keys(changes).filter((key) => changes[key] !== undefined);
  for (const key of set) {
    if (key === "id" || key === "config") throw new InputError(`"${key}" cannot be set`);
    if (key === "for_each") throw new InputError('"for_each" makes several checks, so write the block in the config');
    if (toJson(changes[key]).includes(REDACTED) && changes[key] !== table[key])
      throw new InputError(`"${key}" holds the mark ${REDACTED}; give the secret itself, or a \${VARIABLE}`);
  }
  const displaced = RIVALS.filter((rivals) => rivals.some((key) => set.includes(key))).flat();
  return Object.fromEntries(
    Object.entries({ ...table, ...changes }).filter(
      ([key, value]) => value !== undefined && (set.includes(key) || !displaced.includes(key)),
    ),
  );
}

/** "15:00", "20m" and "tomorrow 09:00" count from now, so they get their date before they are written down. */
function withDate({ config: { zone }, now }: StoreSnapshot, table: Table): Table {
  const time = typeof table.at === "string" ? parseRelative(table.at, zone, now) : undefined;
  return time === undefined ? table : { ...table, at: formatLocal(time, zone) };
}

/** The name is checked here because it becomes a file name before the config is validated. */
function readName(written: unknown): string {
  const name = typeof written === "string" ? written : "";
  const fault = hasVariable(name) ? "must not hold a variable" : nameFault(name);
  if (fault) throw new InputError(`the name ${JSON.stringify(name)} ${fault}`);
  return name;
}

function managedFile({ config }: StoreSnapshot, check: Check): string {
  if (isManaged(check, config.path)) return check.entry.source.path;
  const { entry, name } = check;
  const [place, origin] =
    entry.item === undefined
      ? [whereIs(entry), "was written by hand"]
      : [whereIs(entry, "for_each"), 'comes from "for_each"'];
  throw new InputError(`${place}: check "${name}" ${origin}, so change it there. "toggle" can turn it off`);
}

function assertNameIsFree({ config, dir }: StoreSnapshot, name: string, id: string): void {
  const twin = checkNamed(config, name);
  if (twin && twin.id !== id)
    throw new InputError(`the name "${name}" is already taken by check "${twin.name}" at ${whereIs(twin.entry)}`);
  // A check would write over a job's record, and the job's silence would never be noticed.
  const taken = listRecords(dir).find((other) => other.toLowerCase() === name.toLowerCase());
  if (taken !== undefined && !twin && !config.jobs.has(taken))
    throw new InputError(`the name "${name}" is taken by the record ${dir}/${taken}.json; delete "${taken}" first`);
}

function retireHost(tx: StoreTransaction, host: string, id: string): void {
  if (!id.endsWith("/")) throw new InputError(`"${id}" is reported by ${host}: remove it there, or delete the host`);
  const watched = [...tx.state.services.values()].filter(isRemote);
  for (const service of watched.filter(({ remote }) => remote.host === host)) {
    logSpans(tx, unknownSpans(tx, service, tx.now));
    unwatch(tx, service, "the host was deleted");
  }
  tx.afterSave.push(() => removeHostReports(tx.dir, host));
  if (!watched.some(isRemote)) tx.afterSave.push(() => writeHubDeadline(tx.dir, undefined));
}

/** For a job, and for a check that another config has left behind. */
function forget(tx: StoreTransaction, { id, name }: Found): void {
  const { config, dir } = tx;
  if (name === SELF) throw new InputError(`"${SELF}" is the record of the runs themselves, and cannot be deleted`);
  const thresholds = readThresholds(dir).thresholds.has(name) ? `${dir}/${THRESHOLDS}.json` : undefined;
  const job = config.jobs.get(name);
  const expectedBy = job ? whereIs(job.entry) : thresholds;
  if (expectedBy) throw new InputError(`${expectedBy}: service "${name}" is expected here, so remove it there first`);
  const service = serviceOf(tx, id, name);
  tx.records.set(recordNameOf(service), undefined);
  unwatch(tx, service, "it was deleted");
  Object.assign(service, { check: undefined, configPath: undefined, configId: undefined, recordName: undefined });
}
