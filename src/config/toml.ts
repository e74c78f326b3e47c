/** A file's TOML, and the lines on which its keys stand. */
import { parse, TomlError } from "smol-toml";
import type { Source } from "../store/last-good.ts";
import { describeError } from "../text/errors.ts";
import { ConfigError } from "../text/faults.ts";
import type { Table } from "../text/json.ts";
import { type MarkdownLine, readMarkdown } from "../text/markdown.ts";

const HEADER = /^[\s>]*(\[\[?\s*(?:checks|services|channels|settings|defaults|agents\.[^\]]+)\s*\]\]?)\s*(#.*)?$/;

export function isMarkdown(path: string): boolean {
  return /\.(md|markdown)$/i.test(path);
}

/** A file's TOML. For Markdown that is its TOML fences, with every other line left blank so that line numbers hold. */
export function tomlOf({ path, text }: Source): string {
  if (!isMarkdown(path)) return text;
  const toml: string[] = [];
  const headers: MarkdownLine[] = [];
  let fenced = false;
  for (const line of readMarkdown(text)) {
    fenced ||= line.tag === "toml";
    toml.push(line.kind === "code" && line.tag === "toml" ? line.text : "");
    if (HEADER.test(line.text)) headers.push(line);
  }
  const mistagged = !fenced && headers.find(({ kind }) => kind === "code");
  if (mistagged) {
    const fault = mistagged.tag ? `is tagged "${mistagged.tag}"` : "has no tag";
    throw errorAt(path, mistagged.number, `this fence ${fault}, so it is not read. Open it with \`\`\`toml`);
  }
  const stray = headers.find(({ kind }) => kind === "prose");
  if (!stray) return toml.join("\n");

  const outside = `${HEADER.exec(stray.text)?.[1]} is outside a \`\`\`toml fence`;
  try {
    parseToml(path, text);
    return text;
  } catch (error) {
    const nor = fenced ? "" : `, and the file is not plain TOML either (${describeError(error)})`;
    throw errorAt(path, stray.number, outside + nor);
  }
}

export function parseToml(path: string, toml: string): Table {
  try {
    return parse(toml, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the library's message quotes the neighbouring lines, which may hold secrets.
    const cause = error.message.replace(/^Invalid TOML document: |\n.*/gs, "");
    throw errorAt(path, error.line, `not valid TOML: ${cause}${hintFor(toml.split("\n")[error.line - 1] ?? "")}`);
  }
}

function errorAt(path: string, line: number, text: string): ConfigError {
  return new ConfigError([{ at: { path, line }, text }]);
}

function hintFor(line: string): string {
  if (line.includes("\0")) return ". It has a NUL character; save the file as UTF-8";
  const list = /^\s*\[(checks|services|channels)\]/.exec(line)?.[1];
  if (list) return `. Write [[${list}]], with double brackets`;
  if (/^\s*(```|~~~)/.test(line)) return ". It has a Markdown fence; take that out, or name the file HEARTBEAT.md";
  const table = /^\s*(\[(?:settings|defaults|agents\.[\w-]+)\])\s*(#|$)/.exec(line)?.[1];
  if (table) return `. ${table} may appear only once; move these keys under the first`;
  if (/=\s*\[?\s*[“”‘’„]/.test(line)) return '. It has curly quotes; write plain ones (")';
  if (/^[^"']*\u00a0/.test(line)) return ". It has a no-break space; write a plain one";
  if (/=\s*(True|False|TRUE|FALSE)\b/.test(line)) return ". Write true or false in lower case";
  if (/=\s*".*\\[^"\\btnfru]/.test(line)) return ". Put text that has a backslash in single quotes";
  return /^[^"'=]*=\s*(?!true|false)([a-z/~$]|\d+[a-z:])/i.test(line) ? ". Text needs quotes around it" : "";
}

type Path = (string | number)[];

const KEY = String.raw`(?:[\w-]+|"[^"]*"|'[^']*')`;
const DOTTED = String.raw`\s*(${KEY}(?:\s*\.\s*${KEY})*)\s*`;

/**
 * Finds the line of a path such as `["checks", 2, "url"]` in valid TOML, or that of its nearest parent. The parser
 * keeps no positions, so this scans for headers and keys, and only once an error needs it.
 */
export function lineFinder(readToml: () => string): (path: Path) => number {
  let lines: Map<string, number> | undefined;
  return (path) => {
    lines ??= scan(readToml());
    const parents = path.map((_, dropped) => path.slice(0, path.length - dropped));
    return parents.map((candidate) => lines?.get(candidate.join("\0"))).find(Boolean) ?? 1;
  };
}

function scan(toml: string): Map<string, number> {
  const [header, assignment] = [new RegExp(String.raw`^\s*\[(\[?)${DOTTED}\]\]?\s*(#|$)`), new RegExp(`^${DOTTED}=`)];
  const lines = new Map<string, number>();
  const lastIndex = new Map<string, number>();
  let table: Path = [];

  for (const [index, line] of blankLongStrings(toml).split("\n").entries()) {
    const [, isList, name] = header.exec(line) ?? [];
    if (name !== undefined) {
      const [first = "", ...rest] = splitKey(name);
      if (isList && rest.length === 0) lastIndex.set(first, (lastIndex.get(first) ?? -1) + 1);
      const position = lastIndex.get(first);
      table = position === undefined ? [first, ...rest] : [first, position, ...rest];
    }
    const path = [...table, ...splitKey(assignment.exec(line)?.[1] ?? "")];
    for (let length = 1; length <= path.length; length++) {
      const key = path.slice(0, length).join("\0");
      if (!lines.has(key)) lines.set(key, index + 1);
    }
  }
  return lines;
}

function splitKey(dotted: string): string[] {
  return (dotted.match(new RegExp(KEY, "g")) ?? []).map((part) => part.replace(/^["']|["']$/g, ""));
}

/** A script in a string of many lines may look like keys and headers. Short strings and comments may hold `"""`. */
function blankLongStrings(toml: string): string {
  const token = /("""(?:\\.|[^\\])*?"{3,5}|'''.*?'{3,5})|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#[^\n]*/gs;
  return toml.replace(token, (text, long: string | undefined) => (long ? long.replace(/[^\n]/g, "") : text));
}
