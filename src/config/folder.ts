/** Which folder a command works in. It is needed before the config is loaded, since it holds the last good config. */
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { findFolder, namedFolder } from "../store/folder.ts";
import { readTextSync, resolvePath } from "../system/files.ts";
import { isTable } from "../text/json.ts";
import { LIMITS } from "../text/limits.ts";
import { configCandidates } from "./sources.ts";
import { parseToml } from "./toml.ts";

/** The flag, then the environment, then `dir` in the settings, then the default. */
export function folderFor(given: { config?: string; dir?: string }): string {
  return findFolder(namedFolder(given.dir) ?? configuredFolder(given.config));
}

export function configuredFolder(flag: string | undefined): string | undefined {
  try {
    const path = configCandidates(flag).find((candidate) => existsSync(candidate));
    const text = path === undefined ? "" : readTextSync(path, LIMITS.config);
    const dir = path && /\bdir["']?\s*=/.test(text) && dirIn(path, text);
    return dir ? resolvePath(dir, dirname(path)) : undefined;
  } catch {
    // Whoever loads the config reports that it cannot be read.
    return undefined;
  }
}

/** A mistake further down must not move the folder, so the lines up to the key are tried first. */
function dirIn(path: string, text: string): string | undefined {
  for (const part of [/^[\s\S]*?\bdir["']?\s*=.*/.exec(text)?.[0] ?? "", text]) {
    try {
      const { settings } = parseToml(path, `${part}\n`);
      if (isTable(settings) && typeof settings.dir === "string") return settings.dir;
    } catch {}
  }
  return undefined;
}
