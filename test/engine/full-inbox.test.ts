import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { readRuns } from "../../src/store/runs.ts";
import { scratchHome } from "../support/home.ts";

test("two runs that take turns at a long inbox record each report once, in order", async () => {
  const { cli, dir, record, write } = scratchHome(`[settings]\nreport_group = ${process.getgid()}\n`);
  await cli(["run"]);
  const details = Array.from({ length: 60 }, (_, index) => `${index}`.padStart(2, "0"));
  for (const detail of details) {
    const event = { type: "end", name: "job", at: Date.now(), runner: "loose:", status: "ok", detail };
    write(`${dir}/.inbox/${detail}`, JSON.stringify(event));
  }
  // A slow disk. It notes each record that is written, and each time that the lock is given up.
  const slow = write(
    "slow.cjs",
    `const fs = require("node:fs"), { renameSync } = fs;
    fs.renameSync = (from, to) => {
      if (to.endsWith("/job.json")) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 25);
      fs.writeSync(2, to.endsWith("/job.json") ? "r" : to.endsWith("/free") ? " " : "");
      renameSync(from, to);
    };`,
  );
  // Only the Node package can be given such a disk.
  const options = { build: "node", env: { NODE_OPTIONS: `--require ${slow}` } };
  const runs = await Promise.all([1, 2].map(() => cli(["run"], options)));
  const turns = runs.flatMap(({ stderr }) => stderr.split(" ").map(({ length }) => length));
  expect(Math.max(...turns)).toBeLessThanOrEqual(21);
  expect([turns.reduce((sum, each) => sum + each), record("job").runs]).toEqual([60, 60]);
  expect(readRuns(dir, "job", 100).map(({ message }) => message)).toEqual(details);
  expect(readdirSync(`${dir}/.inbox`)).toEqual([]);
});
