/** A shell line as its simple commands and what joins them, to find the commands whose failure the line would hide. */
import { unquoteWord } from "./shell.ts";
import { readSyntax } from "./shell-syntax.ts";

/** A simple command with its redirections, or else an operator or a reserved word. */
export interface Step {
  start: number;
  end: number;
  /** As written, without redirections and leading assignments. */
  words: string[];
  operator?: string;
}

/** `undefined` for a line that only a shell can follow, such as one with a `case`, a function or a here-document. */
export function readSteps(line: string, isDash: boolean): Step[] | undefined {
  const { tokens, isWhole } = readSyntax(line, isDash);
  const steps: Step[] = [];
  for (const { start, end, text, kind } of tokens) {
    const last = steps.at(-1);
    const command = last?.operator ? undefined : last;
    if (/^(\d*<<(?!<)|\(\(|\(\s*\))/.test(line.slice(start))) return undefined;
    if (!command && /^(case|function|select|coproc)$/.test(text)) return undefined;
    if (kind === "operator" || kind === "keyword") {
      steps.push({ start, end, words: [], operator: text === "\n" ? ";" : text });
      continue;
    }
    const step = command ?? { start, end, words: [] };
    if (!command) steps.push(step);
    step.end = end;
    if (kind === "word" && (step.words.length > 0 || !/^\w+=/.test(text))) step.words.push(text);
  }
  return isWhole ? steps : undefined;
}

export function programOf({ words: [first = ""] }: Step): string {
  return unquoteWord(first).replace(/.*\//s, "");
}

/** Their exit code is an answer, or is the shell's own business. */
const NEVER_FAILS = new Set([
  ..."test [ grep egrep fgrep zgrep pgrep pidof pkill killall kill cmp diff which type mountpoint ping nc".split(" "),
  ..."true : for exec exit return break continue set export unset read wait trap shift let expr".split(" "),
  ..."echo printf sleep umask on_ac_power".split(" "),
]);
const ASKS = /^\[\[|^command -v|\bsystemctl .*\bis-/;

/**
 * The commands that can fail without the line failing. A condition is none of them, nor is a command whose failure is
 * waved away with `|| true`.
 */
export function hiddenSteps(steps: Step[]): Step[] {
  let conditions = 0;
  let isNegated = false;
  return steps.filter((step, at) => {
    const { operator, words } = step;
    if (operator && /^(if|elif|while|until)$/.test(operator)) conditions++;
    if (operator === "then" || operator === "do") conditions = Math.max(0, conditions - 1);
    if (operator && !operator.match(/^\|&?$/)) isNegated = operator === "!";
    if (words.length === 0 || conditions > 0 || isNegated) return false;
    if (NEVER_FAILS.has(programOf(step)) || ASKS.test(words.join(" "))) return false;
    const rest = steps
      .slice(at + 1)
      .flatMap((later) => later.operator ?? (later.words.length > 0 ? shapeOf(later) : []));
    const shape = rest.map((part) => `${part} `).join("");
    const isWavedAway = /^((\||&&) command |\) |; \} )*\|\| true /.test(shape);
    const givesLinesCode = /^(&& (command|true) |\) |; (\} |fi )?)*$/.test(shape);
    return !isWavedAway && !givesLinesCode;
  });
}

function shapeOf(step: Step): string {
  return /^(true|:)$/.test(programOf(step)) ? "true" : "command";
}
