import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { checkIn } from "../support/agents.ts";
import { scratchHome } from "../support/home.ts";

const trial = spawnSync("bwrap", ["--ro-bind", "/", "/", "--unshare-all", "--proc", "/proc", "true"]);
const kernelRefuses = !trial.error && trial.status !== 0;

const agent = (command) => `${checkIn()}[agents.main]\ntype = "command"\nsandbox = true\ncommand = '''${command} '''\n`;

test.skipIf(kernelRefuses)("in real bwrap an agent can neither read heartbeat's files nor add a check", async () => {
  const tries = "cat secrets.env heartbeat.toml; ls -A ~/.heartbeats; mkdir heartbeat.d; touch ~/escaped";
  const home = scratchHome(`[settings]\nenv_file = "secrets.env"\n${agent(`{ ${tries}; } 2>/dev/null; head -c 4`)}`);
  home.write("secrets.env", "A=short");
  expect((await home.cli(["run"])).stdout).toMatch(/check-in: This\n$/);
  expect([existsSync(home.path("heartbeat.d")), existsSync(`${home.home}/escaped`)]).toEqual([false, false]);
});

test.skipIf(kernelRefuses)("it can write in a workspace of its own", async () => {
  const home = scratchHome(`[settings]\nworkspace = "~/desk"\n${agent("echo noted > notes; echo HEARTBEAT_OK")}`);
  home.write(`${home.home}/desk/HEARTBEAT.md`, "- Take notes");
  await home.cli(["run"]);
  expect(home.read(`${home.home}/desk/notes`)).toBe("noted\n");
});
