/**
 * A config file that was cut off before its channels is valid, and nothing else could say that they are gone. So an edit
 * that leaves only stdout sends one last message to each channel that it removed.
 */
import { DAY, hasPassed } from "../../time/duration.ts";
import type { ChannelConfig } from "../model/config.ts";
import type { Snapshot } from "../model/snapshot.ts";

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
  if (!former || channels.some(({ onlyPrints }) => !onlyPrints)) return [];
  return former.channels.filter(
    ({ name, onlyPrints, style }) => style === "messages" && !onlyPrints && !channels.some((one) => one.name === name),
  );
}

export function owesFarewell({ config, state, now }: Snapshot): boolean {
  return departingChannels(config).some(({ name }) =>
    state.news.some(({ to, notice }) => to.includes(name) && !hasPassed(TRIED_FOR, notice.since, now)),
  );
}
