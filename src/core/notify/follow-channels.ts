/** Follows an edit of the config: channels that were renamed or removed, and a new host or labels. */

import { DAY, hasPassed } from "../../time/duration.ts";
import { type AlertRouting, type ChannelConfig, isOurs } from "../model/config.ts";
import type { Service } from "../model/service.ts";
import type { Snapshot, Transaction } from "../model/snapshot.ts";
import type { KnownRouting } from "../model/state.ts";
import { queueOwnNews } from "./news.ts";
import { apply, openAlert } from "./subscription.ts";

/** How long the last message to a removed channel is tried. It may have been removed because it no longer works. */
const FAREWELL_TRIED_FOR = 7 * DAY;

/** Call it before the services are renamed: it needs the names that they had before the edit. */
export function followChannels(tx: Transaction): void {
  const { config, state } = tx;
  if (config.suspended) return;
  const stored = state.outlets?.find(({ path }) => path === config.path);
  const before = stored ?? describe(config.path, config.former ?? config);
  const present = describe(config.path, config, before);
  const services = [...state.services.values()].filter((service) => isOurs(config, service));
  followRenames(tx, services, findRenames(before, present));
  const pagers = config.channels.filter(({ style }) => style !== "messages");
  if (pagers.length > 0) for (const service of services) keepAliases(service, pagers, before);
  queueFarewell(tx, before);
  state.outlets = [...(state.outlets ?? []).filter((known) => known !== stored), present];
}

/** Whether a channel that the config has lost is yet to hear of that. */
export function owesFarewell({ config, state, now }: Snapshot): boolean {
  return (config.lostChannels ?? []).some(({ name }) =>
    state.news.some(({ to, notice }) => to.includes(name) && !hasPassed(FAREWELL_TRIED_FOR, notice.since, now)),
  );
}

/** A channel whose variable is not set keeps the address that it had. */
function describe(path: string, { host, labels, channels }: AlertRouting, before?: KnownRouting): KnownRouting {
  const addressOf = (name: string): string | undefined => before?.channels.find((one) => one.name === name)?.address;
  return {
    path,
    host,
    labels,
    channels: channels.map(({ name, address = addressOf(name) }) => ({ name, address })),
  };
}

/** From old names to new. */
function findRenames(before: KnownRouting, present: KnownRouting): Map<string, string> {
  const onlyIn = (one: KnownRouting, other: KnownRouting): KnownRouting["channels"] =>
    one.channels.filter((a) => a.address && !other.channels.some((b) => a.name === b.name && a.address === b.address));
  const added = new Set(onlyIn(present, before));
  const renames = new Map<string, string>();
  for (const { name, address } of onlyIn(before, present)) {
    const heir = [...added].find((channel) => channel.address === address);
    if (heir && added.delete(heir)) renames.set(name, heir.name);
  }
  return renames;
}

function followRenames({ state }: Transaction, services: Service[], renames: Map<string, string>): void {
  if (renames.size === 0) return;
  const renamed = (name: string): string => renames.get(name) ?? name;
  const taken = new Set(renames.values());
  const survives = (name: string): boolean => renames.has(name) || !taken.has(name);
  for (const service of services) {
    service.subscriptions = service.subscriptions
      .filter(({ channel }) => survives(channel))
      .map((subscription) => ({ ...subscription, channel: renamed(subscription.channel) }));
    for (const news of state.news) if (news.service === service.id) news.to = news.to.filter(survives).map(renamed);
  }
}

/**
 * PagerDuty and Alertmanager know an incident by the host, name and labels of its first alert, until it is resolved.
 */
function keepAliases(service: Service, pagers: ChannelConfig[], { host, labels }: KnownRouting): void {
  service.subscriptions = service.subscriptions.map((subscription) => {
    if (!pagers.some(({ name }) => name === subscription.channel)) return subscription;
    const name = openAlert(subscription)?.name ?? service.name;
    return apply(subscription, { type: "config read", alias: { host, name, labels } });
  });
}

function queueFarewell(tx: Transaction, before: KnownRouting): void {
  const { path, lostChannels = [] } = tx.config;
  const to = lostChannels.map(({ name }) => name).filter((name) => before.channels.some((one) => one.name === name));
  const message = `${path} has no channel left, so alerts now go only to stdout. This is the last message here`;
  if (to.length > 0) tx.journal.notices.push({ at: tx.now, notice: queueOwnNews(tx, message, to).notice });
}
