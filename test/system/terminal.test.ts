import { execFileSync, spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { shell } from "../support/configs.ts";
import { BIN, scratchHome } from "../support/home.ts";

test("a thread that is stuck, as on a dead mount, does not keep a finished run alive", async () => {
  const home = scratchHome(shell("a", "exit 1"));
  execFileSync("mkfifo", [home.path("fifo")]);
  const stick = home.write("stick.cjs", `require("node:fs").promises.open("${home.path("fifo")}");`);
  const { signal, stdout } = await home.cli(["run"], { env: { NODE_OPTIONS: `--require ${stick}` } });
  expect([signal, stdout]).toEqual(["SIGKILL", expect.stringMatching(/a failed/)]);
});

test("long output reaches a slow reader whole, and one that hangs up is no error", () => {
  const home = scratchHome();
  for (let index = 0; index < 1000; index++) home.write(`${home.dir}/job-${index}.json`, "{}");
  const through = (reader) =>
    spawnSync("sh", ["-c", `"$0" status --json | ${reader}`, BIN], { env: home.env, encoding: "utf8" });
  expect(JSON.parse(through("{ sleep 1; cat; }").stdout).services).toHaveLength(1000);
  expect(through("head -c 1")).toMatchObject({ stdout: "{", stderr: "" });
});

test("--output /dev/stdout adds to the log that stdout is, and does not replace it", () => {
  const home = scratchHome();
  const log = home.write("app.log", "earlier\n");
  spawnSync("sh", ["-c", '"$0" status --json --output /dev/stdout >> "$1"', BIN, log], { env: home.env });
  expect(home.read(log)).toMatch(/^earlier\n\{/);
});
