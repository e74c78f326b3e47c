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
