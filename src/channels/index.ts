import type { ChannelType } from "./channel-type.ts";
import { consoleChannel } from "./console.ts";
import { webhook } from "./webhook.ts";

export const CHANNEL_TYPES: readonly ChannelType[] = [
  // One type a line.
  consoleChannel,
  webhook,
];
