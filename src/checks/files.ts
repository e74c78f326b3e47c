/** Finds and reads the files that a check names. An error says which file it was. */

import { promises as fs, readdir, type Stats } from "node:fs";
import { basename, resolve } from "node:path";
import { describeFileError, isMissing, readText, resolvePath } from "../system/files.ts";
import { errorCode } from "../text/errors.ts";
import type { SizeLimit } from "../text/limits.ts";
import { isGlob } from "../text/patterns.ts";
import type { ProbeContext } from "./check-type.ts";

export interface Match {
  path: string;
  stats: Stats;
}

/** The folder that holds all of a glob's matches, and the rest of the glob. */
export function splitGlob(pattern: string, workspace: string): { folder: string; rest: string } {
  const [, folder = "", rest = ""] = /^((?:[^*?[{]*\/)?)(.*)$/s.exec(pattern) ?? [];
  return { folder: resolvePath(folder, workspace), rest };
}

/** The files and folders that a path or a glob names. `faults` collects what could not be looked at. */
export async function findPaths(
  pattern: string,
  { workspace, signal }: ProbeContext,
  faults?: string[],
): Promise<Match[]> {
  // A file whose real name has brackets or braces in it is meant literally.
  const literal = await inspect(resolvePath(pattern, workspace), faults);
  if (literal || !isGlob(pattern)) return literal ? [literal] : [];

  const { glob } = await import("tinyglobby");
  const { folder: cwd, rest } = splitGlob(pattern, workspace);
  // As in a shell, these are plain characters: "copy (2) *.txt".
  const plain = rest.replace(/[()|]|^!/g, "\\$&");
  const matches: Match[] = [];
  // The library passes over a folder that it cannot read.
  const noting = (folder: string, options: { withFileTypes: true }, done: (...answer: unknown[]) => void): void =>
    readdir(folder, options, (error, entries) => {
      if (error && !isAbsent(error) && basename(folder) !== "lost+found")
        faults?.push(`cannot look into ${resolve(folder)}: ${describeFileError(error)}`);
      done(error, entries);
    });
  const options = {
    cwd,
    signal,
    onlyFiles: false,
    expandDirectories: false,
    fs: { readdir: noting as typeof readdir },
  };
  for (const path of await glob(plain, options)) {
    const match = await inspect(resolve(cwd, path), faults);
    if (match) matches.push(match);
  }
  return matches;
}

export async function inspect(path: string, faults?: string[]): Promise<Match | undefined> {
  try {
    return { path, stats: await fs.stat(path) };
  } catch (error) {
    if (isAbsent(error)) return undefined;
    const fault = `cannot look at ${path}: ${describeFileError(error)}`;
    if (!faults) throw new Error(fault);
    faults.push(fault);
    return undefined;
  }
}

function isAbsent(error: unknown): boolean {
  return isMissing(error) || errorCode(error) === "ENOTDIR";
}

/** For `catch`, as in `cannot("read /etc/fstab")`. */
export function cannot(what: string): (error: unknown) => never {
  return (error) => {
    throw new Error(`cannot ${what}: ${describeFileError(error)}`, { cause: error });
  };
}

/** What `parse` makes of a text file, or `undefined` if there is no such file. */
export function readAs<T>(
  path: string,
  limit: SizeLimit,
  parse: (text: string) => T | Promise<T>,
  name = path,
): Promise<T | undefined> {
  return readText(path, limit)
    .then(parse)
    .catch((error) => (isMissing(error) ? undefined : cannot(`read ${name}`)(error)));
}
