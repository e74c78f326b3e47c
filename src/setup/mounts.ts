/** Which of Linux's mounts are disks that can fill up. */
import { parseMounts } from "../system/mounts.ts";

const DISK_TYPES = /^(ext[234]|xfs|btrfs|bcachefs|zfs|f2fs|jfs|reiserfs|nilfs2|ubifs|vfat|exfat|ntfs3?|fuseblk)$/;
/** Mounts that come and go: removable media, snaps, and the volumes of containers. */
const FLEETING = /^\/(media|run|snap|var\/snap|var\/lib\/(docker|containers|containerd|kubelet|lxd|incus))\/|\/\.zfs\//;

/** "/", and one mount point for each other local file system that can be written to. */
export function realFileSystems(mountInfo: string, isFolder: (path: string) => boolean): string[] {
  const paths = new Map<string, string>();
  const mounts = parseMounts(mountInfo).sort((a, b) => a.path.length - b.path.length);
  for (const { path, device, type, source, isWritable } of mounts) {
    // Subvolumes and bind mounts share their space. ZFS's datasets each count their own.
    const space = type === "btrfs" ? source : device;
    const isDisk = isWritable && DISK_TYPES.test(type);
    // A container has single files of the host's disk mounted, such as /etc/hosts.
    if (isDisk && !paths.has(space) && !FLEETING.test(path) && isFolder(path)) paths.set(space, path);
  }
  return [...new Set(["/", ...paths.values()])];
}
