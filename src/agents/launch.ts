import { realpathSync, statSync } from "node:fs";
import { type Finished, findProgram, runProgram } from "../system/command.ts";
import { unlessMissing } from "../system/files.ts";
import type { Call } from "./runner.ts";

/** Starts an agent's program with the prompt on stdin: under bwrap if the agent is sandboxed, or not at all. */
export function launch(program: string, args: string[], call: Call, writable: string[] = []): Promise<Finished> {
  const { agent, prompt, model = "", workspace, signal } = call;
  const options = { cwd: workspace, env: { ...agent.env, HEARTBEAT_MODEL: model }, input: prompt, signal };
  const path = findProgram(program, options);
  if (!path) throw new Error(`${program} is not on PATH (${agent.env.PATH})`);
  if (!agent.sandbox) return runProgram(path, args, options);
  const bwrap = findProgram("bwrap", options);
  if (!bwrap) throw new Error("it is sandboxed, and bwrap is not on PATH");
  return runProgram(bwrap, [...sandboxArguments(call, writable), "--", path, ...args], options);
}

/** The network, and a read-only view of the host without heartbeat's own files. */
function sandboxArguments({ workspace, guarded }: Call, writable: string[]): string[] {
  const hidden = guarded.flatMap((path) => unlessMissing(() => realpathSync(path)) ?? []);
  const home = realpathSync(workspace);
  // An agent that can write beside the config can add a check, and a check runs commands outside the sandbox.
  const holdsOurFiles = hidden.some((path) => `${path}/`.startsWith(`${home.replace(/\/$/, "")}/`));
  return [
    ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--setenv", "TMPDIR", "/dev/shm"],
    ["--unshare-all", "--share-net", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
    ...[...writable, ...(holdsOurFiles ? [] : [home])].map((path) => ["--bind-try", path, path]),
    ...hidden.map((path) => (statSync(path).isDirectory() ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path])),
  ].flat();
}
