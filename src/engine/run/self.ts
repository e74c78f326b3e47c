/** heartbeat as a service of its own: its alerts, its record, its dead-man's switch and its errors. */

import { existsSync } from "node:fs";
import { SELF } from "../../core/model/config.ts";
import { tickOf } from "../../core/model/snapshot.ts";
import { partlyReached, type Refusing, refusingChannels } from "../../core/notify/channels.ts";
import { deadmanFault } from "../../core/notify/deadman.ts";
import { notePrinted } from "../../core/notify/printed.ts";
import { failingPolls } from "../../core/replies/offers.ts";
import { probeHealth } from "../../core/services/abandoned.ts";
import { isSteady } from "../../core/services/coverage.ts";
import { observe } from "../../core/services/observe.ts";
import { HUB_FAULT } from "../../core/services/past-incidents.ts";
import { watch } from "../../core/services/sync.ts";
import { describeError } from "../../text/errors.ts";
import { describeFaults, type Fault, placeOfFault, rewordFault, textOfFault } from "../../text/faults.ts";
import { asSentence, plural } from "../../text/text.ts";
import { excerpter, MESSAGE_LENGTH } from "../store-access/clean.ts";
import { type Session, type StoreTransaction, transact, tryWrite } from "../store-access/session.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import type { Tick, World } from "./world.ts";

const CANNOT_PROBE = "runs do not finish their checks; give a run more time than its checks' timeouts";

/** One thing that is wrong with heartbeat itself. */
export interface OwnFault {
  /** A fault with a new key is alerted at once. So it holds nothing that comes and goes, such as a line or a pid. */
  key: string;
  lines: Fault[];
}

/** For a fault whose words stay the same for as long as it lasts. */
export function steadyFault(words: string): OwnFault {
  return { key: words, lines: [words] };
}

/** All that is wrong with heartbeat itself, apart from its channels. */
export function faultsOf({ session, trouble }: Tick, snapshot: StoreSnapshot): OwnFault[] {
  const unreported = snapshot.config.reportsToHub && snapshot.state.unreported;
  return [
    ...ownFaults(session, trouble.damage),
    ...[...trouble.faults].map(steadyFault),
    ...(unreported ? [{ key: HUB_FAULT, lines: [unreported] }] : []),
    ...(probeHealth(snapshot) === "failing" ? [steadyFault(CANNOT_PROBE)] : []),
  ];
}

/** Those of the config and the store. */
export function ownFaults({ loaded, unlisted, unsaved }: Session, damage: string | undefined): OwnFault[] {
  const { error, loadStatus, config } = loaded;
  const withFallback = (faults: Fault[]): Fault[] => [
    ...faults.map((fault) => rewordFault(fault, asSentence)),
    "The last config that was valid is used until this is mended.",
  ];
  return [
    ...(error ? [inFiles(loadStatus === "stale" ? withFallback(error.faults) : error.faults)] : []),
    ...config.problems.map((problem) => inFiles([problem])),
    ...config.channels.flatMap(({ name, unusable }) =>
      unusable ? steadyFault(`channel "${name}" cannot send: ${unusable}`) : [],
    ),
    ...Object.entries({ unsaved, unlisted, damage }).flatMap(([key, words]) => (words ? { key, lines: [words] } : [])),
  ];
}

/** A mistake that an edit has moved to another line is the same mistake. */
function inFiles(lines: Fault[]): OwnFault {
  return { key: lines.flatMap((fault) => [placeOfFault(fault)?.path, textOfFault(fault)]).join(), lines };
}

/** The channels that refuse messages, without those whose config is unusable: `ownFaults` reports these. */
export function usableButRefusing(snapshot: StoreSnapshot): Refusing[] {
  return refusingChannels(snapshot).filter(({ channel }) =>
    snapshot.config.channels.some(({ name, unusable }) => name === channel && !unusable),
  );
}

export function observeSelf(tx: StoreTransaction, faults: OwnFault[], at: number): void {
  // Before the first valid config nothing is watched, so there is no outage.
  if (tx.config.suspended && tx.config.channels.length === 0 && tx.state.lastRun === undefined) return;
  const dead = usableButRefusing(tx).filter(({ dead }) => dead);
  const unpinged = tx.config.deadmanUrl && deadmanFault(tx.state);
  const failures = [
    ...(unpinged ? [{ key: "deadman_url", words: unpinged }] : []),
    ...faults.map(({ key, lines }) => ({ key, words: describeFaults(lines) })),
    ...dead.map(({ channel, error }) => ({
      key: keyOfChannel(tx, channel),
      words: `channel "${channel}" keeps refusing messages: ${error}`,
    })),
  ];
  const all = [
    ...failures.map((fault) => ({ ...fault, status: "failed" as const })),
    ...ownWarnings(tx).map((fault) => ({ ...fault, status: "degraded" as const })),
  ];
  if (all.length === 0 && isOthersFault(tx)) return;
  tx.state.faultyRun = all.length > 0 ? { config: tx.config.path, at } : undefined;
  const service = watch(tx, SELF);
  const excerpt = excerpter(tx.config);
  const message = excerpt(all.map(({ words }) => words).join("; "), MESSAGE_LENGTH);
  observe(tx, service, {
    at,
    seenAt: tx.now,
    status: all[0]?.status ?? "ok",
    message: message || "all is in order again",
    items: all.map(({ key, status, words }) => ({ key, status, message: excerpt(words) })),
    results: 0,
    except: dead.length > 0 && dead.length === failures.length ? dead.map(({ channel }) => channel) : undefined,
  });
}

/** A renamed channel that still refuses is no new fault. Several channels may have one address. */
function keyOfChannel({ config }: StoreSnapshot, channel: string): string {
  const address = config.channels.find(({ name }) => name === channel)?.address;
  const alike = config.channels.filter((one) => one.address === address);
  return address === undefined ? channel : `${address} ${alike.findIndex(({ name }) => name === channel)}`;
}

function ownWarnings(snapshot: StoreSnapshot): { key: string; words: string }[] {
  const unheard = failingPolls(snapshot).map(({ source, channel, error }) => ({
    key: `replies from ${source}`,
    words: `cannot read the replies of channel "${channel}": ${error}`,
  }));
  const unreached = partlyReached(snapshot).map(({ channel, warning }) => ({
    key: `part of ${channel.address ?? channel.name}`,
    words: `channel "${channel.name}" does not reach everyone: ${warning}`,
  }));
  return [...unreached, ...unheard];
}

/** Only a run of the config that had the fault can see it mended, for as long as such runs come. */
function isOthersFault(tx: StoreTransaction): boolean {
  const { config, at } = tx.state.faultyRun ?? { config: tx.config.path, at: tx.now };
  return config !== tx.config.path && isSteady(tx, at) && existsSync(config);
}

export function writeOwnRecord(
  { clock, store }: World,
  snapshot: StoreSnapshot,
  errors: string[],
  failedWrites: Set<string>,
): void {
  const { state, config } = snapshot;
  const watched = [...state.services.values()].filter(
    ({ id, unwatchedSince }) => id !== SELF && unwatchedSince === undefined,
  ).length;
  const warnings = ownWarnings(snapshot).map(({ words }) => words);
  const status = errors.length > 0 ? "failed" : watched === 0 || warnings.length > 0 ? "degraded" : "ok";
  const detail =
    excerpter(config)([...errors, ...warnings].join("; "), MESSAGE_LENGTH) ||
    (watched === 0 ? "nothing is watched" : `watching ${plural(watched, "service")}`);
  const [lastRun, tick] = [clock.now(), tickOf(snapshot)];
  const lastSuccess = status === "ok" ? lastRun : store.readRecord(SELF).record?.lastSuccess;
  tryWrite(failedWrites, `the record of "${SELF}"`, () =>
    store.writeRecord(SELF, { kind: "run", lastRun, lastSuccess, nextExpected: lastRun + tick, status, detail, tick }),
  );
}

/** Returns what went wrong, if anything did. */
export async function pingOwnDeadman(
  world: World,
  { config }: Pick<StoreSnapshot, "config">,
  errors: string[],
): Promise<string[]> {
  if (config.deadmanUrl === undefined) return [];
  const ping = { ok: errors.length === 0, text: config.redact(errors.join("\n")) || "ok" };
  try {
    await world.pingDeadman(config, config.deadmanUrl, ping);
    return [];
  } catch (error) {
    return [`cannot ping deadman_url: ${describeError(error)}`];
  }
}

/** A run with no errors, now or before, needs no transaction for this. */
export function areWorthPrinting(session: Session, snapshot: StoreSnapshot, errors: string[]): boolean {
  if (errors.length === 0 && !snapshot.state.printed) return false;
  return transact(session, (tx) => notePrinted(tx, errors));
}
