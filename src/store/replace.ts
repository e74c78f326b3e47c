import {
  closeSync,
  fchmodSync,
  fsyncSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { asOwnerOf } from "../system/owner.ts";

interface ReplaceOptions {
  /** Where to write first. It must be on the same disk. Default: a hidden file beside the target. */
  draft?: string;
  /** Set whatever the umask. */
  mode?: number;
  /** Makes the new file outlast a power cut. */
  sync?: boolean;
}

/** Readers see the old file or the new one, never a part. */
export function replaceFile(path: string, text: string | Uint8Array, options: ReplaceOptions = {}): void {
  const { draft = join(dirname(path), `.${basename(path).slice(0, 50)}.${process.pid}.tmp`), mode, sync } = options;
  const file = openSync(draft, "w", mode);
  try {
    if (mode !== undefined) fchmodSync(file, mode);
    writeFileSync(file, text);
    if (sync) fsyncSync(file);
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  } finally {
    closeSync(file);
  }
  if (sync) syncFolder(dirname(path));
}

/** Replaces a file that the user named. One that is there keeps its mode, and a link to it stays a link. */
export function writeReport(path: string, text: string, modeIfNew?: number): void {
  if (/^\/dev\/(std|fd\/)/.test(path)) throw new Error("it is a stream");
  asOwnerOf(dirname(path), () => {
    const found = statSync(path, { throwIfNoEntry: false });
    // Renaming over /dev/null would replace the device.
    if (found && !found.isFile()) throw new Error(found.isDirectory() ? "it is a folder" : "it is not a regular file");
    replaceFile(found ? realpathSync(path) : path, `${text}\n`, { mode: found ? found.mode & 0o777 : modeIfNew });
  });
}

function syncFolder(path: string): void {
  const folder = openSync(path, "r");
  try {
    fsyncSync(folder);
  } finally {
    closeSync(folder);
  }
}
