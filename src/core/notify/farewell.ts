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
  return [...config.channels, ...departingChannels(config)];
}

export function departingChannels<C extends ChannelConfig>({ channels, former }: Routed<C>): C[] {
  return (former?.channels ?? []).filter(({ name, style, onlyPrints }) => {
    if (channels.some((one) => one.name === name)) return false;
    // While any pager remains, it may have the same key, and a resolve could close its page.
    if (style === "pager") return !channels.some((one) => one.style === "pager");
    return style === "messages" && !onlyPrints && channels.every((one) => one.onlyPrints);
  });
}

export function owesFarewell({ config, state, now }: Snapshot): boolean {
  const isRecent = (at?: number): boolean => !hasPassed(TRIED_FOR, at, now);
  return departingChannels(config).some(({ name, style }) =>
    style === "pager"
      ? [...state.services.values()].some((service) => isRecent(openAlert(subscriptionOf(service, name))?.at))
      : state.news.some(({ to, notice }) => to.includes(name) && isRecent(notice.since)),
  );
}
