import { existsSync } from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { minute, shell } from "../support/configs.ts";
import { BIN, scratchHome } from "../support/home.ts";
import { hasEnded } from "../support/pids.ts";
import { receiver } from "../support/servers.ts";

async function failingHost() {
  const hook = await receiver();
  const checks = ["shop", "api", "db"].map((name) => shell(name, "exit 1", 'every = "1d"'));
  const home = scratchHome(checks.join("") + hook.toml());
  const run = async (options = {}) => {
    await home.cli(["run"], options);
    return hook.take().sort();
  };
  return { home, hook, run };
}

describe("for a time", () => {
  test("--all covers everything, and what still fails afterwards is reported", async () => {
    const { home, run } = await failingHost();
    await home.cli(["maintenance", "--all", "--for", "30m", "--reason", "kernel update"], minute(0));
    expect(await run(minute(29))).toEqual([]);
    const { stdout } = await home.cli(["status"], minute(29));
    expect(stdout).toMatch(/Maintenance +everything until 09:30 \(kernel update\)/);
    expect(await run(minute(31))).toEqual(["failing api", "failing db", "failing shop"]);
  });

  test("--end ends the one under way, and only the next --end cancels the planned one", async () => {
    const { home, run } = await failingHost();
    await home.cli(["maintenance", "db", "--from", "2031-04-12 22:00", "--for", "4h"], minute(0));
    await home.cli(["maintenance", "db", "api", "--until", "12:00"], minute(0));
    expect(await run(minute(1))).toEqual(["failing shop"]);
    expect(await home.json(["maintenance", "db", "--end"], minute(2))).toMatchObject({ outcome: "ended" });
    expect(await run(minute(3))).toEqual(["failing db"]);
    expect((await home.json(["explain", "db"], minute(4))).maintenance).toMatchObject([
      { since: "2031-04-12T22:00:00Z", until: "2031-04-13T02:00:00Z" },
    ]);
    expect(await home.json(["maintenance", "db", "--end"], minute(5))).toMatchObject({ outcome: "cancelled" });
    expect((await home.json(["explain", "db"], minute(6))).maintenance).toEqual([]);
  });

  test.each([
    [["db"], /for how long/],
    [["db", "--"], /for how long/],
    [["--for", "1h"], /a name or --all/],
    [["db", "bd", "--for", "1h"], /no check or service named "bd"/],
    [["db", "--for", "1h", "--until", "12:00"], /either --for or --until/],
    [["db", "--from", "2031-04-01 22:00", "--for", "1h"], /2031-04-01 23:00, which is past/],
    [["db", "--from", "tonight", "--for", "1h"], /--from must be a time/],
    [["db", "--end", "--for", "1h"], /--end takes no --for/],
  ])("%j is refused", async (args, why) => {
    const result = await scratchHome(shell("db", "true")).cli(["maintenance", ...args], minute(0));
    expect(result).toMatchObject({ code: 2, stderr: expect.stringMatching(why) });
  });
});

describe("around a command", () => {
  test("it passes on the streams and the exit code, and ends with the command", async () => {
    const { home, hook, run } = await failingHost();
    const deploy = ["sh", "-c", `cat; echo oops >&2; "$0" run; exit 7`, BIN];
    const result = await home.cli(["maintenance", "shop", "api", "--", ...deploy], { input: "hello" });
    expect(result).toMatchObject({ code: 7, stdout: "hello", stderr: "oops\n" });
    expect(hook.take()).toEqual(["failing db"]);
    expect(await run()).toEqual(["failing api", "failing shop"]);
  });

  test.each([
    ["the command", "SIGKILL", { code: 137 }],
    ["heartbeat", "SIGTERM", { code: 143 }],
    ["heartbeat", "SIGKILL", { signal: "SIGKILL" }],
  ])("it ends when %s gets %s", async (whom, signal, ending) => {
    const { home, run } = await failingHost();
    const file = home.path("pid");
    const command = ["sh", "-c", 'echo $$ > "$0.new"; mv "$0.new" "$0"; exec sleep 60 >&- 2>&-', file];
    const { child, done } = home.start(["maintenance", "--all", "--", ...command]);
    await vi.waitUntil(() => existsSync(file), { timeout: 20_000 });
    const pid = Number(home.read(file));
    onTestFinished(() => void (hasEnded(pid) || process.kill(pid)));
    expect(await run()).toEqual([]);
    expect((await home.cli(["explain", "db"])).stdout).toContain("It is in maintenance until");

    process.kill(whom === "heartbeat" ? child.pid : pid, signal);
    expect(await done).toMatchObject(ending);
    expect((await home.json(["explain", "db"])).maintenance).toEqual([]);
    expect(await run()).toHaveLength(3);
  });

  test.each([
    [["shpo"], /Did you mean "shop"/],
    [[], /a name or --all/],
    [["shop", "--for", "soon"], /--for must be/],
    [["shop", "--nope"], /--nope is not a flag/],
    [["shop", "--end"], /--end cannot be used/],
    [["shop", "--dir", "/dev/null/x"], /runs without maintenance/],
  ])("%j is a warning, and the command runs", async (args, why) => {
    const result = await scratchHome(shell("shop", "true")).cli(["maintenance", ...args, "--", "echo", "--all"]);
    expect(result).toMatchObject({ code: 0, stdout: "--all\n", stderr: expect.stringMatching(why) });
  });

  test("a command that does not exist exits 127", async () => {
    const result = await scratchHome(shell("shop", "true")).cli(["maintenance", "shop", "--", "./no-deploy"]);
    expect(result).toMatchObject({ code: 127, stderr: expect.stringMatching(/command not found/) });
  });
});

test("mute takes several names and --until, and mutes none if one is unknown", async () => {
  const { home, run } = await failingHost();
  expect(await home.cli(["mute", "db", "nope", "--for", "1h"], minute(0))).toMatchObject({ code: 2 });
  expect(await home.json(["mute", "shop", "api", "--until", "07:00"], minute(0))).toMatchObject({
    names: ["shop", "api"],
    muted_until: "2031-04-08T07:00:00Z",
  });
  expect(await run(minute(1))).toEqual(["failing db"]);
  await home.cli(["unmute", "shop", "api"], minute(2));
  expect(await run(minute(3))).toEqual(["failing api", "failing shop"]);
});

test("validate warns of windows that can have no effect", async () => {
  const mirror = '[[channels]]\ntype = "alertmanager"\nurls = ["http://127.0.0.1:9"]\nquiet_hours = "22:00-07:00"';
  const home = scratchHome(`[settings]\ntick = "1m"\n${shell("db", "true", 'active_hours = "2031-04-06"')}${mirror}`);
  expect((await home.json(["validate"], minute(0))).warnings).toEqual([
    expect.stringContaining('"quiet_hours" has no effect'),
    expect.stringContaining('"active_hours" are all past'),
  ]);
});

test("a --from in the past says what it does not change", async () => {
  const home = scratchHome('[settings]\ntimezone = "UTC"');
  const at = Date.parse("2031-04-12T22:00:40Z");
  const from = (time) => home.cli(["maintenance", "--all", "--from", `2031-04-12 ${time}`, "--for", "4h"], { at });
  expect(await from("21:00")).toMatchObject({
    stdout: expect.stringContaining("from 21:00"),
    stderr: expect.stringContaining("incidents that have already ended are not changed"),
  });
  expect((await from("22:00")).stderr).toBe("");
});

test("a --from that the clock still shows is today's", async () => {
  const home = scratchHome('[settings]\ntimezone = "UTC"');
  const at = Date.parse("2031-04-12T22:00:40Z");
  const { stdout } = await home.cli(["maintenance", "--all", "--from", "22:00", "--for", "4h", "--json"], { at });
  expect(JSON.parse(stdout)).toMatchObject({ since: "2031-04-12T22:00:00Z", until: "2031-04-13T02:00:00Z" });
});
