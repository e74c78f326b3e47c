import { join } from "node:path";
import { flag, number, optional, parsed, size, text } from "../schema/fields.ts";
import { resolvePath } from "../system/files.ts";
import { isTable } from "../text/json.ts";
import { formatSize } from "../text/size.ts";
import { CLOCK_TOLERANCE, formatAge, formatDuration, HOUR, SECOND } from "../time/duration.ts";
import { formatUtc } from "../time/zone.ts";
import { defineCheck, type ProbeContext } from "./check-type.ts";
import { attributeFaults, attributeKeys, checksumOf } from "./file/attributes.ts";
import { judgeShrink, parsePercent } from "./file/shrink.ts";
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
    max_size: optional(size("Fail when it is larger than this.")),
    max_shrink: optional(parsed(text('Fail when it is this much smaller than usual, such as "50%".'), parsePercent)),
    ...attributeKeys,
    checksum: optional(flag("Send a notice when its content changes.")),
  },
  conflict: ({ min_size = 0, max_size = Infinity }) =>
    min_size > max_size ? { key: "min_size", message: '"min_size" must not be above "max_size"' } : undefined,
  makesNews: ({ checksum }) => checksum === true,

  async probe(
    { path, max_age_hours, min_size = 0, max_size = Infinity, max_shrink, checksum, ...attributes },
    context,
  ) {
    const rooted = await liesUnderWorkspace(path, context);
    const pattern = rooted ? join(".", path) : path;
    const [newest, ...older] = (await findPaths(pattern, context)).sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);
    if (!newest) {
      return { status: "failed", message: `no file found at ${resolvePath(pattern, context.workspace)}` };
    }

    const { size, mtimeMs } = newest.stats;
    const age = context.now - mtimeMs;
    const maxAge = (max_age_hours ?? Infinity) * HOUR;
    // The memo is kept under the path, since an edit may point the check at other files.
    const last = isTable(context.memo) && context.memo.path === path ? context.memo : {};
    const shrink =
      max_shrink === undefined ? undefined : await judgeShrink(newest, older, max_shrink, last.shrink, context);
    const sha256 = checksum ? await checksumOf(newest, context.signal) : undefined;
    const hasChanged = sha256 !== undefined && typeof last.sha256 === "string" && sha256 !== last.sha256;
    const seen = {
      value: formatUtc(mtimeMs),
      measure: { amount: size, unit: "B" },
      details: { path: newest.path, size, modified: formatUtc(mtimeMs), ...(sha256 && { sha256 }) },
      ...((shrink ?? sha256) && { memo: { path, shrink: shrink?.memo, sha256 } }),
      ...(hasChanged && { news: `The content of ${newest.path} has changed. Its SHA-256 is now ${sha256}.` }),
    };
    const faults = Object.values({
      age:
        (age < -CLOCK_TOLERANCE && `is dated ${formatDuration(-age)} in the future`) ||
        (age > maxAge && `is ${formatDuration(age)} old; expected at most ${formatDuration(maxAge)}`),
      size:
        (size < min_size && `has a size of ${formatSize(size)}; expected at least ${formatSize(min_size)}`) ||
        (size > max_size && `has a size of ${formatSize(size)}; expected at most ${formatSize(max_size)}`) ||
        shrink?.fault,
      ...attributeFaults(newest.stats, attributes),
    }).flatMap((fault) => fault || []);
    if (faults.length > 0) return { ...seen, status: "failed", message: `${newest.path} ${faults.join(". It ")}` };
    if (shrink?.isGrowing)
      return {
        ...seen,
        measure: undefined,
        status: "ok",
        message: `${newest.path} is being written`,
        inconclusive: true,
      };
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
