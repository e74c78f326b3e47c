import { appendFileSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseConfig } from "../../src/config/parse.ts";
import { readEnvFile } from "../../src/config/variables.ts";
import { takeLock } from "../../src/store/lock.ts";
import { ownIdentity } from "../../src/system/identity.ts";
import { minute, shell, switchable } from "../support/configs.ts";
import { scratchFolder, scratchHome } from "../support/home.ts";
import { receiver } from "../support/servers.ts";

async function failingWeb(settings = "") {
  const hook = await receiver();
  return { hook, home: scratchHome(settings + shell("web", "false") + hook.toml()) };
}

test("a record with an impossible start is bad alone", async () => {
  const { hook, home } = await failingWeb('[settings]\ntimezone = "Europe/Berlin"\n');
  const running = [{ owner: "x", since: "9999-12-31T12:00:00Z" }];
  home.write(`${home.dir}/odd.json`, JSON.stringify({ status: "ok", schedule: "0 3 * * *", running }));
  expect((await home.cli(["run"])).code).toBe(0);
  expect(hook.take().sort()).toEqual(["failing odd", "failing web"]);
  expect((await home.cli(["status"])).stdout).toContain("web");
});

test("checks run and alert, once, where the folder is under a file", async () => {
  const { hook, home } = await failingWeb();
  const run = () => home.cli(["run", "--dir", `${home.path("heartbeat.toml")}/records`]);
  expect([(await run()).code, (await run()).code]).toEqual([1, 1]);
  expect(hook.take().sort()).toEqual(["failing heartbeat", "failing web"]);
});

test("an urgent check that is down from minute 3 to 40 is told while the state cannot be saved", async () => {
  const hook = await receiver();
  const home = scratchHome(switchable("web", "urgent = true") + hook.toml());
  home.write(`${home.dir}/.state/lock`, "");
  const toldAt = (minutes) => home.cli(["run", "--force"], minute(minutes)).then(hook.take);
  expect(await toldAt(0)).toEqual(["failing heartbeat"]);
  home.write("web.down", "");
  expect([await toldAt(3), await toldAt(20)]).toEqual([["failing web"], []]);
  rmSync(home.path("web.down"));
  expect(await toldAt(40)).toEqual(["recovered web"]);
});

test("every reader says that the state is from a newer version", async () => {
  const { home } = await failingWeb();
  home.write(`${home.dir}/.state/state.json`, '{"version":99}');
  for (const words of ["status", "explain web", "runs web", "notifications", "list", "get web", "doctor"]) {
    const { stdout, stderr } = await home.cli(words.split(" "));
    expect(stdout + stderr, words).toContain("from a newer heartbeat");
    expect(stdout, words).not.toContain("has never run here");
  }
});

test("history lines with wrong types or impossible times are passed over, and so is a history that is no file", async () => {
  const { home } = await failingWeb('[settings]\ntimezone = "Europe/Berlin"\n');
  await home.cli(["run"]);
  const spoil = (value) =>
    Object.keys(value).flatMap((key) => [null, 1e300, {}].map((bad) => ({ ...value, [key]: bad })));
  const add = (file, lines) =>
    appendFileSync(`${home.dir}/.state/${file}`, lines.map((line) => `\n${JSON.stringify(line)}`).join(""));
  const first = (file) => JSON.parse(home.read(`${home.dir}/.state/${file}`).split("\n")[1]);
  const day = `log/${readdirSync(`${home.dir}/.state/log`).find((name) => name.endsWith(".jsonl"))}`;
  const logged = home.read(`${home.dir}/.state/${day}`).trim().split("\n").map(JSON.parse);
  const line = logged.find(({ kind }) => kind === "notice");
  const runs = spoil(first("runs.jsonl")[1]);
  add("runs/web.jsonl", runs);
  add(
    "runs.jsonl",
    runs.map((run) => ["web", run]),
  );
  add(day, [...logged.flatMap(spoil), ...spoil(line.notice).map((notice) => ({ ...line, notice }))]);
  add(day, spoil({ kind: "span", service: "web", name: "web", status: "failed", since: 0, until: 1, message: "" }));
  for (const words of ["status", "status --format html --details", "runs web", "notifications", "log", "report"]) {
    const { stdout, stderr } = await home.cli(words.split(" "));
    expect([stderr, stdout === ""], words).toEqual(["", false]);
  }
  rmSync(`${home.dir}/.state/${day}`);
  mkdirSync(`${home.dir}/.state/${day}`);
  const { stdout, stderr } = await home.cli(["status"]);
  expect(stdout).toContain("web");
  expect(stderr).toContain(`${day}: it is a folder`);
});

test.each([
  ["taken from the spare copy", true, ["failing heartbeat"]],
  ["dropped", false, ["failing heartbeat", "failing web"]],
])("a state entry with an impossible time is reported, and %s", async (_, hasSpare, told) => {
  const { hook, home } = await failingWeb();
  await home.cli(["run"]);
  hook.take();
  const path = `${home.dir}/.state/state.json`;
  home.write(path, home.read(path).replace(/"statusSince":\d+/, '"statusSince":1e300'));
  if (!hasSpare) rmSync(`${home.dir}/.state/state.spare.json.gz`);
  expect((await home.cli(["explain", "web"])).stderr).toContain("state.json is corrupt");
  await home.cli(["run"]);
  expect(hook.take().sort()).toEqual(told);
});

function freeLock() {
  const dir = scratchFolder();
  takeLock(dir)();
  return { dir, lock: `${dir}/.state/lock` };
}

test("a lock whose file was renamed is mended without a wait", () => {
  const { dir, lock } = freeLock();
  renameSync(`${lock}/free`, `${lock}/free (1)`);
  const release = takeLock(dir, 2000);
  expect(readdirSync(lock)).toEqual([ownIdentity()]);
  release();
  expect(readdirSync(lock)).toEqual(["free"]);
});

test.each(["free", "free (1)"])("a second file, %s, gives a held lock no second holder", async (name) => {
  const { dir, lock } = freeLock();
  const release = takeLock(dir);
  writeFileSync(`${lock}/${name}`, "");
  const home = scratchHome(shell("web", "true"));
  let isHeld = true;
  const muted = home.cli(["mute", "web", "--for", "1h", "--dir", dir]).then(({ code }) => ({ code, isHeld }));
  await new Promise((resolve) => setTimeout(resolve, 1000));
  isHeld = false;
  release();
  expect(await muted).toEqual({ code: 0, isHeld: false });
});

test("a value from a Latin-1 file is refused with its key and line", () => {
  const parse = (text) => () => parseConfig("/h.toml", [{ path: "/h.toml", text }], {});
  expect(parse(shell("web", "ls caf\ufffd"))).toThrow(/h.toml:5: .*"command" has a character .* UTF-8/);
  expect(parse('[settings]\nhost = "caf\\uFFFD"')).not.toThrow();
  const path = `${scratchFolder()}/secrets.env`;
  writeFileSync(path, Buffer.from("A=1 # Café\nPASSWORD=süß\n", "latin1"));
  expect(readEnvFile(path)).toEqual({
    variables: { A: "1" },
    problems: [{ at: { path, line: 2 }, text: expect.stringMatching(/^PASSWORD has a character .* UTF-8/) }],
  });
});
