import { InputError } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import type { Env } from "../system/command.ts";
import { describeFileError, readTextSync } from "../system/files.ts";

const VARIABLE = /\$(\$?)\{([A-Za-z_]\w*)\}/g;

export function hasVariable(text: string): boolean {
  return text.search(VARIABLE) !== -1;
}

/** Fills in `${NAME}`, and tells `seen` each value. `$${NAME}` stands for the text itself. */
export function expand(text: string, env: Env, seen: (value: string) => void): string {
  return text.replace(VARIABLE, (written, escaped: string, name: string) => {
    if (escaped) return written.slice(1);
    const value = Object.hasOwn(env, name) ? env[name] : undefined;
    if (value === undefined) throw new InputError(`uses the variable ${name}, which is not set`);
    seen(value);
    return value;
  });
}

/**
 * Reads lines of `NAME=value`, with `export`, quotes and comments as a shell takes them. The usual libraries pass over
 * a bad line without a word, and cut an unquoted password at its `#`.
 */
export function readEnvFile(path: string): { variables: Record<string, string>; problems: string[] } {
  const variables = new Map<string, string>();
  const problems: string[] = [];
  try {
    for (const [index, line] of readTextSync(path, LIMITS.config).split("\n").entries()) {
      const [, name, value = ""] = /^\s*(?:export\s+)?([A-Za-z_]\w*)\s*=(.*)$/.exec(line) ?? [];
      if (name) variables.set(name, unquote(value));
      else if (!/^\s*(#|$)/.test(line)) problems.push(`${path}:${index + 1}: expected NAME=value`);
    }
  } catch (error) {
    problems.push(`cannot read env_file ${path}: ${describeFileError(error)}`);
  }
  return { variables: Object.fromEntries(variables), problems };
}

function unquote(value: string): string {
  const [, single, double] = /^\s*(?:'([^']*)'|"((?:\\.|[^"\\])*)")\s*(?:#.*)?$/.exec(value) ?? [];
  return single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? value.replace(/\s+#.*/, "").trim();
}
