import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, renameSync, statSync, symlinkSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { readRuns } from "../../../src/store/runs.ts";
import { BIN, scratchHome } from "../../support/home.ts";

const written = (name, more = "") =>
  `[[checks]]\nname = "${name}"\ntype = "shell-command"\ncommand = "true"\nevery = "1h"\n${more}\n`;
const creating = (name, command = "true") => ["create", name, "--type", "shell-command", "--set", `command=${command}`];
const refusal = (words) => ({ code: 2, stderr: expect.stringContaining(words) });
const dropIns = (home) =>
  Object.fromEntries(readdirSync(home.path("heartbeat.d")).map((file) => [file, home.read(`heartbeat.d/${file}`)]));

test("a new user creates a check in one line, and sees it run", async () => {
  const home = scratchHome();
  expect((await home.cli([...creating("api"), "--every", "5m"])).stdout).toContain("heartbeat install");
  expect(statSync(home.path("heartbeat.d/api.toml")).mode & 0o777).toBe(0o600);
  expect(await home.cli(["run"])).toMatchObject({ code: 0, stdout: "" });
  expect((await home.cli(["list"])).stdout).toMatch(/api +shell-command +every 5 min +ok .* in 4 min/);
  expect((await home.cli(["get", "API"])).stdout).toMatch(/api: ok\n.*command +true/s);
  expect((await home.cli(["runs", "api"])).stdout).toMatch(/ok .* exit 0/);
  expect((await home.json(["get", "api"])).task).toMatchObject({ agent_id: null, probe: { trigger_condition: null } });
  expect(await home.cli(["get", "apj"])).toMatchObject(refusal('Did you mean "api"?'));
  expect(await home.cli([...creating("b"), "--config", "typo.toml"])).toMatchObject(refusal("does not exist"));
});

test("--set reads a value as its key wants it, and text stays text", async () => {
  const home = scratchHome("");
  const body = '"\n[[checks]]\nname = "\\ $& 日本';
  const settings = ["url=http://localhost/?a=b", "expected_status=[200, 204]", "insecure=true", "timeout=5"];
  const flags = [...settings, "method=POST", `body=${body}`, "headers.A=1.10"].flatMap((text) => ["--set", text]);
  await home.json(["create", "a b", "--type", "url-health", ...flags]);
  const { task } = await home.json(["update", "a b", "--set", "headers.B=true", "--unset", "timeout"]);
  expect(task.probe.tool_params).toEqual({
    url: "http://localhost/?a=b",
    expected_status: [200, 204],
    insecure: true,
    method: "POST",
    body,
    headers: { A: "1.10", B: "true" },
  });
});

test("update warns as create does", async () => {
  const home = scratchHome("");
  await home.cli(creating("a"));
  expect((await home.cli(["update", "a", "--at", "2020-01-01 10:00"])).stderr).toContain("is already past");
  expect(
    (await home.json(["update", "a", "--every", "1m", "--trigger", "always", "--agent", "main"])).warning,
  ).toContain("over its cap");
});

test("a file that a person wrote is never changed by a byte", async () => {
  const home = scratchHome(`\ufeff# mine\r\n${written("main").replaceAll("\n", "\r\n")}`);
  await home.cli(creating("edited"));
  home.write("heartbeat.d/edited.toml", `${home.read("heartbeat.d/edited.toml")}# keep this\n`);
  home.write("heartbeat.d/taken.toml", written("other", 'id = "x1"'));
  const files = { main: "heartbeat.toml:2", edited: "heartbeat.d/edited.toml:3", other: "heartbeat.d/taken.toml:1" };
  const before = [home.read("heartbeat.toml"), dropIns(home)];

  for (const [name, place] of Object.entries(files)) {
    expect(await home.cli(["update", name, "--every", "1m"])).toMatchObject(refusal(home.path(place)));
    expect(await home.cli(["delete", name])).toMatchObject(refusal(home.path(place)));
    expect((await home.json(["wake", name])).status).toBe("queued");
    expect((await home.json(["toggle", name])).enabled).toBe(false);
  }
  for (const args of [creating("taken"), ["update", "taken", "--name", "x"], ["update", "x", "--name", "taken"]])
    await home.json(args);
  await home.json(["delete", "taken"]);
  expect([home.read("heartbeat.toml"), dropIns(home)]).toEqual(before);
});

test("a refused change leaves everything as it was", async () => {
  const home = scratchHome("");
  await home.cli(creating("db"));
  home.write("heartbeat.toml", written("web", 'depends_on = "db"'));
  await home.cli(["beat", "backup"]);
  await home.cli(["run"]);
  const snapshot = () => [dropIns(home), readdirSync(home.dir), home.read(`${home.dir}/.state/state.json`)];
  const before = snapshot();
  for (const [args, words] of [
    [creating("DB"), "already taken"],
    [creating("db"), `heartbeat: the name "db" is already taken by check "db" at ${home.path("heartbeat.d/db.toml")}`],
    [creating("backup"), "taken by the record"],
    [["update", "db", "--every", "5"], "must be a duration"],
    [["update", "db", "--set", "id=other"], "cannot be set"],
    [["update", "db", "--unset", "comand"], "to unset"],
    [["update", "db", "--name", "base"], "heartbeat.toml:6"],
    [["delete", "db"], "this would break"],
    [["delete", "heartbeat"], "cannot be deleted"],
  ])
    expect(await home.cli(args)).toMatchObject(refusal(words));
  expect(snapshot()).toEqual(before);

  home.write("heartbeat.toml", "[[checks]\n");
  expect(await home.cli(creating("more"))).toMatchObject(refusal("until the config is fixed"));
  expect(await home.cli(["list"])).toMatchObject({ code: 2, stdout: expect.stringContaining("web") });
  expect(snapshot()).toEqual(before);
});

test("a change that cannot be saved leaves everything as it was", async () => {
  const home = scratchHome(["x", "y", "z"].map((name) => written(name)).join(""));
  await home.cli(creating("a"));
  await home.cli(["run"]);
  const before = [dropIns(home), readdirSync(home.dir)];
  // A limit on the size of files, which the state is over and a drop-in is not.
  const limited = ["-c", 'ulimit -f 1; exec "$@"', "sh", BIN];
  for (const args of [creating("b"), ["update", "a", "--name", "b"], ["delete", "a"]]) {
    const failed = spawnSync("/bin/sh", [...limited, ...args], { env: home.env, encoding: "utf8" });
    expect(failed).toMatchObject({ status: 1, stderr: expect.stringContaining("state.json: file too large") });
  }
  expect([dropIns(home), readdirSync(home.dir)]).toEqual(before);
});

test("a drop-in that cannot be written is named, and no check appears", async () => {
  const home = scratchHome("");
  symlinkSync("unmounted/folder", home.path("heartbeat.d"));
  expect(await home.cli(creating("a"))).toMatchObject({ code: 1, stderr: expect.stringContaining("a.toml") });
  expect(await home.json(["list"])).toEqual({ tasks: [] });
});

test("a rename that was cut off after its first step is a whole rename", async () => {
  const home = scratchHome("");
  await home.cli(creating("old"));
  await home.cli(["update", "old", "--name", "new"]);
  renameSync(home.path("heartbeat.d/new.toml"), home.path("heartbeat.d/old.toml"));
  await home.json(creating("old"));
  await home.json(["update", "new", "--every", "1m"]);
  expect((await home.json(["list"])).tasks.map(({ name }) => name).sort()).toEqual(["new", "old"]);
});

test("delete forgets a job, ends its incident, and keeps its history", async () => {
  const home = scratchHome('[[services]]\nname = "expected"\nmax_age = "1d"\n');
  await home.cli(["beat", "job", "--status", "failed"]);
  await home.cli(["run"]);
  expect((await home.cli(["delete", "job"])).stdout).toContain("Forgot");
  expect((await home.cli(["run"])).stdout).toContain("no longer watched");
  expect(existsSync(`${home.dir}/job.json`)).toBe(false);
  expect(await home.cli(["delete", "job"])).toMatchObject({ code: 0, stdout: '"job" was already deleted.\n' });
  expect((await home.json(["runs", "job"])).runs).toMatchObject([{ status: "failed" }]);
  expect(await home.cli(["delete", "expected"])).toMatchObject(refusal("heartbeat.toml:1"));
});

test("delete forgets a check that another config has left behind", async () => {
  const home = scratchHome("");
  await home.cli(["run", "--config", home.write("../trial/heartbeat.toml", written("left"))]);
  await home.json(["delete", "left"]);
  await home.cli(["run"]);
  expect(existsSync(`${home.dir}/left.json`)).toBe(false);
  expect((await home.cli(["status", "--json"])).stdout).not.toContain('"left"');
});

test("a check deleted while it is being probed does not come back", async () => {
  const home = scratchHome("");
  await home.cli(creating("slow", "touch started; until [ -d go ]; do sleep 0.05; done; exit 1"));
  const { done } = home.start(["run"]);
  await vi.waitUntil(() => existsSync(home.path("started")), 20_000);
  await home.json(["delete", "slow"]);
  mkdirSync(home.path("go"));
  expect(await done).toMatchObject({ code: 0, stdout: "" });
  expect(await home.json(["list"])).toEqual({ tasks: [] });
  expect((await home.json(["status"])).services.map(({ service }) => service)).toEqual(["heartbeat"]);
});

test("fifty creates, toggles and wakes at once, beside running ticks, lose nothing", { timeout: 240_000 }, async () => {
  const fifty = (prefix) => Array.from({ length: 50 }, (_, index) => `${prefix}${index}`);
  const disk = (name) => `[[checks]]\nname = "${name}"\ntype = "disk"\npath = "/"\nevery = "1h"\n`;
  const home = scratchHome([...fifty("t"), ...fifty("w")].map(disk).join(""));
  await home.cli(["run"]);

  let isBusy = true;
  const keepTicking = async () => {
    const codes = [];
    while (isBusy) codes.push((await home.cli(["run"])).code);
    return codes;
  };
  const ticks = [keepTicking(), keepTicking()];
  const results = [];
  // Fifty processes at a time, with all three kinds among them.
  const changes = fifty("").flatMap((n) => [creating(`c${n}`), ["toggle", `t${n}`], ["wake", `w${n}`, "--reason", n]]);
  while (changes.length > 0) results.push(...(await Promise.all(changes.splice(0, 50).map((args) => home.cli(args)))));
  isBusy = false;
  expect(new Set((await Promise.all(ticks)).flat())).toEqual(new Set([0]));
  expect(results.filter(({ code }) => code !== 0)).toEqual([]);

  await home.cli(["run"]);
  expect(await home.json(["validate"])).toMatchObject({ valid: true, checks: 150 });
  const { tasks } = await home.json(["list"]);
  expect(tasks.filter(({ enabled }) => !enabled).map(({ name }) => name)).toEqual(fifty("t"));
  expect(tasks.filter(({ enabled, state }) => enabled && state.last_status === null)).toEqual([]);
  const wakes = fifty("w").map((id) => readRuns(home.dir, id, 10).flatMap(({ wake }) => wake?.reason ?? []));
  expect(wakes).toEqual(fifty("").map((n) => [n]));
});
