// A small tmpfs, in a mount namespace that only this test's processes see. Root ignores modes, so read-only is a mount.
import { existsSync, mkdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { minute, shell, switchable } from "../support/configs.ts";
import { BIN, scratchHome } from "../support/home.ts";
import { namespace } from "../support/namespace.ts";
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

const FILL = "! head -c 2M /dev/zero > filler";

async function onSmallDisk() {
  const hook = await receiver();
  const home = scratchHome(CONFIG + hook.toml());
  const { dir, env } = home;
  home.write("edition", "1");
  mkdirSync(dir);
  const inside = await namespace('mount -t tmpfs -o size=1m,nr_inodes=200 small "$HOME/.heartbeats"', env);

  async function sh(script) {
    const { code, stdout, stderr } = await inside("sh", ["-c", script], { cwd: dir });
    expect(code, `${script}: ${stderr}`).toBe(0);
    return stdout;
  }
  /** One run, at that minute. */
  async function run(minutes) {
    const { code, stdout, stderr } = await inside(BIN, ["run"], {
      env: { HEARTBEAT_TEST_NOW: `${minute(minutes).at}` },
    });
    return { code, output: stdout + stderr, told: hook.take().sort() };
  }
  const calls = () => (existsSync(home.path("calls")) ? home.read("calls").length : 0);
  return { ...home, hook, sh, run, calls };
}

describe.each([
  ["full", FILL, "rm filler", "no space left", ["heartbeat", "space"]],
  ["out of inodes", "! touch $(seq -f x%g 200)", "rm x*", "no space left", ["heartbeat", "space"]],
  ["read-only", "mount -o remount,ro .", "mount -o remount,rw .", "read-only file system", ["heartbeat"]],
])("a disk that is %s", (_, spoil, mend, cause, troubled) => {
  const each = (kind, ...more) => [...troubled.map((name) => `${kind} ${name}`), ...more].sort();

  test("is told at the usual pace, costs no call, sends news once, and gets its all-clear", async () => {
    const { hook, sh, run, calls, write } = await onSmallDisk();
    expect(await run(0)).toEqual({ code: 0, output: "", told: ["news edition"] });
    const stored = () => sh("cat .state/state.json web.json");
    const before = await stored();

    await sh(spoil);
    write("edition", "2");
    write("web.down", "");
    const alarm = {
      code: 1,
      output: expect.stringContaining(cause),
      told: each("failing", "failing web", "news edition"),
    };
    expect(await run(1)).toEqual(alarm);
    expect(hook.bodies).toHaveLength(2);
    expect(hook.bodies[1].text).toContain(cause);
    for (const minutes of [2, 3, 59]) expect(await run(minutes)).toEqual({ code: 1, output: "", told: [] });
    expect(await run(62)).toMatchObject({ code: 1, told: each("reminder", "reminder web") });
    expect([calls(), await stored()]).toEqual([1, before]);

    await sh(mend);
    expect(await run(63)).toEqual({ code: 0, output: "", told: each("recovered") });
    expect(await run(64)).toEqual({ code: 0, output: "", told: [] });
    expect(calls()).toBe(3);
    expect(await sh("ls .state")).not.toMatch(/draft|corrupt/);
    const [alerts, allClear] = hook.bodies.slice(2).map(({ notices }) => notices);
    const incidentOf = (notices, name) => notices.find((notice) => notice.name === name).incident;
    for (const name of troubled) expect(incidentOf(allClear, name)).toBe(incidentOf(alerts, name));
  });

  test("is told even if heartbeat has never run there", async () => {
    const { sh, run, calls } = await onSmallDisk();
    await sh(spoil);
    expect(await run(0)).toMatchObject({ code: 1, told: each("failing", "news edition") });
    expect(await run(1)).toEqual({ code: 1, output: "", told: [] });
    expect(calls()).toBe(0);
    await sh(mend);
    expect(await run(2)).toEqual({ code: 0, output: "", told: each("recovered") });
  });

  test("does not delay the recovery of what was failing before", async () => {
    const { sh, run, write, path } = await onSmallDisk();
    write("web.down", "");
    expect((await run(0)).told).toContain("failing web");
    await sh(`${spoil}; rm ${path("web.down")}`);
    expect((await run(1)).told).toEqual(each("failing", "recovered web"));
    await sh(mend);
    expect((await run(2)).told).toEqual(each("recovered"));
  });

  test("is tried again while the channel refuses it", async () => {
    const { sh, run, hook } = await onSmallDisk();
    await run(0);
    await sh(spoil);
    hook.status = 503;
    expect((await run(1)).told).toEqual([]);
    hook.status = 200;
    expect((await run(2)).told).toEqual(each("failing"));
  });
});

test("a damaged entry on a full disk costs the other services nothing, and is told once there is room", async () => {
  const { sh, run, write, hook } = await onSmallDisk();
  write("web.down", "");
  await run(0);
  await sh(`sed -i 's/"name":"rounds"/"name":7/' .state/state.json; ${FILL}`);
  expect((await run(1)).told).toEqual(["failing heartbeat", "failing space"]);
  await sh("rm filler");
  expect(await run(2)).toMatchObject({
    output: expect.stringContaining("corrupt"),
    told: ["failing heartbeat", "recovered space"],
  });
  // The damage is a new item of the incident that the full disk opened.
  expect(hook.bodies.at(-1).text).toContain("the state file was corrupt");
  expect((await run(3)).told).toEqual(["recovered heartbeat"]);
  expect((await sh("ls .state")).match(/corrupt/g)).toHaveLength(1);
});

test("a disk that fills up a page at a time causes no storm", async () => {
  const { sh, run, hook } = await onSmallDisk();
  await run(0);
  await sh(`${FILL} && truncate -s -16K filler`);
  for (let minutes = 1; minutes <= 24; minutes++) {
    if (minutes % 4 === 0) await sh("head -c 4096 /dev/zero >> filler; true");
    await run(minutes);
  }
  const told = hook.notices().map(({ kind, name }) => `${kind} ${name}`);
  expect(told).toContain("failing heartbeat");
  expect(hook.bodies.length, `${told}`).toBeLessThanOrEqual(3);
});
