/** The end of a tick: its own record, the files that it publishes, the ping of `deadman_url`, and its report. */

import type { State } from "../../core/model/state.ts";
import { partlyReached } from "../../core/notify/channels.ts";
import { dueActions } from "../../core/services/actions.ts";
import { describeFaults, type Fault } from "../../text/faults.ts";
import type { Session } from "../store-access/session.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import type { MadeAttempt } from "./actions.ts";
import { type OwnFault, pingWhenDue, steadyFault, usableButRefusing, writeOwnRecord } from "./self.ts";
import type { ChannelResult } from "./send.ts";
import { faultsOf, type Tick } from "./steps.ts";
import type { Change } from "./under-way.ts";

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

/** What a run has done. */
interface Done extends Pick<TickReport, "sent" | "attempts"> {
  /** The trouble that its own record names. */
  recorded: string[];
}

/** Writes the metrics and pages. If others than before could not be written, it returns that change. */
export async function publishFiles(run: Tick, snapshot: StoreSnapshot): Promise<Change | undefined> {
  const { world, session } = run;
  const failedWrites = new Set<string>();
  await world.publish(snapshot, failedWrites);
  // If the state cannot be saved, that is already reported, and other failed writes add nothing.
  if (session.unsaved !== undefined) return undefined;
  for (const failure of failedWrites) session.failedWrites.add(failure);
  const unwritten = snapshot.config.redact([...session.failedWrites].join("; ")) || undefined;
  if (unwritten === snapshot.state.unwritten) return undefined;
  return ({ state }) => {
    state.unwritten = unwritten;
  };
}

/** `latest` is the ping before this run's. Returns whether the outcome is something to tell. */
export async function ping(run: Tick, snapshot: StoreSnapshot, latest: State["pinged"]): Promise<boolean> {
  // One member of a cluster passes an alert on to the rest, but nobody passes it to a refused recipient.
  const undelivered = partlyReached(snapshot)
    .filter(({ channel }) => channel.style !== "repeat")
    .map(({ channel, warning }) => `cannot deliver to all of "${channel.name}": ${warning}`);
  const errors = [...errorsOf(run, snapshot), ...undelivered];
  const { error, isNews } = await pingWhenDue(run.world, run.session, snapshot, latest, errors);
  if (error !== undefined) run.session.failedWrites.add(error);
  return isNews;
}

export function close(run: Tick, snapshot: StoreSnapshot, { sent, attempts, recorded }: Done): TickReport {
  const { world, session, trouble } = run;
  const { failedWrites, unsaved } = session;
  if (troubleOf(run, snapshot).join() !== recorded.join()) recordSelf(run, snapshot);
  const incomplete =
    (unsaved ?? session.unlisted) !== undefined ||
    refusals(run, snapshot).length + failedWrites.size + trouble.faults.size > 0 ||
    snapshot.config.isDeadmanUnusable ||
    (snapshot.config.reportsToHub === true && snapshot.state.unreported !== undefined) ||
    snapshot.config.channels.some(({ unusable }) => unusable);
  const leftAlone = world.act ? [] : dueActions(snapshot, run).map(({ service }) => service.name);
  return {
    session,
    snapshot,
    sent,
    attempts,
    leftAlone,
    errors: errorsOf(run, snapshot),
    errorLines: allFaults(run, snapshot).flatMap(({ lines }) => lines),
    warnings: [...warningsOf(sent), ...trouble.refusals],
    incomplete,
  };
}

/** Returns the trouble that the record names. */
export function recordSelf(run: Tick, snapshot: StoreSnapshot): string[] {
  const { unsaved, failedWrites } = run.session;
  writeOwnRecord(run.world, snapshot, errorsOf(run, snapshot), unsaved === undefined ? failedWrites : new Set());
  return troubleOf(run, snapshot);
}

function troubleOf(run: Tick, snapshot: StoreSnapshot): string[] {
  return [...errorsOf(run, snapshot), ...partlyReached(snapshot).map(({ warning }) => warning)];
}

function errorsOf(run: Tick, snapshot: StoreSnapshot): string[] {
  return allFaults(run, snapshot).map(({ lines }) => describeFaults(lines));
}

function allFaults(run: Tick, snapshot: StoreSnapshot): OwnFault[] {
  return [...faultsOf(run, snapshot), ...[...refusals(run, snapshot), ...run.session.failedWrites].map(steadyFault)];
}

function refusals({ id }: Tick, snapshot: StoreSnapshot): string[] {
  return usableButRefusing(snapshot)
    .filter(({ run }) => run === id)
    .map(({ channel, error }) => `cannot deliver to "${channel}": ${error}`);
}

function warningsOf(sent: ChannelResult[]): string[] {
  return sent.flatMap(({ channel, warning }) => (warning ? [`channel "${channel}": ${warning}`] : []));
}
