import { cpus } from "node:os";
import { expect, test } from "vitest";
import { judgeLoad, load, readLoad } from "../../src/checks/load.ts";
import { probe } from "../support/probe.ts";
import { mountLine, rootWith } from "../support/root.ts";

test.each([
  [5.9, "ok", "1.48 a core"],
  [6, "degraded", "1.5 a core; expected under 1.5"],
  [12, "failed", "3 a core; expected under 3"],
])("a 5-minute load of %d on 4 cores is %s", (average, status, words) => {
  expect(
    judgeLoad({ averages: [99, average, 0], cores: 4 }, { warn: 1.5, fail: 3, period: "5m", per_core: true }),
  ).toMatchObject({
    status,
    message: `the 5-minute load is ${average} on 4 cores, or ${words}`,
  });
});

test("it reads this host", async () => {
  expect(await probe(load, { fail: 0 })).toMatchObject({ status: "failed", details: { cores: cpus().length } });
});

test.each([
  ["the host's", 900, { cores: 4, isOfHost: true }],
  ["its own", 41, { cores: 1, isOfHost: false }],
])("an LXC guest that sees %s load takes that machine's cores", async (_, tasks, expected) => {
  const root = rootWith({
    "proc/self/mountinfo": mountLine("/proc/stat"),
    "proc/stat": "cpu  1 2\ncpu0 1 2\n",
    "proc/interrupts": "    CPU0  CPU1  CPU2  CPU3\n 0: 1 1 1 1 timer\n",
    "proc/loadavg": `1.00 3.00 2.00 2/${tasks} 77\n`,
    "sys/fs/cgroup/pids.current": "40\n",
  });
  expect(await readLoad(root)).toEqual({ averages: [1, 3, 2], ...expected });
});
