import { renderMessage } from "../output/message.ts";
import { url } from "../schema/fields.ts";
import { trustKeys } from "../schema/trust.ts";
import { defineChannel } from "./channel-type.ts";
import { escapeMarkdown } from "./inert.ts";
import { post } from "./post.ts";

const MOST_CHARACTERS = 2000;
const SUPPRESS_EMBEDS = 4;

export const discord = defineChannel({
  type: "discord",
  audience: "shared",
  summary: "A Discord channel, through a webhook",
  keys: { url: url("The webhook's URL. Add ?thread_id=… for a thread."), ...trustKeys },

  async send({ url }, message, attempt) {
    const content = renderMessage(message, { escape: escapeMarkdown, fits: (text) => text.length <= MOST_CHARACTERS });
    const address = new URL(url);
    // Without it Discord answers before it saves the message, and a message that is then lost raises no error.
    address.searchParams.set("wait", "true");
    await post(
      {
        url: address.href,
        // Discord's firewall may block a client that does not name itself in this form.
        headers: { "user-agent": "DiscordBot (heartbeat, 1)" },
        body: { content, allowed_mentions: { parse: [] }, flags: SUPPRESS_EMBEDS },
        accepted: ({ status, json }) => "id" in json || status === 204,
        secondsToWait: (json) => json.retry_after,
      },
      attempt,
    );
  },
});
