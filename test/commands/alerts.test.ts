import { chmodSync, existsSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { minute, shell, switchable } from "../support/configs.ts";
import { scratchHome } from "../support/home.ts";
import { receiver } from "../support/servers.ts";

describe("mute", () => {
  test("holds one service for that long, then probes again and alerts", async () => {
    const hook = await receiver();
    const home = scratchHome(shell("a", "exit 1", 'every = "1d"\nurgent = true') + shell("b", "exit 1") + hook.toml());
    await home.cli(["mute", "a", "--for", "30m"], minute(0));
    for (const at of [1, 29]) await home.cli(["run"], minute(at));
    expect(hook.take()).toEqual(["failing b"]);
    await home.cli(["run"], minute(31));
    expect(hook.take()).toEqual(["failing a"]);
    expect(home.record("a").last_run).toMatch(/T09:31/);
  });

  test("--all lasts until unmute", async () => {
    const hook = await receiver();
    const home = scratchHome(shell("a", "exit 1") + hook.toml());
    await home.cli(["mute", "--all", "--for", "1d"]);
    await home.cli(["run"]);
    expect((await home.cli(["unmute", "a"])).stdout).toMatch(/stays muted/);
    expect(hook.take()).toEqual([]);
    await home.cli(["unmute", "--all"]);
    await home.cli(["run"]);
    expect(hook.take()).toEqual(["failing a"]);
  });

  test.each([
    [["wbe", "--for", "1h"], /Did you mean "web"/],
    [["web"], /--for/],
    [["--for", "1h"], /a name or --all/],
  ])("%j is refused", async (args, why) => {
    expect(await scratchHome(shell("web", "true")).cli(["mute", ...args])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(why),
    });
  });
});

test("notifications lists what was sent and what was not, and --unread only once", async () => {
  const home = scratchHome(`[settings]\nquiet_hours = "09:00-10:00"\nquiet_summary = false\n${switchable("a")}`);
  home.write("a.down", "");
  await home.cli(["run"], minute(0));
  rmSync(home.path("a.down"));
  await home.cli(["run"], minute(1));
  const listed = async (...flags) =>
    (await home.json(["notifications", ...flags])).notifications.map(
      ({ kind, delivered_to }) => `${kind} ${delivered_to}`,
    );
  expect(await listed("--unread")).toEqual(["failing ", "recovered "]);

  home.write("a.down", "");
  await home.cli(["run"], minute(61));
  expect([await listed("--unread"), await listed("--unread")]).toEqual([["failing console"], []]);
  expect(await listed("--limit", "2")).toEqual(["recovered ", "failing console"]);
});

describe("explain", () => {
  test("says what is held, why, and until when", async () => {
    const home = scratchHome(
      `[settings]\ntick = "1m"\nquiet_hours = "08:00-11:00"\n${shell("web", "exit 1", 'every = "15m"')}`,
    );
    await home.cli(["run"], minute(0));
    expect((await home.cli(["explain", "web"], minute(2.5))).stdout).toBe(`web has failed: exit 1
It last ran at 09:00 (2 min ago), and has never been ok.
An incident began at 09:00 (2 min ago).

It runs every 15 min, next at 09:15 (in 12 min).

console has not been notified yet.
  The alert is held by quiet hours until 11:00.
`);
    expect(await home.json(["explain", "web"], minute(2))).toMatchObject({
      channels: [
        {
          name: "console",
          last_alert: null,
          pending: [{ kind: "failing", held: "quiet hours", until: "2031-04-07T11:00:00Z" }],
        },
      ],
    });
  });

  test("says when nothing is running at all, and stores nothing", async () => {
    const home = scratchHome(shell("web", "true"));
    expect((await home.cli(["explain", "web"])).stdout).toMatch(/since it is new.\nBut heartbeat itself has never run/);
    expect(existsSync(home.dir)).toBe(false);
  });

  test("says that a channel refuses, and that fail_after is not reached", async () => {
    const hook = await receiver();
    hook.status = 500;
    const home = scratchHome(shell("a", "exit 1") + shell("b", "exit 1", "fail_after = 3") + hook.toml());
    await home.cli(["run"]);
    expect((await home.cli(["explain", "a"])).stdout).toMatch(/refused messages for 1 run \(HTTP 500/);
    expect((await home.cli(["explain", "b"])).stdout).toMatch(/takes 3 bad results in a row, and it has had 1/);
  });
});

test("test-alert sends through each channel, fails with one, and stores nothing", async () => {
  const [good, bad] = [await receiver(), await receiver()];
  bad.status = 401;
  const home = scratchHome(good.toml("good") + bad.toml("bad"));
  expect(await home.cli(["test-alert"])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^sent +good\nfailed +bad: HTTP 401/),
  });
  expect((await home.cli(["test-alert", "good"])).code).toBe(0);
  expect((await home.cli(["test-alert", "god"])).code).toBe(2);
  expect([good.bodies.length, existsSync(home.dir)]).toEqual([2, false]);
});

test("check shows all that it saw, and leaves no trace", async () => {
  const home = scratchHome(shell("disk", "echo 93%", 'condition = "< 90"\nenabled = false'));
  const { code, stdout } = await home.cli(["check", "disk", "--json"]);
  const seen = {
    name: "disk",
    type: "shell-command",
    status: "failed",
    message: "got 93%; expected < 90",
    value: "93%",
    evidence: { stdout: "93%" },
  };
  expect(JSON.parse(stdout)).toEqual({ ...seen, duration_ms: expect.any(Number), details: { exit_code: 0 } });
  expect([code, existsSync(home.dir)]).toEqual([1, false]);
});

describe("validate", () => {
  test("shows the zone, the local time and whether it is quiet", async () => {
    const home = scratchHome(`[settings]\ntimezone = "Asia/Tokyo"\nquiet_hours = "17:00 – 7:00"\n${switchable("a")}`);
    expect(await home.json(["validate"], minute(0))).toMatchObject({
      timezone: "Asia/Tokyo",
      local_time: "2031-04-07 18:00",
      quiet_now: true,
    });
    expect([existsSync(home.dir), existsSync(home.path("a.log"))]).toEqual([false, false]);
  });

  test.each([
    ["", /nothing is watched/],
    ["", /only channel is the console/],
    ['[settings]\nconversation_token = "abc"', /type = "talk"/],
    [`[settings]\ntick = "5m"\n${shell("a", "true", 'every = "1m"')}`, /shorter than "tick"/],
    ['[[checks]]\nname = "a"\ntype = "agent"\nevery = "5m"', /"main" 288 times a day, which is over its cap of 100/],
    ['[[checks]]\nname = "a"\ntype = "agent"', /HEARTBEAT.md does not exist/],
    ['[[checks]]\nname = "a"\ntype = "agent"\nchecklist = "leaky.md"', /line 2 of .*leaky.md looks like a secret/],
    [
      '[[checks]]\nname = "a"\ntype = "agent"\n[agents.main]\ntools = ["Bash"]\nsandbox = false',
      /can write the config/,
    ],
    ['[[checks]]\nname = "a"\ntype = "agent"\n[agents.main]\ntools = ["Read"]\nsandbox = false', /so it can read/],
    [
      `${shell("a", "true", 'trigger = "changed"')}[[channels]]\ntype = "console"\nmin_status = "failed"`,
      /none of its channels takes news/,
    ],
    [shell("a", "true", "on_fail = 'rm -r $GONE/cache'"), /"on_fail" will not run: it uses the variable GONE/],
    ['[settings]\nenv_file = "open.env"', /others can write .*open.env/],
  ])("warns of %j", async (toml, warning) => {
    const home = scratchHome(toml);
    home.write("leaky.md", "- Log in\n- Use am_tr0ub4dor_and_3_more");
    chmodSync(home.write("open.env", ""), 0o666);
    expect(await home.cli(["validate"])).toMatchObject({ code: 0, stdout: expect.stringMatching(warning) });
  });
});
