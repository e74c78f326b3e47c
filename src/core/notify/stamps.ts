/**
 * Where no state can be saved, every run finds the same notices to send. A stamp needs no free space, and says only
 * when one of them was last accepted.
 */

import { fingerprint } from "../../text/text.ts";
import { hasPassed } from "../../time/duration.ts";
import { type ChannelConfig, cooldownOf, policyOf } from "../model/config.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { PlannedNotice } from "./planned.ts";
import { openAlert, subscriptionOf } from "./subscription.ts";

/** When the stamp of this name was set, if it was. */
export type ReadStamp = (name: string) => number | undefined;

/** The same from run to run while the trouble is, and while the channel is told nothing that a state records. */
export function stampOf({ service, role, notice, identity }: PlannedNotice, { name, address }: ChannelConfig): string {
  const subscription = subscriptionOf(service, name);
  const items = service.items?.flatMap(({ key, status, goneAt }) => (goneAt === undefined ? key + status : []));
  // It holds no time of an alert, which each run moves anew after a step of the clock.
  const { about, status } = subscription.lastAlert ?? {};
  const told = [about, status, openAlert(subscription) !== undefined];
  return fingerprint(
    JSON.stringify([address ?? name, service.id, role, notice.status, items?.sort() ?? [], told, identity]),
  );
}

/** Whether the channel accepted the same within the cooldown. Alertmanager must hear it on every run all the same. */
export function isStamped({ config, state, now }: Snapshot, one: PlannedNotice, read: ReadStamp): boolean {
  const channel = config.channels.find(({ name }) => name === one.channel);
  if (!channel || channel.style === "repeat") return false;
  const at = read(stampOf(one, channel)) ?? -Infinity;
  // A state that was saved since knows better what the channel has heard.
  return at >= (state.previousRun ?? 0) && !hasPassed(cooldownOf(policyOf(config, one.service.id)), at, now);
}
