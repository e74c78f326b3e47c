/** When `install` last changed the schedule. A crontab does not tell, and until a tick has passed no run is missing. */
import { readFileSync } from "node:fs";
import { ensureFolder, privatePath } from "./folder.ts";
import { replaceFile } from "./replace.ts";

export function noteInstalled(dir: string, at: number): void {
  ensureFolder(dir);
  replaceFile(privatePath(dir, "installed"), `${at}\n`);
}

export function installedAt(dir: string): number | undefined {
  try {
    return Number(readFileSync(privatePath(dir, "installed"), "utf8")) || undefined;
  } catch {
    return undefined;
  }
}
