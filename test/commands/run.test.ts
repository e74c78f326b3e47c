import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { minute, shell, switchable } from "../support/configs.ts";
import { scratchHome } from "../support/home.ts";
import { eventually, receiver, serve } from "../support/servers.ts";

const silent = { code: 0, stdout: "", stderr: "" };
const probes = (home, name) => (existsSync(home.path(`${name}.log`)) ? home.read(`${name}.log`).length : 0);

test("a failure and its recovery each reach the webhook once, and nothing is printed", async () => {
  const hook = await receiver();
  const home = scratchHome(`[settings]\nhost = "web-1"\n${switchable("disk")}${hook.toml()}`);
  expect(await home.cli(["run"], minute(0))).toMatchObject(silent);
  home.write("disk.down", "");
  for (const at of [1, 2]) expect(await home.cli(["run"], minute(at))).toMatchObject(silent);
  rmSync(home.path("disk.down"));
  for (const at of [3, 4]) await home.cli(["run"], minute(at));

  expect(hook.take()).toEqual(["failing disk", "recovered disk"]);
  const time = expect.stringMatching(/^2031-04-07T09:01:\d\dZ$/);
  const notice = {
    id: expect.any(String),
    incident: hook.notices()[1].incident,
    kind: "failing",
    name: "disk",
    status: "failed",
  };
  expect(hook.bodies[0]).toEqual({
    version: 1,
    host: "web-1",
    sent_at: time,
    text: "[web-1] disk failed: exit 1 (since 09:01)",
    notices: [{ ...notice, message: "exit 1", since: time }],
  });
});

test("the folder is private and holds only records", async () => {
  const home = scratchHome(switchable("disk", 'every = "10m"'));
  await home.cli(["run"], minute(0));
  expect(statSync(home.dir).mode & 0o777).toBe(0o700);
  expect(readdirSync(home.dir)).toEqual([".state", "disk.json", "heartbeat.json"]);
  const record = home.record("disk");
  expect(record).toMatchObject({ service: "disk", status: "ok", last_success: record.last_run, detail: "exit 0" });
  expect(Date.parse(record.next_expected) - Date.parse(record.last_run)).toBe(600_000);
});

test("with no channel, alerts go to stdout", async () => {
  const home = scratchHome(shell("a", "printf '\\033[31mred\\033[0m'; exit 1"));
  expect(await home.cli(["run"])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^\[.+\] a failed: exit 1: red \(/),
  });
});

test("with nothing to watch, the run is degraded and says nothing", async () => {
  const home = scratchHome("");
  expect(await home.cli(["run"])).toMatchObject(silent);
  expect(home.record("heartbeat")).toMatchObject({ status: "degraded", detail: "nothing is watched" });
});

describe("flags", () => {
  test("names narrow a run, and --force ignores their schedule", async () => {
    const home = scratchHome(switchable("a", 'every = "1h"') + switchable("b", 'every = "1h"'));
    for (const args of [["a"], ["a"], ["a", "--force"]]) await home.cli(["run", ...args]);
    expect([probes(home, "a"), probes(home, "b")]).toEqual([2, 0]);
    expect(await home.cli(["run", "c"])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/no check named "c"/),
    });
  });

  test("--dry-run stores and sends nothing, and tells what it would", async () => {
    const hook = await receiver();
    const home = scratchHome(shell("a", "exit 1") + hook.toml());
    expect((await home.cli(["run", "--dry-run"])).stdout).toMatch(/Would send to hook: a failed/);
    expect((await home.json(["run", "--dry-run"])).owed).toMatchObject([
      { channel: "hook", kind: "failing", name: "a" },
    ]);
    expect([existsSync(home.dir), hook.requests.length]).toEqual([false, 0]);
  });

  test("--strict fails while anything is not ok, due or not", async () => {
    const home = scratchHome(shell("a", "exit 1", 'every = "1h"') + shell("b", "true"));
    const codes = [];
    for (const args of [["--strict"], ["--strict"], [], ["b", "--strict"]])
      codes.push((await home.cli(["run", ...args])).code);
    expect(codes).toEqual([1, 1, 0, 0]);
  });

  test.each([[["run", "--nope"]], [["nope"]], [[]], [["check"]], [["mute", "a", "--for", "5"]]])(
    "%j is bad usage",
    async (args) => {
      const { code, stderr } = await scratchHome("").cli(args);
      expect(code).toBe(2);
      expect(stderr).not.toMatch(/^\s+at /m);
    },
  );

  test("--config and --dir stand before or after the command", async () => {
    const home = scratchHome();
    const config = home.write("other/my.toml", shell("a", "true"));
    await home.cli(["--config", config, "run", "--dir", home.path("one")]);
    await home.cli(["--dir", home.path("two"), "run"], { env: { HEARTBEAT_CONFIG: config } });
    await home.cli(["run", "--config", config], { env: { DELIMIT_HEARTBEAT_DIR: home.path("three") } });
    expect(["one", "two", "three"].map((dir) => existsSync(home.path(`${dir}/a.json`)))).toEqual([true, true, true]);
  });
});

describe("runs that overlap", () => {
  test("eight at once probe each check once and alert once", async () => {
    const hook = await receiver();
    const home = scratchHome(
      ["a", "b", "c"].map((name) => shell(name, `echo >> ${name}.log; sleep 0.3; exit 1`, 'every = "1h"')).join("") +
        hook.toml(),
    );
    const runs = await Promise.all(Array.from({ length: 8 }, () => home.cli(["run"])));
    expect(runs).toMatchObject(Array(8).fill(silent));
    expect(["a", "b", "c"].map((name) => probes(home, name))).toEqual([1, 1, 1]);
    expect(hook.take().sort()).toEqual(["failing a", "failing b", "failing c"]);
  });

  const waiting = (keys = "") =>
    shell(
      "slow",
      "echo >> slow.log; until [ -e go ] || [ ! -e slow.log ]; do sleep 0.1; done; exit 1",
      `every = "1h"\ntimeout = 60\n${keys}`,
    );

  test("after kill -9 the next run carries on", async () => {
    const hook = await receiver();
    const home = scratchHome(waiting() + hook.toml());
    const first = home.start(["run"]);
    await eventually(() => probes(home, "slow") === 1);
    first.child.kill("SIGKILL");
    home.write("go", "");
    await first.done;
    expect(await home.cli(["run"])).toMatchObject(silent);
    expect(hook.take()).toEqual(["failing slow"]);
  });

  test("a slow check holds up neither its own run's alerts nor the next run", async () => {
    const hook = await receiver();
    const home = scratchHome(waiting() + shell("quick", "exit 1", 'every = "1h"') + hook.toml());
    const first = home.start(["run"]);
    await eventually(() => hook.notices().length > 0, { seconds: 50 });
    expect(await home.cli(["run"])).toMatchObject(silent);
    home.write("go", "");
    await first.done;
    expect(hook.take()).toEqual(["failing quick", "failing slow"]);
    expect(probes(home, "slow")).toBe(1);
  });

  test("the result of a check that was changed meanwhile is dropped", async () => {
    const hook = await receiver();
    const home = scratchHome(waiting() + hook.toml());
    const first = home.start(["run"]);
    await eventually(() => probes(home, "slow") === 1);
    home.write("heartbeat.toml", shell("slow", "true") + hook.toml());
    home.write("go", "");
    await first.done;
    expect(hook.take()).toEqual([]);
  });
});

describe("channels that refuse", () => {
  test("one is reported through the others on the third run, and catches up", async () => {
    const [good, bad] = [await receiver(), await receiver()];
    const home = scratchHome(shell("a", "exit 1") + good.toml("good") + bad.toml("bad"));
    bad.status = 503;
    expect(await home.cli(["run"], minute(0))).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/cannot deliver to "bad": HTTP 503/),
    });
    expect(await home.cli(["run"], minute(1))).toMatchObject({ code: 1, stderr: "" });
    expect(good.take()).toEqual(["failing a"]);
    await home.cli(["run"], minute(2));
    expect(good.take()).toEqual(["failing heartbeat"]);
    expect(home.record("heartbeat").status).toBe("failed");

    bad.status = 200;
    for (const at of [3, 4]) expect(await home.cli(["run"], minute(at))).toMatchObject(silent);
    expect([good.take(), bad.take()]).toEqual([["recovered heartbeat"], ["failing a"]]);
  });

  test("a permanent refusal is tried again after its back-off, or when the config changes", async () => {
    const hook = await receiver();
    const toml = shell("a", "exit 1") + hook.toml();
    const home = scratchHome(toml);
    hook.status = 404;
    const tries = [];
    for (const at of [0, 1, 30, 61, 62]) {
      await home.cli(["run"], minute(at));
      tries.push(hook.requests.length);
    }
    expect(tries).toEqual([1, 2, 3, 4, 4]);
    hook.status = 200;
    home.write("heartbeat.toml", `${toml}# mended`);
    await home.cli(["run"], minute(63));
    expect(hook.take()).toEqual(["failing a"]);
  });

  test("an unset variable fails only its own channel and check", async () => {
    const hook = await receiver();
    const home = scratchHome(
      `[[checks]]\nname = "a"\ntype = "file-watch"\npath = "\${WHERE}"\n[[channels]]\ntype = "slack"\nurl = "\${SLACK}"\n${hook.toml()}`,
    );
    expect(await home.cli(["run"])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/variable SLACK, which is not set/),
    });
    expect(hook.notices()[0].message).toMatch(/variable WHERE, which is not set/);
  });
});

test("the dead-man's switch hears of the run, not of the checks", async () => {
  const deadman = await serve((_, response) => response.end("OK"));
  const toml = `[settings]\ndeadman_url = "${deadman.url}/ping"\n${shell("a", "exit 1")}`;
  const home = scratchHome(toml);
  await home.cli(["run"]);
  await home.cli(["run", "--dry-run"]);
  home.write("heartbeat.toml", `${toml}broken`);
  await home.cli(["run"]);
  expect(deadman.requests.map(({ url }) => url)).toEqual(["/ping", "/ping/fail"]);
});

test("a secret is gone before text is cut, stored or sent", async () => {
  const hook = await receiver();
  const command = "printf '%190s' | tr ' ' x; echo $TOKEN; echo $TOKEN >&2";
  const home = scratchHome(
    `[settings]\nenv_file = "secrets.env"\n${shell("a", command, 'condition = "< 1"')}${hook.toml()}`,
  );
  home.write("secrets.env", "export TOKEN='zq7-very-secret-value'\n");
  const printed = [
    await home.cli(["run", "--verbose"]),
    await home.cli(["check", "a"]),
    await home
      .cli(["exec", "job", "--", "sh", "-c", "echo zq7-very-secret-value >&2; exit 1"])
      .then(({ code }) => code),
  ];
  const stored = readdirSync(home.dir, { recursive: true })
    .map((file) => `${home.dir}/${file}`)
    .filter((path) => statSync(path).isFile());
  const everything = JSON.stringify([printed, hook.bodies, stored.map(home.read)]);
  expect(everything).toContain("[redacted]");
  expect(everything).not.toContain("zq7");
});
