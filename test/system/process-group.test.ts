import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { ROOT, scratchFolder } from "../support/home.ts";
import { hasEnded } from "../support/pids.ts";
import { eventually } from "../support/servers.ts";

const PROGRAM = `
  import { runShell } from "./src/system/command.ts";
  const deadline = new AbortController();
  const command = "trap '' TERM; sleep 60 & echo $! >pid; wait";
  runShell(command, { cwd: ".", env: process.env, signal: deadline.signal }).catch(() => {});
  process.on("message", (order) => {
    if (order === "crash") throw new Error(order);
    deadline.abort();
    process.disconnect();
  });`;

/** A process of its own that runs a command, whose child ignores SIGTERM. */
async function runningACommand() {
  const cwd = scratchFolder();
  const outfile = join(cwd, "program.cjs");
  await build({ stdin: { contents: PROGRAM, resolveDir: ROOT }, bundle: true, platform: "node", outfile });
  const parent = spawn(process.execPath, [outfile], { cwd, stdio: ["ignore", "ignore", "ignore", "ipc"] });
  onTestFinished(() => void parent.kill());
  const pid = await eventually(() => readFileSync(join(cwd, "pid"), "utf8"));
  expect(hasEnded(pid)).toBe(false);
  return { parent, exited: once(parent, "exit"), childEnded: () => eventually(() => hasEnded(pid), { seconds: 5 }) };
}

test.each(["SIGTERM", "SIGINT", "SIGHUP"])("%s ends the command's group, and then the process", async (signal) => {
  const { parent, exited, childEnded } = await runningACommand();
  parent.kill(signal);
  expect(await exited).toEqual([null, signal]);
  await childEnded();
});

test.each([
  ["crash", 1],
  ["quick exit after a timeout", 0],
])("the group does not survive a %s", async (order, code) => {
  const { parent, exited, childEnded } = await runningACommand();
  parent.send(order);
  expect(await exited).toEqual([code, null]);
  await childEnded();
});
