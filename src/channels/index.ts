import { alertmanager } from "./alertmanager.ts";
import type { ChannelType } from "./channel-type.ts";
import { command } from "./command.ts";
import { consoleChannel } from "./console.ts";
import { discord } from "./discord.ts";
import { email } from "./email.ts";
import { ntfy } from "./ntfy.ts";
import { pagerduty } from "./pagerduty.ts";
import { slack } from "./slack.ts";
import { talk } from "./talk.ts";
import { telegram } from "./telegram.ts";
import { webhook } from "./webhook.ts";

/** For a config that has no channel. */
export const DEFAULT_CHANNEL = "console";

export const CHANNEL_TYPES: readonly ChannelType[] = [
  consoleChannel,
  webhook,
  ntfy,
  email,
  talk,
  slack,
  discord,
  telegram,
  command,
  pagerduty,
  alertmanager,
];
