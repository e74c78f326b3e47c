import { existsSync, readdirSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { scheduledHome } from "../support/schedulers.ts";

const CONFIG = '[[checks]]\nname = "a"\ntype = "shell-command"\ncommand = "true"\n';
const THEIRS = "MAILTO=ops\n\n# Grüße\n0 3 * * * heartbeat exec backup -- run.sh 50\\%\n";

test("install is repeatable and follows the tick, and uninstall gives the crontab back", async () => {
  const { cli, write, inHome, crontab, changes, path } = scheduledHome(CONFIG);
  write(inHome("crontab"), THEIRS);
  const { stdout } = await cli(["install"]);
  expect(stdout).toMatch(/^Installed in your crontab.*only channel is the console.*\nNext: uncomment or add/s);
  expect(crontab()).toBe(THEIRS + (await cli(["install", "--print"])).stdout);
  expect((await cli(["install"])).stdout).toMatch(/^Already installed/);
  expect(changes()).toBe("crontab -\n");

  write("heartbeat.toml", `[settings]\ntick = "5m"\n${CONFIG}`);
  await cli(["install"]);
  expect(crontab().slice(THEIRS.length)).toMatch(/^\*\/5 \* \* \* \* .*\n$/);

  rmSync(path("heartbeat.toml"));
  expect((await cli(["uninstall", "--print"])).stdout).toMatch(/^Would remove/);
  expect((await cli(["uninstall"])).stdout).toMatch(/^Removed/);
  expect(crontab()).toBe(THEIRS);
  expect(await cli(["uninstall"])).toMatchObject({ code: 0, stdout: expect.stringContaining("nothing to remove") });
});

test("--print changes nothing, and keeps its warnings off stdout", async () => {
  const { cli, changes, dir } = scheduledHome(CONFIG);
  const { stdout, stderr } = await cli(["install", "--system", "--print"]);
  expect(stdout).toMatch(/^# Written by .*\n\* \* \* \* \* [\w-]+ (\w+=\S* )+\/.* run --config .*\n$/);
  expect(stderr).toContain("warning: the only channel");
  expect([changes(), existsSync(dir)]).toEqual(["", false]);
});

test("each folder has its own entry, and a line written by hand is only pointed out", async () => {
  const { cli, write, inHome, crontab } = scheduledHome(CONFIG);
  write(inHome("crontab"), "* * * * * heartbeat run\n");
  await cli(["install", "--dir", "other"]);
  expect((await cli(["install"])).stdout).toContain("scheduled more than once");
  expect((await cli(["uninstall"])).stdout).toMatch(/left to you\n.*uninstall --cron --dir \S+\/other\n/);
  expect(crontab()).toMatch(/^\* \* \* \* \* heartbeat run\n.*\/other #.*\n$/);
});

test("a crontab that cannot be read, or not as UTF-8, is not written over", async () => {
  const { cli, write, inHome, changes } = scheduledHome(CONFIG);
  write(inHome("crontab"), Buffer.from("# Grüße\n", "latin1"));
  expect(await cli(["install"])).toMatchObject({ code: 1, stderr: expect.stringContaining("not all UTF-8") });
  write(inHome("bin/crontab"), '#!/bin/sh\n[ "$1" = -l ] || echo written > ~/changes\necho "not allowed" >&2; exit 1');
  for (const command of ["install", "uninstall"])
    expect(await cli([command])).toMatchObject({ code: 1, stderr: expect.stringContaining("crontab: not allowed") });
  expect(changes()).toBe("");
});

test.each([
  ['[settings]\ntick = "90s"', [], "cron cannot run with a tick of 1 min 30 s"],
  ["nonsense", [], "not valid TOML"],
  [CONFIG, ["--cron", "--systemd"], "cannot both be given"],
  [CONFIG, ["--dir", "a\n* * * * * b"], "control character"],
])("%j with %j is refused", async (config, flags, words) => {
  const { cli, changes } = scheduledHome(config);
  expect(await cli(["install", ...flags])).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
  expect(changes()).toBe("");
});

test("without cron it takes a timer, and without that it says so", async () => {
  const { cli, inHome, changes, write } = scheduledHome(CONFIG);
  rmSync(inHome("bin/crontab"));
  write(inHome("no-polkit"), "");
  const refused = { code: 1, stderr: expect.stringMatching(/Access denied.*sudo loginctl enable-linger/) };
  expect(await cli(["install"])).toMatchObject(refused);
  rmSync(inHome("no-polkit"));
  expect(await cli(["install"])).toMatchObject({ code: 0, stdout: expect.stringContaining("heartbeat-run.timer") });
  expect(existsSync(inHome("linger"))).toBe(true);
  const once = changes();
  await cli(["install"]);
  expect(changes()).toBe(once);

  rmSync(inHome("active"));
  expect((await cli(["install"])).stdout).toMatch(/^Installed/);
  expect(existsSync(inHome("active"))).toBe(true);
  await cli(["uninstall"]);
  expect([readdirSync(inHome(".config/systemd/user")), existsSync(inHome("enabled"))]).toEqual([[], false]);

  rmSync(inHome("bin/systemctl"));
  expect(await cli(["install"])).toMatchObject({ code: 1, stderr: expect.stringContaining("neither cron nor") });
});

test("a unit of the same name that someone else wrote is left alone", async () => {
  const { cli, write, read, inHome } = scheduledHome(CONFIG);
  const unit = write(inHome(".config/systemd/user/heartbeat-run.service"), "[Service]\n");
  expect(await cli(["install", "--systemd"])).toMatchObject({ code: 1, stderr: expect.stringContaining("move it") });
  await cli(["uninstall"]);
  expect(read(unit)).toBe("[Service]\n");
});
