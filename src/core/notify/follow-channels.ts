/** Follows an edit of the config: channels that were renamed or removed, and a new host or labels. */

import { logDuty } from "../incidents/rota.ts";
import { type AlertRouting, type ChannelConfig, isOurs } from "../model/config.ts";
import { logNotice } from "../model/events.ts";
import type { Service } from "../model/service.ts";
import type { Transaction } from "../model/snapshot.ts";
import type { KnownRouting } from "../model/state.ts";
import { departingChannels } from "./farewell.ts";
import { queueOwnNews } from "./news.ts";
import { apply, openAlert } from "./subscription.ts";

/** Call it before the services are renamed: it needs the names that they had before the edit. */
export function followChannels(tx: Transaction): void {
  const { config, state } = tx;
  if (config.suspended) return;
  const stored = state.routing?.find(({ path }) => path === config.path);
  const before = stored ?? describe(config.path, config.former ?? config);
  const present = describe(config.path, config, before);
  const services = [...state.services.values()].filter((service) => isOurs(config, service));
  const renames = findRenames(before, present, config.channels);
  followRenames(tx, services, renames);
  followBackOffs(tx, renames.size > 0 ? before : undefined);
  const pagers = config.channels.filter(({ style }) => style !== "messages");
  if (pagers.length > 0) for (const service of services) keepAliases(service, pagers, before);
  queueFarewell(tx, before);
  state.routing = [...(state.routing ?? []).filter((known) => known !== stored), present];
  logDuty(tx);
}

/** A channel whose variable is not set keeps the address that it had. */
function describe(path: string, { host, labels, channels }: AlertRouting, before?: KnownRouting): KnownRouting {
  const addressOf = (name: string): string | undefined => before?.channels.find((one) => one.name === name)?.address;
  return {
    path,
    host,
    labels,
    duty: before?.duty,
    channels: channels.map(({ name, address = addressOf(name) }) => ({ name, address })),
  };
}

/** From old names to new. */
function findRenames(before: KnownRouting, present: KnownRouting, channels: ChannelConfig[]): Map<string, string> {
  const onlyIn = (one: KnownRouting, other: KnownRouting): KnownRouting["channels"] =>
    one.channels.filter((a) => a.address && !other.channels.some((b) => a.name === b.name && a.address === b.address));
  const added = new Set(onlyIn(present, before));
  const renames = new Map<string, string>();
  for (const { name, address } of onlyIn(before, present)) {
    const heir = [...added].find((channel) => channel.address === address);
    if (heir && added.delete(heir)) renames.set(name, heir.name);
  }
  // One that never had an address was sent nothing, so any new channel for people can take what it is owed.
  const isIn = ({ channels }: KnownRouting, name: string): boolean => channels.some((one) => one.name === name);
  const taken = new Set(renames.values());
  const heirs = channels.filter(({ name, style }) => style === "messages" && !isIn(before, name) && !taken.has(name));
  for (const { name, address } of before.channels) {
    const heir = address || isIn(present, name) ? undefined : heirs.shift();
    if (heir) renames.set(name, heir.name);
  }
  return renames;
}

/** An edit ends the back-offs, but a new name mends nothing. */
function followBackOffs({ config, state }: Transaction, beforeRename?: KnownRouting): void {
  for (const channel of config.channels) {
    const own = state.channels.get(channel.name);
    if (!own?.backOff) continue;
    if (beforeRename?.channels.some(({ address }) => address === channel.address))
      own.backOff.fingerprint = channel.fingerprint();
    else if (own.backOff.fingerprint !== channel.fingerprint()) own.backOff = undefined;
  }
}

function followRenames({ state }: Transaction, services: Service[], renames: Map<string, string>): void {
  if (renames.size === 0) return;
  const renamed = (name: string): string => renames.get(name) ?? name;
  if (state.swap) state.swap.channel = renamed(state.swap.channel);
  const taken = new Set(renames.values());
  const survives = (name: string): boolean => renames.has(name) || !taken.has(name);
  const followed = (names: readonly string[]): string[] => names.filter(survives).map(renamed);
  const before = new Map(state.channels);
  for (const name of [...renames.keys(), ...taken]) state.channels.delete(name);
  for (const [name, heir] of renames) {
    // A run that is sending to it will release its claim under the old name.
    const { claim: _, ...rest } = before.get(name) ?? {};
    state.channels.set(heir, rest);
  }
  for (const service of services) {
    service.subscriptions = service.subscriptions
      .filter(({ channel }) => survives(channel))
      .map((subscription) => ({ ...subscription, channel: renamed(subscription.channel) }));
    for (const news of state.news) if (news.service === service.id) news.to = followed(news.to);
    const trigger = service.check?.trigger;
    if (trigger?.heldFor) trigger.heldFor = followed(trigger.heldFor);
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
  const { path } = tx.config;
  const to = departingChannels(tx.config)
    .filter(({ name, style }) => style === "messages" && before.channels.some((one) => one.name === name))
    .map(({ name }) => name);
  const message = `${path} has no channel left, so alerts now go only to stdout. This is the last message here`;
  if (to.length > 0) logNotice(tx, queueOwnNews(tx, message, to).notice);
}
