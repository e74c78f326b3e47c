/** Which file system a path means, and whether it is still there. */
import { existsSync, promises as fs } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { describeFileError } from "../../system/files.ts";
import { bootMountPoints, type Mount } from "../../system/mounts.ts";
import { read, readMounts } from "./kernel-files.ts";

/** Where `place` was mounted, and whether the kernel listed a block device for that mount. */
const LastMount = v.object({ place: v.string(), point: v.string(), hasDevice: v.boolean() });
type LastMount = v.InferOutput<typeof LastMount>;

export const cannotLook =
  (place: string) =>
  (error: unknown): never => {
    throw new Error(`cannot look at ${place}: ${describeFileError(error)}`);
  };

/** A path on the file system that `place` names. A device's own node is on /dev, which says nothing of the device. */
export async function folderOf(place: string, root = "/"): Promise<string> {
  const node = await fs.stat(place, { bigint: true }).catch(cannotLook(place));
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
