import { closeSync, fchmodSync, fsyncSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";

export interface ReplaceOptions {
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

function syncFolder(path: string): void {
  const folder = openSync(path, "r");
  try {
    fsyncSync(folder);
  } finally {
    closeSync(folder);
  }
}
