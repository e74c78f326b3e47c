import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { processCheck } from "../../src/checks/process.ts";
import { scratchFolder } from "../support/home.ts";
import { hasEnded, stateOf } from "../support/pids.ts";
import { probe } from "../support/probe.ts";
import { eventually } from "../support/servers.ts";

/** A workspace that holds `sleep` under a name that nothing else has. */
function workspaceWith(name = `hb${randomBytes(4).toString("hex")}`) {
  const workspace = scratchFolder();
  symlinkSync("/bin/sleep", join(workspace, name));
  const look = (keys) => probe(processCheck, keys, { workspace });
  /** Leaves the command an orphan: the check passes over children of the process that it runs in. */
  const start = (command = `'./${name}' 60`) => {
    const pid = Number(execFileSync("sh", ["-c", `${command} >&- 2>&- & echo $!`], { cwd: workspace }));
    onTestFinished(() => void (hasEnded(pid) || process.kill(pid, "SIGKILL")));
    return pid;
  };
  const write = (content) => writeFileSync(join(workspace, "pid"), content);
  return { workspace, name, look, start, write };
}

test.each([undefined, `longer-than-fifteen-${process.pid}`, `a) Z (${process.pid}`])(
  "a process is found by its name (%s) until it ends",
  async (given) => {
    const { name, look, start } = workspaceWith(given);
    const pid = start();
    await eventually(async () => (await look({ process: name })).status === "ok");
    expect(await look({ process: name })).toEqual({
      status: "ok",
      message: `"${name}" is running (PID ${pid})`,
      value: "1",
      details: { pids: [pid] },
    });
    process.kill(pid);
    await eventually(() => hasEnded(pid));
    expect(await look({ process: name })).toMatchObject({ status: "failed", message: `"${name}" is not running` });
  },
);

test("a zombie is not running, by name or by id", async () => {
  const { workspace, name, look, start } = workspaceWith();
  start(`sh -c './${name} 0.3 & echo $! >pid; exec sleep 60'`);
  await eventually(() => stateOf(readFileSync(join(workspace, "pid"), "utf8")).startsWith("Z"));
  expect((await look({ process: name })).status).toBe("failed");
  expect((await look({ pid_file: "pid" })).status).toBe("failed");
});

test("a stopped process is degraded", async () => {
  const { look, start, write } = workspaceWith();
  const pid = start();
  write(`${pid}`);
  process.kill(pid, "SIGSTOP");
  await eventually(() => stateOf(pid).startsWith("T"));
  expect(await look({ pid_file: "pid" })).toMatchObject({
    status: "degraded",
    message: expect.stringContaining("stopped"),
  });
});

test("a PID file is read however it was saved", async () => {
  const { look, start, write } = workspaceWith();
  const pid = start();
  for (const content of [`${pid}`, `  ${pid}\r\n`, `\ufeff${pid}\n`, `${pid}\n/var/lib/postgresql\n5432\n`]) {
    write(content);
    expect(await look({ pid_file: "pid" })).toMatchObject({ status: "ok", details: { pids: [pid] } });
  }
});

test.each(["", "0", "-1", "12abc", "99999999999999", "pid=12"])("a PID file of %j fails by name", async (content) => {
  const { workspace, look, write } = workspaceWith();
  write(content);
  expect(await look({ pid_file: "pid" })).toEqual({
    status: "failed",
    message: `cannot read pid_file ${workspace}/pid: it does not start with a process id`,
  });
});

test("a PID file that is missing, or that names heartbeat, fails", async () => {
  const { workspace, look, write } = workspaceWith();
  expect((await look({ pid_file: "pid" })).message).toContain("the process is not running: there is no");
  write(`${process.pid}`);
  expect((await look({ pid_file: "pid" })).message).toBe(`process ${process.pid} of ${workspace}/pid is not running`);
});

test("with both keys, an id that another program has taken fails", async () => {
  const { name, look, start, write } = workspaceWith();
  write(`${start()}`);
  await eventually(async () => (await look({ pid_file: "pid", process: name })).status === "ok");
  expect((await look({ pid_file: "pid", process: "postgres" })).message).toContain(`is "${name}"; expected "postgres"`);
});

test("one of the keys is needed", () => {
  expect(processCheck.conflict({})).toMatchObject({ message: 'it needs "process" or "pid_file", or a "pattern"' });
  expect(processCheck.conflict({ pid_file: "pid" })).toBeUndefined();
});

test("the number of matches and the memory of each can be limited", async () => {
  const { name, look, start } = workspaceWith();
  const say = async (keys) => {
    const { status, message } = await look({ process: name, ...keys });
    return `${status}: ${message}`;
  };
  expect(await say({ max_count: 0 })).toMatch(/^ok: .* is not running$/);
  start();
  start();
  await eventually(async () => (await look({ process: name })).value === "2");
  expect(await say({ min_count: 2, max_count: 2, max_memory: "1 GB" })).toMatch(/^ok/);
  expect(await say({ min_count: 3 })).toMatch(/^failed: .* has 2 processes .*; expected at least 3$/);
  expect(await say({ max_count: 0 })).toMatch(/^failed: .*; expected at most 0$/);
  expect(await say({ max_memory: "1 KB" })).toMatch(
    /^failed: .* uses [\d.]+ [KM]B of memory .*; expected at most 1 KB$/,
  );
});

test.each([
  [{ process: "a", min_count: 3, max_count: 2 }, "must not be above"],
  [{ pid_file: "pid", min_count: 2 }, "names one process"],
])("%j is refused", (keys, words) => {
  expect(processCheck.conflict(keys).message).toContain(words);
});

test("a max_memory without a unit gets a warning", () => {
  expect(processCheck.warnings({ max_memory: 500 }, {})).toEqual([expect.stringContaining("is only 500 B")]);
  expect(processCheck.warnings({}, {})).toEqual([]);
});
