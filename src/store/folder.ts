import { readdirSync, rmSync, type Stats, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { makeFolder, readRegularFile, resolvePath, unlessMissing } from "../system/files.ts";
import { isAlive, ownIdentity } from "../system/identity.ts";
import { asOwnerOf } from "../system/owner.ts";
import { replaceFile } from "./replace.ts";

/** In the home folder. */
export const DEFAULT_FOLDER = ".heartbeats";

export function namedFolder(flag: string | undefined): string | undefined {
  return flag || process.env.HEARTBEAT_DIR || process.env.DELIMIT_HEARTBEAT_DIR || undefined;
}

/** The folder of records. */
export function findFolder(flag: string | undefined): string {
  const named = namedFolder(flag);
  return named ? resolvePath(named, ".") : join(homedir(), DEFAULT_FOLDER);
}

export function privatePath(dir: string, name = ""): string {
  return `${dir}/.state/${name}`;
}

/** Everything that reads or writes in the folder goes through this, so that `sudo` does it no harm. */
export function asOwner<T>(dir: string, action: () => T): T {
  return asOwnerOf(privatePath(dir), action);
}

export function ensureFolder(dir: string): void {
  asOwner(dir, () => makeFolder(privatePath(dir, "runs"), 0o700));
}

/** This process's own place to prepare a file: on the same disk as the records, and never among them. */
export function draftPath(dir: string): string {
  return privatePath(dir, `draft-${ownIdentity()}`);
}

/** The text of a file in `.state/`, or `undefined` if there is none. */
export function readPrivate(dir: string, name: string): string | undefined {
  return asOwner(dir, () => unlessMissing(() => readRegularFile(privatePath(dir, name)).toString()));
}

/** For a file that one can do without: one that cannot be read is none. */
export function readOptional(dir: string, name: string): string {
  try {
    return readPrivate(dir, name) ?? "";
  } catch {
    return "";
  }
}

export function statPrivate(dir: string, name: string): Stats | undefined {
  return asOwner(dir, () => statSync(privatePath(dir, name), { throwIfNoEntry: false }));
}

export function removePrivate(dir: string, name: string): void {
  asOwner(dir, () => rmSync(privatePath(dir, name), { recursive: true, force: true }));
}

export function writePrivate(dir: string, name: string, text: string | Uint8Array, { sync = false } = {}): void {
  const draft = draftPath(dir);
  asOwner(dir, () => replaceFile(privatePath(dir, name), text, { draft, mode: 0o600, sync }));
}

/** Removes what killed processes were in the middle of writing. */
export function sweepDrafts(dir: string): void {
  for (const name of asOwner(dir, () => readdirSync(privatePath(dir)))) {
    const owner = /^draft-(.+)/.exec(name)?.[1];
    if (owner && !isAlive(owner)) removePrivate(dir, name);
  }
}
