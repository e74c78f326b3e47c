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
  // What follows an incident's end is other trouble. Each run can find a job's incidents anew, under other ids.
  const ended = service.seen ? subscription.missedAt !== undefined : service.ending?.incident;
  const told = [about, status, openAlert(subscription) !== undefined, ended];
  return fingerprint(
    JSON.stringify([address ?? name, service.id, role, notice.status, items?.sort() ?? [], told, identity]),
  );
}

/** Whether the channel accepted the same within the cooldown. Alertmanager must hear it on every run all the same. */
export function isStamped({ config, now }: Snapshot, one: PlannedNotice, read: ReadStamp): boolean {
  const channel = config.channels.find(({ name }) => name === one.channel);
  if (!channel || channel.style === "repeat") return false;
  return !hasPassed(cooldownOf(policyOf(config, one.service.id)), read(stampOf(one, channel)), now);
}
