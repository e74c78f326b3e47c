/** A run's part between hosts: as a hub it takes their reports, and as a host it posts its own. */

import { composeReport } from "../../core/hosts/compose.ts";
import { isRemote } from "../../core/hosts/rows.ts";
import { watchHosts } from "../../core/hosts/watch-hosts.ts";
import { tickOf } from "../../core/model/snapshot.ts";
import { describeError } from "../../text/errors.ts";
import { MINUTE } from "../../time/duration.ts";
import { classifyRecords } from "../report/classify-records.ts";
import { clean, excerpter } from "../store-access/clean.ts";
import { type StoreTransaction, transact, tryWrite } from "../store-access/session.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import type { Tick } from "./world.ts";

export function hearHosts(tx: StoreTransaction, { world: { hub, clock }, session, trouble, start, only }: Tick): void {
  // A world that takes no reports would find every host silent.
  if (!hub) return;
  watchHosts(tx, hub.readReports(trouble), start);
  if (only || !tx.canCount || ![...tx.state.services.values()].some(isRemote)) return;
  // `receive` goes by the clock as it is.
  const deadline = clock.now() - (session.clockLag ?? 0) + Math.max(3 * tickOf(tx), MINUTE);
  tx.afterSave.push(() => tryWrite(session.failedWrites, "the hub's deadline", () => hub.promiseRun?.(deadline)));
}

/** Returns whether the hub is or was out of reach, which may be something to tell. */
export async function reportToHub({ world, session }: Tick, snapshot: StoreSnapshot): Promise<boolean> {
  const { config, state } = snapshot;
  if (!config.reportsToHub || !world.postReport) return false;
  let unreported: string | undefined;
  try {
    if (config.reportTo === undefined) throw new Error("report_to cannot be used");
    const report = composeReport(snapshot, classifyRecords(snapshot), (text) => clean(config, text));
    await world.postReport(config, config.reportTo, report);
  } catch (error) {
    unreported = `cannot report to the hub: ${excerpter(config)(describeError(error), 300)}`;
  }
  const wasReached = state.unreported === undefined;
  transact(session, ({ state }) => {
    // The next report is then the later one, whatever the clock says.
    state.sequence++;
    Object.assign(state, { unreported, reportedAt: unreported ? state.reportedAt : snapshot.now });
  });
  return !wasReached || unreported !== undefined;
}
