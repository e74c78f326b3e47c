/** When `install` last changed the schedule. A crontab does not tell, and until a tick has passed no run is missing. */
import { ensureFolder, readOptional, writePrivate } from "./folder.ts";

export function noteInstalled(dir: string, at: number): void {
  ensureFolder(dir);
  writePrivate(dir, "installed", `${at}\n`);
}

export function installedAt(dir: string): number | undefined {
  return Number(readOptional(dir, "installed")) || undefined;
}
