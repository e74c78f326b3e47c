/** A mute in one folder does nothing for a schedule that runs in another. */
import { existsSync } from "node:fs";
import type { Paths } from "../config/load.ts";
import { configCandidates } from "../config/sources.ts";
import { InputError } from "../text/errors.ts";
import { findScheduleEntries, isSamePath } from "./schedule-entries.ts";

/**
 * The folder in which this config is scheduled. Where that is this one, or none, it is this one. With no config there is
 * no telling which schedule is meant, so a command that `mustReachRuns` is refused.
 */
export async function installedFolder({ config, dir }: Paths, mustReachRuns: boolean): Promise<string> {
  const [path, usual] = [config, undefined].map((flag) => configCandidates(flag).find((one) => existsSync(one)));
  if (path === undefined && !mustReachRuns) return dir;
  const { here, elsewhere } = await findScheduleEntries(dir);
  const runsIt = ({ config = usual }: { config?: string }): boolean =>
    path === undefined || (config !== undefined && isSamePath(config, path));
  const folders = here.some(runsIt) ? [] : [...new Set(elsewhere.filter(runsIt).map((entry) => entry.dir))];
  if (folders.length > (path === undefined ? 0 : 1))
    throw new InputError(`the scheduled runs use ${folders.join(" and ")}, not ${dir}: pass their --config and --dir`);
  return folders[0] ?? dir;
}
