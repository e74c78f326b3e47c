/**
 * Finds the stage of a pipeline that failed. dash has no `pipefail`, and that option would not say which stage it was,
 * nor tell a failure from grep's "none". So each stage but the last reports its exit code, on a copy of stderr.
 */
import { basename } from "node:path";
import { type Finished, type Output, runShell } from "../system/command.ts";
import { splitCommands } from "../text/shell.ts";
import { readSyntax } from "../text/shell-syntax.ts";
import type { ProbeContext } from "./check-type.ts";

interface FailedStage {
  program: string;
  exitCode: number;
}

interface WatchedCommand {
  script: string;
  failedStage(finished: Finished): FailedStage | undefined;
}

const REPORT = /<heartbeat stage (\d+) exit (\d+)>\n/g;
const SIGPIPE = 141;
const COMPOUND = "a command";
/** After one of these, any word may be the program that answers. */
const RUNS_OTHERS =
  /^(sudo|doas|su|runuser|ssh|xargs|timeout|time|env|nice|ionice|command|busybox|(ba)?sh|docker|podman|kubectl|git|systemctl|dnf|yum)$/;

/** Exit codes by which a program answers "none" or "no". curl's says that its reader has had enough. */
const ANSWERS: [program: RegExp, codes: number[]][] = [
  [/^((bz|xz|z|zstd)?[efp]?grep|rg|ag|pidof|lsof|fuser|ps|diff|cmp|test|\[\[?|which|read)$/, [1]],
  [/^(is-active|is-failed|is-enabled|is-system-running)$/, [1, 3]],
  [/^systemctl$/, [3]],
  [/^check-update$/, [100]],
  [/^curl$/, [23]],
];

export interface Ran extends Finished {
  /** Says which stage failed, if one did. */
  stageFault?: string;
}

export async function runCommand(
  command: string,
  { workspace, env, signal, watch, excerpt }: ProbeContext,
): Promise<Ran> {
  const { script, failedStage } = watchPipelines(command);
  const finished = await runShell(script, {
    cwd: workspace,
    env,
    signal,
    watch: (output) => watch?.(() => withoutReports(output())),
  });
  const stage = failedStage(finished);
  const stageFault = stage && `${excerpt(stage.program)} failed in a pipeline with exit ${stage.exitCode}`;
  return { ...withoutReports(finished), stageFault };
}

export function watchPipelines(command: string): WatchedCommand {
  const stages = command.includes("|") ? readSyntax(command).stages : [];
  const spare = [7, 6, 5, 4, 8, 9, 3].find((number) => !new RegExp(`\\b${number}[<>]|&${number}`).test(command));
  if (stages.length === 0 || !spare) return { script: command, failedStage: () => undefined };

  // A trap also sees an `exit` and a stop by `set -e`, and leaves the stage's exit code as it is.
  const trap = (index: number): string =>
    `trap 'set -- $?; [ $1 = 0 ] || echo "<heartbeat stage ${index} exit $1>" >&${spare}' EXIT;`;
  // Setting a trap resets $?, which the stage may read.
  const opening = (index: number, stage: string): string =>
    /\$\{?\?/.test(stage) ? ` (_before=$?; ${trap(index)} (exit $_before) && :; ` : ` (${trap(index)} `;
  const insertions = stages
    .flatMap(({ start, end }, index) => [
      { at: start, text: opening(index, command.slice(start, end)) },
      { at: end, text: " ) " },
    ])
    .sort((a, b) => b.at - a.at);
  const script = insertions.reduce((rest, { at, text }) => rest.slice(0, at) + text + rest.slice(at), command);
  return {
    script: `exec ${spare}>&2; ${script}`,
    failedStage({ stderr }) {
      for (const [, index, code] of stderr.matchAll(REPORT)) {
        const { start, end } = stages[Number(index)] ?? {};
        const stage = command.slice(start, end);
        if (isFailure(stage, Number(code), stderr)) return { program: programOf(stage), exitCode: Number(code) };
      }
      return undefined;
    },
  };
}

export function withoutReports<T extends Output>(output: T): T {
  return { ...output, stderr: output.stderr.replace(REPORT, "") };
}

function isFailure(stage: string, exitCode: number, stderr: string): boolean {
  // A program that ignores SIGPIPE complains instead when `head` has had enough.
  if (exitCode === SIGPIPE || (exitCode < 126 && /broken ?pipe|EPIPE/i.test(stderr))) return false;
  const first = basename(programOf(stage));
  const words =
    first === COMPOUND || RUNS_OTHERS.test(first) ? stage.split(/[\s;&|()'"]+/).map((word) => basename(word)) : [first];
  // xargs turns its program's 1 into 123.
  const code = exitCode === 123 && words.includes("xargs") ? 1 : exitCode;
  return !ANSWERS.some(([program, codes]) => codes.includes(code) && words.some((word) => program.test(word)));
}

/** Its arguments may be private. */
function programOf(stage: string): string {
  const name = splitCommands(stage)[0]?.find((word) => !word.includes("="));
  return name && !/^(\{|if|for|while|until|case)$/.test(name) ? name : COMPOUND;
}
