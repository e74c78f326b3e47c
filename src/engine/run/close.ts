/** The end of a tick: its own record, the files that it publishes, the ping of `deadman_url`, and its report. */

import type { State } from "../../core/model/state.ts";
import { partlyReached } from "../../core/notify/channels.ts";
import { deadmanFault, isPingDue } from "../../core/notify/deadman.ts";
import { dueActions } from "../../core/services/actions.ts";
import { describeFaults, type Fault } from "../../text/faults.ts";
import { type Session, type StoreTransaction, transact } from "../store-access/session.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import type { MadeAttempt } from "./actions.ts";
import { faultsOf, type OwnFault, pingOwnDeadman, steadyFault, usableButRefusing, writeOwnRecord } from "./self.ts";
import type { ChannelResult } from "./send.ts";
import type { Progress } from "./steps.ts";

export interface TickReport {
  session: Session;
  /** As the tick left it. */
  snapshot: StoreSnapshot;
  sent: ChannelResult[];
  attempts: MadeAttempt[];
  /** In a world that cannot act: the names of the services whose `on_fail` is due. */
  leftAlone: string[];
  /** All that is wrong with heartbeat itself. */
  errors: string[];
  /** The same, line by line. */
  errorLines: Fault[];
  /** What is worth printing, and no fault of heartbeat's. */
  warnings: string[];
  /** Whether something could not be delivered or saved. */
  incomplete: boolean;
}

/**
 * For a run's last round. It notes the ping of success that is about to be made, so that this costs no write of its own,
 * and returns the latest that was really made.
 */
export function expectPing(tx: StoreTransaction): State["pinged"] {
  const { config, state, now } = tx;
  const { pinged } = state;
  if (config.deadmanUrl !== undefined && isPingDue(pinged, true, tx)) state.pinged = { ok: true, at: now };
  return pinged;
}

/** Writes heartbeat's own record, the metrics and the pages. Returns whether others than before could not be written. */
export async function writeFiles(run: Progress, snapshot: StoreSnapshot): Promise<boolean> {
  const { world, session } = run;
  recordSelf(run, snapshot);
  await world.publish(snapshot, failedWritesOf(session));
  const unwritten = snapshot.config.redact([...session.failedWrites].join("; ")) || undefined;
  if (session.unsaved !== undefined || unwritten === snapshot.state.unwritten) return false;
  run.work.add(({ state }) => {
    state.unwritten = unwritten;
  });
  return true;
}

/**
 * Pings, unless the `latest` ping has just said as much, and corrects the state where `expectPing` was wrong. Returns
 * whether failing pings have just become a fault of heartbeat's, or ceased to be one.
 */
export async function ping(run: Progress, snapshot: StoreSnapshot, latest: State["pinged"]): Promise<boolean> {
  const { config, state, now } = snapshot;
  // One member of a cluster passes an alert on to the rest, but nobody passes it to a refused recipient.
  const undelivered = partlyReached(snapshot)
    .filter(({ channel }) => channel.style !== "repeat")
    .map(({ channel, warning }) => `cannot deliver to all of "${channel.name}": ${warning}`);
  const errors = [...errorsOf(run, snapshot), ...undelivered];
  const ok = errors.length === 0;
  const isDue = config.deadmanUrl !== undefined && isPingDue(latest, ok, snapshot);
  const [error] = isDue ? await pingOwnDeadman(run.world, snapshot, errors) : [];

  const pinged = isDue && error === undefined ? { ok, at: now } : latest;
  const before = state.unpinged;
  const unpinged = error === undefined ? undefined : { error, runs: (before?.runs ?? 0) + 1 };
  if (pinged?.ok !== state.pinged?.ok || pinged?.at !== state.pinged?.at || unpinged || before)
    transact(run.session, (tx) => Object.assign(tx.state, { pinged, unpinged }));
  if (error !== undefined) run.session.failedWrites.add(error);
  return !deadmanFault({ unpinged }) !== !deadmanFault({ unpinged: before });
}

export function reportOf(run: Progress, snapshot: StoreSnapshot): TickReport {
  const { world, session, trouble, sent } = run;
  const { config, state } = snapshot;
  recordSelf(run, snapshot);
  const incomplete =
    (session.unsaved ?? session.unlisted) !== undefined ||
    refusals(run, snapshot).length + session.failedWrites.size + trouble.faults.size > 0 ||
    config.isDeadmanUnusable ||
    (config.reportsToHub === true && state.unreported !== undefined) ||
    config.channels.some(({ unusable }) => unusable);
  const warnings = sent.flatMap(({ channel, warning }) => (warning ? [`channel "${channel}": ${warning}`] : []));
  return {
    session,
    snapshot,
    sent,
    attempts: run.work.attempts,
    leftAlone: world.act ? [] : dueActions(snapshot, run).map(({ service }) => service.name),
    errors: errorsOf(run, snapshot),
    errorLines: allFaults(run, snapshot).flatMap(({ lines }) => lines),
    warnings: [...warnings, ...trouble.refusals],
    incomplete,
  };
}

/** The pages show this record, so it comes before them. It is written again only if the trouble has changed since. */
function recordSelf(run: Progress, snapshot: StoreSnapshot): void {
  const trouble = (): string =>
    [...errorsOf(run, snapshot), ...partlyReached(snapshot).map(({ warning }) => warning)].join();
  if (trouble() === run.recorded) return;
  writeOwnRecord(run.world, snapshot, errorsOf(run, snapshot), failedWritesOf(run.session));
  // That write may itself have failed.
  run.recorded = trouble();
}

/** If the state cannot be saved, that is already reported, and other failed writes add nothing. */
function failedWritesOf({ unsaved, failedWrites }: Session): Set<string> {
  return unsaved === undefined ? failedWrites : new Set();
}

function errorsOf(run: Progress, snapshot: StoreSnapshot): string[] {
  return allFaults(run, snapshot).map(({ lines }) => describeFaults(lines));
}

function allFaults(run: Progress, snapshot: StoreSnapshot): OwnFault[] {
  return [...faultsOf(run, snapshot), ...[...refusals(run, snapshot), ...run.session.failedWrites].map(steadyFault)];
}

function refusals({ id }: Progress, snapshot: StoreSnapshot): string[] {
  return usableButRefusing(snapshot)
    .filter(({ run }) => run === id)
    .map(({ channel, error }) => `cannot deliver to "${channel}": ${error}`);
}
