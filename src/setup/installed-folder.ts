/** A mute in one folder does nothing for a schedule that runs in another. */
import { existsSync } from "node:fs";
import type { Paths } from "../config/load.ts";
import { configCandidates } from "../config/sources.ts";
import { InputError } from "../text/errors.ts";
import { findScheduleEntries, isSamePath } from "./schedule-entries.ts";

/** The folder in which this config is scheduled. Where that is this one, or none, it is this one. */
export async function installedFolder({ config, dir }: Paths): Promise<string> {
  const path = configCandidates(config).find((candidate) => existsSync(candidate));
  const { here, elsewhere } = await findScheduleEntries(dir);
  const usual = configCandidates(undefined).find((candidate) => existsSync(candidate));
  const runsIt = ({ config = usual }: { config?: string }): boolean =>
    // With no config of its own, a command can only mean what is scheduled.
    path === undefined || (config !== undefined && isSamePath(config, path));
  if (here.some(runsIt)) return dir;
  const [only = dir, ...others] = new Set(elsewhere.filter(runsIt).map((entry) => entry.dir));
  if (others.length > 0) throw new InputError(`there are schedules for ${[only, ...others].join(" and ")}: pass --dir`);
  return only;
}
