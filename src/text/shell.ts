/** As much of the shell's syntax as it takes to write a command line, and to see what a plain one starts. */
import { readSyntax } from "./shell-syntax.ts";

export function quoteWord(word: string): string {
  return /^[\w/.,:@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Whether the program is a shell of the `sh` family. */
export function isShell(path: string): boolean {
  return /(^|\/)(a|ba|da|k|mk|z)?sh$/.test(path);
}

/** The words of each simple command. It stops at what only a shell can follow: a subshell, a here-document. */
export function splitCommands(line: string): string[][] {
  const commands: string[][] = [[]];
  for (const { text, kind, end, isNested } of readSyntax(line).tokens) {
    // A word right before a bracket names a function.
    if (isNested || (kind === "word" && line[end] === "(")) break;
    if (kind === "operator") commands.push([]);
    else if (kind !== "redirection") commands.at(-1)?.push(text.startsWith("[[") ? "[[" : unquoteWord(text));
  }
  return commands.filter((words) => words.length > 0);
}

export function unquoteWord(word: string): string {
  return word.replace(
    /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? "",
  );
}

const PREFIX = /^(\w+=.*|!|\{|if|then|elif|else|while|until|do|exec|time)$/s;
const BUILT_IN = new Set([
  ...": [ } fi done for test echo printf true false exit read set unset export".split(" "),
  ..."trap wait kill pwd shift break continue command type umask ulimit".split(" "),
]);
/** After one of these, a name may mean something else than it does to us. */
const CHANGES_LOOKUP = /^(cd|\.|source|eval|alias|case)$/;

/** The programs that a command line is sure to look up. Those behind a variable are left out. */
export function programsOf(line: string): string[] {
  const programs = new Set<string>();
  for (const words of splitCommands(line)) {
    const name = words.find((word) => !PREFIX.test(word)) ?? ":";
    if (CHANGES_LOOKUP.test(name) || words.some((word) => word.startsWith("PATH="))) break;
    if (!BUILT_IN.has(name) && !/[$*?]/.test(name)) programs.add(name);
  }
  return [...programs];
}

/** What may be said of a command line in public: its first program, without the folder or any argument. */
export function programName(line: string): string {
  const names = splitCommands(line).flatMap((words) => words.find((word) => !PREFIX.test(word)) ?? []);
  const named = names.find((name) => !BUILT_IN.has(name) && !CHANGES_LOOKUP.test(name)) ?? names[0];
  return named?.replace(/.*\//s, "") || "sh";
}

const SET_BY_SHELL = /^(PWD|OLDPWD|PPID|IFS|PATH|OPTIND|OPTARG|LINENO|RANDOM|PS[124]|_)$/;
const EXPANSION = /\\.|'[^']*'|"(?:\\.|[^"\\])*"|(?<=^|\s)#[^\n]*|\$\{?\w+[^\s\w"'\\$]{0,2}/gs;
const VARIABLE = /\\.|\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)(?!\w|:?[-=+]))/gs;

/** The variables that a command line needs from outside: not those that it sets, or has a default for. */
export function variablesOf(line: string): string[] {
  if (splitCommands(line).some(([name = ""]) => /^(\.|source|eval)$/.test(name))) return [];
  const expanded = (line.match(EXPANSION) ?? []).filter((part) => !/^['#]/.test(part));
  const names = expanded.flatMap((part) =>
    [...part.matchAll(VARIABLE)].flatMap(([, bare, braced]) => bare ?? braced ?? []),
  );
  const isSet = (name: string): boolean =>
    new RegExp(String.raw`(^|[\s;&|({])${name}:?=|\b(for|read)\s[\w\s-]*\b${name}\b`).test(line);
  return [...new Set(names)].filter((name) => !SET_BY_SHELL.test(name) && !isSet(name));
}
