/** Runs a command that may start a daemon. `runShell` would close the pipes on it, and so end it at its next write. */
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { describeError } from "../text/errors.ts";
import { Child, drain } from "./child.ts";
import { describeExit, type Env, type Output } from "./command.ts";
import { withDeadline } from "./deadline.ts";
import { leaveReader, OUTPUT_KEPT, openPipes } from "./job-output.ts";
import { keepLast } from "./stream-tail.ts";

export interface ActionOrder {
  command: string;
  cwd: string;
  env: Env;
  timeout: number;
}

export interface ActionResult extends Output {
  ok: boolean;
  /** "exit 3", "timed out after 2 min". */
  ending: string;
}

/** It never throws. */
export async function runAction(order: ActionOrder): Promise<ActionResult> {
  try {
    return await run(order);
  } catch (error) {
    return { ok: false, ending: `cannot start it (${describeError(error)})`, stdout: "", stderr: "" };
  }
}

async function run({ command, cwd, env, timeout }: ActionOrder): Promise<ActionResult> {
  if (!existsSync(cwd)) throw new Error(`the folder ${cwd} does not exist`);
  // Node would refuse this too, but quotes the command.
  if (command.includes("\0")) throw new Error("a NUL in the command");
  const pipes = await openPipes();
  const start = () =>
    spawn("/bin/sh", ["-c", command], { cwd, env, detached: true, stdio: ["ignore", ...pipes.stdio] });
  const shell = new Child(start, { endWithin: timeout });
  const streams = pipes.readersOf(shell.process);
  if (shell.process.pid === undefined) await shell.ended;
  const [stdout, stderr] = [keepLast(OUTPUT_KEPT, streams[0]), keepLast(OUTPUT_KEPT, streams[1])];

  let end: Pick<ActionResult, "ok" | "ending">;
  try {
    const { exitCode, signal } = await withDeadline(timeout, () => shell.ended);
    end = { ok: exitCode === 0, ending: describeExit({ exitCode, signal }) };
  } catch (error) {
    shell.stop();
    // A program that hangs on a dead mount obeys no signal.
    shell.process.unref();
    end = { ok: false, ending: describeError(error) };
  }
  await drain(streams);
  for (const stream of streams) leaveReader(stream);
  return { ...end, stdout: stdout(), stderr: stderr() };
}
