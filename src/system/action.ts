/** Runs a command that may start a daemon. */
import { describeError } from "../text/errors.ts";
import { describeExit, type Env, type Output, runShell } from "./command.ts";
import { withDeadline } from "./deadline.ts";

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
export async function runAction({ command, cwd, env, timeout }: ActionOrder): Promise<ActionResult> {
  let output = (): Output => ({ stdout: "", stderr: "" });
  const watch = (read: () => Output): void => {
    output = read;
  };
  try {
    const end = await withDeadline(timeout, (signal) =>
      runShell(command, { cwd, env, signal, watch, stream: () => true, mayStartDaemon: true }),
    );
    return { ok: end.exitCode === 0, ending: describeExit(end), ...output() };
  } catch (error) {
    return { ok: false, ending: describeError(error), ...output() };
  }
}
