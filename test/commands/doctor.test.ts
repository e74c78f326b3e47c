import { existsSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { ROOT } from "../support/home.ts";
import { scheduledHome } from "../support/schedulers.ts";
import { receiver } from "../support/servers.ts";

const check = (command) => `[[checks]]\nname = "a"\ntype = "shell-command"\ncommand = "${command}"\n`;
const later = (minutes) => ({ at: Date.now() + minutes * 60_000 });

async function installed(config, ...flags) {
  const scratch = scheduledHome(config);
  await scratch.cli(["install", ...flags]);
  const found = async (wanted, options) => {
    const { findings } = await scratch.json(["doctor"], options);
    return findings.filter(({ level }) => level === wanted).map(({ topic, text }) => `${topic}: ${text}`);
  };
  return { ...scratch, found, problems: (options) => found("problem", options) };
}

test("with no schedule it exits 1 and writes nothing; with a broken config, 2", async () => {
  const { cli, write, dir } = scheduledHome(check("true"));
  expect(await cli(["doctor"])).toMatchObject({ code: 1, stdout: expect.stringContaining('run "heartbeat install"') });
  expect(existsSync(dir)).toBe(false);
  write("heartbeat.toml", "nonsense");
  expect(await cli(["doctor"])).toMatchObject({ code: 2, stdout: expect.stringMatching(/problem +config .*toml:1:/) });
});

test("a run is missed only once it is overdue", async () => {
  const { cli, problems } = await installed(check("true"));
  expect(await cli(["doctor"])).toMatchObject({ code: 0, stdout: expect.stringContaining("the schedule is new") });
  expect(await problems(later(4))).toEqual(["last run: there has been none, though one is due every 1 min"]);
  await cli(["run"], later(4));
  expect(await problems(later(5))).toEqual([]);
  expect(await problems(later(64.5))).toEqual(["last run: 1 h ago, though one is due every 1 min"]);
});

test("variables and commands are looked up as cron will, and no agent is called", async () => {
  const agent = '[[checks]]\nname = "b"\ntype = "self-check"\n[agents.main]\ntype = "command"\ncommand = "my-agent"\n';
  const channel = '[[channels]]\ntype = "webhook"\nurl = "${HOOK}"\n';
  const config = check("echo | my-probe") + agent + channel;
  const { write, inHome, problems, found, crontab } = await installed(config);
  for (const name of ["my-probe", "my-agent"]) write(inHome(`bin/${name}`), "#!/bin/sh\n: > ~/called", 0o755);
  const terminal = { env: { HOOK: "http://127.0.0.1:9/secret" } };
  expect(await problems(terminal)).toEqual([
    expect.stringMatching(/^variables: .*HOOK, which is not set. cron reads no profile/),
    expect.stringMatching(/^commands: .*toml:4: .*my-probe is not on the PATH of cron .*Write \S+bin\/my-probe/),
    expect.stringMatching(/^commands: agent "main": my-agent is not on the PATH/),
  ]);
  expect((await found("warning")).join()).not.toContain("HOOK");

  write("secrets.env", `HOOK=${terminal.env.HOOK}\n`);
  write("heartbeat.toml", `[settings]\nenv_file = "secrets.env"\n${config}`);
  write(inHome("crontab"), `PATH=${inHome("bin")}\n${crontab()}`);
  expect(await problems()).toEqual([]);
  expect(existsSync(inHome("called"))).toBe(false);
});

test("it sees an entry that no longer fits", async () => {
  const { write, inHome, crontab, problems, found } = await installed(`[settings]\ntick = "1m"\n${check("true")}`);
  const line = crontab();
  const edit = (from, to) => write(inHome("crontab"), line.replace(from, to));
  edit("* * * * *", "*/5 * * * *");
  expect(await problems()).toEqual([expect.stringContaining("every 5 min, but tick is 1 min")]);
  edit("heartbeat.toml", "other.toml");
  expect(await problems()).toEqual([expect.stringMatching(/runs the config \S+other.toml/)]);
  const startWith = (launcher) => edit(/ \/.* run /, ` ${launcher} run `);
  startWith("/old/heartbeat");
  expect(await problems()).toEqual([expect.stringContaining("cron cannot start /old/heartbeat")]);
  startWith(`${process.execPath} /old/heartbeat.cjs`);
  expect(await problems()).toEqual([expect.stringContaining("heartbeat.cjs is gone")]);

  const node = write(inHome(".nvm/versions/node/v20.1.0/bin/node"), "", 0o755);
  startWith(`${node} ${ROOT}bin/heartbeat.cjs`);
  expect(await found("warning")).toContainEqual(expect.stringContaining(`next upgrade may remove ${node}`));
  rmSync(node);
  expect(await problems()).toEqual([expect.stringContaining(`cron cannot start ${node}`)]);
});

test("a user timer must outlive logout, and has the manager's PATH", async () => {
  const { write, inHome, problems } = await installed(check("my-probe"), "--systemd");
  // `install` has enabled lingering, and someone turns it off again.
  rmSync(inHome("linger"));
  expect(await problems()).toEqual([expect.stringContaining("log out"), expect.stringContaining("PATH of systemd")]);
  write(inHome("linger"), "");
  write(inHome("units-bin/my-probe"), "", 0o755);
  expect(await problems()).toEqual([]);
});

test("it names what a channel has refused, until that is delivered", async () => {
  const hook = Object.assign(await receiver(), { status: 400 });
  const { cli, problems } = await installed(check("false") + hook.toml());
  await cli(["run"]);
  expect(await problems()).toContainEqual(expect.stringMatching(/^delivery: .*"hook" has refused 1 notice \(a\).*400/));
  expect(hook.requests).toHaveLength(1);
  hook.status = 200;
  await cli(["run"], later(61));
  expect(await problems(later(61))).toEqual([]);
});
