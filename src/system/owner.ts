/**
 * Root in another user's folder. What it made there would be of no use to that user, and a link there could lead it to
 * any file. Both end if it takes on the owner's ids while it reads and writes: the kernel then does the checking.
 */

import { lstatSync, type Stats, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { attempt } from "../text/errors.ts";

type Owner = Pick<Stats, "uid" | "gid">;

const ROOT = 0;
const IS_ROOT = process.geteuid?.() === ROOT;
const NO_GROUP = 65_534;

const owners = new Map<string, Owner | undefined>();

/** `action` must be synchronous: the ids are those of the whole process. */
export function asOwnerOf<T>(folder: string, action: () => T): T {
  const owner = otherOwnerOf(folder);
  if (!owner) return action();
  const posix = process as Required<NodeJS.Process>;
  const [gid, groups] = [posix.getegid(), posix.getgroups()];
  posix.setgroups([]);
  try {
    // `chown user` leaves the group root's, whose rights the user has not.
    posix.setegid(owner.gid === ROOT ? NO_GROUP : owner.gid);
    posix.seteuid(owner.uid);
    return action();
  } finally {
    posix.seteuid(ROOT);
    posix.setegid(gid);
    posix.setgroups(groups);
  }
}

/** Whose folder it is, if we are root and it is not ours. */
export function otherOwnerOf(folder: string): Owner | undefined {
  // This is asked for each of thousands of records, so the usual answers take no system call.
  if (!IS_ROOT || owners.get(folder)?.uid === ROOT || process.geteuid?.() !== ROOT) return undefined;
  if (!owners.has(folder)) owners.set(folder, findOwner(resolve(folder)));
  const owner = owners.get(folder);
  return owner?.uid === ROOT ? undefined : owner;
}

/** A user's link on the way makes it that user's, wherever it leads. One that is yet to be made goes by its parent. */
function findOwner(folder: string): Owner | undefined {
  let nearest: Owner | undefined;
  for (let path = folder; path !== dirname(path); path = dirname(path)) {
    const entry = attempt(() => lstatSync(path));
    if (entry?.isSymbolicLink() && entry.uid !== ROOT) return entry;
    nearest ??= attempt(() => statSync(path));
  }
  return nearest;
}
