import { execFileSync, spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { findBun } from "../support/bun.ts";
import { shell } from "../support/configs.ts";
import { BIN, ROOT, scratchHome } from "../support/home.ts";

const BUN = findBun();

test("a thread that is stuck, as on a dead mount, does not keep a finished run alive", async () => {
  const home = scratchHome(shell("a", "exit 1"));
  execFileSync("mkfifo", [home.path("fifo")]);
  const stick = home.write("stick.cjs", `require("node:fs").promises.open("${home.path("fifo")}");`);
  const { signal, stdout } = await home.cli(["run"], { build: "node", env: { NODE_OPTIONS: `--require ${stick}` } });
  expect([signal, stdout]).toEqual(["SIGKILL", expect.stringMatching(/a failed/)]);
});

// The executable loads no script of ours, so its runtime is given the one function.
test("nor on the executable's runtime, where the exit code survives", () => {
  const home = scratchHome();
  const fifo = `${home.home}/fifo`;
  execFileSync("mkfifo", [fifo]);
  const program = home.write(
    "stuck.ts",
    `import { promises } from "node:fs";
    import { exit, print } from "${ROOT}src/system/terminal.ts";
    promises.open("${fifo}");
    setTimeout(() => (print("done"), exit(3)), 100);`,
  );
  const ended = spawnSync(BUN, [program], { env: home.env, encoding: "utf8", timeout: 30_000 });
  expect(ended).toMatchObject({ status: 3, stdout: "done\n" });
});

test.each(["bun", "node"])(
  "on %s, many stuck reads leave threads for the others, and no program sees why",
  (runtime) => {
    const home = scratchHome();
    const fifo = `${home.home}/fifo`;
    execFileSync("mkfifo", [fifo]);
    const program = home.write(
      "stuck.ts",
      `import { execSync } from "node:child_process";
    import { promises } from "node:fs";
    import { widenThreadPool } from "${ROOT}src/system/runtime.ts";
    widenThreadPool();
    for (let count = 0; count < 24; count++) promises.open("${fifo}");
    setTimeout(async () => {
      await promises.stat("${fifo}");
      console.log(execSync("echo free $UV_THREADPOOL_SIZE", { env: process.env, encoding: "utf8" }).trim());
      process.kill(process.pid, "SIGKILL");
    }, 200);`,
    );
    // Bundled, as the executable is: to load an import, Bun would start its threads first.
    const bundle = home.write(
      "stuck.cjs",
      execFileSync(BUN, ["build", `--target=${runtime}`, "--format=cjs", program], { encoding: "utf8" }),
    );
    const ended = spawnSync(runtime === "bun" ? BUN : process.execPath, [bundle], {
      env: home.env,
      encoding: "utf8",
      timeout: 30_000,
    });
    // It kills itself, since Node's exit waits for the stuck threads.
    expect(ended).toMatchObject({ signal: "SIGKILL", stdout: "free\n" });
  },
);

test("the next program finds the pipe as it was, and can fill it", () => {
  const line = '{ "$0" --version; head -c 300000 /dev/zero; } | { sleep 1; wc -c; }';
  const { stdout, stderr } = spawnSync("sh", ["-c", line, BIN], { env: scratchHome().env, encoding: "utf8" });
  expect([Number(stdout) > 300_000, stderr]).toEqual([true, ""]);
});

test.each([
  ["a job's held stderr", `exec job --quiet -- sh -c 'head -c 300000 /dev/zero >&2; exit 1' 2>&1 >/dev/null`],
  ["the replies of rpc", "rpc < requests"],
])("%s reaches a slow reader whole", (_, words) => {
  const home = scratchHome();
  const id = "x".repeat(1000);
  home.write(`${home.home}/requests`, `{"jsonrpc":"2.0","id":"${id}","method":"none"}\n`.repeat(300));
  const options = { env: home.env, cwd: home.home, encoding: "utf8" };
  const { stdout } = spawnSync("sh", ["-c", `"$0" ${words} | { sleep 1; wc -c; }`, BIN], options);
  expect(Number(stdout)).toBeGreaterThanOrEqual(300_000);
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
