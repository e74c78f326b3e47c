import { existsSync } from "node:fs";
import { readLastGood, type Source } from "../store/last-good.ts";
import { describeError, InputError } from "../text/errors.ts";
import { ConfigError, faultsIn } from "../text/faults.ts";
import type { FullConfig } from "./model.ts";
import { checksAndJobs } from "./model.ts";
import { parseConfig } from "./parse.ts";
import { configCandidates, describeNoConfig, readSources } from "./sources.ts";

/** What `--config` and `--dir` say. */
export interface Paths {
  config?: string;
  dir: string;
}

export type Loaded =
  | { loadStatus: "valid"; config: FullConfig; error?: undefined; isLastGood?: boolean }
  /**
   * `stale`: the files are broken, and `config` is the last text that was not. `gone`: the file is gone, and `config`
   * has only the channels of that text. With `broken` and `missing` there is no such text, and `config` is empty.
   */
  | { loadStatus: "stale" | "gone" | "broken" | "missing"; config: FullConfig; error: ConfigError };

/** Never fails for a broken or missing config. What is unchanged since `previous` is not parsed again. */
export function loadConfig({ config: flag, dir }: Paths, previous?: Loaded): Loaded {
  const candidates = configCandidates(flag);
  const path = candidates.find((candidate) => existsSync(candidate));
  const found = path === undefined ? undefined : loadFile(path, dir, previous);
  if (found && found.config.checks.size + found.config.jobs.size > 0) return found;

  // A config that has gone must not give way, unnoticed, to the checklist that lies beside it.
  for (const gone of candidates.slice(0, path === undefined ? undefined : candidates.indexOf(path))) {
    const last = lastGood(gone, dir);
    const error = new ConfigError([`the config ${gone} is gone, so nothing is being checked`]);
    if (last) return { loadStatus: "gone", config: onlyChannels(last), error };
  }
  if (found) return found;
  const error = new ConfigError([describeNoConfig(candidates)]);
  return { loadStatus: "missing", config: emptyConfig(candidates[0]), error };
}

/** For commands that must not act on an old config. */
export function loadValidConfig(paths: Paths): FullConfig {
  const { config, error } = loadConfig(paths);
  if (error !== undefined) throw error;
  return config;
}

export function emptyConfig(path: string): FullConfig {
  return { ...parseConfig(path, [], process.env), suspended: true, channels: [] };
}

/** Where anything urgent is no longer watched, word of that is urgent too. */
function onlyChannels(config: FullConfig): FullConfig {
  const urgent = checksAndJobs(config).some(({ policy }) => policy.urgent);
  // With no checks, a page for customers would lose its titles. Left alone, it says that it is out of date.
  const pages = config.pages.filter(({ groups }) => !groups);
  const policy = { ...config.policy, urgent };
  return { ...config, suspended: true, checks: new Map(), jobs: new Map(), pages, policy };
}

function loadFile(path: string, dir: string, previous?: Loaded): Loaded {
  try {
    const sources = readSources(path);
    if (previous?.loadStatus === "valid" && isSameText(previous.config.sources, sources)) return previous;
    assertNotEmptied(path, dir, sources);
    const isLastGood = isSameText(sources, readLastGood(dir, path));
    const config = parseConfig(path, sources, process.env);
    return { loadStatus: "valid", config: isLastGood ? config : withFormer(config, lastGood(path, dir)), isLastGood };
  } catch (error) {
    const faults = error instanceof InputError ? faultsIn(error) : [`cannot load ${path}: ${describeError(error)}`];
    const last = lastGood(path, dir);
    return { loadStatus: last ? "stale" : "broken", config: last ?? emptyConfig(path), error: new ConfigError(faults) };
  }
}

/** A channel of the former config may get one more message, so its secrets stay hidden. */
function withFormer(config: FullConfig, former: FullConfig | undefined): FullConfig {
  if (!former) return config;
  return { ...config, former, redact: (text) => config.redact(former.redact(text)) };
}

/** A save to a full disk leaves an empty file. Taken at its word, that would remove the very channels that could say so. */
function assertNotEmptied(config: string, dir: string, sources: Source[]): void {
  for (const { path } of sources.filter(({ text }) => text.trim() === "")) {
    const hadChannels = lastGood(config, dir)?.channels.some(
      ({ entry, type }) => entry.source.path === path && !type.onlyPrints,
    );
    if (hadChannels) throw new InputError(`${path} is empty. If that is meant, put a comment in it`);
  }
}

function lastGood(path: string, dir: string): FullConfig | undefined {
  const sources = readLastGood(dir, path);
  try {
    return sources && parseConfig(path, sources, process.env, { isLastGood: true });
  } catch {
    return undefined;
  }
}

function isSameText(a: Source[], b: Source[] | undefined): boolean {
  return (
    a.length === b?.length && a.every(({ path, text }, index) => path === b[index]?.path && text === b[index]?.text)
  );
}
