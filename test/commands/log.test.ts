import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { shell } from "../support/configs.ts";
import { scratchHome } from "../support/home.ts";
import { openRelease } from "../support/releases.ts";
import { receiver } from "../support/servers.ts";

const SETTINGS = '[settings]\ntick = "10m"\n';
const check = (name, more = "") =>
  `[[checks]]\nname = '${name}'\ntype = "shell-command"\ncommand = "test ! -e ${name}.down"\n${more}\n`;
const at = (time, day = "04-07") => ({ at: `2031-${day}T${time}Z`, env: { HEARTBEAT_TEST_CLOCK_STOPPED: "1" } });
const lines = ({ events }) => events.map(({ at, name, kind, text }) => `${at.slice(11, 16)} ${name} ${kind}: ${text}`);

/** "web" is down from 09:10 to 09:30. */
async function afterAnOutage() {
  const home = scratchHome(SETTINGS + check("web") + check("db"));
  await home.cli(["run"], at("09:00"));
  const down = home.write("web.down", "");
  for (const time of ["09:10", "09:20"]) await home.cli(["run"], at(time));
  rmSync(down);
  await home.cli(["run"], at("09:30"));
  return home;
}

const downtime = async ({ json }, args, when) =>
  (await json(["report", ...args], when)).services.find(({ service }) => service === "web")?.downtime_seconds;

test("one timeline has all that a post-mortem needs", async () => {
  const ops = await receiver();
  const channel = `[[channels]]\nname = "ops"\ntype = "webhook"\nurl = "${ops.url}"\n`;
  const { cli, json, write } = scratchHome(
    SETTINGS + channel + check("web", 'on_fail = "echo no such unit; exit 5"') + check("db"),
  );
  await cli(["run"], at("09:00"));
  await cli(["mute", "db", "--for", "1h", "--reason", "moving"], at("09:05"));
  const downs = [write("web.down", ""), write("db.down", "")];
  await cli(["run"], at("09:10"));
  await cli(["ack", "web", "--note", "a | <b>", "--by", "bob"], at("09:12"));
  for (const down of downs) rmSync(down);
  await cli(["run"], at("09:20"));
  await cli(["maintenance", "--all", "--for", "5m"], at("09:25"));
  await cli(["run"], at("11:00"));

  expect(lines(await json(["log", "w*"], at("11:00")))).toEqual([
    "09:10 web failed: exit 1",
    expect.stringMatching(/^09:10 web attempt: attempt 1: .*exit 5.*\nno such unit/),
    '09:10 web notice: "failing" sent to ops',
    "09:12 web ack: acknowledged by bob until Tue 09:12: a | <b>",
    expect.stringMatching(/^09:20 web recovered: after 10 min/),
    '09:20 web notice: "recovered" sent to ops',
    "09:25 * maintenance: in maintenance until 09:30",
    "09:30 heartbeat gap: no run for 1 h 30 min, until 11:00",
  ]);
  expect(lines(await json(["log", "db", "--since", "2h", "--until", "09:15"], at("11:00")))).toEqual([
    "09:05 db mute: muted until 10:05: moving",
    "09:10 db failed: exit 1",
    expect.stringMatching(/^09:10 db notice: "failing" not sent to ops: .*mute/),
  ]);
  const { stdout } = await cli(["log", "--format", "md"], at("11:00"));
  expect(stdout).toContain(
    "| 2031-04-07 09:12:00 | web | ack | acknowledged by bob until Tue 09:12: a \\| \\<b\\> |\n",
  );
  expect((await json(["log", "web"], at("10:00", "04-08"))).events.map(({ kind }) => kind)).toEqual(["gap", "gap"]);
  expect(await cli(["log", "wbe"])).toMatchObject({ code: 2, stderr: expect.stringContaining('"wbe"') });
  expect(await cli(["log", "--since", "7x"])).toMatchObject({ code: 2, stderr: expect.stringContaining("--since") });
});

test("a deleted check stays in last month's report and in the log, even if the state is lost", async () => {
  const home = await afterAnOutage();
  home.write("heartbeat.toml", SETTINGS + check("db"));
  await home.cli(["run"], at("09:40"));
  const may = at("09:00", "05-02");
  expect(await downtime(home, ["--month", "last"], may)).toBe(1200);
  for (const name of ["state.json", "state.spare.json.gz"]) writeFileSync(`${home.dir}/.state/${name}`, "");
  await home.cli(["run"], may);
  expect((await home.json(["report", "web", "--month", "last"], may)).services).toMatchObject([
    { downtime_seconds: 1200, uptime: 0.5 },
  ]);
  expect(lines(await home.json(["log", "web", "--since", "30d"], may))).toContain("09:10 web failed: exit 1");
});

test("an empty state erases no downtime, whether the incident had ended or not", async () => {
  const home = await afterAnOutage();
  home.write("web.down", "");
  for (const time of ["09:40", "09:50"]) await home.cli(["run"], at(time));
  for (const name of ["state.json", "state.spare.json.gz"]) writeFileSync(`${home.dir}/.state/${name}`, "");
  await home.cli(["run"], at("10:00"));
  expect(await downtime(home, ["--since", "7d"], at("10:10"))).toBe(1200 + 1800);
});

test("a run whose state was never saved leaves no notice in the log", async () => {
  const home = await afterAnOutage();
  const [state, staged] = ["state.json", "log-staged.jsonl"].map((name) => `${home.dir}/.state/${name}`);
  const notice = { id: "x", kind: "failing", name: "db", status: "failed", message: "", since: 0 };
  const now = Date.parse(at("09:35").at);
  const events = [{ kind: "notice", at: now, notice }];
  writeFileSync(staged, JSON.stringify({ id: "x", after: JSON.parse(readFileSync(state)).logged, events }));
  await home.cli(["run"], at("09:40"));
  expect((await home.json(["log", "db"], at("09:40"))).events).toEqual([]);
});

test.each([
  [1, "blip"],
  [2, "web"],
])("release %d's incidents and notices are there before the first run, and after", async (release, ended) => {
  const { cli, json } = await openRelease(release, 12);
  const past = async () =>
    lines(await json("log")).filter((line) => /^\S+ \S+ (failed|recovered): |" sent to ops/.test(line));
  const before = await past();
  for (const text of [
    `${ended} failed: exit 1`,
    `${ended} recovered: after 4 min 59 s`,
    "db failed: exit 1",
    "sent to ops",
  ])
    expect(before).toContainEqual(expect.stringContaining(text));
  await cli("run");
  const after = await past();
  expect(after.slice(0, before.length)).toEqual(before);
  expect(new Set(after).size).toBe(after.length);
});

test("an old release's acks, mutes, maintenance and attempts are there once, before the first run and after", async () => {
  const { cli, json } = await openRelease(2, 12);
  const held = async () =>
    lines(await json("log")).filter((line) => /^\S+ \S+ (ack|mute|maintenance|attempt):/.test(line));
  const before = await held();
  expect(before).toEqual([
    "09:00 muted mute: muted until Tue 11:00: migration",
    "09:05 worker attempt: attempt 1: exit 0 (echo >> restarts)",
    "09:06 db ack: acknowledged: on it",
    expect.stringMatching(/^09:10 api maintenance: in maintenance from .* until .*: new disks/),
    "09:10 worker attempt: attempt 2: exit 0 (echo >> restarts)",
  ]);
  await cli("run");
  expect(await held()).toEqual(before);
});

test("after the config has moved, a held alert is still said to be held, as explain says", async () => {
  const { cli, home } = await openRelease(2, 12);
  const state = `${home.dir}/.state/state.json`;
  home.write(state, home.read(state).replaceAll(home.workspace, "/srv/gone"));
  for (const args of [["explain", "muted"], ["log", "muted"], ["notifications"]])
    expect((await cli(...args)).stdout).toContain("is held by a mute");
});

test("a window of the config is logged once as it opens, and stays when the config changes", async () => {
  const { cli, json, write } = scratchHome(
    `${SETTINGS}timezone = "UTC"\n${check("web", 'maintenance = "09:05-09:25"')}`,
  );
  for (const time of ["09:00", "09:10", "09:20"]) await cli(["run"], at(time));
  write("heartbeat.toml", `${SETTINGS}timezone = "UTC"\n${check("web")}`);
  expect(lines(await json(["log"], at("09:20")))).toEqual([
    '09:05 web maintenance: in maintenance until 09:25: the window "09:05-09:25"',
  ]);
});

test("the end of a removed check's incident says once that it is no longer watched", async () => {
  const { cli, json, write } = scratchHome(SETTINGS + check("web"));
  write("web.down", "");
  await cli(["run"], at("09:00"));
  write("heartbeat.toml", SETTINGS + check("db"));
  await cli(["run"], at("09:10"));
  expect(lines(await json(["log", "web"], at("09:10")))).toContain(
    "09:10 web recovered: after 10 min: no longer watched: it was removed from the config",
  );
});

test("a lost state makes no gap, and a service that never failed keeps its past", async () => {
  const { cli, json, dir } = scratchHome(`[settings]\ntick = "3m"\n${check("web")}`);
  for (const time of ["09:00", "09:06", "09:12"]) await cli(["run"], at(time));
  writeFileSync(`${dir}/.state/state.json`, "");
  await cli(["run"], at("09:18"));
  expect((await json(["log", "web"], at("09:18"))).events).toEqual([]);
  const { services } = await json(["report", "web", "--since", "18m"], at("09:18"));
  expect(services).toMatchObject([{ uptime: 1, unknown_seconds: 0 }]);
});

test("an incident that had been open for days keeps its downtime when the state is lost", async () => {
  const home = scratchHome(`[settings]\ntick = "12h"\n${check("web")}`);
  home.write("web.down", "");
  for (const day of ["04-03", "04-04", "04-05", "04-06", "04-07"]) await home.cli(["run"], at("09:00", day));
  for (const name of ["state.json", "state.spare.json.gz"]) writeFileSync(`${home.dir}/.state/${name}`, "");
  await home.cli(["run"], at("12:00"));
  expect(await downtime(home, ["--since", "2h"], at("12:00"))).toBe(7200);
});

test("an attempt that worked is there with its output too", async () => {
  const { cli } = scratchHome(shell("web", "false", 'on_fail = "echo started $((6 * 7))"'));
  await cli(["run"]);
  expect((await cli(["log"])).stdout).toMatch(/attempt 1: exit 0 .*\n +started 42\n/);
});
