import { renderMessage } from "../output/message.ts";
import { optional, text, textOrNumber, url } from "../schema/fields.ts";
import { trustKeys } from "../schema/trust.ts";
import { basicAuth } from "../system/http.ts";
import { defineChannel } from "./channel-type.ts";
import { breakMentions, fenceMarkdown } from "./inert.ts";
import { endpoint, post } from "./post.ts";

const API = "ocs/v2.php/apps/spreed/api/v1";
const MOST_CODE_POINTS = 32_000;

const EXAMPLE = `
  [[channels]]
  type = "talk"
  url = "https://cloud.example.org"
  user = "heartbeat"
  password = "\${TALK_APP_PASSWORD}"`;

export const talk = defineChannel({
  type: "talk",
  audience: "shared",
  summary: "A Nextcloud Talk conversation, as a user or as a bot",
  keys: {
    url: url("The Nextcloud server."),
    room: optional(textOrNumber("The token that ends the conversation's link. Default: conversation_token.")),
    user: optional(text("The account that posts. Talk never notifies the author, so it should not be your own.")),
    password: optional(text("That account's app password.")),
    secret: optional(text("A bot's secret, in place of user and password.")),
    ...trustKeys,
  },

  conflict({ room, user, password, secret }, { conversationToken }) {
    if (!(room ?? conversationToken))
      return { key: "room", message: 'it needs "room", or "conversation_token" in [settings]' };
    if (secret && (user || password))
      return { key: "secret", message: 'give "user" and "password" or a bot\'s "secret", not both' };
    if (secret || (user && password)) return undefined;
    return { key: user ? "password" : "user", message: 'it needs "user" and "password", or a bot\'s "secret"' };
  },

  warningsIfUnused({ conversationToken }) {
    if (conversationToken === undefined) return [];
    return [`conversation_token is set, but there is no talk channel to use it. Add:${EXAMPLE}`];
  },

  async send({ url, room, user = "", password = "", secret }, message, attempt) {
    const token = encodeURIComponent(room ?? attempt.settings.conversationToken ?? "");
    const text = renderMessage(message, {
      // Talk finds mentions inside a code block too.
      escape: (text) => fenceMarkdown(breakMentions(text)),
      fits: (text) => [...text].length <= MOST_CODE_POINTS,
    });
    const identity = secret ? await botSignature(text, secret) : { authorization: basicAuth(user, password) };
    await post(
      {
        url: endpoint(url, secret ? `${API}/bot/${token}/message` : `${API}/chat/${token}`),
        headers: { "ocs-apirequest": "true", accept: "application/json", ...identity },
        body: { message: text },
        accepted: ({ status }) => status === 201,
        needsNoBody: true,
      },
      attempt,
    );
  },
});

/** Talk's manual reads as if the request's body were signed, but the server checks the message's text. */
async function botSignature(text: string, secret: string): Promise<Record<string, string>> {
  const { createHmac, randomBytes } = await import("node:crypto");
  const random = randomBytes(32).toString("hex");
  return {
    "x-nextcloud-talk-bot-random": random,
    "x-nextcloud-talk-bot-signature": createHmac("sha256", secret).update(random).update(text).digest("hex"),
  };
}
