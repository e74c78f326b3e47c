import { promises as fs } from "node:fs";
import type { Item } from "../core/model/result.ts";
import { number, optional, period, size, text } from "../schema/fields.ts";
import { findProgram } from "../system/command.ts";
import { resolvePath } from "../system/files.ts";
import { isTable } from "../text/json.ts";
import { MB } from "../text/limits.ts";
import { formatSize } from "../text/size.ts";
import { formatDuration, SECOND } from "../time/duration.ts";
import { defineCheck } from "./check-type.ts";
import { type Forecast, forecastDisk } from "./disk-forecast.ts";
import { forecastGrowth } from "./disk-growth.ts";
import { type DiskCounts, diskUsage } from "./disk-usage.ts";
import { cannotLook, checkMount, folderOf } from "./host/file-systems.ts";
import { runTool, type ToolContext, toolError } from "./host/run-tool.ts";
import { judgeAmount } from "./host/verdicts.ts";

export const disk = defineCheck({
  type: "disk",
  summary: "A file system has space and inodes left",
  pool: "local",
  timeout: 10 * SECOND,
  keys: {
    path: optional(text("Any path on the file system, or its device."), "/"),
    warn_percent: optional(number("Degraded when this much of the space or the inodes is used.", { max: 100 }), 80),
    fail_percent: optional(number("Failed when this much of the space or the inodes is used.", { max: 100 }), 90),
    min_free: optional(size("Failed when less space than this is free.")),
    full_within: optional(period("Degraded when lasting growth will fill it within this time.")),
  },
  warnings: ({ min_free = 0 }) =>
    min_free > 0 && min_free < MB ? [`its "min_free" is only ${formatSize(min_free)}: write a size as "20 GB"`] : [],

  async probe({ path, warn_percent, fail_percent, min_free = 0, full_within }, context) {
    const place = resolvePath(path, context.workspace);
    const last = isTable(context.memo) ? context.memo : {};
    const folder = await folderOf(place);
    // This comes first, since it makes an automounter mount the disk.
    const { spacePercent, inodePercent, freeBytes } = diskUsage(await readCounts(folder, context));
    const { fault, memo: mount } = await checkMount(place, folder, last.mount);
    if (fault) return { status: "failed", message: fault, items: [{ key: "mount", status: "failed", message: fault }] };
    if (spacePercent === undefined)
      return { status: "failed", proves: "nothing", message: `${place} is on a file system with no size` };
    // Samples are kept under their path, since an edit may point the check at another disk.
    const { forecast: recent, memo } = forecastDisk(last[place], freeBytes, context.now);
    const growth =
      full_within === undefined ? undefined : forecastGrowth(last[place] && last.growth, memo, freeBytes, context.now);
    const near = growth?.forecast && growth.forecast.fullIn <= (full_within ?? 0) ? growth.forecast : undefined;
    const forecast = near ?? recent;

    const percent = Math.max(spacePercent, inodePercent ?? 0);
    const isShort = freeBytes < min_free;
    const { status, expected } = isShort
      ? { status: "failed" as const, expected: `; expected at least ${formatSize(min_free)} free` }
      : judgeAmount(percent, warn_percent, fail_percent, "%");
    const item = (key: string, used: number): Item => ({
      key,
      status: isShort && key === "space" ? "failed" : judgeAmount(used, warn_percent, fail_percent).status,
      message: `${place} uses ${used}% of its ${key}`,
    });
    const space = `is ${spacePercent}% full (${formatSize(freeBytes)} free)`;
    const usage = percent > spacePercent ? `uses ${percent}% of its inodes and ${space}` : space;
    return {
      status: near && status === "ok" ? "degraded" : status,
      message: `${place} ${usage}${expected}${forecast ? describeForecast(forecast) : ""}`,
      items: [
        item("space", spacePercent),
        item("inodes", inodePercent ?? 0),
        ...(near
          ? [
              {
                key: "growth",
                status: "degraded" as const,
                message: `${place} will be full in ${formatDuration(near.fullIn, 1)}`,
              },
            ]
          : []),
      ],
      value: `${percent}%`,
      details: {
        path: place,
        used_percent: spacePercent,
        inodes_percent: inodePercent ?? null,
        free_bytes: freeBytes,
        ...(forecast && { full_in_seconds: Math.round(forecast.fullIn / SECOND) }),
      },
      memo: { [place]: memo, mount, growth: growth?.memo },
    };
  },
});

/** Older versions of Node leave `frsize` out. On virtiofs and FUSE, a large `bsize` can be 256 times that. */
async function readCounts(place: string, context: ToolContext): Promise<DiskCounts> {
  const counts: DiskCounts = await fs.statfs(place).catch(cannotLook(place));
  const isInDoubt = counts.frsize === undefined && counts.bsize > 4096 && process.platform === "linux";
  if (!isInDoubt || !findProgram("stat", { env: context.env, cwd: "/" })) return counts;
  const finished = await runTool("stat", ["-f", "-c", "%S", place], context);
  if (finished.exitCode !== 0) throw toolError("stat", finished, context);
  return { ...counts, frsize: Number(finished.stdout) };
}

function describeForecast({ fullIn, span }: Forecast): string {
  return `; at the rate of the last ${formatDuration(span, 1)}, it will be full in ${formatDuration(fullIn, 1)}`;
}
