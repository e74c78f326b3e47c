/** Mutes: how they are set and lifted, and when one is in force. */

import { CLOCK_TOLERANCE } from "../../time/duration.ts";
import type { Mute, Service } from "../model/service.ts";
import type { Snapshot, Transaction } from "../model/snapshot.ts";

/** Of the service's own mute, that on its host and that of all, the one that lasts longest. */
export function muteOn({ state, now }: Snapshot, { mute, remote }: Pick<Service, "mute" | "remote">): Mute | undefined {
  const inForce = [mute, remote?.mute, state.muteAll].filter(
    (mute): mute is Mute => mute !== undefined && isInForce(mute, now),
  );
  return inForce.sort((a, b) => b.until - a.until)[0];
}

/** A mute outlasts a step back of the clock, unless that would more than double it. */
function isInForce({ since, until }: Mute, now: number): boolean {
  return until > Math.max(since, now) && since - now <= Math.max(CLOCK_TOLERANCE, until - since);
}

/** With no service, it mutes all. */
export function addMute({ state }: Transaction, services: Service[], mute: Mute): void {
  for (const service of services) service.mute = mute;
  if (services.length === 0) state.muteAll = mute;
}

/** With no id, it lifts every mute. With some, a mute of all stays. */
export function liftMutes({ state, now }: Transaction, ids: string[]): void {
  // An empty mute keeps the time of its end, since an alert that it held needs a result from after that.
  const lifted = (mute?: Mute): Mute | undefined => (mute && mute.until > now ? { since: now, until: now } : mute);
  for (const service of state.services.values()) {
    if (ids.length === 0 || ids.includes(service.id)) service.mute = lifted(service.mute);
  }
  if (ids.length === 0) state.muteAll = lifted(state.muteAll);
}
