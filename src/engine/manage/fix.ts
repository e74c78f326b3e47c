/** `heartbeat fix`: an attempt of `on_fail` that the user makes, and a look at whether it helped. */
import type { Paths } from "../../config/load.ts";
import { policyOf } from "../../core/model/config.ts";
import { isWell } from "../../core/services/classify.ts";
import { beginAttempt, fixFor } from "../../core/services/fixes.ts";
import { serviceOf } from "../../core/services/sync.ts";
import { InputError } from "../../text/errors.ts";
import { classifyRecords } from "../report/classify-records.ts";
import { takeLenientSnapshot } from "../report/lenient-snapshot.ts";
import { type MadeAttempt, makeAttempt } from "../run/actions.ts";
import { tick } from "../run/tick.ts";
import type { World } from "../run/world.ts";
import { clean, excerpter } from "../store-access/clean.ts";
import { findService } from "../store-access/lookup.ts";
import { openSession, transact } from "../store-access/session.ts";

export interface Finding {
  ok: boolean;
  status: string;
  message: string;
}

/** The attempt is stored before it starts, so that no run makes one beside it. Its output comes back redacted. */
export async function runFix(world: World, wanted: string, by: string): Promise<MadeAttempt> {
  const session = openSession(world);
  const claimed = transact(session, (tx) => {
    const { id, name } = findService(tx, wanted);
    const { host } = tx.state.services.get(id)?.remote ?? {};
    if (host) throw new InputError(`"${name}" is on ${host}, and a hub sends no commands: run "heartbeat fix" there`);
    if (!policyOf(tx.config, id).action) throw new InputError(`"${name}" has no on_fail`);
    const service = serviceOf(tx, id, name);
    const fix = fixFor(tx, service, true);
    if (typeof fix === "string") throw new Error(`cannot fix "${name}": ${fix}`);
    const show = excerpter(tx.config);
    return beginAttempt(tx, service, fix, { owner: world.identity(), show, request: { by: show(by) }, byHand: true });
  });
  const made = await makeAttempt(world, session, claimed);
  const shown = (text: string): string => clean(session.loaded.config, text).trimEnd();
  return { ...made, output: { stdout: shown(made.output.stdout), stderr: shown(made.output.stderr) } };
}

/** A check is run, and its result stored and sent as usual. A job cannot be asked, so its record counts. */
export async function checkAgain(world: World, paths: Paths, name: string): Promise<Finding> {
  const snapshot = takeLenientSnapshot(paths).snapshot;
  let probed: Finding | undefined;
  if (findService(snapshot, name).check) {
    await tick(world, {
      names: [name],
      force: true,
      startsNoAction: true,
      onResult({ claimed, result: { status, message } }) {
        if (claimed.check.name === name) probed = { ok: status === "ok", status, message };
      },
    });
    return probed ?? { ok: false, status: "not checked", message: "it is turned off, or a run is checking it" };
  }
  const row = classifyRecords(snapshot).find((one) => one.name === name);
  const ok = row !== undefined && row.class !== "never_seen" && isWell(row);
  return { ok, status: ok ? "ok" : "not ok", message: row?.reason ?? "" };
}
