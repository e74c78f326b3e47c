import { expect, test } from "vitest";
import { memory, readMemoryUsage } from "../../src/checks/memory.ts";
import { probe } from "../support/probe.ts";
import { mountLine, rootWith } from "../support/root.ts";

const MEMINFO = "MemTotal:        1000 kB\nMemFree:           10 kB\nMemAvailable:     600 kB\nActive(anon):  5 kB\n";
const HOST = { total: 1_024_000, available: 614_400, isLimited: false };
const LIMITED = { total: 5000, available: 4000, isLimited: true };
const v2 = (group, max = "5000") => ({
  [`sys/fs/cgroup/${group}/memory.max`]: `${max}\n`,
  [`sys/fs/cgroup/${group}/memory.current`]: "4900\n",
  [`sys/fs/cgroup/${group}/memory.stat`]:
    "file 4300\nshmem 500\ninactive_file 3000\nactive_file 800\nslab_reclaimable 100\n",
});
const v1 = (limit) => ({
  "sys/fs/cgroup/memory/memory.limit_in_bytes": `${limit}\n`,
  "sys/fs/cgroup/memory/memory.usage_in_bytes": "4900\n",
  "sys/fs/cgroup/memory/memory.stat": "inactive_file 1\ntotal_inactive_file 3000\ntotal_active_file 900\n",
});
const inOwnGroup = { "proc/self/cgroup": "0::/system.slice/a.scope\n", ...v2("system.slice/a.scope") };

test.each([
  ["a host whose memory is mostly cache", {}, HOST],
  ["ZFS", { "proc/spl/kstat/zfs/arcstats": "c_min   4    1000\nsize    4    9000\n" }, { ...HOST, available: 622_400 }],
  [
    "an LXC guest on a ZFS host",
    { "proc/spl/kstat/zfs/arcstats": "size 4 9000\n", "proc/self/mountinfo": mountLine("/proc/meminfo") },
    HOST,
  ],
  ["a container", v2("."), LIMITED],
  ["a container with no limit", v2(".", "max"), HOST],
  ["a container under cgroup v1", v1(5000), LIMITED],
  ["cgroup v1 with no limit", v1("9223372036854771712"), HOST],
  ["a container in the host's cgroup namespace", { ".dockerenv": "", ...inOwnGroup }, LIMITED],
  ["a host on which heartbeat's own unit is limited", inOwnGroup, HOST],
])("%s", async (_, files, usage) => {
  expect(await readMemoryUsage(rootWith({ "proc/meminfo": MEMINFO, ...files }))).toEqual(usage);
});

test("without /proc it says so, and does not guess", async () => {
  await expect(readMemoryUsage(rootWith({}))).rejects.toThrow("needs Linux's /proc/meminfo");
});

test.each([
  [{ warn_percent: 0, fail_percent: 100 }, "degraded"],
  [{ fail_percent: 0 }, "failed"],
])("with %o this host is %s, and the largest process is named", async (keys, status) => {
  expect(await probe(memory, keys)).toMatchObject({
    status,
    message: expect.stringMatching(
      /^\d+% of .*; expected under 0%; the largest process is .+ \(PID \d+, [\d.]+ [MG]B\)$/,
    ),
  });
});
