/** Who is on duty. escalation.ts turns that into each channel's `after`. */

import { fromWall, toWall } from "../../time/zone.ts";
import type { Rota } from "../model/config.ts";
import { logEvent } from "../model/events.ts";
import type { Snapshot, Transaction } from "../model/snapshot.ts";

export interface Duty {
  channel: string;
  since: number;
  until: number;
  isSwap: boolean;
}

export function dutyAt({ config, state, now }: Snapshot, rota: Rota, at = now): Duty {
  const { channels, every, from } = rota;
  const swap = state.swap && channels.includes(state.swap.channel) ? state.swap : undefined;
  // Its start is not asked for, so that it holds through a step back of the clock.
  if (swap && at < swap.until && swap.since < swap.until)
    return { channel: swap.channel, since: Math.min(swap.since, at), until: swap.until, isSwap: true };
  const startOf = (turn: number): number => fromWall(from + turn * every, config.zone);
  let turn = Math.floor((toWall(at, config.zone) - from) / every);
  // The wall clock skips an hour, or shows one twice.
  while (startOf(turn) > at) turn--;
  while (startOf(turn + 1) <= at) turn++;
  const since = Math.max(startOf(turn), swap && swap.until <= at ? swap.until : -Infinity);
  return { channel: channels.at(turn % channels.length) as string, since, until: startOf(turn + 1), isSwap: false };
}

/** The present duty and those after it. */
export function nextDuties(snapshot: Snapshot, rota: Rota, count: number): Duty[] {
  const duties: Duty[] = [];
  while (duties.length < count) duties.push(dutyAt(snapshot, rota, duties.at(-1)?.until));
  return duties;
}

/** The channels that are alerted before this one, in order. None for the one on duty, or one that is on no rota. */
export function aheadOf(snapshot: Snapshot, channel: string): string[] {
  const { rota } = snapshot.config;
  if (!rota?.channels.includes(channel)) return [];
  const first = rota.channels.indexOf(dutyAt(snapshot, rota).channel);
  const line = [...rota.channels.slice(first), ...rota.channels.slice(0, first)];
  return line.slice(0, line.indexOf(channel));
}

/** Since when the channel has been on duty, if it is. */
export function onDutySince(snapshot: Snapshot, channel: string): number | undefined {
  const { rota } = snapshot.config;
  const duty = rota?.channels.includes(channel) ? dutyAt(snapshot, rota) : undefined;
  return duty?.channel === channel ? duty.since : undefined;
}

/** Puts the channel on duty from now on, in place of any earlier swap. */
export function swapDuty(tx: Transaction, channel: string, until: number, planned?: boolean): void {
  tx.state.swap = { channel, since: tx.now, until, planned };
  logDuty(tx);
}

/** Returns whether there was one. Its end is kept, since that is a handover. */
export function endSwap(tx: Transaction): boolean {
  const { swap } = tx.state;
  if (!swap || swap.until <= tx.now) return false;
  tx.state.swap = { channel: swap.channel, since: tx.now, until: tx.now };
  logDuty(tx);
  return true;
}

/** Logs the present duty, unless the log has it. */
export function logDuty(tx: Transaction): void {
  const { config, state, now } = tx;
  const known = config.rota && state.routing?.find(({ path }) => path === config.path);
  if (!config.rota || !known) return;
  const { channel, until, isSwap } = dutyAt(tx, config.rota);
  if (known.duty !== `${channel} ${until}`) logEvent(tx, { kind: "oncall", at: now, channel, until, swap: isSwap });
  known.duty = `${channel} ${until}`;
}
