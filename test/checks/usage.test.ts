// What the host and its processes use.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { cpu, readTicks, sharesOf } from "../../src/checks/cpu.ts";
import { judgeLoad } from "../../src/checks/load.ts";
import { processCheck } from "../../src/checks/process.ts";
import { judgeSwap } from "../../src/checks/swap.ts";
import { scratchHome } from "../support/home.ts";
import { probe } from "../support/probe.ts";
import { rootWith } from "../support/root.ts";

test("steal is busy time, iowait is not, and a guest's time counts once", async () => {
  const ticks = await readTicks(rootWith({ "proc/stat": "cpu  20 10 5 30 20 3 2 10 15 0\ncpu0 1 1 1 1\n" }));
  expect(sharesOf(ticks)).toEqual({ busy: 50, user: 30, system: 10, iowait: 20, steal: 10 });
});

test("cpu goes by the time since its last probe, unless that was before the boot", async () => {
  const { memo } = await probe(cpu, {});
  const earlier = { ...memo, at: memo.at - 5 * 60_000, counts: { ...memo.counts, steal: memo.counts.steal - 1e9 } };
  expect(await probe(cpu, { measure: "steal" }, { memo: earlier })).toMatchObject({
    status: "failed",
    message: expect.stringContaining("steal took 100% of the CPU's time in the last 5 min"),
  });
  expect((await probe(cpu, { measure: "steal" }, { memo: { ...earlier, boot: "other" } })).status).toBe("ok");
});

test.each([
  [0, 0, "ok"],
  [1000, 501, "ok"],
  [1000, 500, "degraded"],
  [1000, 200, "failed"],
])("swap of %d KB with %d free is %s", async (total, free, status) => {
  const root = rootWith({ "proc/meminfo": `SwapTotal:  ${total} kB\nSwapFree:  ${free} kB\n` });
  expect((await judgeSwap({ warn_percent: 50, fail_percent: 80 }, root)).status).toBe(status);
});

test("load takes another period, and the whole load", () => {
  expect(
    judgeLoad({ averages: [1, 2, 8], cores: 4 }, { warn: 4, fail: 8, period: "15m", per_core: false }),
  ).toMatchObject({
    status: "failed",
    message: "the 15-minute load is 8 on 4 cores; expected under 8",
  });
});

test("a process is found by a pattern, and its child's CPU and memory count only with_children", async () => {
  const work =
    "const held = Buffer.alloc(60e6, 1); console.log(); setInterval(() => { for (const end = Date.now() + 30; Date.now() < end; ) held[0]++; }, 100)";
  const parent = spawn("/bin/sh", ["-c", '"$NODE" -e "$WORK"; :', `family-${process.pid}`], {
    detached: true,
    env: { NODE: process.execPath, WORK: work },
  });
  onTestFinished(() => void process.kill(-parent.pid));
  await once(parent.stdout, "data");
  const check = (name, more) =>
    `[[checks]]\nname = "${name}"\ntype = "process"\npattern = 'family-${process.pid}$'\nmax_cpu = 1\nmax_memory = "50 MB"\n${more}\n`;
  const { cli, record } = scratchHome(check("alone", "") + check("all", "with_children = true"));
  await cli(["run"]);
  expect(record("alone")).toMatchObject({ status: "ok", detail: expect.stringContaining(`(PID ${parent.pid})`) });
  expect(record("all").detail).toMatch(/MB of memory \(PID \d+ and its children\).* uses \d+% of a core/);
  expect(processCheck.conflict({ process: "a", pattern: /a/ })).toMatchObject({ key: "pattern" });
});
