import { renderMessage } from "../output/message.ts";
import { url } from "../schema/fields.ts";
import { trustKeys } from "../schema/trust.ts";
import { defineChannel } from "./channel-type.ts";
import { post } from "./post.ts";

const MOST_CHARACTERS = 4000;

export const slack = defineChannel({
  type: "slack",
  audience: "shared",
  summary: "A Slack channel, through an incoming webhook",
  keys: { url: url("The incoming webhook's URL."), ...trustKeys },

  async send({ url }, message, attempt) {
    const text = renderMessage(message, { escape: escapeControls, fits: (text) => text.length <= MOST_CHARACTERS });
    const body = { text, mrkdwn: false, unfurl_links: false, unfurl_media: false };
    await post({ url, body, accepted: (answer) => answer.text === "ok" || answer.json.ok === true }, attempt);
  },
});

/** Disarms `<!channel>`, `<@U123>` and disguised links. */
function escapeControls(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
