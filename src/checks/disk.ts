import type { Item } from "../core/model/result.ts";
import { optional, period, size, text } from "../schema/fields.ts";
import { resolvePath } from "../system/files.ts";
import { isTable } from "../text/json.ts";
import { MB } from "../text/limits.ts";
import { formatSize } from "../text/size.ts";
import { formatDuration, SECOND } from "../time/duration.ts";
import { defineCheck } from "./check-type.ts";
import { forecastDisk, forecastGrowth } from "./host/disk-forecast.ts";
import { checkMount, diskUsage, folderOf, readCounts } from "./host/file-systems.ts";
import { judgePercent, percentKeys, worstOf } from "./verdicts.ts";

export const disk = defineCheck({
  type: "disk",
  summary: "A file system has space and inodes left",
  pool: "local",
  timeout: 10 * SECOND,
  keys: {
    path: optional(text("Any path on the file system, or its device."), "/"),
    ...percentKeys("when this much of the space or the inodes is used.", 80, 90),
    min_free: optional(size("Failed when less space than this is free.")),
    full_within: optional(period("Degraded when lasting growth will fill it within this time.")),
  },
  warnings: ({ min_free = 0 }) =>
    min_free > 0 && min_free < MB ? [`its "min_free" is only ${formatSize(min_free)}: write a size as "20 GB"`] : [],

  async probe({ path, min_free = 0, full_within, ...limits }, context) {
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
    const growth = full_within ? forecastGrowth(last[place] && last.growth, memo, freeBytes, context.now) : undefined;
    const near = growth?.forecast && growth.forecast.fullIn <= (full_within ?? 0) ? growth.forecast : undefined;
    const forecast = near ?? recent;
    const fullIn = forecast && `be full in ${formatDuration(forecast.fullIn, 1)}`;

    const isShort = freeBytes < min_free;
    const item = (key: string, used: number): Item => ({
      key,
      status: isShort && key === "space" ? "failed" : judgePercent("", used, limits).status,
      message: `${place} uses ${used}% of its ${key}`,
    });
    const items = [item("space", spacePercent), item("inodes", inodePercent ?? 0)];
    if (near) items.push({ key: "growth", status: "degraded", message: `${place} will ${fullIn}` });

    const percent = Math.max(spacePercent, inodePercent ?? 0);
    const inodes = percent > spacePercent ? `uses ${percent}% of its inodes and ` : "";
    const seen = `${place} ${inodes}is ${spacePercent}% full (${formatSize(freeBytes)} free)`;
    const usage = isShort
      ? `${seen}; expected at least ${formatSize(min_free)} free`
      : judgePercent(seen, percent, limits).message;
    return {
      status: worstOf(items),
      message: forecast
        ? `${usage}; at the rate of the last ${formatDuration(forecast.span, 1)}, it will ${fullIn}`
        : usage,
      items,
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
