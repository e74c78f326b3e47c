import { statSync } from "node:fs";
import { folderFor } from "../config/sources.ts";
import { namedFolder } from "../store/folder.ts";
import { now } from "../system/clock.ts";
import { MINUTE } from "../time/duration.ts";
import type { Command } from "./command.ts";

const HOLDS = ["mute", "unmute", "maintenance", "ack", "fix", "oncall"];
const NEED_NO_SCHEDULE = ["run", "simulate", "schema"];

/**
 * Where no flag or variable names a folder, a command works in the one that its config is scheduled in. Any error waits
 * until the folder is asked for, so that a wrapped command still runs.
 */
export async function folderFinder(command: Command, given: { config?: string; dir?: string }): Promise<() => string> {
  const usual = (): string => folderFor(given);
  if (namedFolder(given.dir) || NEED_NO_SCHEDULE.includes(command.name)) return usual;
  if (command.group === "Wrap jobs" || command.group === "Set up") return usual;
  try {
    const dir = usual();
    const isHold = HOLDS.includes(command.name);
    // Asking the schedulers takes time. A hold in the wrong folder does harm, so for those it is always spent.
    if (!isHold && hasRecentRun(dir)) return () => dir;
    const { installedFolder } = await import("../setup/schedule-entries.ts");
    const installed = await installedFolder({ config: given.config, dir }, isHold);
    return () => installed;
  } catch (error) {
    return () => {
      throw error;
    };
  }
}

function hasRecentRun(dir: string): boolean {
  try {
    return now() - statSync(`${dir}/heartbeat.json`).mtimeMs < 5 * MINUTE;
  } catch {
    return false;
  }
}
