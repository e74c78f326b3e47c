/** How each channel stands: who is sending to it, and whether it refuses. */

import { HOUR, SECOND } from "../../time/duration.ts";
import { isUrgent } from "../incidents/holds.ts";
import { backOffAfter } from "../model/attempts.ts";
import type { ChannelConfig } from "../model/config.ts";
import type { DeliveryResult } from "../model/notice.ts";
import type { DeepReadonly, Snapshot, Transaction } from "../model/snapshot.ts";
import type { BackOff, ChannelState } from "../model/state.ts";
import { type ChannelWait, isOwed, type PlannedNotice } from "./planned.ts";
import { subscriptionOf } from "./subscription.ts";

/** A channel that has refused this many runs in a row is reported through the others. */
export const RUNS_UNTIL_DEAD = 3;
const SCHEDULER_JITTER = 5 * SECOND;

/** Why the channel is not to be tried with these notices, if it is not. */
export function channelWait(
  snapshot: Snapshot,
  channel: ChannelConfig,
  ready: PlannedNotice[],
  run?: string,
): ChannelWait | undefined {
  const { claim, refusal, triedIn } = snapshot.state.channels.get(channel.name) ?? {};
  if (claim) return { reason: "sending" };
  const backOff = backOffUnderWay(snapshot, channel);
  if (backOff && !ready.some((one) => bypassesBackOff(snapshot, backOff, one)))
    return { reason: "back-off", until: backOff.until };
  if (run === undefined || triedIn !== run) return undefined;
  return refusal || (channel.style === "repeat" && ready.every(isRepeat)) ? { reason: "next run" } : undefined;
}

export function backOffUnderWay(snapshot: Snapshot, channel: ChannelConfig): DeepReadonly<BackOff> | undefined {
  const backOff = lastBackOff(snapshot, channel);
  const left = (backOff?.until ?? 0) - snapshot.now;
  // No back-off is over an hour. One that seems so was set before the clock went back.
  return left > SCHEDULER_JITTER && left <= HOUR ? backOff : undefined;
}

/** An edit of the config may have mended the cause, so it ends the back-off. */
function lastBackOff({ state }: Snapshot, channel: ChannelConfig): DeepReadonly<BackOff> | undefined {
  const backOff = state.channels.get(channel.name)?.backOff;
  return backOff && backOff.fingerprint === channel.fingerprint() ? backOff : undefined;
}

function bypassesBackOff(
  snapshot: Snapshot,
  { bypassedBy, tried }: DeepReadonly<BackOff>,
  one: PlannedNotice,
): boolean {
  if (tried?.includes(one.notice.id)) return false;
  return bypassedBy === "any" || (bypassedBy === "urgent" && isUrgent(snapshot, one.service));
}

/** The ids of the notices that the channel has refused for what they hold. */
export function rejectedBy({ state }: Snapshot, channel: string): Set<string> {
  const { bypassedBy, tried } = state.channels.get(channel)?.backOff ?? {};
  return new Set(bypassedBy === "any" ? tried : []);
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
  if (!pending.some((one) => isOwed(one) || one.wait?.reason === "fresh probe")) forgetRefusal(own);
  else if (pending.some(({ wait }) => wait?.reason === "back-off"))
    own.refusal = { ...own.refusal, runs: own.refusal.runs + 1, run };
}

function forgetRefusal(own: ChannelState): void {
  own.refusal = undefined;
  own.backOff = undefined;
}

export function noteAnswer(
  tx: Transaction,
  channel: ChannelConfig,
  sent: PlannedNotice[],
  result: DeliveryResult,
  run: string,
): void {
  const own = channelState(tx, channel.name);
  if (own.claim?.token === run) own.claim = undefined;
  own.triedIn = run;
  const { accepted, warning } = result;
  if (accepted.length > 0) own.unreached = warning ? { warning, address: channel.address } : undefined;
  if (result.error === undefined) forgetRefusal(own);
  else {
    own.refusal = { error: result.error, runs: channel.unusable ? 0 : (own.refusal?.runs ?? 0) + 1, run };
    own.backOff = nextBackOff(tx, channel, sent, result);
  }
}

function nextBackOff(
  snapshot: Snapshot,
  channel: ChannelConfig,
  sent: PlannedNotice[],
  { permanent, rejectedNotices, wait }: DeliveryResult,
): BackOff | undefined {
  // Alertmanager resolves every alert that is not repeated, so it gets no back-off.
  if (channel.style === "repeat" || !(permanent || wait)) return undefined;
  const fingerprint = channel.fingerprint();
  if (wait) return { fingerprint, until: snapshot.now + wait, count: 0 };
  const known = rejectedBy(snapshot, channel.name);
  const tried = sent.filter((one) =>
    rejectedNotices
      ? rejectedNotices.includes(one.notice) || known.has(one.notice.id)
      : isUrgent(snapshot, one.service),
  );
  const next = (lastBackOff(snapshot, channel)?.count ?? 0) + 1;
  // An extra try, made for a new notice during a wait, makes neither this wait nor the next any longer.
  const { until, count } = backOffUnderWay(snapshot, channel) ?? {
    until: snapshot.now + backOffAfter(next),
    count: next,
  };
  const bypassedBy = rejectedNotices ? "any" : "urgent";
  return { fingerprint, until, count, bypassedBy, tried: tried.map(({ notice }) => notice.id) };
}

export function endBackOffs({ state }: Transaction): void {
  for (const { backOff } of state.channels.values()) if (backOff) backOff.until = 0;
}

/** Whether nothing can be expected to reach the channel. */
export function isDead({ config, state }: Snapshot, channel: string): boolean {
  const hasRefused = (state.channels.get(channel)?.refusal?.runs ?? 0) >= RUNS_UNTIL_DEAD;
  return hasRefused || config.channels.some(({ name, unusable }) => name === channel && unusable);
}

/** The channels whose last message reached only some of their recipients or members. */
export function partlyReached({ config, state }: Snapshot): { channel: ChannelConfig; warning: string }[] {
  return config.channels.flatMap((channel) => {
    const { unreached } = state.channels.get(channel.name) ?? {};
    if (!unreached || unreached.address !== channel.address) return [];
    return { channel, warning: unreached.warning };
  });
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
