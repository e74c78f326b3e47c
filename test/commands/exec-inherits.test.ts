// A wrapped job gets what its caller set up, and sees nothing of the wrapper.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { shell } from "../support/configs.ts";
import { LAUNCHER, ON_NODE, scratchHome } from "../support/home.ts";
import { hasEnded } from "../support/pids.ts";
import { eventually } from "../support/servers.ts";

const onLinux = test.runIf(process.platform === "linux");
const inExecutable = test.runIf(process.platform === "linux" && !ON_NODE);
const inShell = ({ home, env }, line, more = {}) =>
  spawnSync("/bin/sh", ["-c", line], { cwd: home, env: { ...env, ...more }, encoding: "utf8" });

describe.each(["exec job", "maintenance --all"])("under %s", (words) => {
  const wrapper = `${LAUNCHER.join(" ")} ${words} --`;
  const output = (line, env) => inShell(scratchHome("# empty"), line, env).stdout;

  onLinux("a job has its caller's descriptors, and no others", () => {
    const job = "sh -c 'echo a >&3; echo b >&7; ls /proc/$$/fd' 3>three 7>&1; cat three";
    expect(output(`${wrapper} ${job}`)).toBe(output(job));
  });

  onLinux("it has the shell's limit on open files", () => {
    expect(output(`ulimit -Sn 777; ${wrapper} sh -c 'ulimit -Sn'; :`)).toBe("777\n");
  });

  inExecutable("SIGHUP stays ignored", () => {
    expect(output(`nohup ${wrapper} sh -c 'kill -HUP $PPID $$; sleep 0.2; echo alive'`)).toBe("alive\n");
  });

  onLinux("the wrapper's command line does not name it", () => {
    expect(output(`${wrapper} sh -c 'cat /proc/$PPID/cmdline'`)).toMatch(/^heartbeat \w+\0+$/);
  });

  test("a script with no #! line runs under SHELL", () => {
    const line = `echo '[[ a == a ]] && echo worked' >script; chmod +x script; ${wrapper} ./script`;
    expect(output(line, { SHELL: "/bin/bash" })).toBe("worked\n");
  });
});

test("after --timeout, a child has time to clean up though its shell is gone", async () => {
  const home = scratchHome();
  const script = "(trap 'sleep 1.5; touch cleaned; exit' TERM; sleep 60 & wait) >/dev/null 2>&1 & wait";
  expect((await home.cli(["exec", "job", "--timeout", "1s", "--", "sh", "-c", script])).code).toBe(124);
  expect(existsSync(`${home.home}/cleaned`)).toBe(true);
});

test("SIGTERM ends an exec whose job is over, while a child still floods its output", async () => {
  const home = scratchHome();
  const { child } = home.start([
    "exec",
    "job",
    "--",
    "sh",
    "-c",
    "echo $$ >pid; head -c 9000000 /dev/zero & sleep 0.5",
  ]);
  child.stdout.pause();
  await eventually(() => hasEnded(home.read(`${home.home}/pid`)));
  child.kill();
  await eventually(() => child.signalCode === "SIGTERM");
});

inExecutable("death by a real-time signal fails a job and a check", async () => {
  const home = scratchHome(shell("check", "kill -35 $$"));
  expect((await home.cli(["exec", "job", "--", "sh", "-c", "kill -35 $$"])).code).toBe(163);
  await home.cli(["run"]);
  for (const name of ["job", "check"])
    expect(home.record(name)).toMatchObject({ status: "failed", detail: expect.stringContaining("signal 35") });
});

test("a check's command that outlives a killed run is ended at its timeout", async () => {
  const home = scratchHome(shell("slow", "sleep 60 & echo $! >pid; wait", 'timeout = "3s"'));
  const { child, done } = home.start(["run"]);
  const pid = await eventually(() => home.read("pid"));
  await new Promise((resolve) => setTimeout(resolve, 300));
  child.kill("SIGKILL");
  await done;
  expect(hasEnded(pid)).toBe(false);
  await eventually(() => hasEnded(pid), { seconds: 10 });
});
