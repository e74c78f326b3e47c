/** Reads a shell script far enough to find its pipelines and its quotes. It leaves all judgement of syntax to the shell. */

/** A command that writes into a pipe, by its offsets. */
export interface Stage {
  start: number;
  end: number;
}

/** `text` is the body of a here-document. */
export type Quoting = "none" | "single" | "double" | "text";

export interface Syntax {
  /** Empty if the script could not be followed. */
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
  Object.entries({ "{": "}", if: "fi", for: "done", while: "done", until: "done", case: "esac" }),
);
const BEFORE_COMMAND = new Set(["!", "then", "elif", "else", "do"]);
const BLANK = /(?:[ \t]|\\\n)+|#[^\n]*/y;
const OPERATOR = /;;|&&|\|\||\|&|<<<|<<-?|[<>]&|>\||[;&|\n()<>]/y;
const PLAIN = /[^ \t\n;&|()<>'"\\$`]+/y;
/** A `|` in these is no pipe: an escape, arithmetic, a parameter and the old form of `$(…)`. */
const OPAQUE = /\\.|\$\(\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)\)|\$\{(?:[^{}]|\{[^{}]*\})*\}|`(?:\\.|[^`\\])*`/sy;
const BASH_TEST = /\[\[\s.*?\s\]\]/sy;

export function readSyntax(script: string): Syntax {
  const stages: Stage[] = [];
  const quoting = new Array<Quoting>(script.length).fill("none");
  const hereDocuments: string[] = [];
  let at = 0;
  let isFollowed = true;

  function take(pattern: RegExp): string | undefined {
    pattern.lastIndex = at;
    const found = pattern.exec(script)?.[0];
    at += found?.length ?? 0;
    return found;
  }

  function readExpansion(within: Quoting): void {
    const start = at;
    if (take(OPAQUE)) quoting.fill(script[start] === "`" ? "none" : within, start, at);
    else if (take(/\$\(/y)) readCommands(")");
    else quoting[at++] = within;
  }

  function readWord(): string {
    const start = at;
    while (at < script.length && !/[ \t\n;&|()<>]/.test(script.charAt(at))) {
      const from = at;
      if (take(/'[^']*'/y)) quoting.fill("single", from, at);
      else if (take(/"/y)) {
        while (at < script.length && script[at] !== '"') readExpansion("double");
        at++;
      } else if (!take(PLAIN)) readExpansion("none");
    }
    return script.slice(start, at);
  }

  function skipHereDocuments(): void {
    const start = at;
    for (const last of hereDocuments.splice(0))
      while (at < script.length && take(/[^\n]*\n?/y)?.replace(/^\t+|\n$/g, "") !== last);
    quoting.fill("text", start, at);
  }

  /** Up to the end of a substitution, or else of the script. */
  function readCommands(closer: string): void {
    const outer: Block[] = [];
    let block: Block = { closer };
    const open = (inner: Block): void => {
      outer.push(block);
      block = inner;
    };
    while (at < script.length) {
      if (take(BLANK)) continue;
      const start = at;
      const isFirst = block.start === undefined;
      const operator = take(OPERATOR);
      const token = operator ?? ((isFirst && take(BASH_TEST)) || readWord());
      if (token === "\n") skipHereDocuments();
      if (block.inPattern && token !== "esac") block.inPattern = token !== ")";
      else if (token === block.closer && (isFirst || operator)) {
        const parent = outer.pop();
        if (!parent) return;
        // After `name()` comes the function's body.
        if (isFirst && /\(\s*$/.test(script.slice(0, start))) parent.start = undefined;
        block = parent;
      } else if (operator && /^[;&|\n]/.test(operator)) {
        if (operator === "|" && block.start !== undefined) stages.push({ start: block.start, end: start });
        block.start = undefined;
        block.inPattern = operator === ";;";
      } else if (!isFirst || !BEFORE_COMMAND.has(token)) {
        block.start ??= start;
        const end = token === "(" ? ")" : isFirst && CLOSERS.get(token);
        if (end) open({ closer: end, inPattern: token === "case" });
        else if (token === ")") isFollowed = false;
        else if (token === "<<" || token === "<<-") {
          take(BLANK);
          hereDocuments.push(readWord().replace(/['"\\]/g, ""));
        }
      }
    }
    if (closer || outer.length > 0) isFollowed = false;
  }

  readCommands("");
  return { stages: isFollowed ? stages : [], quotingAt: (offset) => quoting[offset] ?? "none" };
}
