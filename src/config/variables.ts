import type { Env } from "../system/command.ts";
import { describeFileError, readTextSync } from "../system/files.ts";
import { InputError } from "../text/errors.ts";
import type { Fault } from "../text/faults.ts";
import { LIMITS } from "../text/limits.ts";
import { unquoteWord } from "../text/shell.ts";

const VARIABLE = /\$(\$?)\{([A-Za-z_]\w*)\}/g;

/** What a byte that is no UTF-8 is read as. A password or a path that has one is no longer what was written. */
export const UNREADABLE = "\ufffd";
export const NOT_UTF8 = `has a character that could not be read (${UNREADABLE}); save the file as UTF-8`;

/** Ends the fault of a missing variable. */
export function notSet(advice: string | undefined): string {
  return advice ? `which is not set. ${advice}` : "which is not set";
}

export function hasVariable(text: string): boolean {
  return text.search(VARIABLE) !== -1;
}

/** Fills in `${NAME}`, and tells `seen` each value. `$${NAME}` stands for the text itself. */
export function expand(text: string, env: Env, seen: (value: string, name: string) => void, ifUnset?: string): string {
  return text.replace(VARIABLE, (written, escaped: string, name: string) => {
    if (escaped) return written.slice(1);
    const value = Object.hasOwn(env, name) ? env[name] : undefined;
    if (value === undefined) throw new InputError(`uses the variable ${name}, ${notSet(ifUnset)}`);
    seen(value, name);
    return value;
  });
}

const QUOTED = /'([^']*)'|"([^"\\]*(?:\\.[^"\\]*)*)"|\\(['"])/gs;
/** A value that is wholly in quotes, which may span lines; any other value; or a line that sets nothing. */
const STATEMENT = new RegExp(
  String.raw`[^\S\n]*(?:export[^\S\n]+)?(?<name>[A-Za-z_]\w*)[^\S\n]*=` +
    String.raw`(?:[^\S\n]*(?<quoted>(?:${QUOTED.source})+)[^\S\n]*(?:#[^\n]*)?|(?<bare>[^\n]*))\n|[^\n]*\n`,
  "gsy",
);

/**
 * Reads lines of `NAME=value`, with `export`, quotes and comments as a shell takes them. The usual libraries pass over
 * a bad line without a word, and cut an unquoted password at its `#`.
 */
export function readEnvFile(path: string): { variables: Record<string, string>; problems: Fault[] } {
  const variables = new Map<string, string>();
  const problems: Fault[] = [];
  try {
    const text = readTextSync(path, LIMITS.config);
    let line = 1;
    for (const { 0: statement, groups: { name, quoted, bare = "" } = {} } of `${text}\n`.matchAll(STATEMENT)) {
      const value = quoted ? unquoteWord(quoted) : bare.replace(/\s#.*/, "").trim();
      const fault = faultIn(statement, name, bare, value);
      if (fault) problems.push({ at: { path, line }, text: fault });
      else if (name) variables.set(name, value);
      line += statement.split("\n").length - 1;
    }
  } catch (error) {
    problems.push(`cannot read env_file ${path}: ${describeFileError(error)}`);
  }
  return { variables: Object.fromEntries(variables), problems };
}

function faultIn(statement: string, name: string | undefined, bare: string, value: string): string | undefined {
  if (!name) return /^\s*(#|$)/.test(statement) ? undefined : "expected NAME=value";
  if (value.includes(UNREADABLE)) return `${name} ${NOT_UTF8}`;
  if (/^\s*[“”‘’„]/.test(bare)) return `${name} has curly quotes; write plain ones (")`;
  return /^\s*["']/.test(bare) ? `the value of ${name} starts with a quote, and must end with it` : undefined;
}
