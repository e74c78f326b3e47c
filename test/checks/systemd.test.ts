import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { systemd } from "../../src/checks/systemd.ts";
import { DAY } from "../../src/time/duration.ts";
import { scratchFolder, scratchHome } from "../support/home.ts";
import { standIn } from "../support/host-tools.ts";
import { probe } from "../support/probe.ts";
import { receiver } from "../support/servers.ts";

const look = (keys, state, context = {}) =>
  probe(systemd, keys, { ...standIn(scratchFolder(), "systemctl", state), ...context });
const crashed = { ActiveState: "failed", Result: "exit-code", ExecMainCode: 1, ExecMainStatus: 3 };

test.each([
  [{}, "ok", "is active"],
  [{ ActiveState: "reloading" }, "ok", "is active"],
  [{ NRestarts: 40 }, "ok", "is active"],
  [{ ActiveState: "inactive", Type: "oneshot" }, "ok", "is idle"],
  [{ ActiveState: "activating", Type: "oneshot" }, "ok", "is running"],
  [{ ActiveState: "activating", SubState: "start" }, "degraded", "is still activating"],
  [{ ActiveState: "inactive" }, "failed", "is not running"],
  [{ ActiveState: "inactive", Type: "oneshot", RemainAfterExit: "yes" }, "failed", "is not running"],
  [{ ActiveState: "inactive", LoadState: "masked" }, "failed", "cannot be started (masked)"],
  [{ ActiveState: "inactive", Result: "exec-condition" }, "ok", "was skipped by its ExecCondition"],
  [{ ActiveState: "activating", SubState: "auto-restart", NRestarts: 40, uptime: 2000 }, "ok", "is between two runs"],
  [undefined, "failed", "does not exist"],
  [{ ...crashed, Type: "oneshot" }, "failed", "has failed (exit 3)"],
  [
    { ...crashed, Result: "core-dump", ExecMainCode: 3, ExecMainStatus: 11 },
    "failed",
    "has failed (core-dump, killed by SIGSEGV)",
  ],
  [{ ...crashed, Result: "oom-kill" }, "failed", "has failed (killed for lack of memory)"],
  [{ ...crashed, ActiveState: "activating", SubState: "auto-restart" }, "failed", "is waiting to restart (exit 3)"],
  [{ NRestarts: 40, uptime: 2000 }, "failed", "keeps restarting (40 restarts)"],
])("a named unit with %j is %s", async (unit, status, words) => {
  const result = await look({ unit: "web" }, { units: { "web.service": unit } });
  expect(result).toMatchObject({ status, message: `web.service ${words}` });
});

test("of several units, the message names those in trouble, the worst first", async () => {
  const units = {
    "a.service": { ActiveState: "deactivating" },
    "b.timer": {},
    "-.mount": { ActiveState: "failed", Result: "timeout" },
  };
  expect(await look({ unit: Object.keys(units) }, { units })).toMatchObject({
    status: "failed",
    message: "-.mount has failed (timeout), a.service is still deactivating",
    value: "2",
  });
});

test("the user's manager is reached without a login's variables", async () => {
  const folder = scratchFolder();
  const context = standIn(folder, "systemctl", { userUnits: { "sync.service": crashed } });
  expect((await probe(systemd, {}, context)).message).toBe("no unit has failed");
  expect((await probe(systemd, { user: true }, context)).message).toBe("sync.service has failed (exit 3)");
  expect(readFileSync(join(folder, "systemctl.env"), "utf8")).toContain(`"/run/user/${process.getuid()}"`);
});

test.each([
  { code: 1, stderr: "System has not been booted with systemd as init system (PID 1). Can't operate." },
  { code: 0, stderr: "Running in chroot, ignoring command 'list-units'" },
])("$stderr fails the check", async (fault) => {
  expect(await look({}, { fault })).toEqual({ status: "failed", message: expect.stringContaining(fault.stderr) });
});

test("a systemctl that hangs or is missing fails the check by name", async () => {
  expect((await look({}, { fault: "hangs" }, { timeout: 300 })).message).toBe(
    "timed out after 300 ms waiting for systemctl to answer",
  );
  expect((await probe(systemd, {}, { env: { PATH: "/none" } })).message).toBe(
    "systemctl is not installed, or not on the PATH (/none)",
  );
});

test.each([
  ["getty@*", "not a pattern"],
  [[], "must not be an empty list"],
])("unit = %j is refused", (unit, words) => {
  expect(() => probe(systemd, { unit })).toThrow(words);
});

test("a second failed unit is told while the first is still down, and a loop is seen across runs", async () => {
  const hook = await receiver();
  const checks = '[[checks]]\nname = "all"\ntype = "systemd"\n[[checks]]\nname = "web"\ntype = "systemd"\nunit = "web"';
  const { home, cli } = scratchHome(checks + hook.toml());
  const runAt = async (minute, units) => {
    standIn(join(home, "bin"), "systemctl", { units });
    await cli(["run"], { at: `2031-04-05T10:0${minute}:00Z` });
    return hook.take().sort();
  };
  expect(await runAt(0, { "a.service": crashed, "web.service": { NRestarts: 1 } })).toEqual(["failing all"]);
  expect(await runAt(1, { "a.service": crashed, "web.service": { NRestarts: 2, uptime: 5000 } })).toEqual([]);
  const worse = { "a.service": crashed, "b.service": crashed, "web.service": { NRestarts: 4, uptime: 5000 } };
  expect(await runAt(2, worse)).toEqual(["failing all", "failing web"]);
  expect(JSON.stringify(hook.notices())).toContain("new: b.service has failed (exit 3)");
});

const running = { Type: "oneshot", ActiveState: "activating" };
const idle = { Type: "oneshot", ActiveState: "inactive" };

/** One run a minute, each with the next of the `states` of web.service. Gives what each run sent. */
async function sentFor(keys, states) {
  const hook = await receiver();
  const { home, cli } = scratchHome(`[[checks]]\nname = "c"\ntype = "systemd"\n${keys}\n${hook.toml()}`);
  const sent = [];
  for (const [minute, state] of states.entries()) {
    standIn(join(home, "bin"), "systemctl", { units: { "web.service": state } });
    await cli(["run"], { at: `2031-04-05T10:0${minute}:00Z` });
    sent.push(hook.take().join());
  }
  return sent;
}

test.each(['unit = "web"', ""])("with %j, a oneshot that runs again has not recovered", async (keys) => {
  expect(await sentFor(keys, [crashed, running, running, idle])).toEqual(["failing c", "", "", "recovered c"]);
});

test("a oneshot that runs again neither adds to fail_after nor starts the count anew", async () => {
  expect(await sentFor("fail_after = 2", [crashed, running, crashed])).toEqual(["", "", "failing c"]);
});

test("a oneshot that failed in maintenance, and runs again after it, opens no incident", async () => {
  const keys = 'maintenance = ["10:00-10:01"]';
  expect(await sentFor(keys, [crashed, running, running, crashed])).toEqual(["", "", "", "failing c"]);
});

test("a service that fails once and then hangs in its start does not stay short of fail_after", async () => {
  const [, second] = await sentFor('unit = "web"\nfail_after = 2', [crashed, { ActiveState: "activating" }]);
  expect(second).toBe("failing c");
});

test("a unit that starts again keeps its item beside one that is failed", async () => {
  const { memo } = await look({}, { units: { "a.service": crashed, "b.service": crashed } });
  const result = await look({}, { units: { "a.service": crashed, "b.service": running } }, { memo });
  expect(result).toMatchObject({
    status: "failed",
    message: "a.service has failed (exit 3), b.service is running, and has yet to recover",
    items: [{ key: "a.service" }, { key: "b.service", status: "failed" }],
  });
  expect(result.inconclusive).toBeUndefined();
});

test("a memo that holds only the restarts is still read", async () => {
  const memo = [{ name: "web.service", restarts: 40, noticedAt: [] }];
  const units = { "web.service": { NRestarts: 41, uptime: 2000 } };
  expect((await look({ unit: "web" }, { units }, { memo })).status).toBe("ok");
});

test.each([
  ["ssh.socket", { SubState: "listening" }, "ssh.service is idle until ssh.socket starts it"],
  ["ssh.timer", { SubState: "waiting" }, "ssh.service is idle until ssh.timer starts it"],
  ["ssh.socket", { ActiveState: "inactive" }, "ssh.service is not running, nor is ssh.socket"],
  ["ssh.timer", { SubState: "elapsed" }, "ssh.service is not running"],
])("an inactive service, with %s in %j", async (trigger, state, message) => {
  const units = { "ssh.service": { ActiveState: "inactive", TriggeredBy: trigger }, [trigger]: state };
  expect((await look({ unit: "ssh" }, { units })).message).toBe(message);
});

test("a timer with no next run fails if it is named, since others may be meant to run once", async () => {
  const units = { "a.timer": { SubState: "elapsed" } };
  expect((await look({ unit: "a.timer" }, { units })).message).toBe("a.timer has elapsed, and has no next run");
  expect((await look({}, { units })).status).toBe("ok");
});

test.each([{ unit: "web" }, {}])("with %j, a oneshot that is stuck and a restart loop fail", async (keys) => {
  const units = { "web.service": { ...running, uptime: 7.01 * DAY } };
  const stuck = await look(keys, { units });
  expect(stuck).toMatchObject({ status: "failed", message: expect.stringContaining("has been running for 7 d") });
  expect(stuck.proves).toBeUndefined();
  expect((await look({ ...keys, max_runtime: "8d" }, { units })).status).toBe("ok");
  const loop = await look(keys, { units: { "web.service": { NRestarts: 9, uptime: 2000 } } });
  expect(loop.message).toBe("web.service keeps restarting (9 restarts)");
});

test("a sleep of the host does not age a oneshot that started after it", async () => {
  const unit = { ...running, uptime: 7 * DAY, InactiveExitTimestamp: "Sat 2031-04-05 10:00:00 UTC" };
  const now = Date.parse("2031-04-05T10:05:00Z");
  expect((await look({ unit: "web" }, { units: { "web.service": unit } }, { now })).status).toBe("ok");
});

test("the executable knows how long a unit has run", async () => {
  expect(await sentFor("", [{ NRestarts: 40 }, { ...running, uptime: 2 * DAY }])).toEqual(["", "failing c"]);
});

test.each([
  [[0, 0, 0, 0], "ok"],
  [[0, 1, 0, 0], "ok"],
  [[1, 1, 0, 1], "failed"],
  [[], "failed"],
])("a worker with Restart=always, whose journal shows the exits %j, is %s", async (codes, status) => {
  const folder = scratchFolder();
  standIn(folder, "journalctl", { exits: { "web.service": codes } });
  const units = { "web.service": { Restart: "always", NRestarts: 40, uptime: 2000 } };
  expect((await probe(systemd, {}, standIn(folder, "systemctl", { units }))).status).toBe(status);
});

test("ignore takes names and globs", async () => {
  const units = { "fwupd-refresh.service": crashed, "user@7.service": crashed, "a\\x2db.mount": crashed };
  const ignore = ["fwupd-refresh", "user@*", "a\\x2db.mount"];
  expect((await look({ ignore }, { units: { ...units, "db.service": crashed } })).items).toMatchObject([
    { key: "db.service" },
  ]);
});

test("a unit that systemd is restarting is no ground for on_fail, unless another has failed", async () => {
  const units = { "a.service": { ...crashed, ActiveState: "activating", SubState: "auto-restart" } };
  expect(await look({}, { units })).toMatchObject({ status: "failed", proves: "restarting" });
  expect((await look({}, { units: { ...units, "b.service": crashed } })).proves).toBeUndefined();
});

test("a oneshot whose timer is stopped will not run again", async () => {
  const units = { "a.service": { ...idle, TriggeredBy: "a.timer" }, "a.timer": { ActiveState: "inactive" } };
  expect((await look({ unit: "a" }, { units })).message).toBe("a.service is not running, nor is a.timer");
});

test.each([{ unit: "web" }, {}])("with %j, any service whose start never ends is stuck", async (keys) => {
  const unit = { ActiveState: "activating", SubState: "start-pre", Type: "notify", ExecMainStartTimestampMonotonic: 0 };
  const after = (uptime) => look(keys, { units: { "web.service": { ...unit, uptime } } });
  const stuck = await after(7.01 * DAY);
  expect(stuck).toMatchObject({ status: "failed", message: expect.stringContaining("has been starting for 7 d") });
  expect(stuck.proves).toBeUndefined();
  expect((await after(5000)).status).not.toBe("failed");
});
