/** The host's own programs, which a check asks how things stand. */
import { describeExit, type Env, type Finished, findProgram, lastWords, runProgram } from "../../system/command.ts";
import type { ProbeContext } from "../check-type.ts";

/** Resolves however the program exits. What it prints is in English, with a point in its numbers. */
export async function runTool(program: string, args: string[], context: ProbeContext, more?: Env): Promise<Finished> {
  const options = { cwd: "/", env: { ...context.env, ...more, LC_ALL: "C" }, signal: context.signal };
  const path = findProgram(program, options);
  if (!path) throw new Error(`${program} is not installed, or not on the PATH (${context.env.PATH ?? "not set"})`);
  context.waitingFor(() => `${program} to answer`);
  return runProgram(path, args, options);
}

/** What it prints. Any exit code but 0 is an error. */
export async function askTool(program: string, args: string[], context: ProbeContext): Promise<string> {
  const finished = await runTool(program, args, context);
  if (finished.exitCode !== 0) throw toolError(program, finished, context);
  return finished.stdout;
}

export function hasTool(program: string, { env }: { env: Env }): boolean {
  return findProgram(program, { env, cwd: "/" }) !== undefined;
}

export function toolError(program: string, finished: Finished, { excerpt }: ProbeContext): Error {
  const words = excerpt(lastWords(finished), 300) || "it printed nothing";
  return new Error(`${program} gave no usable answer (${describeExit(finished)}): ${words}`);
}
