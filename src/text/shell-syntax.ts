/** Reads a shell script far enough to find its commands, pipelines and quotes. All judgement is left to the shell. */

export interface Token {
  start: number;
  end: number;
  text: string;
  /** A keyword is a reserved word, such as `if`, where a command may start. A redirection includes its file. */
  kind: "word" | "keyword" | "operator" | "redirection";
  /** It starts a subshell or a here-document, or holds a command substitution or a quote that is never closed. */
  isNested: boolean;
}

/** A command that writes into a pipe, by its offsets. */
export interface Stage {
  start: number;
  end: number;
}

/** `text` is the body of a here-document. */
export type Quoting = "none" | "single" | "double" | "text";

export interface Syntax {
  /** Those of the script itself, and not of a substitution in it. */
  tokens: Token[];
  /** Whether every quote, bracket and compound command is closed. */
  isWhole: boolean;
  /** Also those in substitutions. Empty unless the script is whole. */
  stages: Stage[];
  quotingAt(offset: number): Quoting;
}

/** A compound command that is still open. */
interface Block {
  closer: string;
  /** Where its current command began. */
  start?: number;
  /** In a `case`, before the `)` that ends a pattern. */
  inPattern?: boolean;
}

const CLOSERS = new Map(
  Object.entries({ "(": ")", "{": "}", if: "fi", for: "done", while: "done", until: "done", case: "esac" }),
);
const BEFORE_COMMAND = /^(!|then|elif|else|do)$/;
const KEYWORD = /^(!|\{|\}|if|then|elif|else|fi|while|until|do|done|esac)$/;
const BLANK = /(?:[ \t]|\\\n)+|#[^\n]*/y;
const REDIRECTION = /\d*(?:<<<|<<-?|>>|<>|>\||[<>]&?)(?!\()[ \t]*/y;
const BOTH_STREAMS = /&>>?[ \t]*/y;
const OPERATOR = /;;|&&|\|\||\|&|[;&|\n()]/y;
const PLAIN = /[^ \t\n;&|()<>'"\\$`]+/y;
const WORD_END = /^([ \t\n;&|()]|[<>](?!\())/;
/** A `|` in these is no pipe: an escape, arithmetic, a parameter and the old form of `$(…)`. */
const OPAQUE = /\\.|\$\(\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)\)|\$\{(?:[^{}]|\{[^{}]*\})*\}|`(?:\\.|[^`\\])*`/sy;
const BASH_TEST = /\[\[\s.*?\s\]\]/sy;

/** In dash, `&>` is `&` and then `>`. */
export function readSyntax(script: string, isDash = true): Syntax {
  const stages: Stage[] = [];
  const quoting = new Array<Quoting>(script.length).fill("none");
  const hereDocuments: string[] = [];
  let [at, isWhole, lastNested] = [0, true, -1];

  function take(pattern: RegExp): string | undefined {
    pattern.lastIndex = at;
    const found = pattern.exec(script)?.[0];
    at += found?.length ?? 0;
    return found;
  }

  function readExpansion(within: Quoting): void {
    const start = at;
    if (take(OPAQUE)) quoting.fill(script[start] === "`" ? "none" : within, start, at);
    else if (take(within === "none" ? /[$<>]\(/y : /\$\(/y)) readCommands(")");
    else {
      if (/^(`|\$\{)/.test(script.slice(at, at + 2)) || (within === "none" && script[at] === "'")) notClosed(start);
      quoting[at++] = within;
    }
    if (/^(`|[$<>]\()/.test(script.slice(start, at))) lastNested = start;
  }

  function notClosed(start: number): void {
    [isWhole, lastNested] = [false, start];
  }

  function readWord(): string {
    const start = at;
    while (at < script.length && !WORD_END.test(script.slice(at, at + 2))) {
      const from = at;
      if (take(/'[^']*'/y)) quoting.fill("single", from, at);
      else if (take(/"/y)) {
        while (at < script.length && script[at] !== '"') readExpansion("double");
        if (!take(/"/y)) notClosed(from);
      } else if (!take(PLAIN)) readExpansion("none");
    }
    return script.slice(start, at);
  }

  function readToken(isFirst: boolean): Token {
    const start = at;
    const redirection = (isDash ? undefined : take(BOTH_STREAMS)) ?? take(REDIRECTION);
    const operator = redirection ? undefined : take(OPERATOR);
    const word = operator ?? ((isFirst && take(BASH_TEST)) || readWord());
    const isHereDocument = /^\d*<<(?!<)/.test(redirection ?? "");
    if (isHereDocument) hereDocuments.push(word.replace(/['"\\]/g, ""));
    const kind = redirection
      ? "redirection"
      : operator
        ? "operator"
        : isFirst && KEYWORD.test(word)
          ? "keyword"
          : "word";
    const isNested = lastNested >= start || isHereDocument || operator === "(";
    return { start, end: at, text: script.slice(start, at), kind, isNested };
  }

  function skipHereDocuments(): void {
    const start = at;
    for (const last of hereDocuments.splice(0))
      while (at < script.length && take(/[^\n]*\n?/y)?.replace(/^\t+|\n$/g, "") !== last);
    quoting.fill("text", start, at);
  }

  /** Up to the end of a substitution, or else of the script. */
  function readCommands(closer: string): Token[] {
    const tokens: Token[] = [];
    const outer: Block[] = [];
    let block: Block = { closer };
    while (at < script.length) {
      if (take(BLANK)) continue;
      const previous = tokens.at(-1);
      const isFirst = !previous || previous.kind === "operator" || previous.kind === "keyword";
      const token = readToken(isFirst);
      const { start, text, kind } = token;
      tokens.push(token);
      if (text === "\n") skipHereDocuments();
      if (block.inPattern && text !== "esac") block.inPattern = text !== ")";
      else if (text === block.closer && (kind !== "word" || block.inPattern)) {
        const parent = outer.pop();
        if (!parent) return tokens;
        // After `name()` comes the function's body.
        if (previous?.text === "(") parent.start = undefined;
        block = parent;
      } else if (text === ")") isWhole = false;
      else if (kind === "operator" && text !== "(") {
        if (text === "|" && block.start !== undefined) stages.push({ start: block.start, end: start });
        block.start = undefined;
        block.inPattern = text === ";;";
      } else if (kind === "keyword" && BEFORE_COMMAND.test(text)) block.start = undefined;
      else {
        block.start ??= start;
        const end = (isFirst || kind === "operator") && CLOSERS.get(text);
        if (!end) continue;
        outer.push(block);
        block = { closer: end, inPattern: text === "case" };
      }
    }
    isWhole &&= !closer && outer.length === 0;
    return tokens;
  }

  const tokens = readCommands("");
  return { tokens, isWhole, stages: isWhole ? stages : [], quotingAt: (offset) => quoting[offset] ?? "none" };
}
