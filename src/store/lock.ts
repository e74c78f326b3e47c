/**
 * The lock is a folder that always holds one file, named `free` or for its owner. Every change of hands is one rename
 * of that file, which only one process can win. "Unlink if stale, then create" has a gap that lets two in, and age
 * says nothing about whether an owner is still at work. A file of any other name, such as a dead owner's or what a
 * sync program has made of `free`, is renamed to `free`.
 */
import { mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pause, stopwatch } from "../system/clock.ts";
import { isMissing, unlessMissing } from "../system/files.ts";
import { identityOf, isAlive, ownIdentity } from "../system/identity.ts";
import { errorCode } from "../text/errors.ts";
import { fingerprint } from "../text/text.ts";
import { formatDuration, SECOND } from "../time/duration.ts";
import { ensurePrivatePlace, placeUnder } from "./fallback-places.ts";
import { asOwner, draftPath, ensureFolder, privatePath } from "./folder.ts";

const FREE = "free";

class LockedError extends Error {}

/** Takes the lock, and returns the function that releases it. Hold it only for synchronous work. */
export function takeLock(dir: string, patience = 30 * SECOND, name = "lock"): () => void {
  const lock = privatePath(dir, name);
  const mine = join(lock, ownIdentity());
  const waited = stopwatch();
  ensureFolder(dir);
  asOwner(dir, () => {
    if (statSync(lock, { throwIfNoEntry: false })?.isDirectory() === false)
      throw new Error(`${lock} is not a folder; remove it`);
    while (!(tryRename(join(lock, FREE), mine) && isAlone(lock, mine))) {
      const names = unlessMissing(() => readdirSync(lock)) ?? [];
      const holder = names.find(isHeldByAnother);
      if (holder !== undefined && waited() >= patience)
        throw new LockedError(`process ${holder.split(".")[1]} has held ${lock} for ${formatDuration(patience)}`);
      if (waited() > patience + SECOND) throw new Error(`${lock} cannot be taken`);
      if (holder !== undefined) pause(Math.min(100, 2 + waited() / 10) * (0.5 + Math.random()));
      else if (names[0] === undefined) create(dir, lock);
      else tryRename(join(lock, names[0]), join(lock, FREE));
    }
  });
  return () => asOwner(dir, () => renameSync(mine, join(lock, FREE)));
}

/**
 * The lock of `exec --no-overlap`. It is never released: it is free once the process that it is named for has ended.
 *
 * `undefined` while another copy has it. Otherwise it returns the function that passes the lock to the job's process,
 * which may outlive ours. A job that has no folder of its own is locked in /tmp, which cron and a terminal agree on.
 */
export function lockJob(key: string, ownFolder: string | undefined): ((pid: number) => void) | undefined {
  const dir = ownFolder ?? ensurePrivatePlace(placeUnder("/tmp", "jobs"));
  const name = `job-${fingerprint(key)}`;
  try {
    takeLock(dir, 0, name);
  } catch (error) {
    if (error instanceof LockedError) return undefined;
    throw error;
  }
  const lock = privatePath(dir, name);
  return (pid) => asOwner(dir, () => renameSync(join(lock, ownIdentity()), join(lock, identityOf(pid))));
}

/** A name that another program has added to, as in "… (1)", still tells of its holder. */
function isHeldByAnother(name: string): boolean {
  const owner = /^[\w-]+\.\d+\.\w+/.exec(name)?.[0];
  return owner !== undefined && owner !== ownIdentity() && isAlive(owner);
}

/** A restored backup can add a second file. Of two who each took one, the later sees the earlier, and gives its own up. */
function isAlone(lock: string, mine: string): boolean {
  if (!readdirSync(lock).some(isHeldByAnother)) return true;
  rmSync(mine, { recursive: true });
  return false;
}

function tryRename(from: string, to: string): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch (error) {
    if (isMissing(error)) return false;
    throw error;
  }
}

/** A folder can be renamed only over one that is empty or missing, so this never makes a second file. */
function create(dir: string, lock: string): void {
  const draft = draftPath(dir);
  try {
    mkdirSync(draft);
    writeFileSync(join(draft, FREE), "");
    renameSync(draft, lock);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    if (errorCode(error) !== "ENOTEMPTY" && errorCode(error) !== "EEXIST") throw error;
  }
}
