import type { Env } from "../system/command.ts";
import { describeFileError, readTextSync } from "../system/files.ts";
import { InputError } from "../text/errors.ts";
import type { Fault } from "../text/faults.ts";
import { LIMITS } from "../text/limits.ts";
import { unquoteWord } from "../text/shell.ts";
import { NOT_UTF8, UNREADABLE } from "../text/text.ts";

const VARIABLE = /\$(\$?)\{([A-Za-z_]\w*)(?::-([^{}]*))?\}/g;

/** Ends the fault of a missing variable. */
export function notSet(advice: string | undefined): string {
  return advice ? `which is not set. ${advice}` : "which is not set";
}

export function hasVariable(text: string): boolean {
  return text.search(VARIABLE) !== -1;
}

/** Fills in `${NAME}` and `${NAME:-default}`, and tells `seen` each value. `$${NAME}` stands for the text itself. */
export function expand(text: string, env: Env, seen: (value: string, name: string) => void, ifUnset?: string): string {
  return text.replace(VARIABLE, (written, escaped: string, name: string, fallback?: string) => {
    if (escaped) return written.slice(1);
    const value = Object.hasOwn(env, name) ? env[name] : undefined;
    if (!value && fallback !== undefined) {
      seen("", name);
      return fallback;
    }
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
 * a bad line without a word, and cut an unquoted password at its `#`. Variables are filled in only if `env` is given.
 */
export function readEnvFile(path: string, env?: Env): { variables: Record<string, string>; problems: Fault[] } {
  const variables = new Map<string, string>();
  const problems: Fault[] = [];
  const lookUp = env && ((name: string) => variables.get(name) ?? (Object.hasOwn(env, name) ? env[name] : undefined));
  try {
    const text = readTextSync(path, LIMITS.config);
    let line = 1;
    for (const { 0: statement, groups: { name, quoted, bare = "" } = {} } of `${text}\n`.matchAll(STATEMENT)) {
      try {
        const fault = faultIn(statement, name, bare, quoted ?? bare.replace(/\s#.*/, ""));
        if (fault) throw new InputError(fault);
        if (name) variables.set(name, readValue(name, quoted, bare, lookUp));
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        problems.push({ at: { path, line }, text: error.message });
      }
      line += statement.split("\n").length - 1;
    }
  } catch (error) {
    problems.push(`cannot read env_file ${path}: ${describeFileError(error)}`);
  }
  return { variables: Object.fromEntries(variables), problems };
}

/** A part of a list of paths, as in PATH=/opt/bin:"$PATH". */
const QUOTED_REFERENCE = /(?<=[:/])"(\$\{?[A-Z][^"#]*)"(?=[:/]|$)/g;

type LookUp = (name: string) => string | undefined;

function readValue(name: string, quoted: string | undefined, bare: string, lookUp?: LookUp): string {
  const fill = (text: string, write = (value: string): string => value): string =>
    lookUp ? fillReferences(text, name, lookUp, write) : text;
  if (!quoted) {
    const written = bare.replace(/\s#.*/, "").trim();
    const value = lookUp ? written.replace(QUOTED_REFERENCE, "$1") : written;
    const home = lookUp?.("HOME");
    return fill(home ? value.replace(/(?<=^|:)~(?=\/)/g, () => home) : value);
  }
  const escaped = (value: string): string => value.replace(/["\\$`]/g, "\\$&");
  return unquoteWord(
    quoted.replace(QUOTED, (part, _, double?: string) => (double ? `"${fill(double, escaped)}"` : part)),
  );
}

/** `${NAME}`, `$NAME` at the start of a word, and the forms that only a shell can work out. */
const REFERENCE =
  /(?<![\\$])\$\{(?<braced>[A-Za-z_]\w*)\}|(?<![^\s:/=@,])\$(?:(?<plain>[A-Za-z]\w+)|\([a-z/][^()]*\)|\{[A-Z_]+:?[-=+?][^{}]*\})/g;

/** Passwords are pasted without quotes, so a `$` that is not clearly a variable stays as it is. */
function fillReferences(text: string, owner: string, lookUp: LookUp, write: (value: string) => string): string {
  return text.replace(REFERENCE, (written, braced: string | undefined, plain: string | undefined, at: number) => {
    const name = braced ?? plain;
    const advice = "If you mean the text itself, put the value in single quotes";
    if (!name) throw new InputError(`${owner} has a $(…) or \${…} that only a shell can work out. ${advice}`);
    const value = lookUp(name);
    if (value !== undefined) return write(value);
    // As in LD_LIBRARY_PATH=/opt/lib:$LD_LIBRARY_PATH.
    if (name === owner) return "";
    const isMeant = /^[A-Z][A-Z\d_]+$/.test(name) && (braced || text[at + written.length] === "/");
    if (isMeant) throw new InputError(`${owner} uses the variable ${name}, ${notSet(advice)}`);
    return written;
  });
}

function faultIn(statement: string, name: string | undefined, bare: string, value: string): string | undefined {
  if (!name) return /^\s*(#|$)/.test(statement) ? undefined : "expected NAME=value";
  if (value.includes(UNREADABLE)) return `${name} ${NOT_UTF8}`;
  if (/^\s*[“”‘’„]/.test(bare)) return `${name} has curly quotes; write plain ones (")`;
  return /^\s*["']/.test(bare) ? `the value of ${name} starts with a quote, and must end with it` : undefined;
}

/** For text from a tool that has no variables: `expand` gives it back as it was. */
export function escapeVariables(text: string): string {
  return text.replace(VARIABLE, "$$$&");
}
