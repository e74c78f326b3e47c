import { existsSync } from "node:fs";
import { type Finished, findProgram, runProgram } from "../system/command.ts";
import type { Call } from "./runner.ts";
import { type Allowance, isSandboxed, sandboxArguments } from "./sandbox.ts";

/** Starts an agent's program with the prompt on stdin: under bwrap if the agent is sandboxed, or not at all. */
export function launch(program: string, args: string[], call: Call, allowance?: Allowance): Promise<Finished> {
  const { agent, prompt, model = "", signal } = call;
  if (!existsSync(agent.workspace)) throw new Error(`its workspace ${agent.workspace} does not exist`);
  // Claude Code would replace "@/path" in the prompt with that file, and any command may start Claude Code.
  const env = { ...agent.env, HEARTBEAT_MODEL: model, CLAUDE_CODE_DISABLE_ATTACHMENTS: "1" };
  const options = { cwd: agent.workspace, env, input: prompt, signal };
  const path = findProgram(program, options);
  if (!path)
    throw new Error(
      program.includes("/") ? `there is no program at ${program}` : `${program} is not on PATH (${agent.env.PATH})`,
    );
  if (!isSandboxed(agent)) return runProgram(path, args, options);
  const bwrap = findProgram("bwrap", options);
  if (!bwrap) throw new Error("it is sandboxed, and bwrap is not on PATH");
  return runProgram(bwrap, [...sandboxArguments(path, call, allowance), "--", path, ...args], options);
}
