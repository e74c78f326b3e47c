// The host is changed only on evidence that the service failed.

import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { suggest } from "../../src/config/foreign-words.ts";
import { programName, variablesOf } from "../../src/text/shell.ts";
import { parseWindow, presentOrNext } from "../../src/time/window.ts";
import { scratchHome } from "../support/home.ts";
import { scheduledHome } from "../support/schedulers.ts";
import { freePort } from "../support/servers.ts";

const at = (minute) => ({ at: `2031-04-07T09:0${minute}Z`, env: { HEARTBEAT_TEST_CLOCK_STOPPED: "1" } });
const check = (name, keys, onFail = "true") => `[[checks]]\nname = "${name}"\non_fail = '${onFail}'\n${keys}\n`;
const shell = (command) => `type = "shell-command"\ncommand = '${command}'\n`;
const actedOn = async ({ json }, when) => (await json(["run"], when)).actions.map(({ name }) => name);

test("a check that could not look alerts, and restarts nothing", async () => {
  const port = await freePort();
  const blind = {
    variable: 'type = "url-health"\nurl = "${URL}"',
    ca: `type = "url-health"\nurl = "https://127.0.0.1:${port}/"\nca_file = "gone.pem"`,
    program: shell("nosuchprogram"),
    piped: shell("nosuchprogram | grep up"),
    unset: shell('test -n "$GONE"'),
    unknown: 'type = "nagios"\ncommand = "exit 3"',
  };
  const seeing = {
    exit: shell("false"),
    hang: `${shell("sleep 9")}timeout = "0.2s"`,
    refused: `type = "url-health"\nurl = "http://127.0.0.1:${port}/"`,
    dead: 'type = "process"\npid_file = "gone.pid"',
  };
  const config = Object.entries({ ...blind, ...seeing }).map(([name, keys]) => check(name, keys));
  const { stdout } = await scratchHome(config.join("")).cli(["run"]);
  for (const name of Object.keys(blind)) expect(stdout).toMatch(new RegExp(`^${name} failed.*could not look`, "m"));
  for (const name of Object.keys(seeing)) expect(stdout).toMatch(new RegExp(`^${name} failed.*Ran "true"`, "m"));
});

test.each([
  ["touch ran${CACHE}", "it uses the variable CACHE, which is not set"],
  ["touch ran", "env_file could not be read in full"],
])("%s does not run while env_file is gone", async (command, why) => {
  const home = scratchHome(`[settings]\nenv_file = "gone.env"\n${check("web", shell("false"), command)}`);
  expect((await home.cli(["run"])).stdout).toContain(`on_fail does not run: ${why}.`);
  expect(existsSync(join(dirname(home.write("mark", "")), "ran"))).toBe(false);
});

test("after an attempt, fail_after counts again and on_fail_wait must pass", async () => {
  const home = scratchHome(
    check("count", `${shell("false")}fail_after = 2`) + check("wait", `${shell("false")}on_fail_wait = "3m"`),
  );
  const attempts = [];
  for (const minute of [0, 1, 2, 3]) attempts.push((await actedOn(home, at(minute))).sort().join());
  expect(attempts).toEqual(["wait", "count", "", "count,wait"]);
});

test("a match in a log runs it, within the limit", async () => {
  const home = scratchHome(check("log", 'type = "log"\npath = "app.log"\nmatch = "oom"\non_fail_limit = "2 in 1h"'));
  const path = home.write("app.log", "oom before\n");
  const attempts = [];
  for (const [minute, line] of ["", "oom a\n", "fine\n", "oom b\n", "oom c\n"].entries()) {
    home.write("app.log", readFileSync(path, "utf8") + line);
    attempts.push((await actedOn(home, at(minute))).length);
  }
  expect(attempts).toEqual([0, 1, 0, 1, 0]);
});

test("only the program is named, wherever an attempt is shown", async () => {
  const { cli } = scratchHome(check("db", shell("false"), "/bin/true --login sesame"));
  let shown = "";
  for (const args of [["run"], ["log"], ["runs", "db", "--json"], ["explain", "db", "--json"], ["status", "--json"]])
    shown += (await cli(args)).stdout;
  expect(shown).toContain('Ran "true"');
  expect(shown).not.toContain("sesame");
  expect(programName("cd /srv && PASS=x ./bin/restart now")).toBe("restart");
});

test("the variables that a command needs", () => {
  expect(variablesOf('rm -rf ${A}/* "$B/x" $C/$D')).toEqual(["A", "B", "C", "D"]);
  expect(variablesOf(`x=1; for i in a; do echo $x $i \${A:-} '$B' \\$C $1 $PWD; done`)).toEqual([]);
});

test("dir in the settings is the folder of every command, also while the config is broken", async () => {
  const home = scratchHome("");
  const text = `[settings]\ndir = "kept"\n${check("web", shell("false"))}`;
  const config = home.write("own.toml", text);
  const options = { env: { HEARTBEAT_DIR: "" } };
  await home.cli(["mute", "web", "--for", "1h", "--config", config], options);
  const dir = join(dirname(config), "kept");
  expect((await home.json(["run", "--config", config, "--dir", dir])).actions).toEqual([]);
  home.write("own.toml", `${text}[[oops`);
  expect((await home.cli(["run", "--config", config], options)).stderr).toContain("last config that was valid");
});

test("--end after a period has run out cancels no later one, and a second --end does", async () => {
  const { cli, json } = scratchHome(check("web", shell("true")));
  await cli(["maintenance", "web", "--for", "1m"], at(0));
  await cli(["maintenance", "web", "--from", "2031-04-12 22:00", "--for", "1h"], at(0));
  expect((await json(["maintenance", "web", "--end"], at(5))).outcome).toBe("none");
  expect((await json(["maintenance", "web", "--end"], at(5))).outcome).toBe("cancelled");
});

test("maintenance around a command that hangs ends after 4 h, and that is told once", async () => {
  const home = scratchHome(check("web", shell("false")));
  const [started, go] = ["started", "go"].map((name) => join(dirname(home.write("mark", "")), name));
  const hang = `touch ${started}; until [ -e ${go} ]; do sleep 0.1; done`;
  const deploy = home.cli(["maintenance", "web", "--", "sh", "-c", hang], at(0));
  try {
    await expect.poll(() => existsSync(started), { timeout: 10_000 }).toBe(true);
    expect((await home.cli(["run"], { at: "2031-04-07T12:59Z" })).stdout).toBe("");
    const { stdout } = await home.cli(["run"], { at: "2031-04-07T13:01Z" });
    expect(stdout).toContain("the maintenance of web ended after 4 h, but its command is still running");
    expect(stdout).toContain("web failed");
    expect((await home.cli(["run"], { at: "2031-04-07T13:02Z" })).stdout).not.toContain("maintenance");
  } finally {
    home.write("go", "");
    await deploy;
  }
});

test.each([
  ["7th 09:00-11:00", "2031-05-07T09:00", "2031-05-07T11:00"],
  ["2nd Tue 22:00-02:00", "2031-05-13T22:00", "2031-05-14T02:00"],
  ["31st", "2031-05-31T00:00", "2031-06-01T00:00"],
  ["5th Sun", "2031-06-29T00:00", "2031-06-30T00:00"],
])("the window %s", (text, since, until) => {
  expect(presentOrNext(parseWindow(text), Date.parse("2031-04-10T00:00Z"), "UTC")).toEqual({
    since: Date.parse(`${since}Z`),
    until: Date.parse(`${until}Z`),
  });
});

test("messages do not mislead", async () => {
  for (const [word, opposite] of [
    ["min_age", "max_age"],
    ["disabled", "enabled"],
    ["secure", "insecure"],
  ])
    expect(suggest(word, [opposite])).toBe("");
  const { cli } = scratchHome(
    `[[services]]\nname = "backup"\nmax_age = "1d"\n${check("router", shell("false"))}` +
      check("web", `${shell("false")}depends_on = "router"\nnote = "Call the shop"`),
  );
  expect((await cli(["run"])).stdout).toContain("Note on web: Call the shop");
  expect((await cli(["get", "backup"])).stderr).toContain('"backup" is a job, not a check');
  expect((await cli(["status"])).stdout).toMatch(/backup +not yet due/);
  expect((await cli(["status", "backup"])).code).toBe(0);
});

test("a hold without the --dir that install was given holds the scheduled runs", async () => {
  const home = scheduledHome(check("web", shell("false")) + check("db", shell("false")) + check("api", shell("false")));
  const dir = home.inHome("elsewhere");
  await home.cli(["install", "--cron", "--dir", dir]);
  await home.cli(["mute", "web", "--for", "1h"]);
  await home.cli(["maintenance", "db", "--for", "1h"]);
  expect((await home.json(["run", "--dir", dir])).actions.map(({ name }) => name)).toEqual(["api"]);
  const lost = await home.cli(["mute", "--all", "--for", "1h"], { env: { XDG_CONFIG_HOME: home.inHome("none") } });
  expect(lost.stderr).toContain(`the scheduled runs use ${dir}`);
});
