/** The load and the number of cores, both of the same machine. */
import { cpus, loadavg } from "node:os";
import { isGuestView, read } from "./kernel-files.ts";

interface Load {
  averages: number[];
  cores: number;
  /** Whether they are those of the host that this guest runs on. */
  isOfHost: boolean;
}

/** A host has more kernel threads than this, and a guest starts fewer tasks between two readings. */
const TASK_MARGIN = 30;

export async function readLoad(root = "/"): Promise<Load> {
  // In a plain container both numbers are the host's. So all of its cores count, not only those that we may use.
  if (!(await isGuestView(root, "/proc/stat")))
    return { averages: loadavg(), cores: cpus().length || 1, isOfHost: false };

  // lxcfs passes on the host's load unless it runs with --enable-loadavg. The number of tasks tells which it is.
  const fields = (await read(root, "/proc/loadavg")).split(/[ /]/).map(Number);
  const ownTasks =
    (await read(root, "/sys/fs/cgroup/pids.current")) || (await read(root, "/sys/fs/cgroup/pids/pids.current"));
  const isOfHost = !((fields[4] ?? Infinity) < Number.parseInt(ownTasks, 10) + TASK_MARGIN);
  const cores = isOfHost
    ? ((await read(root, "/proc/interrupts")) || (await read(root, "/proc/softirqs"))).match(/\bCPU\d+/g)
    : (await read(root, "/proc/stat")).match(/^cpu\d+/gm);
  if (!cores || fields.length < 5) throw new Error("cannot tell the load and the cores of one machine in this guest");
  return { averages: fields.slice(0, 3), cores: cores.length, isOfHost };
}
