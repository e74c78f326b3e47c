import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { scratchHome } from "../support/home.ts";
import { IS_LONG } from "../support/seeded.ts";

/** A channel that notes, once the probes are over, how many bytes the run has read and its peak memory. */
const METER = `
[[channels]]
name = "meter"
type = "command"
command = "cat > told; cat /proc/$PPID/io /proc/$PPID/status > meter"`;

test.runIf(IS_LONG && process.platform === "linux")(
  "1 GB of new lines is read in 256 MB, and after that a run reads only what is new",
  { timeout: 600_000 },
  async () => {
    const config = '[[checks]]\nname = "app"\ntype = "log"\npath = "app.log"\nmatch = "ERROR"\ncooldown_minutes = 0';
    const { cli, read, write, record } = scratchHome(config + METER);
    const log = write("app.log", "");
    const env = { NODE_OPTIONS: "--max-old-space-size=256" };
    const run = async () => {
      write("told", "");
      expect((await cli(["run"], { env })).code).toBe(0);
      const figure = (file, pattern) => Number(pattern.exec(read(file))?.[1] ?? 0);
      const megabytes = Math.round(figure("meter", /VmHWM:\s*(\d+)/) / 1024);
      return { read: figure("meter", /rchar: (\d+)/), megabytes, told: figure("told", /(\d+) new line/) };
    };
    await cli(["run"]);
    const line = (level) => `${`2031-04-07T09:00:00Z ${level} request 1234 took 56 ms`.padEnd(127, ".")}\n`;
    appendFileSync(log, line("ERROR"));
    const baseline = await run();
    const megabyte = (line("INFO").repeat(63) + line("ERROR")).repeat(128);
    for (let count = 0; count < 1024; count++) appendFileSync(log, megabyte);

    const runs = [];
    do runs.push(await run());
    while (JSON.stringify(record("app")).includes("is left"));
    expect(runs.reduce((sum, { told }) => sum + told, 0)).toBe(128 * 1024);
    expect(Math.max(...runs.map(({ megabytes }) => megabytes))).toBeLessThan(256);

    appendFileSync(log, line("ERROR"));
    const last = await run();
    console.log({ baseline, runs, last });
    expect(last.told).toBe(1);
    expect(last.read - baseline.read).toBeLessThan(1024 * 1024);
  },
);
