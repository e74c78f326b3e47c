// heartbeat as PID 1, as in a container, in private user and PID namespaces.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { LAUNCHER, scratchHome } from "../support/home.ts";
import { eventually, receiver } from "../support/servers.ts";

const UNSHARE = ["--user", "--map-root-user", "--pid", "--fork", "--kill-child", "--mount-proc"];
const childrenOf = (pid) => readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];

async function startAsFirst(args, command) {
  const hook = await receiver();
  const scratch = scratchHome(
    `[settings]\ntick = "1s"\n[[checks]]\nname = "job"\ntype = "shell-command"\ncommand = '${command}'\n${hook.toml()}`,
  );
  const child = spawn("unshare", [...UNSHARE, ...LAUNCHER, ...args], { env: scratch.env, stdio: "inherit" });
  onTestFinished(() => void child.kill("SIGKILL"));
  const exited = once(child, "exit");
  const pid = Number(await eventually(() => childrenOf(child.pid)[0]));
  expect(readFileSync(`/proc/${pid}/status`, "utf8")).toMatch(/^NSpid:.*\t1$/m);
  return { ...scratch, hook, pid, exited };
}

test.each([
  ["run", "SIGTERM", 143],
  ["run --loop", "SIGTERM", 0],
  ["run --loop", "SIGINT", 0],
])("%s ends on %s in the middle of a check, with no alert", async (line, signal, code) => {
  const { hook, pid, exited, path, cli } = await startAsFirst(
    line.split(" "),
    "test -e started || { touch started; sleep 25; }",
  );
  await eventually(() => existsSync(path("started")));
  const sent = performance.now();
  process.kill(pid, signal);
  expect(await exited).toEqual([code, null]);
  expect(performance.now() - sent).toBeLessThan(5000);
  expect((await cli(["run", "--force", "--strict"])).code).toBe(0);
  expect(hook.take()).toEqual([]);
});

test("the loop leaves no orphan as a zombie", async () => {
  const { pid, read } = await startAsFirst(["run", "--loop"], "sleep 0.5 >/dev/null 2>&1 & echo $! >> orphans");
  await eventually(() => read("orphans").split("\n").length > 2);
  const [orphan] = read("orphans").split("\n");
  const insideProc = `/proc/${pid}/root/proc`;
  expect(readFileSync(`${insideProc}/1/cmdline`, "utf8")).toContain("--loop");
  await eventually(() => !existsSync(`${insideProc}/${orphan}`), { seconds: 10 });
});
