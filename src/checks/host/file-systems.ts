/** Which file system a path means, whether it is still there, and how full it is. */

import { existsSync, promises as fs } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { bootMountPoints, type Mount } from "../../system/mounts.ts";
import type { ProbeContext } from "../check-type.ts";
import { cannot } from "../files.ts";
import { read, readMounts } from "./kernel.ts";
import { askTool, hasTool } from "./run-tool.ts";

/** Where `place` was mounted, and whether the kernel listed a block device for that mount. */
const LastMount = v.object({ place: v.string(), point: v.string(), hasDevice: v.boolean() });
type LastMount = v.InferOutput<typeof LastMount>;

/** A path on the file system that `place` names. A device's own node is on /dev, which says nothing of the device. */
export async function folderOf(place: string, root = "/"): Promise<string> {
  const node = await fs.stat(place, { bigint: true }).catch(cannot(`look at ${place}`));
  if (!node.isBlockDevice() && !node.isCharacterDevice()) return fs.realpath(place);
  const { rdev } = node;
  // See makedev(3).
  const number = `${(rdev >> 8n) & 0xfffn}:${(rdev & 0xffn) | ((rdev >> 12n) & 0xffffff00n)}`;
  // Btrfs has device numbers of its own, so the source is compared too.
  const names = [place, await fs.realpath(place)];
  const mount = (await readMounts(root)).find(
    ({ device, source }) => (node.isBlockDevice() && device === number) || names.includes(source),
  );
  if (!mount) throw new Error(`${place} is a device with no mounted file system: set "path" to its mount point`);
  return mount.path;
}

/** A mount point without its disk is a folder of the disk beneath. /etc/fstab or an earlier probe gives that away. */
export async function checkMount(
  place: string,
  folder: string,
  stored: unknown,
  root = "/",
): Promise<{ fault?: string; memo?: LastMount }> {
  const holds = (point: string): boolean => join(folder, "/").startsWith(join(point, "/"));
  const [mount]: (Mount | undefined)[] = (await readMounts(root))
    .filter(({ path }) => holds(path))
    .sort((a, b) => b.path.length - a.path.length);
  if (!mount) return {};
  const isLost = (point: string): boolean => holds(point) && point.length > mount.path.length;
  const last = v.is(LastMount, stored) && stored.place === place ? stored : undefined;

  const listed = bootMountPoints(await read(root, "/etc/fstab").catch(() => "")).find(isLost);
  if (listed) return { fault: `${listed} is not mounted, though /etc/fstab lists it` };
  if (last && isLost(last.point))
    return { fault: `${last.point} is no longer mounted; if that is intended, set path = "${mount.path}"` };
  // The mount of a disk that is pulled out stays, and goes on giving its last figures.
  const hasDevice = existsSync(join(root, "/sys/dev/block", mount.device));
  if (last?.hasDevice && last.point === mount.path && !hasDevice && !mount.device.startsWith("0:"))
    return { fault: `${mount.path} has lost its device, ${mount.source}` };
  return { memo: { place, point: mount.path, hasDevice } };
}

/** What `statfs` says of a file system. */
export interface DiskCounts {
  /** The best size for a transfer. */
  bsize: number;
  /** The size of the blocks that are counted, which is nearly always the same. */
  frsize?: number;
  blocks: number;
  bfree: number;
  /** The free blocks that are not reserved for root. */
  bavail: number;
  files: number;
  ffree: number;
}

interface DiskUsage {
  /** Absent for a file system that has no size, such as /proc. */
  spacePercent: number | undefined;
  /** Absent for one that makes inodes as it goes, such as Btrfs. */
  inodePercent: number | undefined;
  freeBytes: number;
}

/** As df counts: root's reserve is neither used nor free, so 100% is when everyone else's writes fail. */
export function diskUsage({ bsize, frsize, blocks, bfree, bavail, files, ffree }: DiskCounts): DiskUsage {
  return {
    spacePercent: percentUsed(blocks - bfree, bavail),
    inodePercent: percentUsed(files - ffree, ffree),
    freeBytes: bavail * (frsize || bsize),
  };
}

function percentUsed(used: number, free: number): number | undefined {
  return used < 0 || used + free === 0 ? undefined : Math.ceil((used * 100) / (used + free));
}

/** Older versions of Node leave `frsize` out. On virtiofs and FUSE, a large `bsize` can be 256 times that. */
export async function readCounts(place: string, context: ProbeContext): Promise<DiskCounts> {
  const counts: DiskCounts = await fs.statfs(place).catch(cannot(`look at ${place}`));
  const isInDoubt = counts.frsize === undefined && counts.bsize > 4096 && process.platform === "linux";
  if (!isInDoubt || !hasTool("stat", context)) return counts;
  return { ...counts, frsize: Number(await askTool("stat", ["-f", "-c", "%S", place], context)) };
}
