/**
 * A config file that was cut off before its channels is valid, and nothing else could say that they are gone. So an edit
 * that leaves only stdout sends one last message to each channel that it removed. An edit that removes the last pager
 * resolves its pages.
 */
import { DAY, hasPassed } from "../../time/duration.ts";
import type { ChannelConfig } from "../model/config.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { openAlert, subscriptionOf } from "./subscription.ts";

/** The channel may have been removed because it no longer works. */
const TRIED_FOR = 7 * DAY;

interface Routed<C> {
  channels: C[];
  former?: { channels: C[] };
}

/** The channels of the config, and those that are due their last message. */
export function reachableChannels<C extends ChannelConfig>(config: Routed<C>): C[] {
  return [...config.channels, ...departingChannels(config), ...departingPagers(config)];
}

/** While any pager remains, it may have the same key, and a resolve could close its page. */
function departingPagers<C extends ChannelConfig>({ channels, former }: Routed<C>): C[] {
  if (!former || channels.some(({ style }) => style === "pager")) return [];
  return former.channels.filter(({ name, style }) => style === "pager" && !channels.some((one) => one.name === name));
}

export function departingChannels<C extends ChannelConfig>({ channels, former }: Routed<C>): C[] {
  if (!former || channels.some(({ onlyPrints }) => !onlyPrints)) return [];
  return former.channels.filter(
    ({ name, onlyPrints, style }) => style === "messages" && !onlyPrints && !channels.some((one) => one.name === name),
  );
}

export function owesFarewell({ config, state, now }: Snapshot): boolean {
  const hasOpenPage = ({ name }: ChannelConfig): boolean =>
    [...state.services.values()].some(
      (service) => !hasPassed(TRIED_FOR, openAlert(subscriptionOf(service, name))?.at, now),
    );
  return (
    departingPagers(config).some(hasOpenPage) ||
    departingChannels(config).some(({ name }) =>
      state.news.some(({ to, notice }) => to.includes(name) && !hasPassed(TRIED_FOR, notice.since, now)),
    )
  );
}
