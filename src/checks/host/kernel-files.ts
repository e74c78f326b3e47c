/** Files in /proc, /sys and /etc, which not every system has. */
import { promises as fs } from "node:fs";
import { join } from "node:path";
import { isMissing } from "../../system/files.ts";
import { type Mount, parseMounts } from "../../system/mounts.ts";

/** Empty if there is no such file. */
export async function read(...path: string[]): Promise<string> {
  try {
    return await fs.readFile(join(...path), "utf8");
  } catch (error) {
    if (isMissing(error)) return "";
    throw error;
  }
}

export async function readMounts(root: string): Promise<Mount[]> {
  return parseMounts(await read(root, "/proc/self/mountinfo"));
}

/** lxcfs mounts files with a guest's own figures over some of those in /proc. The rest stay the host's. */
export async function isGuestView(root: string, file: string): Promise<boolean> {
  return (await readMounts(root)).some(({ path }) => path === file);
}
