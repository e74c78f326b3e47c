import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, openSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { minute, shell } from "../support/configs.ts";
import { BIN, scratchHome } from "../support/home.ts";
import { eventually, receiver } from "../support/servers.ts";

const job = (script, ...flags) => ["exec", "job", ...flags, "--", "sh", "-c", script];
const isRunning = (home, file) => existsSync(`/proc/${home.read(`${home.home}/${file}`).trim()}/cwd`);

describe("exec", () => {
  test("passes stdio and the exit code through, and records the end of the output", async () => {
    const home = scratchHome();
    await home.cli(["beat", "job", "--status", "failed"]);
    const result = await home.cli(job("cat; echo oops > /dev/stderr; exit 3"), { input: "in\n" });
    expect(result).toMatchObject({ code: 3, stdout: "in\n", stderr: "oops\n" });
    expect(home.record("job")).toMatchObject({
      status: "failed",
      last_success: "",
      exit_code: 3,
      detail: expect.stringMatching(/^exit 3 after .*: oops$/),
    });
  });

  test("leaves the job's own flags alone, or says to write --", async () => {
    const home = scratchHome();
    expect((await home.cli(["exec", "job", "--", "echo", "--dir", "x", "--help", "--"])).stdout).toBe(
      "--dir x --help --\n",
    );
    expect(await home.cli(["exec", "job", "echo", "--timeout", "5"])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/put --/),
    });
  });

  test("streams 200 MB to a slow reader in little memory, and keeps the error that follows", async () => {
    const home = scratchHome();
    const script = "head -c 200000000 /dev/zero; grep VmHWM /proc/$PPID/status > peak; echo 'disk full' >&2; exit 3";
    const options = { env: home.env, cwd: home.home, stdio: ["ignore", "pipe", "ignore"] };
    const child = spawn(BIN, job(script, "--warn-exit", "3"), options);
    const closed = once(child, "close");
    await sleep(500);
    let bytes = 0;
    for await (const chunk of child.stdout) bytes += chunk.length;
    expect([bytes, (await closed)[0]]).toEqual([200_000_000, 3]);
    if (process.platform === "linux")
      expect(Number(/\d+/.exec(home.read(`${home.home}/peak`))[0])).toBeLessThan(170 * 1024);
    expect(home.record("job")).toMatchObject({ status: "degraded", detail: expect.stringMatching(/disk full$/) });
  });

  test("ends the whole job on --timeout, with 124", async () => {
    const home = scratchHome();
    expect((await home.cli(job("sleep 60 & echo $! > pid; wait", "--timeout", "1s"))).code).toBe(124);
    expect(home.record("job").detail).toMatch(/^timed out/);
    await eventually(() => !isRunning(home, "pid"));
  });

  test("runs a script that has no #! line", async () => {
    const home = scratchHome();
    const script = home.write("script", 'echo "$1"; exit 3', 0o755);
    expect(await home.cli(["exec", "job", "--", script, "a b"])).toMatchObject({ code: 3, stdout: "a b\n" });
  });

  test("a reader that hangs up ends the job with SIGPIPE", () => {
    const home = scratchHome();
    spawnSync("sh", ["-c", '"$0" exec job --timeout 20s -- yes | head -1', BIN], { env: home.env });
    expect(home.record("job").exit_code).toBe(141);
  });

  test("hands signals on", async () => {
    const home = scratchHome();
    const { child, done } = home.start(job("trap 'exit 7' TERM; touch ready; sleep 60 & wait"));
    await eventually(() => existsSync(`${home.home}/ready`));
    child.kill("SIGTERM");
    expect((await done).code).toBe(7);
  });

  test("does not wait for a child left in the background", async () => {
    const home = scratchHome();
    expect((await home.cli(job("sleep 60 < /dev/null & echo $! > pid; echo hi"))).stdout).toBe("hi\n");
    expect(isRunning(home, "pid")).toBe(true);
    process.kill(Number(home.read(`${home.home}/pid`)));
  });

  test("a program that is not there is 127, and a failure", async () => {
    const home = scratchHome();
    expect((await home.cli(["exec", "job", "--", "no-such-program"])).code).toBe(127);
    expect(home.record("job").detail).toBe("no-such-program: command not found");
  });

  test.each([
    ["a broken config", "[[", []],
    ["a folder that cannot be made", "", ["--dir", "/dev/null/x"]],
  ])("%s only gets a warning", async (_, config, flags) => {
    const home = scratchHome(config);
    await home.cli(["beat", "job"]);
    const result = await home.cli(job("echo ran", ...flags));
    expect(result).toMatchObject({
      code: 0,
      stdout: "ran\n",
      stderr: expect.stringMatching(/^heartbeat: warning: [^\n]+\n$/),
    });
  });

  test.each([
    [["job", "--max-age", "26"], "job", /--max-age must/],
    [["job", "--max-agee", "26h"], "job", /--max-agee is not a flag/],
    [["job", "--schedule", "0", "3", "*", "*", "*"], "job", /--schedule must/],
    [["job", "--timeout"], "job", /--timeout must/],
    [["job", "--dir"], "job", /--dir needs a value/],
    [["db/backup"], "db-backup", /must not have \//],
    [["heartbeat"], "heartbeat (job)", /reserved/],
  ])("with %j the job runs, and its record tells the mistake", async (words, name, mistake) => {
    const home = scratchHome();
    const result = await home.cli(["exec", ...words, "--", "sh", "-c", 'echo "$0"', "--help"]);
    expect(result).toMatchObject({ code: 0, stdout: "--help\n", stderr: expect.stringMatching(mistake) });
    expect(home.record(name)).toMatchObject({ status: "degraded", detail: expect.stringMatching(mistake) });
  });

  test("does not take the job's own -- for ours", async () => {
    const result = await scratchHome().cli(["exec", "job", "rm", "-f", "--", "echo", "ran"]);
    expect(result).toMatchObject({ code: 2, stdout: "" });
  });

  test("a child left in the background may write after exec has gone", async () => {
    const home = scratchHome();
    const log = home.write("log", "");
    const script = "(until [ -e go ]; do sleep 0.1; done; echo late; echo late >&2; touch finished) &";
    const stdio = ["ignore", openSync(log, "a"), "pipe"];
    await once(spawn(BIN, job(script), { env: home.env, cwd: home.home, stdio }), "exit");
    home.write(`${home.home}/go`, "");
    await eventually(() => existsSync(`${home.home}/finished`) && home.read(log) === "late\n");
  });

  test.runIf(process.platform === "linux")(
    "with --timeout a job keeps its terminal, and is still ended whole",
    async () => {
      const home = scratchHome();
      const script = "read word < /dev/tty; echo $word > word; nohup sleep 60 & echo $! > pid; wait";
      const line = `${BIN} exec job --timeout 2s -- sh -c '${script}' < /dev/null`;
      const terminal = spawn("script", ["-qec", line, "/dev/null"], { env: home.env, cwd: home.home });
      terminal.stdin.write("sesame\n");
      expect((await once(terminal, "exit"))[0]).toBe(124);
      expect(home.read(`${home.home}/word`)).toBe("sesame\n");
      await eventually(() => !isRunning(home, "pid"));
    },
  );

  test("warns once for each job that no run uses the folder", async () => {
    const home = scratchHome(shell("web", "true"));
    const warns = async (name) => /has never used/.test((await home.cli(["exec", name, "--", "true"])).stderr);
    expect([await warns("a"), await warns("a"), await warns("b")]).toEqual([true, false, true]);
    await home.cli(["run"]);
    expect(await warns("c")).toBe(false);
  });

  test("keeps the job's own secrets out of its record, and leaves its output alone", async () => {
    const home = scratchHome();
    const script = "echo postgres://u:pw@db/x $MYSQL_PWD SMTP_PASS=s3same ssh://git@host:22 PWD=/srv; exit 1";
    expect((await home.cli(job(script), { env: { MYSQL_PWD: "hunter2" } })).stdout).toMatch(/u:pw@db\/x hunter2/);
    expect(home.record("job").output).toBe(
      "postgres://u:[redacted]@db/x [redacted] SMTP_PASS=[redacted] ssh://git@host:22 PWD=/srv",
    );
  });

  test("a password from a URL in the environment, an access token and a webhook are redacted", async () => {
    const home = scratchHome();
    const env = {
      DATABASE_URL: "mysql://u:hunter2@db/x",
      GH_PAT: "ghp_abcdefgh",
      CHAT_WEBHOOK_URL: "https://h.test/T0",
    };
    await home.cli(job("echo bad password hunter2 $GH_PAT $CHAT_WEBHOOK_URL; exit 1"), { env });
    expect(home.record("job").output).toBe("bad password [redacted] [redacted] [redacted]");
  });

  test("copies that run at once all report, and none seems to have died", async () => {
    const home = scratchHome();
    await Promise.all(Array.from({ length: 6 }, () => home.cli(job("sleep 0.2"))));
    expect(home.record("job")).toMatchObject({ status: "ok", runs: 6 });
    expect(home.record("job").running).toBeUndefined();
  });
});

describe("a run alerts on jobs", () => {
  async function watching(toml = "") {
    const hook = await receiver();
    const home = scratchHome(toml + hook.toml());
    const runAt = async (at) => {
      await home.cli(["run"], minute(at));
      return hook.take();
    };
    return { home, hook, runAt };
  }

  test("that go quiet, and come back", async () => {
    const { home, runAt } = await watching();
    await home.cli(job("true", "--max-age", "1h"), minute(0));
    expect([await runAt(59), await runAt(61)]).toEqual([[], ["failing job"]]);
    await home.cli(["beat", "job"], minute(62));
    expect([await runAt(63), await runAt(123)]).toEqual([["recovered job"], ["failing job"]]);
  });

  test("that have a check's name, and validate names the clash", async () => {
    const { home, hook, runAt } = await watching(shell("job", "true"));
    expect((await home.cli(job("exit 3"), minute(0))).code).toBe(3);
    expect(await runAt(1)).toEqual(["failing job (job)"]);
    expect(hook.notices()[0].message).toMatch(/^exit 3 .*"job" is a check's too/);
    expect((await home.cli(["validate"])).stdout).toMatch(/a job reports as "job" too/);

    home.write("heartbeat.toml", shell("renamed", "true") + hook.toml());
    await home.cli(job("true"), minute(2));
    expect(await runAt(3)).toEqual(["recovered job (job)"]);
  });

  test("that never report, once their time has passed", async () => {
    const { runAt } = await watching(
      '[[services]]\nname = "job"\nschedule = "0 10 * * *"\ngrace = "5m"\nfail_after = 3\n',
    );
    expect([await runAt(0), await runAt(64), await runAt(66)]).toEqual([[], [], ["failing job"]]);
  });

  test("counting the job's runs for fail_after, not ticks", async () => {
    const { home, runAt } = await watching('[[services]]\nname = "job"\nfail_after = 3\n');
    const fail = (at) => home.cli(["beat", "job", "--status", "failed"], minute(at));
    await fail(0);
    expect([await runAt(1), await runAt(2), await runAt(3)]).toEqual([[], [], []]);
    await fail(4);
    await fail(4);
    expect(await runAt(5)).toEqual(["failing job"]);
  });

  test("that fail once and then go quiet, whatever fail_after says", async () => {
    const { home, runAt } = await watching('[[services]]\nname = "job"\nfail_after = 3\nmax_age = "1h"\n');
    await home.cli(["beat", "job", "--status", "failed"], minute(0));
    expect([await runAt(1), await runAt(62)]).toEqual([[], ["failing job"]]);
  });

  test("that die without reporting, which the next start does not clear", async () => {
    const { home, hook, runAt } = await watching();
    const wait = "touch ready; while [ -e ready ]; do sleep 0.1; done";
    const started = async (at) => {
      const running = home.start(job(wait), minute(at));
      await eventually(() => existsSync(`${home.home}/ready`));
      return running;
    };
    const first = await started(0);
    expect(await runAt(1)).toEqual([]);
    first.child.kill("SIGKILL");
    rmSync(`${home.home}/ready`);
    await first.done;
    expect(await runAt(2)).toEqual(["failing job"]);
    expect(hook.notices()[0].message).toMatch(/died without reporting/);

    const second = await started(3);
    expect(await runAt(4)).toEqual([]);
    rmSync(`${home.home}/ready`);
    await second.done;
    expect(await runAt(5)).toEqual(["recovered job"]);
  });

  test("that missed a night, until a run has finished and not just started", async () => {
    const { home, runAt } = await watching('[[services]]\nname = "Job"\nschedule = "0 10 * * *"\n');
    expect([await runAt(0), await runAt(90)]).toEqual([[], ["failing Job"]]);
    const { done } = home.start(job("touch ready; while [ -e ready ]; do sleep 0.1; done"), minute(100));
    await eventually(() => existsSync(`${home.home}/ready`));
    expect(await runAt(101)).toEqual([]);
    rmSync(`${home.home}/ready`);
    await done;
    expect(await runAt(102)).toEqual(["recovered Job"]);
  });

  test("once for each failed run, where there is no cooldown", async () => {
    const { home, runAt } = await watching("[settings]\ndefault_cooldown_minutes = 0\n");
    await home.cli(job("false"), minute(0));
    expect([await runAt(1), await runAt(2)]).toEqual([["failing job"], []]);
    await home.cli(job("false"), minute(3));
    expect([await runAt(4), await runAt(5)]).toEqual([["reminder job"], []]);
  });

  test("of other writers, and a broken _thresholds.json ends no incident", async () => {
    const { home, runAt } = await watching();
    home.write(`${home.dir}/theirs.json`, '{"last_run": "2031-04-07 08:00:00.123456", "status": "SUCCESS"}');
    home.write(`${home.dir}/_thresholds.json`, '{"theirs": 600}');
    expect(await runAt(0)).toEqual(["failing theirs"]);
    home.write(`${home.dir}/_thresholds.json`, '{"theirs": 600,}');
    expect(await runAt(1)).toEqual(["failing _thresholds"]);
  });
});
