/** Linux's tables of what is mounted, and of what should be. */

export interface Mount {
  path: string;
  /** "major:minor". */
  device: string;
  type: string;
  source: string;
  isWritable: boolean;
}

/** See proc_pid_mountinfo(5). A later mount hides an earlier one at the same place. */
export function parseMounts(mountInfo: string): Mount[] {
  const lines = mountInfo.matchAll(/^\d+ \d+ (\S+) \S+ (\S+) (r[ow])\S* .*?- (\S+) (\S*)/gm);
  const mounts = [...lines].map(([, device = "", point = "", access, type = "", source = ""]) => ({
    path: decode(point),
    device,
    type,
    source: decode(source),
    isWritable: access === "rw",
  }));
  return [...new Map(mounts.map((mount) => [mount.path, mount])).values()];
}

/** The places that are mounted at boot. See fstab(5). */
export function bootMountPoints(fstab: string): string[] {
  return [...fstab.matchAll(/^[ \t]*[^#\s]\S*[ \t]+(\/\S*?)\/*[ \t]+\S+[ \t]*(\S*)/gm)]
    .filter(([, , options = ""]) => !options.split(",").includes("noauto"))
    .map(([, point = ""]) => decode(point));
}

function decode(field: string): string {
  return field.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
}
