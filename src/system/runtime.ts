/** heartbeat is built twice: as one executable on Bun, and as a package for Node. This file knows how the two differ. */
import { realpathSync } from "node:fs";

export const IS_EXECUTABLE = process.versions.bun !== undefined;

/** The words that start this very program again: the executable, or node and the script, past npm's link to it. */
export function ownCommand(): [program: string, ...script: string[]] {
  return IS_EXECUTABLE ? [process.execPath] : [process.execPath, realpathSync(process.argv[1] ?? "")];
}
