// What depends on the runtime, and so is tested through the CLI.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, rmSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { minute, shell } from "../support/configs.ts";
import { BIN, BUILDS, LAUNCHER, scratchHome } from "../support/home.ts";
import { scheduledHome } from "../support/schedulers.ts";
import { eventually, receiver } from "../support/servers.ts";

/** Each of these would stop the build that heeds it. */
const FOR_THE_JOB = { NODE_OPTIONS: "--require /no such.js", BUN_OPTIONS: "--preload /no.js", BUN_BE_BUN: "1" };
const SHOW =
  "echo ${NODE_OPTIONS-unset},${BUN_OPTIONS-unset},${BUN_BE_BUN-unset},${HEARTBEAT_BUN_OPTIONS-}${HEARTBEAT_NODE_OPTIONS-}";

describe.each([
  [FOR_THE_JOB, "--require /no such.js,--preload /no.js,1,\n"],
  [{}, "unset,unset,unset,\n"],
])("with the variables %j in the crontab", (variables, seen) => {
  const runLine = (home) =>
    spawnSync("/bin/sh", ["-c", home.crontab().replace(/^(\S+ ){5}/, "")], {
      env: { ...home.env, ...variables },
      encoding: "utf8",
    });

  test("the line that install writes runs, and a check's command gets them", async () => {
    const home = scheduledHome(shell("show", "/bin/sh show.sh"));
    home.write("show.sh", `${SHOW} > seen`);
    await home.cli(["install", "--cron"]);
    expect(runLine(home)).toMatchObject({ status: 0, stderr: "" });
    expect(home.read("seen")).toBe(seen);
  });

  test("a line that import writes runs, and the job gets them", async () => {
    const home = scheduledHome();
    home.write(home.inHome("crontab"), `* * * * * /bin/sh ${home.write("show.sh", SHOW)}\n`);
    await home.cli(["import", "crontab", "--write"]);
    expect(runLine(home)).toMatchObject({ status: 0, stdout: seen });
    expect(home.record("show").status).toBe("ok");
  });
});

test("under a C shell, install sets no variable", async () => {
  const home = scheduledHome(shell("a", "true"));
  home.write(home.inHome("crontab"), "SHELL=/bin/tcsh\n");
  await home.cli(["install", "--cron"]);
  expect(home.crontab()).toContain(`* * * * * ${LAUNCHER.join(" ")} run `);
});

test("release 2's line is ours: install replaces it", async () => {
  const home = scheduledHome(shell("a", "true"));
  const words = `${process.execPath} ${BUILDS.node} run --config ${home.path("heartbeat.toml")} --dir ${home.dir}`;
  home.write(home.inHome("crontab"), `* * * * * ${words} # written by heartbeat install\n`);
  expect(spawnSync("/bin/sh", ["-c", words], { env: home.env }).status).toBe(0);
  expect((await home.cli(["doctor"])).code).toBe(0);
  await home.cli(["install"]);
  expect(home.crontab()).toBe((await home.cli(["install", "--print"])).stdout);
});

test("the executable needs no Node, takes any name, and reads no .env or bunfig.toml", () => {
  const home = scheduledHome(shell("a", "/bin/sh show.sh"));
  home.write("show.sh", "echo ${PLANTED-unset} > seen");
  home.write(home.inHome(".env"), "PLANTED=1\n");
  home.write(home.inHome("bunfig.toml"), 'preload = ["./missing.js"]\n');
  rmSync(home.inHome("bin/node"));
  copyFileSync(BUILDS.executable, home.inHome("hb"));
  for (const command of ["install", "run", "doctor"]) {
    const ended = spawnSync(home.inHome("hb"), [command], { env: home.env, cwd: home.home, encoding: "utf8" });
    expect(ended.status, ended.stdout + ended.stderr).toBe(0);
  }
  expect(home.read("seen")).toBe("unset\n");
});

test.each([
  ["executable", "node"],
  ["node", "executable"],
])("an incident that the %s build opens is continued by the %s build", async (first, second) => {
  const hook = await receiver();
  const home = scratchHome(shell("web", "test -e up") + hook.toml());
  const cli = (build, at, ...args) => home.cli(args, { build, ...minute(at) });
  await cli(first, 0, "exec", "job", "--", "false");
  await cli(first, 0, "run");
  expect(hook.take().sort()).toEqual(["failing job", "failing web"]);
  await cli(second, 1, "run");
  expect(hook.take()).toEqual([]);
  home.write("up", "");
  await cli(second, 2, "exec", "job", "--", "true");
  await cli(second, 2, "run");
  expect(hook.take().sort()).toEqual(["recovered job", "recovered web"]);
  for (const report of [["runs", "job"], ["runs", "web"], ["notifications"]]) {
    const [one, other] = await Promise.all([first, second].map((build) => cli(build, 3, ...report, "--json")));
    expect(one).toEqual({ ...other, code: 0 });
  }
});

test("a pattern that runs away is stopped, and never passes for a miss", async () => {
  const cases = [
    ["exponential", String.raw`^(a+)+\1$|b`, `${"a".repeat(60)}b`],
    ["polynomial", "a.*a.*a.*c|b", `${"a".repeat(300_000)}b`],
    ["absent", String.raw`\w+ error.*found`, "an ordinary line\n".repeat(20_000)],
    ["sound", "^a+$", "aaa"],
  ];
  const checks = cases.map(([name, pattern]) => shell(name, `cat ${name}`, `condition = 'matches:${pattern}'`));
  const home = scratchHome(checks.join(""));
  for (const [name, , text] of cases) home.write(name, text);
  await home.cli(["run"]);
  // Both match, which some engines find out in time.
  for (const { status, detail } of ["exponential", "polynomial"].map(home.record))
    if (status !== "ok") expect(detail).toContain("was stopped after 1 s");
  expect(home.record("absent").detail).toContain("nothing matches");
  expect(home.record("sound").status).toBe("ok");
});

test("a process check does not take another heartbeat for the job that it names", async () => {
  const home = scratchHome('[[checks]]\nname = "p"\ntype = "process"\nprocess = "/only/in-its/arguments"\n');
  const args = ["exec", "job", "--", "sh", "-c", "touch ready; exec sleep 60", "/only/in-its/arguments"];
  const other = spawn(BIN, args, { env: home.env, cwd: home.home, stdio: "ignore" });
  onTestFinished(async () => void (other.kill() && (await once(other, "exit"))));
  await eventually(() => existsSync(`${home.home}/ready`));
  await eventually(async () => /is not running/.test((await home.cli(["check", "p"])).stdout));
});
