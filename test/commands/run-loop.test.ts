import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { scratchHome } from "../support/home.ts";
import { eventually, receiver } from "../support/servers.ts";

const check = (name, command, keys = "") =>
  `[[checks]]\nname = "${name}"\ntype = "shell-command"\ncommand = '${command}'\n${keys}\n`;
const TICK = '[settings]\ntick = "1s"\n';

test("each tick is a fresh run that a slow check does not hold up, and SIGTERM ends all with no alert", async () => {
  const hook = await receiver();
  const slow = check("slow", "echo $$ >> slow; exec sleep 80", 'timeout = "85s"');
  const { start, read, cli, write, dir } = scratchHome(
    TICK + slow + check("quick", "echo $PPID >> quick", 'every = "1s"') + hook.toml(),
  );
  const { child, done } = start(["run", "--loop", "--dir", dir]);
  const lines = (file) => read(file).trim().split("\n");
  await eventually(() => lines("quick").length >= 3);
  expect(new Set([...lines("quick").slice(0, 3), `${child.pid}`]).size).toBe(4);
  expect(lines("slow")).toHaveLength(1);

  child.kill("SIGTERM");
  expect(await done).toEqual({ code: 0, signal: null, stdout: "", stderr: "" });
  await eventually(() => !existsSync(`/proc/${lines("slow")[0]}/fd/0`));
  write("heartbeat.toml", read("heartbeat.toml").replace("exec sleep 80", "true"));
  expect((await cli(["run", "--strict"])).code).toBe(0);
  expect(hook.take()).toEqual([]);
});

test("it alerts and recovers, and outlives a broken config", async () => {
  const hook = await receiver();
  const config = TICK + check("drill", "test ! -e alarm") + hook.toml();
  const { start, write, dir } = scratchHome(config);
  write("alarm", "");
  const { child, done } = start(["run", "--loop", "--dir", dir]);
  const told = (notice) => eventually(() => hook.notices().some(({ kind, name }) => `${kind} ${name}` === notice));
  await told("failing drill");
  write("heartbeat.toml", "nonsense");
  await told("failing heartbeat");
  write("heartbeat.toml", config.replace("! -e", "-e"));
  await told("recovered drill");
  child.kill();
  await done;
  expect(hook.take().filter((notice) => notice.endsWith("drill"))).toEqual(["failing drill", "recovered drill"]);
});

test("doctor and test-alert know of the loop, and take it to have their variables", async () => {
  const hook = await receiver();
  const config = TICK + check("drill", "true") + hook.toml().replace(hook.url, `\${HOOK}`);
  const { start, cli, json, dir, record } = scratchHome(config);
  const options = { env: { HOOK: hook.url } };
  const { child, done } = start(["run", "--loop", "--dir", dir], options);
  await eventually(() => record("heartbeat"));
  const { ok, findings } = await json(["doctor"], options);
  const text = `"heartbeat run --loop" (PID ${child.pid}) calls it every 1 s`;
  expect({ ok, findings }).toEqual({
    ok: true,
    findings: expect.arrayContaining([{ topic: "schedule", level: "ok", text }]),
  });
  expect(await cli(["test-alert"], options)).toMatchObject({ code: 0, stderr: "" });
  expect(hook.bodies).toHaveLength(1);
  child.kill();
  await done;
});

test.each([["--force"], ["--dry-run"], ["--strict"], ["site"]])("--loop with %s is refused", async (word) => {
  const { code, stderr } = await scratchHome(TICK).cli(["run", "--loop", word]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("--loop cannot be used with")]);
});

test("a tick under a second is refused", async () => {
  const { code, stderr } = await scratchHome('[settings]\ntick = "0.5s"').cli(["validate"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("must be 1 s or more")]);
});
