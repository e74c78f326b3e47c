/** Reads a monitrc and the files that it includes into statements, without Monit's noise words. */
import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { globSync } from "tinyglobby";
import { InputError } from "../../../text/errors.ts";
import { LIMITS, overLimit } from "../../../text/limits.ts";
import { isGlob } from "../../../text/patterns.ts";
import { NOT_UTF8, UNREADABLE } from "../../../text/text.ts";
import { type Draft, leave, MAX_NESTING, type Origin, readSource } from "../draft.ts";

export interface Statement {
  from: Origin;
  /** One space between words. Text that was in quotes or brackets is percent-encoded, after a `"`. */
  words: string;
}

const TOKEN = /#.*|"[^"]*"|'[^']*'|\{[^{}]*\}|\[[^[\]]*\]|[a-z]+:\/\/[^\s"']+|[<>=!]=?|[^\s;,()"'<>=!\\#]+|["']/gi;
const NOISE =
  /^(is|as|are|for|via|on|only|with|within|without|programs?|and|has|using|use|the|to|sum|than|usage|was|times|but|of|or|does|per|in|last|rate|options?)$/;
const OPERATORS = new Map(
  Object.entries({
    ">": "more greater gt older",
    "<": "less lt newer",
    ">=": "ge",
    "<=": "le",
    "=": "equal eq ==",
    "!=": "notequal ne",
  }).flatMap(([sign, words]) => words.split(" ").map((word) => [word, sign] as const)),
);
const IN_A_CHECK = /^(if|start|stop|restart|group|depends?|mode|onreboot|every|alert|noalert|ignore)$/;
/** After these comes a name, which may look like a keyword. */
const BEFORE_A_NAME = /^(check \w+|group|include)$/i;

/** A word of a statement as the user meant it. */
export function textOf(word = ""): string {
  return word.startsWith('"') ? decodeURIComponent(word.slice(1)) : word;
}

export function readStatements(draft: Draft, path: string): Statement[] {
  let bytes = 0;
  const read = (file: string, parents: string[]): Statement[] => {
    const text = readSource(file);
    const real = realpathSync(file);
    if (parents.includes(real)) throw new InputError(`${file} includes itself: ${[...parents, real].join(" > ")}`);
    if (parents.length > MAX_NESTING) throw new InputError(`${file}: includes are nested over ${MAX_NESTING} deep`);
    bytes += Math.max(text.length, 1024);
    if (bytes > LIMITS.config.bytes) throw new InputError(`${path} with its includes is ${overLimit(LIMITS.config)}`);
    return split(file, text).flatMap((statement) => {
      const included = /^include (\S+)$/i.exec(statement.words)?.[1];
      if (!included) return statement;
      const pattern = resolve(dirname(file), textOf(included));
      const found = isGlob(pattern) ? globSync(pattern, { absolute: true, expandDirectories: false }) : [pattern];
      const files = found.filter((one) => !one.endsWith("~") && existsSync(one) && statSync(one).isFile()).sort();
      if (files.length === 0) leave(draft, statement.from, "no file that can be read matches it");
      return files.flatMap((one) => read(one, [...parents, real]));
    });
  };
  return read(path, []);
}

function split(file: string, text: string): Statement[] {
  const found: { line: number; words: string[]; shown: string }[] = [];
  let [line, end, previous] = [1, 0, ""];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    const gap = text.slice(end, index);
    const at = line + gap.split("\n").length - 1;
    line = at + token.split("\n").length - 1;
    end = index + token.length;
    if (token.startsWith("#")) continue;
    if (/^["']$/.test(token)) throw new InputError(`${file}:${at}: a quote is not closed`);
    if (token.includes(UNREADABLE)) throw new InputError(`${file}:${at} ${NOT_UTF8}`);
    const lower = token.toLowerCase();
    let current = found.at(-1);
    const head = current?.words.slice(0, 3).join(" ") ?? "";
    const isName = BEFORE_A_NAME.test(head) || (/^depends?$/i.test(head) && lower !== "on");
    const continues =
      /^set\b/i.test(head) || (/^(then|else|not|repeat|\d+)$/.test(previous) && !startsAfter(previous, lower, head));
    const isNotEvery = lower === "not" && /^\s+every\b/i.test(text.slice(end, end + 20));
    const starts = /^(set|check|include)$/.test(lower) || isNotEvery || (IN_A_CHECK.test(lower) && !continues);
    if (!current || (starts && !isName) || /^include \S+$/i.test(head)) {
      current = { line: at, words: [], shown: "" };
      found.push(current);
    } else current.shown += gap.replace(/[\s\\]+/g, " ");
    current.shown += /^(password|secret|allow)$/.test(previous) ? "[redacted]" : token;
    if (/^["'{[]/.test(token)) current.words.push(`"${encodeURIComponent(token.slice(1, -1))}`);
    else if (isName || /^check$/i.test(head)) current.words.push(token);
    else if (!NOISE.test(lower)) current.words.push(OPERATORS.get(lower) ?? token);
    previous = lower;
  }
  return found.map(({ line, words, shown }) => ({ from: { file, line, text: shown }, words: words.join(" ") }));
}

/** A number ends a statement, except in "if 5 restart". */
function startsAfter(previous: string, word: string, head: string): boolean {
  return /^\d+$/.test(previous) && !(word === "restart" && /^if \d+$/i.test(head));
}

const POSIX_CLASSES: Record<string, string> = {
  alpha: "A-Za-z",
  digit: "0-9",
  alnum: "A-Za-z0-9",
  upper: "A-Z",
  lower: "a-z",
  space: "\\s",
  blank: " \\t",
  xdigit: "0-9A-Fa-f",
  punct: "!-/:-@\\[-`{-~",
  print: " -~",
  graph: "!-~",
  cntrl: "\\x00-\\x1f",
};

/** A POSIX pattern as one of JavaScript's. In Monit's, a dot matches a line break too. */
export function patternOf(word: string | undefined): string {
  return textOf(word)
    .replace(/\[:(\w+):\]/g, (written, name: string) => POSIX_CLASSES[name] ?? written)
    .replace(/\\.|\[[^\]]*\]|\.(?=[*+])/g, (part) => (part === "." ? "[^]" : part.replace(/^\\[<>]$/, "\\b")));
}
