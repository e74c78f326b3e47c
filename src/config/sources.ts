/** Where a config's files are, their text, and which folder goes with them. */
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { findFolder, namedFolder } from "../store/folder.ts";
import type { Source } from "../store/last-good.ts";
import { configHome, describeFileError, readTextSync, resolvePath, unlessMissing } from "../system/files.ts";
import { InputError } from "../text/errors.ts";
import { isTable } from "../text/json.ts";
import { LIMITS, overLimit } from "../text/limits.ts";
import { parseToml } from "./toml.ts";

const FILE_NAMES = ["heartbeat.toml", "HEARTBEAT.md"];

/** The config that a flag or the environment names, if either does. */
export function namedConfig(flag: string | undefined): string | undefined {
  const named = flag || process.env.HEARTBEAT_CONFIG;
  return named ? resolvePath(named, ".") : undefined;
}

/** Where to look, in order. Never the working directory: a config holds commands, and a terminal must see what cron sees. */
export function configCandidates(flag: string | undefined): [string, ...string[]] {
  const named = namedConfig(flag);
  if (named) return [named];
  const folder = join(configHome(), "heartbeat");
  return [join(folder, "heartbeat.toml"), join(folder, "HEARTBEAT.md"), "/etc/heartbeat/heartbeat.toml"];
}

export function describeNoConfig(candidates: string[]): string {
  if (candidates.length === 1) return `the config ${candidates[0]} does not exist`;
  const nearby = FILE_NAMES.find((name) => existsSync(name));
  const advice = nearby
    ? `The working directory is never searched: pass --config ${nearby}`
    : 'Write one with "heartbeat init"';
  return `no config at ${candidates.join(", ")}. ${advice}`;
}

export function dropInFolder(config: string): string {
  return join(dirname(config), "heartbeat.d");
}

/** The config itself, then `heartbeat.d/*.toml` by name. */
export function readSources(config: string): Source[] {
  const folder = dropInFolder(config);
  const names = reading(folder, () => unlessMissing(() => readdirSync(folder)) ?? []);
  const dropIns = names.filter((name) => /^[^.].*\.toml$/s.test(name)).sort();
  const sources = [config, ...dropIns.map((name) => join(folder, name))].flatMap((path) => {
    const read = (): string => readTextSync(path, LIMITS.config);
    // `delete` may remove a drop-in between our listing the folder and reading it.
    const text = reading(path, path === config ? read : () => unlessMissing(read));
    return text === undefined ? [] : [{ path, text }];
  });
  const bytes = sources.reduce((sum, { text }) => sum + text.length, 0);
  if (bytes > LIMITS.config.bytes) throw new InputError(`${config} with ${folder} is ${overLimit(LIMITS.config)}`);
  return sources;
}

/** For a file that the user named. `what` is its path, or words for it. */
export function reading<T>(what: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new InputError(`cannot read ${what}: ${describeFileError(error)}`);
  }
}

/**
 * The flag, then the environment, then `dir` in the settings, then the default.
 * It is needed before the config is loaded, since it holds the last good config.
 */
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
