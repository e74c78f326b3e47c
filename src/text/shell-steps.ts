/** A shell line as its simple commands and what joins them, to find the commands whose failure the line would hide. */
import { unquoteWord } from "./shell.ts";

/** A simple command with its redirections, or else an operator or a reserved word. */
export interface Step {
  start: number;
  end: number;
  /** As written, without redirections and leading assignments. */
  words: string[];
  operator?: string;
}

const OPERATOR = /&&|\|\||\|&|[;&|()\n]/y;
const REDIRECTION = /\d*(?:<<<|>>|<>|>\||[<>]&?)(?!\()[ \t]*/y;
const BOTH_STREAMS = /&>>?[ \t]*/y;
const BLANK = /[ \t]+|#[^\n]*/y;
const BEYOND_US = /\d*<<(?!<)|\(\(|\(\s*\)|(?:case|function|select|coproc)\s/y;
const BRACKETS = /\[\[ .*? \]\]/y;
const RESERVED = /^(!|\{|\}|if|then|elif|else|fi|while|until|do|done)$/;
const CLOSERS: Record<string, string> = { "$(": ")", "<(": ")", ">(": ")", "${": "}", "`": "`", '"': '"', "'": "'" };

/** `undefined` for a line that only a shell can follow. In dash, `&>` is `&` and then `>`. */
export function readSteps(line: string, isDash: boolean): Step[] | undefined {
  const steps: Step[] = [];
  let command: Step | undefined;
  for (let at = 0; at < line.length; ) {
    const match = (pattern: RegExp): string | undefined => {
      pattern.lastIndex = at;
      return pattern.exec(line)?.[0];
    };
    const start = at;
    const blank = match(BLANK);
    if (blank) {
      at += blank.length;
      continue;
    }
    const unknown = match(BEYOND_US);
    if (unknown && (!command || !/^[a-z]/.test(unknown))) return undefined;
    const redirection = (isDash ? undefined : match(BOTH_STREAMS)) ?? match(REDIRECTION);
    const whole = redirection ? undefined : (match(OPERATOR) ?? (command ? undefined : match(BRACKETS)));
    at = whole ? at + whole.length : endOfWord(line, at + (redirection?.length ?? 0));
    if (at > line.length || at === start) return undefined;
    const word = line.slice(start, at);
    if ((whole && !whole.startsWith("[")) || (!command && RESERVED.test(word))) {
      steps.push({ start, end: at, words: [], operator: word === "\n" ? ";" : word });
      command = undefined;
      continue;
    }
    if (!command) steps.push({ start, end: at, words: [] });
    command = steps.at(-1) as Step;
    command.end = at;
    if (!redirection && (command.words.length > 0 || !/^\w+=/.test(word))) command.words.push(word);
  }
  return steps;
}

/** Past the end of the line if a quote or bracket is not closed. */
function endOfWord(line: string, from: number): number {
  const open: string[] = [];
  let at = from;
  for (; at < line.length; at++) {
    const [one, two, inside] = [line.charAt(at), line.slice(at, at + 2), open.at(-1)];
    const opener = [two, one].find((text) => CLOSERS[text] && (inside !== '"' || /^[$`]/.test(text)));
    if (one === inside) open.pop();
    else if (inside === "'") continue;
    else if (one === "\\") at++;
    else if (inside === "`") continue;
    else if (opener) {
      open.push(CLOSERS[opener] ?? "");
      at += opener.length - 1;
    } else if (one === "(" && inside === ")") open.push(")");
    else if (!inside && /[ \t\n;&|()<>]/.test(one)) break;
  }
  return open.length > 0 ? line.length + 1 : Math.min(at, line.length);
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
