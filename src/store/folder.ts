import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { resolvePath } from "../system/files.ts";
import { isAlive, ownIdentity } from "../system/identity.ts";

/** The folder of records. */
export function findFolder(flag: string | undefined): string {
  const named = flag || process.env.HEARTBEAT_DIR || process.env.DELIMIT_HEARTBEAT_DIR;
  return named ? resolvePath(named, ".") : join(homedir(), ".heartbeats");
}

export function privatePath(dir: string, name = ""): string {
  return `${dir}/.state/${name}`;
}

export function ensureFolder(dir: string): void {
  mkdirSync(privatePath(dir, "runs"), { recursive: true, mode: 0o700 });
}

/** This process's own place to prepare a file: on the same disk as the records, and never among them. */
export function draftPath(dir: string): string {
  return privatePath(dir, `draft-${ownIdentity()}`);
}

/** Removes what killed processes were in the middle of writing. */
export function sweepDrafts(dir: string): void {
  for (const name of readdirSync(privatePath(dir))) {
    const owner = /^draft-(.+)/.exec(name)?.[1];
    if (owner && !isAlive(owner)) rmSync(privatePath(dir, name), { recursive: true, force: true });
  }
}
