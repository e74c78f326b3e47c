/** The checks that suit this host, for a first config. Nothing outside the host is asked. */

import { statSync } from "node:fs";
import * as v from "valibot";
import type { CheckType } from "../checks/check-type.ts";
import { container, RUNTIMES } from "../checks/container.ts";
import { disk } from "../checks/disk.ts";
import { load } from "../checks/load.ts";
import { memory } from "../checks/memory.ts";
import { systemd } from "../checks/systemd.ts";
import type { Result } from "../core/model/result.ts";
import { now } from "../system/clock.ts";
import { type Env, findProgram } from "../system/command.ts";
import { withDeadline } from "../system/deadline.ts";
import { readRegularFile, unlessMissing } from "../system/files.ts";
import { parseMounts } from "../system/mounts.ts";
import { describeError } from "../text/errors.ts";
import type { Table } from "../text/json.ts";
import { cut, oneLine, uniqueName } from "../text/text.ts";
import { SECOND } from "../time/duration.ts";

const PROBE_TIMEOUT = 10 * SECOND;

export interface HostCheck {
  name: string;
  type: CheckType;
  keys: Table;
  /** Keys that any check takes, besides `every`. */
  policy?: Table;
}

export interface HostChecks {
  /** Each with how it stands now. */
  found: (HostCheck & { result: Result })[];
  /** Those that could not look, as when the user may not ask Docker. They would fail on a healthy host. */
  leftOut: { name: string; reason: string }[];
}

export async function findHostChecks(): Promise<HostChecks> {
  // No more than a scheduler gives, which leaves out DOCKER_HOST. A saved context could lead to another host too.
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, DOCKER_CONTEXT: "default" };
  const tried = await Promise.all(
    candidates(env).map(async (check) => ({ ...check, result: await probeOnce(check, env).catch(describeError) })),
  );
  return {
    found: tried.flatMap(({ result, ...check }) => (typeof result === "string" ? [] : { ...check, result })),
    leftOut: tried.flatMap(({ name, result }) => (typeof result === "string" ? { name, reason: result } : [])),
  };
}

function candidates(env: Env): HostCheck[] {
  const find = (program: string): string | undefined => findProgram(program, { env, cwd: "/" });
  const runtimes = RUNTIMES.filter(find);
  // A build or a backup can take all of a healthy host for some minutes.
  const lasting = { fail_after: 3 };
  return [
    ...diskChecks(),
    { name: "memory", type: memory, keys: {}, policy: lasting },
    { name: "load", type: load, keys: {}, policy: lasting },
    ...(find("systemctl") ? [{ name: "failed-units", type: systemd, keys: {} }] : []),
    ...runtimes.map((runtime) => ({
      name: runtimes.length > 1 ? `${runtime}-containers` : "containers",
      type: container,
      keys: { runtime },
    })),
  ];
}

function diskChecks(): HostCheck[] {
  const mountInfo = unlessMissing(() => readRegularFile("/proc/self/mountinfo").toString()) ?? "";
  const taken = new Set<string>();
  return realFileSystems(mountInfo, isFolder).map((path) => {
    const stem = `${(path.toLowerCase().match(/[a-z0-9]+/g) ?? ["root"]).join("-").slice(0, 40)}-disk`;
    const name = uniqueName(stem, (name) => taken.has(name));
    taken.add(name);
    return { name, type: disk, keys: { path, warn_percent: 90, fail_percent: 95, full_within: "2d" } };
  });
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function probeOnce({ type, keys }: HostCheck, env: Env): Promise<Result> {
  return withDeadline(PROBE_TIMEOUT, (signal, waitingFor) =>
    type.probe(v.parse(v.object(type.keys), keys), {
      now: now(),
      zone: "UTC",
      workspace: "/",
      workspaceIsSet: false,
      stateDir: "",
      env,
      trust: { common: {} },
      signal,
      waitingFor,
      timeout: type.timeout,
      cooldown: 0,
      memo: undefined,
      valueIsWatched: false,
      excerpt: (text, length = 200) => cut(oneLine(text), length),
    }),
  );
}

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
