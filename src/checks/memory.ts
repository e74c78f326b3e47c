import { existsSync } from "node:fs";
import { join } from "node:path";
import { listProcesses } from "../system/process-table.ts";
import { largestOf, nameOf } from "../system/processes.ts";
import { formatSize } from "../text/size.ts";
import { SECOND } from "../time/duration.ts";
import { defineCheck } from "./check-type.ts";
import { isGuestView, read, readCounters } from "./host/kernel.ts";
import { judgePercent, percentKeys } from "./verdicts.ts";

export const memory = defineCheck({
  type: "memory",
  summary: "The host, or this container, has memory left",
  pool: "local",
  timeout: 10 * SECOND,
  keys: percentKeys("when this much is used. Cache counts as free.", 90, 95),

  async probe(limits, { signal, excerpt }) {
    const { total, available, isLimited } = await readMemoryUsage();
    const percent = Math.floor(((total - available) * 100) / total);
    const whole = `${isLimited ? "the container's " : ""}${formatSize(total)}`;
    const verdict = judgePercent(
      `${percent}% of ${whole} of memory is used (${formatSize(available)} available)`,
      percent,
      limits,
    );
    const largest = largestOf(await listProcesses(signal));
    if (largest)
      verdict.message += `; the largest process is ${excerpt(nameOf(largest))} (PID ${largest.pid}, ${formatSize(largest.memory)})`;
    return { ...verdict, details: { used_percent: percent, total_bytes: total, available_bytes: available } };
  },
});

interface MemoryUsage {
  total: number;
  /** What programs can still get without swapping: the free memory, and caches that would make way. */
  available: number;
  /** Whether `total` is a container's limit. */
  isLimited: boolean;
}

const CGROUP_VERSIONS = [
  {
    mount: "/sys/fs/cgroup",
    ownGroup: /^0::(.*)/m,
    limit: "memory.max",
    usage: "memory.current",
    caches: ["active_file", "inactive_file", "slab_reclaimable"],
  },
  {
    mount: "/sys/fs/cgroup/memory",
    ownGroup: /^\d+:memory:(.*)/m,
    limit: "memory.limit_in_bytes",
    usage: "memory.usage_in_bytes",
    caches: ["total_active_file", "total_inactive_file"],
  },
];
const CONTAINER_MARKS = ["/.dockerenv", "/run/.containerenv"];

export async function readMemoryUsage(root = "/"): Promise<MemoryUsage> {
  const { MemTotal, MemAvailable } = await readCounters(root, "/proc/meminfo");
  if (!MemTotal || MemAvailable === undefined)
    throw new Error("cannot tell how much memory is available: that needs Linux's /proc/meminfo");
  const total = MemTotal * 1024;
  const limited = await containerUsage(root, total);
  if (limited) return limited;
  // The kernel counts ZFS's cache as used, though it shrinks to `c_min` on demand.
  const { size = 0, c_min = 0 } = await readCounters(root, "/proc/spl/kstat/zfs/arcstats");
  // A guest sees the host's cache, which is no part of its own memory.
  const isOurs = size < total && !(await isGuestView(root, "/proc/meminfo"));
  const spare = isOurs ? Math.max(0, size - c_min) : 0;
  return { total, available: Math.min(total, MemAvailable * 1024 + spare), isLimited: false };
}

/**
 * A container sees its own group at the top of the mount, unless it shares the host's cgroup namespace. Outside a
 * container, our own group is that of cron or of a login, whose limit says nothing about the host.
 */
async function containerUsage(root: string, hostTotal: number): Promise<MemoryUsage | undefined> {
  const isInContainer = CONTAINER_MARKS.some((mark) => existsSync(join(root, mark)));
  const groups = isInContainer ? await read(root, "/proc/self/cgroup") : "";
  for (const { mount, ownGroup, limit, usage, caches } of CGROUP_VERSIONS) {
    for (const group of new Set(["/", ownGroup.exec(groups)?.[1] ?? "/"])) {
      const total = Number.parseInt(await read(root, mount, group, limit), 10);
      // No limit is written as "max", or as a huge number.
      if (!(total < hostTotal)) continue;
      const stat = await readCounters(root, mount, group, "memory.stat");
      const cached = caches.reduce((sum, name) => sum + (stat[name] ?? 0), 0);
      const used = Math.max(0, Number(await read(root, mount, group, usage)) - cached);
      return { total, available: Math.max(0, total - used), isLimited: true };
    }
  }
  return undefined;
}
