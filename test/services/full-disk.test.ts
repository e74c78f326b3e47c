// A small tmpfs, in a mount namespace that only this test's processes see. Root ignores modes, so read-only is a mount.
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { minute, shell, switchable } from "../support/configs.ts";
import { BIN, ROOT, scratchHome } from "../support/home.ts";
import { receiver } from "../support/servers.ts";

const CONFIG = `
[[checks]]
name = "space"
type = "disk"
path = "~/.heartbeats"

[[checks]]
name = "rounds"
type = "agent"
every = "1m"

[agents.main]
type = "command"
command = "echo >> calls; echo HEARTBEAT_OK"
${switchable("web")}${shell("edition", "cat edition", 'trigger = "changed"')}`;

async function onSmallDisk() {
  const hook = await receiver();
  const home = scratchHome(CONFIG + hook.toml());
  const { dir, env } = home;
  home.write("edition", "1");
  mkdirSync(dir);
  const mounting = 'mount -t tmpfs -o size=1m,nr_inodes=200 small "$0" && echo && exec cat';
  const keeper = spawn("unshare", ["--mount", "sh", "-c", mounting, dir], { stdio: ["pipe", "pipe", "inherit"] });
  onTestFinished(() => void keeper.kill());
  const failed = once(keeper, "exit").then(() => Promise.reject(new Error("cannot mount a tmpfs; this needs root")));
  await Promise.race([once(keeper.stdout, "data"), failed]);

  const inside = ["--target", `${keeper.pid}`, "--mount"];
  const sh = (script) =>
    execFileSync("nsenter", [...inside, "sh", "-c", `cd "$0"; ${script}`, dir], { encoding: "utf8" });
  /** One run, at that minute. */
  const run = (minutes) =>
    new Promise((resolve) => {
      const node = [process.execPath, "--require", join(ROOT, "test/support/clock.cjs"), BIN, "run"];
      const options = { env: { ...env, TEST_NOW: `${minute(minutes).at}` } };
      execFile("nsenter", [...inside, ...node], options, (error, stdout, stderr) =>
        resolve({ code: error ? error.code : 0, output: stdout + stderr, told: hook.take().sort() }),
      );
    });
  const calls = () => (existsSync(home.path("calls")) ? home.read("calls").length : 0);
  return { ...home, hook, sh, run, calls };
}

describe.each([
  ["full", "! cat /dev/zero > filler 2>/dev/null", "rm filler", "no space left", ["heartbeat", "space"]],
  [
    "out of inodes",
    "n=0; while touch x$n 2>/dev/null; do n=$((n+1)); done",
    "rm x*",
    "no space left",
    ["heartbeat", "space"],
  ],
  ["read-only", "mount -o remount,ro .", "mount -o remount,rw .", "read-only file system", ["heartbeat"]],
])("a disk that is %s", (_, spoil, mend, cause, troubled) => {
  const each = (kind, ...more) => [...troubled.map((name) => `${kind} ${name}`), ...more].sort();

  test("is told once a cooldown, costs no call and no news, and gets its all-clear", async () => {
    const { hook, sh, run, calls, write } = await onSmallDisk();
    expect(await run(0)).toEqual({ code: 0, output: "", told: ["news edition"] });
    const stored = () => sh("cat .state/state.json web.json");
    const before = stored();

    sh(spoil);
    write("edition", "2");
    write("web.down", "");
    const alarm = { code: 1, output: expect.stringContaining(cause), told: each("failing", "failing web") };
    expect(await run(1)).toEqual(alarm);
    expect(hook.bodies).toHaveLength(2);
    expect(hook.bodies[1].text).toContain(cause);
    for (const minutes of [2, 3, 59]) expect(await run(minutes)).toEqual({ code: 1, output: "", told: [] });
    expect(await run(62)).toMatchObject({ code: 1, told: { length: alarm.told.length } });
    expect([calls(), stored()]).toEqual([1, before]);

    sh(mend);
    expect(await run(63)).toEqual({ code: 0, output: "", told: each("recovered", "news edition") });
    expect(await run(64)).toEqual({ code: 0, output: "", told: [] });
    expect(calls()).toBe(3);
    expect(sh("ls .state")).not.toMatch(/draft|corrupt/);
    const [alerts, allClear] = hook.bodies.slice(2).map(({ notices }) => notices);
    const incidentOf = (notices, name) => notices.find((notice) => notice.name === name).incident;
    for (const name of troubled) expect(incidentOf(allClear, name)).toBe(incidentOf(alerts, name));
  });

  test("is told even if heartbeat has never run there", async () => {
    const { sh, run, calls } = await onSmallDisk();
    sh(spoil);
    expect(await run(0)).toMatchObject({ code: 1, told: each("failing") });
    expect(await run(1)).toEqual({ code: 1, output: "", told: [] });
    expect(calls()).toBe(0);
    sh(mend);
    expect(await run(2)).toEqual({ code: 0, output: "", told: each("recovered", "news edition") });
  });

  test("does not swallow the recovery of what was failing before", async () => {
    const { sh, run, write, path } = await onSmallDisk();
    write("web.down", "");
    expect((await run(0)).told).toContain("failing web");
    sh(`${spoil}; rm ${path("web.down")}`);
    expect((await run(1)).told).toEqual(each("failing"));
    sh(mend);
    expect((await run(2)).told).toEqual(each("recovered", "recovered web"));
  });

  test("is tried again while the channel refuses it", async () => {
    const { sh, run, hook } = await onSmallDisk();
    await run(0);
    sh(spoil);
    hook.status = 503;
    expect((await run(1)).told).toEqual([]);
    hook.status = 200;
    expect((await run(2)).told).toEqual(each("failing"));
  });
});

test("a disk that fills up a page at a time causes no storm", async () => {
  const { sh, run, hook } = await onSmallDisk();
  await run(0);
  sh("cat /dev/zero > filler 2>/dev/null; truncate -s -16K filler");
  for (let minutes = 1; minutes <= 24; minutes++) {
    if (minutes % 4 === 0) sh("head -c 4096 /dev/zero >> filler 2>/dev/null; true");
    await run(minutes);
  }
  const told = hook.notices().map(({ kind, name }) => `${kind} ${name}`);
  expect(told).toContain("failing heartbeat");
  expect(hook.bodies.length, `${told}`).toBeLessThanOrEqual(3);
});
