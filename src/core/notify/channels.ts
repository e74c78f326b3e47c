/** How each channel stands: who is sending to it, and whether it refuses. */
import { HOUR, MINUTE, SECOND } from "../../time/duration.ts";
import { type ChannelConfig, policyOf } from "../model/config.ts";
import type { DeliveryResult } from "../model/notice.ts";
import type { Snapshot, Transaction } from "../model/snapshot.ts";
import type { ChannelState } from "../model/state.ts";
import { type ChannelWait, isOwed, type PlannedNotice } from "./planned.ts";
import { subscriptionOf } from "./subscription.ts";

/** A channel that has refused this many runs in a row is reported through the others. */
const RUNS_UNTIL_DEAD = 3;
const SCHEDULER_JITTER = 5 * SECOND;
/** After each answer in a row that says that trying again soon will not help. From then on it is an hour. */
const BACK_OFFS = [1, 2, 5, 15].map((minutes) => minutes * MINUTE);

type StoredRefusal = NonNullable<ChannelState["refusal"]>;

/** Why the channel is not to be tried with these notices, if it is not. */
export function channelWait(
  snapshot: Snapshot,
  channel: ChannelConfig,
  ready: PlannedNotice[],
  run?: string,
): ChannelWait | undefined {
  const { state, now } = snapshot;
  const { claim, refusal, triedIn } = state.channels.get(channel.name) ?? {};
  if (claim) return { reason: "sending" };
  const until = backOffEnd(refusal, channel, now);
  if (refusal && until !== undefined && !bypassesBackOff(snapshot, refusal, ready))
    return { reason: "back-off", until };
  if (run === undefined || triedIn !== run) return undefined;
  return refusal || (channel.style === "repeat" && ready.every(isRepeat)) ? { reason: "next run" } : undefined;
}

/** The end of the back-off that is under way, if one is. An edit of the channel ends it. */
function backOffEnd(refusal: StoredRefusal | undefined, channel: ChannelConfig, now: number): number | undefined {
  const { retryAt = 0, fingerprint } = refusal ?? {};
  // No back-off is over an hour. One that seems so was set before the clock went back.
  const isAhead = retryAt - now > SCHEDULER_JITTER && retryAt - now <= HOUR;
  return isAhead && fingerprint === channel.fingerprint() ? retryAt : undefined;
}

function bypassesBackOff(snapshot: Snapshot, { admits, tried }: StoredRefusal, ready: PlannedNotice[]): boolean {
  const known = new Set(tried);
  return ready.some(
    (one) => !known.has(one.notice.id) && (admits === "any" || (admits === "urgent" && isUrgentNotice(snapshot, one))),
  );
}

/** The alert of a dependency is urgent too if it holds the alert of an urgent service. */
export function isUrgentNotice({ config }: Snapshot, { service, notice }: PlannedNotice): boolean {
  const { urgent, urgentDependents = [] } = policyOf(config, service.id);
  return urgent || (notice.holding !== undefined && urgentDependents.length > 0);
}

/** The ids of the notices that the channel has refused for what they hold. */
export function rejectedBy({ state }: Snapshot, channel: string): Set<string> {
  const { admits, tried } = state.channels.get(channel)?.refusal ?? {};
  return new Set(admits === "any" ? tried : []);
}

function isRepeat({ service, channel, notice }: PlannedNotice): boolean {
  return notice.kind === "reminder" && subscriptionOf(service, channel).lastAlert?.status === notice.status;
}

export function channelState({ state }: Transaction, name: string): ChannelState {
  const own = state.channels.get(name) ?? {};
  state.channels.set(name, own);
  return own;
}

/**
 * Counts a run that skips a channel for its back-off as one more refusal. Forgets the refusal if the channel is owed
 * nothing, since it may be hours before another notice can show that the channel works again.
 */
export function notePending(tx: Transaction, name: string, pending: PlannedNotice[], run: string): void {
  const own = channelState(tx, name);
  // The run that was refused has yet to report it.
  if (!own.refusal || own.refusal.run === run) return;
  if (!pending.some((one) => isOwed(one) || one.wait?.reason === "fresh probe")) own.refusal = undefined;
  else if (pending.some(({ wait }) => wait?.reason === "back-off"))
    own.refusal = { ...own.refusal, runs: own.refusal.runs + 1, run };
}

export function noteAnswer(
  tx: Transaction,
  channel: ChannelConfig,
  sent: PlannedNotice[],
  result: DeliveryResult,
  run: string,
): void {
  const { error, unusable } = result;
  const own = channelState(tx, channel.name);
  if (own.claim?.token === run) own.claim = undefined;
  own.triedIn = run;
  const { since = tx.now, runs = 0 } = own.refusal ?? {};
  own.refusal =
    error === undefined
      ? undefined
      : { error, since, runs: runs + 1, run, unusable, ...backOff(tx, channel, sent, result) };
}

function backOff(
  snapshot: Snapshot,
  channel: ChannelConfig,
  sent: PlannedNotice[],
  { permanent, rejectedNotices, wait }: DeliveryResult,
): Partial<StoredRefusal> {
  // Alertmanager resolves every alert that is not repeated, so it gets no back-off.
  if (channel.style === "repeat" || !(permanent || wait)) return {};
  const { state, now } = snapshot;
  const fingerprint = channel.fingerprint();
  if (wait) return { fingerprint, retryAt: now + wait };
  const last = state.channels.get(channel.name)?.refusal;
  const backOffs = last?.fingerprint === fingerprint ? (last.backOffs ?? 0) : 0;
  const known = rejectedBy(snapshot, channel.name);
  const tried = sent.filter((one) =>
    rejectedNotices ? rejectedNotices.includes(one.notice) || known.has(one.notice.id) : isUrgentNotice(snapshot, one),
  );
  // An extra try, made for a new notice during a wait, makes neither this wait nor the next any longer.
  const underWay = backOffEnd(last, channel, now);
  return {
    fingerprint,
    retryAt: underWay ?? now + (BACK_OFFS[backOffs] ?? HOUR),
    backOffs: underWay === undefined ? backOffs + 1 : backOffs,
    admits: rejectedNotices ? "any" : "urgent",
    tried: tried.map(({ notice }) => notice.id),
  };
}

export function endBackOffs({ state }: Transaction): void {
  for (const { refusal } of state.channels.values()) if (refusal) refusal.retryAt = undefined;
}

export function isDead({ state }: Snapshot, channel: string): boolean {
  return (state.channels.get(channel)?.refusal?.runs ?? 0) >= RUNS_UNTIL_DEAD;
}

export interface Refusing {
  channel: string;
  error: string;
  dead: boolean;
  /** The last run in which it did not take what it was owed. */
  run: string;
}

export function refusingChannels(snapshot: Snapshot): Refusing[] {
  return snapshot.config.channels.flatMap(({ name }) => {
    const refusal = snapshot.state.channels.get(name)?.refusal;
    return refusal ? [{ channel: name, error: refusal.error, dead: isDead(snapshot, name), run: refusal.run }] : [];
  });
}
