import { join } from "node:path";
import { number, optional, size, text } from "../schema/fields.ts";
import { resolvePath } from "../system/files.ts";
import { formatSize } from "../text/size.ts";
import { CLOCK_TOLERANCE, formatAge, formatDuration, HOUR, SECOND } from "../time/duration.ts";
import { formatUtc } from "../time/zone.ts";
import { defineCheck, type ProbeContext } from "./check-type.ts";
import { findPaths, inspect, splitGlob } from "./find-paths.ts";

export const fileWatch = defineCheck({
  type: "file-watch",
  summary: "A file exists, is fresh and is big enough",
  pool: "local",
  timeout: 30 * SECOND,
  keys: {
    path: text("The file. With a glob, the newest match counts."),
    max_age_hours: optional(number("Fail when it was last changed longer ago than this.")),
    min_size: optional(size('Fail when it is smaller than this: bytes, or a size such as "10 MB".')),
  },

  async probe({ path, max_age_hours, min_size = 0 }, context) {
    const rooted = await liesUnderWorkspace(path, context);
    const pattern = rooted ? join(".", path) : path;
    const [newest] = (await findPaths(pattern, context)).sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);
    if (!newest) {
      return { status: "failed", message: `no file found at ${resolvePath(pattern, context.workspace)}` };
    }

    const { size, mtimeMs } = newest.stats;
    const age = context.now - mtimeMs;
    const maxAge = (max_age_hours ?? Infinity) * HOUR;
    const seen = { value: formatUtc(mtimeMs), details: { path: newest.path, size, modified: formatUtc(mtimeMs) } };
    const fault =
      (age < -CLOCK_TOLERANCE && `is dated ${formatDuration(-age)} in the future`) ||
      (age > maxAge && `is ${formatDuration(age)} old; expected at most ${formatDuration(maxAge)}`) ||
      (size < min_size && `has a size of ${formatSize(size)}; expected at least ${formatSize(min_size)}`);
    if (fault) return { ...seen, status: "failed", message: `${newest.path} ${fault}` };
    return {
      ...seen,
      status: "ok",
      message: `${newest.path} changed ${formatAge(Math.max(0, age))}, ${formatSize(size)}`,
    };
  },
});

/**
 * A workspace may mirror another machine's files, which a path then names from that root. The folder decides and not the
 * file, so that this host's file never stands in for a copy that is missing.
 */
async function liesUnderWorkspace(path: string, { workspace, workspaceIsSet }: ProbeContext): Promise<boolean> {
  if (!workspaceIsSet || !path.startsWith("/")) return false;
  const { folder } = splitGlob(path, workspace);
  return (await inspect(join(workspace, folder))) !== undefined || (await inspect(folder)) === undefined;
}
