/** From the plan to one batch a channel, and from each channel's answer back to the subscriptions. */

import { isToldAfter, isUrgent } from "../incidents/holds.ts";
import type { ChannelConfig } from "../model/config.ts";
import { logNotice } from "../model/events.ts";
import type { DeliveryResult, Notice, NoticeKind } from "../model/notice.ts";
import { type Snapshot, type Transaction, tickOf } from "../model/snapshot.ts";
import { channelState, noteAnswer, notePending, rejectedBy } from "./channels.ts";
import { reachableChannels } from "./farewell.ts";
import { noteNewsAccepted } from "./news.ts";
import { isReady, plan } from "./plan.ts";
import { isOwed, type PlannedNotice } from "./planned.ts";
import { isStamped, type ReadStamp } from "./stamps.ts";
import { applyTo, type SubscriptionEvent } from "./subscription.ts";

export interface Batch<C extends ChannelConfig = ChannelConfig> {
  channel: C;
  planned: PlannedNotice[];
}

/**
 * Plans, and returns what `run` is to send now, with each channel claimed so that no other run sends the same. What it
 * notes is saved before anything is sent, so that a crash or a dead channel loses nothing.
 */
export function claimBatches<C extends ChannelConfig>(
  tx: Transaction & { config: { channels: C[]; former?: { channels: C[] } } },
  run: string,
  timeAllowed: (channel: C) => number,
  readStamp?: ReadStamp,
  goesNow = (_one: PlannedNotice) => true,
): Batch<C>[] {
  const isRepeat = (one: PlannedNotice): boolean => !tx.canRemember && !!readStamp && isStamped(tx, one, readStamp);
  const planned = plan(tx, run, (one) => canBeNoted(tx, one) && !isRepeat(one));
  for (const one of planned) remember(tx, one);
  return reachableChannels<C>(tx.config).flatMap((channel) => {
    const pending = planned.filter((one) => one.channel === channel.name && !one.silent);
    notePending(tx, channel.name, pending, run);
    const ready = inOrder(tx, channel, pending.filter(isReady).filter(goesNow));
    if (ready.length === 0) return [];
    channelState(tx, channel.name).claim = { owner: run, token: run, deadline: tx.now + timeAllowed(channel) };
    // A trigger that replaces a page may fail after its resolve has arrived. An unusable channel is sent nothing.
    for (const one of channel.unusable ? [] : ready)
      if (one.role === "all-clear" || one.notice.replaces) note(tx, one, { type: "all-clear sent" });
    return [{ channel, planned: ready }];
  });
}

/**
 * Whether a run with probes under way sends now. Each pause is as long as the run had lasted, and at most a tick, so that
 * one outage makes only a few messages. Both times count from the start of the run.
 */
export function isTimeToSend(
  snapshot: Snapshot,
  run: string,
  { age, lastSentAt }: Record<"age" | "lastSentAt", number>,
): boolean {
  if (age - lastSentAt >= Math.min(lastSentAt, tickOf(snapshot))) return true;
  return plan(snapshot, run).some(
    (one) => isReady(one) && one.notice.kind !== "reminder" && isUrgent(snapshot, one.service),
  );
}

/** Some notices wait until the state can keep that they were sent. */
function canBeNoted({ canRemember }: Transaction, { role }: PlannedNotice): boolean {
  // Later runs would not know of the all-clear, and so would send no alert for the next failure. Each would
  // announce an acknowledgement anew.
  return (role !== "all-clear" && role !== "ack") || canRemember;
}

export function recordDelivery(
  tx: Transaction,
  { channel, planned }: Batch,
  result: DeliveryResult,
  run: string,
): void {
  const accepted = new Set(result.accepted);
  for (const one of planned) {
    if (accepted.has(one.notice)) accept(tx, one, channel);
    else if (result.rejected && !channel.unusable && one.role === "all-clear")
      note(tx, one, { type: "all-clear rejected" });
  }
  noteAnswer(tx, channel, planned, result, run);
}

function accept(tx: Transaction, planned: PlannedNotice, { name, style }: ChannelConfig): void {
  const { role, notice, about, items } = planned;
  if (about) note(tx, planned, { type: "alert accepted", notice, about: about.id, items, at: tx.now });
  else if (role === "missed" && notice.kind === "failing") note(tx, planned, { type: "missed triggered" });
  else if (role === "missed")
    note(tx, planned, { type: "missed settled", incident: notice.incident, acceptedAt: tx.now });
  else if (role === "all-clear") note(tx, planned, { type: "all-clear accepted" });
  else if (role === "ack") note(tx, planned, { type: "ack accepted", serial: items?.[0] });
  else noteNewsAccepted(tx, notice, name);
  // What a channel hears on every run is not worth a line each time.
  if (style !== "repeat" || notice.kind !== "reminder") logNotice(tx, notice, name);
}

function remember(tx: Transaction, planned: PlannedNotice): void {
  const { role, notice, about, silent, wait, channel } = planned;
  if (silent && role === "missed") note(tx, planned, { type: "missed settled", incident: notice.incident });
  else if (silent) note(tx, planned, { type: "all-clear skipped" });
  else if (about && shouldHear(tx, planned)) {
    const isPager = tx.config.channels.some(({ name, style }) => name === channel && style !== "messages");
    const needsTrigger = (isPager && wait?.reason === "quiet hours") || undefined;
    note(tx, planned, { type: "owed", incident: about, needsTrigger });
  }
}

/** The plan may be from an earlier transaction, so its service is looked up again. */
function note({ state }: Transaction, { service: { id }, channel }: PlannedNotice, event: SubscriptionEvent): void {
  const service = state.services.get(id);
  if (service) applyTo(service, channel, event);
}

/** Whether this incident, should it end unheard, is to reach the channel as `missed`. */
function shouldHear(snapshot: Snapshot, planned: PlannedNotice): boolean {
  const { config, state } = snapshot;
  const { wait, channel } = planned;
  if (!wait || isOwed(planned) || wait.reason === "other hosts") return true;
  if (wait.reason === "fresh probe" || wait.reason === "escalation" || wait.reason === "ack") return false;
  if (wait.reason === "cooldown") return Boolean(state.channels.get(channel)?.refusal);
  return config.channels.some((one) => one.name === channel && isToldAfter(snapshot, wait, one));
}

/** The most important notices go first, since a batch may be sent in parts and the later parts may have to wait. */
function inOrder(snapshot: Snapshot, { name, style }: ChannelConfig, ready: PlannedNotice[]): PlannedNotice[] {
  const rejectedNotices = rejectedBy(snapshot, name);
  const keyOf = ({ notice }: PlannedNotice): string => (notice.alias ?? notice).name;
  const triggered = new Set(style === "messages" ? [] : ready.filter(({ about }) => about).map(keyOf));
  const rank = (one: PlannedNotice): number => {
    // After the trigger of a service that has taken over its name, a resolve would close that page.
    if (!one.about && triggered.has(keyOf(one))) return 0;
    if (rejectedNotices.has(one.notice.id)) return 3;
    return one.notice.kind === "failing" && isUrgent(snapshot, one.service) ? 1 : 2;
  };
  return ready.sort((a, b) => rank(a) - rank(b) || byUrgency(a, b));
}

const URGENCY: NoticeKind[] = ["failing", "flapping", "news", "missed", "recovered", "reminder", "acknowledged"];

function byUrgency({ notice: a }: PlannedNotice, { notice: b }: PlannedNotice): number {
  const weight = ({ status, holding }: Notice): number => (holding ? 2 : 0) + (status === "failed" ? 1 : 0);
  return URGENCY.indexOf(a.kind) - URGENCY.indexOf(b.kind) || weight(b) - weight(a);
}
