/** What a job's exit code does not tell: a command in its shell line failed, or `flock -n` found its lock held. */
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isShell, quoteWord } from "../text/shell.ts";
import { hiddenSteps, programOf, readSteps, type Step } from "../text/shell-steps.ts";
import { type Env, findProgram } from "./command.ts";

export interface FailedStep {
  program: string;
  exitCode: number;
}

export interface WatchedLine {
  command: string[];
  env?: Env;
  /** Call it after the end. */
  firstFailure(): FailedStep | undefined;
}

const SIGPIPE_EXIT = 141;
const PROBE_TIMEOUT = 2000;

export function isDash(shell: string): boolean {
  const path = findProgram(shell, { env: process.env, cwd: "/" });
  return (path ? realpathSync(path) : shell).endsWith("dash");
}

/** `out=$(job)` exits as its job does, so it gets that job's words. */
export function stepsOf(line: string, shell: string): Step[] | undefined {
  const inDash = isDash(shell);
  return readSteps(line, inDash)?.map((step) => {
    const text = step.words.length === 0 ? line.slice(step.start, step.end) : "";
    const inner = /^\w+="?(?:\$\((?!\()|`)(.*)[)`]"?$/s.exec(text)?.[1];
    return inner ? { ...step, words: readSteps(inner, inDash)?.at(-1)?.words ?? [] } : step;
  });
}

function lineOf([shell = "", option, line]: string[]): { shell: string; line: string; steps: Step[] } | undefined {
  const steps = isShell(shell) && option === "-c" && line !== undefined && stepsOf(line, shell);
  return steps ? { shell, line, steps } : undefined;
}

/** Has each command whose failure `sh -c` would hide note it in a file, and then fail with the same code as before. */
export function watchLine(command: string[]): WatchedLine {
  const read = lineOf(command);
  if (!read) throw new Error("--strict needs a job of the form sh -c '…', with no case, function or here-document");
  const { shell, line, steps } = read;
  const hidden = hiddenSteps(steps);
  const folder = mkdtempSync(join(tmpdir(), "heartbeat-"));
  const notes = join(folder, "failed");
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  writeFileSync(notes, "");
  const note = `heartbeat_failed() { set -- $? $1; echo $1 $2 >>${quoteWord(notes)} || :; return $1; } 2>/dev/null; `;
  const noting = hidden.reduceRight(
    (text, { start, end }, at) =>
      `${text.slice(0, start)}{ ${text.slice(start, end)} || heartbeat_failed ${at}; }${text.slice(end)}`,
    line,
  );
  const isPiped = (step: Step): boolean => /^\|&?$/.test(step.operator ?? "");
  // In a pipeline each such command costs one more shell, which a job that counts its copies must not find.
  const isHidden = steps.some(isPiped);
  return {
    command: [shell, "-c", isHidden ? 'eval "$HEARTBEAT_LINE"' : note + noting, ...command.slice(3)],
    env: isHidden ? { HEARTBEAT_LINE: `unset HEARTBEAT_LINE; ${note}${noting}` } : undefined,
    firstFailure() {
      const noted = [...readFileSync(notes, "utf8").matchAll(/^(\d+) (\d+)$/gm)];
      return noted.flatMap(([, code, at]) => {
        const step = hidden[Number(at)];
        // A reader that has had enough, such as `head`, ends the writer.
        return step && Number(code) !== SIGPIPE_EXIT ? { program: programOf(step), exitCode: Number(code) } : [];
      })[0];
    },
  };
}

export interface Flock {
  /** What flock exits with when the lock is held. */
  exitCode: number;
  isHeld(): boolean;
}

/** The job's `flock -n`. Its exit code is no evidence by itself, since the command behind it may exit the same. */
export function findFlock(command: string[]): Flock | undefined {
  if (!command.some((word) => word.includes("flock"))) return undefined;
  const { shell, steps } = lineOf(command) ?? {
    shell: "/bin/sh",
    steps: [{ start: 0, end: 0, words: command.map(quoteWord) }],
  };
  const at = steps.findIndex(({ words }) => words.some(isFlock));
  const words = steps[at]?.words ?? [];
  const [flock, ...args] = words.slice(words.findIndex(isFlock));
  const takesValue = (word = ""): boolean => /^(-[a-z]*[wE]|--(timeout|wait|conflict-exit-code))$/.test(word);
  const lockAt = args.findIndex((word, index) => !word.startsWith("-") && !takesValue(args[index - 1]));
  const options = ` ${args.slice(0, Math.max(0, lockAt)).join(" ")} `;
  if (!/ (-[a-z]*n[a-zE]*|--nb|--nonblock(ing)?|(-w|--wait|--timeout)[ =]?0) /.test(options)) return undefined;
  const moves = steps.slice(0, at).flatMap((step) => (programOf(step) === "cd" ? step.words.join(" ") : []));
  const [lock, shared] = [args[lockAt], / (-[a-z]*s[a-z]*|--shared) /.test(options) ? "-s" : ""];
  const probe = [
    ...moves,
    `[ -e ${lock} ]`,
    `{ ${flock} -n ${shared} ${lock} ${quoteWord(shell)} -c :; [ $? = 1 ]; }`,
  ].join(" && ");
  // A substitution would run twice.
  if (/`|\$\(/.test(probe)) return undefined;
  return {
    exitCode: Number(/(?:E|--conflict-exit-code)[ =]?(\d+)/.exec(options)?.[1] ?? 1),
    isHeld: () => spawnSync(shell, ["-c", probe], { stdio: "ignore", timeout: PROBE_TIMEOUT }).status === 0,
  };
}

function isFlock(word: string): boolean {
  return /(^|\/)flock$/.test(word);
}
