import { promises as fs, type Stats } from "node:fs";
import { resolve } from "node:path";
import { describeFileError, isMissing, resolvePath } from "../system/files.ts";
import { errorCode } from "../text/errors.ts";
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

/** The files and folders that a path or a glob names. */
export async function findPaths(pattern: string, { workspace, signal }: ProbeContext): Promise<Match[]> {
  // A file whose real name has brackets or braces in it is meant literally.
  const literal = await inspect(resolvePath(pattern, workspace));
  if (literal || !isGlob(pattern)) return literal ? [literal] : [];

  const { glob } = await import("tinyglobby");
  const { folder: cwd, rest } = splitGlob(pattern, workspace);
  // As in a shell, these are plain characters: "copy (2) *.txt".
  const plain = rest.replace(/[()|]|^!/g, "\\$&");
  const matches: Match[] = [];
  for (const path of await glob(plain, { cwd, signal, onlyFiles: false, expandDirectories: false })) {
    const match = await inspect(resolve(cwd, path));
    if (match) matches.push(match);
  }
  return matches;
}

export async function inspect(path: string): Promise<Match | undefined> {
  try {
    return { path, stats: await fs.stat(path) };
  } catch (error) {
    if (isMissing(error) || errorCode(error) === "ENOTDIR") return undefined;
    throw new Error(`cannot look at ${path}: ${describeFileError(error)}`);
  }
}
