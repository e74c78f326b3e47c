/** Changes one drop-in of the config, so that a refusal, a failure or a crash leaves it either as it was or whole. */
import { existsSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import type { Loaded, Paths } from "../../config/load.ts";
import type { FullConfig } from "../../config/model.ts";
import { parseConfig } from "../../config/parse.ts";
import { dropInFolder, namedConfig } from "../../config/sources.ts";
import type { Source } from "../../store/last-good.ts";
import { replaceFile } from "../../store/replace.ts";
import { describeFileError, makeFolder } from "../../system/files.ts";
import { asOwnerOf } from "../../system/owner.ts";
import { describeError, InputError } from "../../text/errors.ts";
import { ConfigError, describeFault, faultsIn, placeOfFault, textOfFault } from "../../text/faults.ts";
import { LIMITS, overLimit } from "../../text/limits.ts";
import { followConfig, openSession, type StoreTransaction, storageAt, transact } from "../store-access/session.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";

export interface Edit {
  /** The file as it is; absent for a new one. */
  from?: string;
  /** The file as it will be; absent to remove it. */
  to?: Source;
  /** What else changes in the state, once the file has. */
  follow?(tx: StoreTransaction): void;
}

const FIRST_CONFIG = `# Settings, channels and checks go here. What "heartbeat create" makes is in heartbeat.d/.\n`;

/**
 * Once the file is written there is no going back, so it is written last in the first transaction, after the state is
 * saved. A second transaction brings the state into line, as the next run would after a crash or an edit by hand.
 * `plan` returns no edit if it has changed only the state.
 */
export function editConfig(paths: Paths, plan: (tx: StoreTransaction) => Edit | undefined): StoreSnapshot {
  const session = openSession(storageAt(paths));
  let failure: string | undefined;
  const { edit, snapshot } = transact(session, (tx) => {
    const sources = editableSources(paths, session.loaded);
    const edit = plan(tx);
    if (!edit) return { snapshot: tx };
    const config = validate(tx.config.path, sources, edit);
    // A state that has not changed is not saved, and would not show that it cannot be.
    tx.state.sequence++;
    tx.afterSave.push(() => {
      failure = write(config.path, edit);
    });
    return { edit, snapshot: { ...tx, config } };
  });
  if (failure !== undefined) throw new Error(failure);
  if (!edit) return snapshot;

  // Otherwise the same text would be parsed again while the lock is held.
  session.loaded = { loadStatus: "valid", config: snapshot.config };
  try {
    return transact(session, (tx) => {
      edit.follow?.(tx);
      followConfig(tx);
      return tx;
    });
  } catch (error) {
    throw new Error(`the config has been changed, but then: ${describeError(error)}`);
  }
}

/** Someone who has no config at all gets an empty one. A file that was named, or that has drop-ins, must be there. */
function editableSources(paths: Paths, { loadStatus, config, error }: Loaded): Source[] {
  if (error === undefined) return config.sources;
  if (loadStatus === "missing" && !namedConfig(paths.config) && !existsSync(dropInFolder(config.path)))
    return [{ path: config.path, text: FIRST_CONFIG }];
  throw loadStatus === "missing"
    ? error
    : new ConfigError(["nothing is changed until the config is fixed:", ...error.faults]);
}

function validate(config: string, before: Source[], { from, to }: Edit): FullConfig {
  const dropIns = [...before.slice(1).filter(({ path }) => path !== from), ...(to ? [to] : [])];
  const sources = [...before.slice(0, 1), ...dropIns.sort((a, b) => (a.path < b.path ? -1 : 1))];
  if (sources.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0) > LIMITS.config.bytes)
    throw new InputError(`the config would be ${overLimit(LIMITS.config)}`);
  try {
    return parseConfig(config, sources, process.env);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // The new file is not written, so its name and line numbers are left out.
    const faults = faultsIn(error).map((fault) =>
      to && placeOfFault(fault)?.path === to.path ? textOfFault(fault) : `this would break ${describeFault(fault)}`,
    );
    throw new ConfigError(faults);
  }
}

/** Returns what went wrong, if anything did. */
function write(config: string, { from, to }: Edit): string | undefined {
  const path = from ?? to?.path ?? config;
  const options = { mode: 0o600, sync: true };
  try {
    asOwnerOf(dirname(path), () => {
      if (!existsSync(config)) {
        makeFolder(dirname(config), 0o700);
        replaceFile(config, FIRST_CONFIG, options);
      }
      makeFolder(dirname(path), 0o700);
      if (to) replaceFile(path, to.text, options);
      else rmSync(path);
      // New text first, new name second: at no moment are there two files of one check, or none.
      if (to && to.path !== path) renameSync(path, to.path);
    });
    return undefined;
  } catch (error) {
    return `cannot change ${path}: ${describeFileError(error)}`;
  }
}
