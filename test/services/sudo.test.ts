import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, lchownSync, lstatSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { shell } from "../support/configs.ts";
import { copyBuild, LAUNCHER, scratchHome } from "../support/home.ts";

const USER = 54_321;

function usersHome() {
  const home = scratchHome(`[settings]\nstatus_page = "page.html"\n${shell("who", "id -u; exit 1")}`);
  execFileSync("chown", ["-hR", `${USER}:${USER}`, home.home]);
  return home;
}

function plant(target, path) {
  rmSync(path, { force: true, recursive: true });
  symlinkSync(target, path);
  lchownSync(path, USER, USER);
}

test("all that root writes in a user's folder is the user's, and its checks and jobs run as root", async () => {
  const home = usersHome();
  await home.cli(["run"]);
  expect(home.record("who").detail).toMatch(/\b0$/);
  expect((await home.cli(["exec", "job", "--", "id", "-u"])).stdout).toBe("0\n");
  for (const words of [
    "beat other",
    "mute who --for 1h",
    "notifications --unread",
    "create one --type shell-command --set command=ls",
    "create two --type shell-command --set command=ls",
    "delete one",
  ])
    expect(await home.cli(words.split(" ")), words).toMatchObject({ code: 0 });
  const files = [home.dir, home.workspace].flatMap((top) =>
    readdirSync(top, { recursive: true }).map((name) => join(top, name)),
  );
  expect(files).toEqual(expect.arrayContaining([home.path("page.html"), `${home.dir}/.state/state.json`]));
  expect(files.filter((file) => lstatSync(file).uid !== USER || lstatSync(file).gid !== USER)).toEqual([]);
});

test("root neither writes nor reads through a user's links", async () => {
  const [home, roots] = [usersHome(), scratchHome()];
  const text = '{"status":"failed","detail":"for root only"}';
  const secret = roots.write("secret", text);
  await home.cli(["run"]);
  for (const file of [".state/runs.jsonl", "leak.json"]) plant(secret, join(home.dir, file));
  plant(secret, home.path("page.html"));
  const { stdout } = await home.cli(["run", "--force"]);
  await home.cli(["beat", "job"]);
  expect(stdout).toContain("leak.json: permission denied");
  expect(roots.read("secret")).toBe(text);

  plant(roots.workspace, home.dir);
  await home.cli(["run"]);
  expect(existsSync(roots.path(".state"))).toBe(false);
});

test("no copy of root's own config is kept in a user's folder", async () => {
  const [home, roots] = [usersHome(), scratchHome(shell("who", "true"))];
  expect((await roots.cli(["run", "--dir", home.dir])).code).toBe(0);
  const kept = ["lock", "log", "log-staged.jsonl", "runs", "runs.jsonl", "state.json", "state.spare.json.gz"];
  expect(readdirSync(`${home.dir}/.state`).sort()).toEqual(kept);
});

test("a mute by root outlasts the fallback that the user's runs went on in", async () => {
  const home = usersHome();
  const [program, ...script] = [...LAUNCHER.slice(0, -1), copyBuild(home.home)];
  const asUser = (...words) =>
    spawnSync(program, [...script, ...words], {
      uid: USER,
      gid: USER,
      env: home.env,
      cwd: home.home,
      encoding: "utf8",
    });
  asUser("run");
  const lock = `${home.dir}/.state/lock`;
  rmSync(lock, { recursive: true });
  home.write(lock, "");
  expect(asUser("run", "--force").status).toBe(1);
  rmSync(lock);
  expect(await home.cli(["mute", "who", "--for", "1h"])).toMatchObject({ code: 0 });
  asUser("run");
  expect(asUser("explain", "who").stdout).toContain("held by a mute");
});

test("the fallback that root makes for a user's folder is the user's", async () => {
  const home = usersHome();
  await home.cli(["run"]);
  home.write(`${home.dir}/.state/state.json`, '{"version":99}');
  await home.cli(["run"]);
  const place = `${home.home}/heartbeat-${USER}`;
  const files = readdirSync(place, { recursive: true });
  expect(files).toContainEqual(expect.stringMatching(/state\.json$/));
  expect(files.filter((file) => lstatSync(join(place, file)).uid !== USER)).toEqual([]);
});
