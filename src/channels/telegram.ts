import { renderMessage } from "../output/message.ts";
import { flag, number, oneOrMore, optional, text, textOrNumber, url } from "../schema/fields.ts";
import { trustKeys } from "../schema/trust.ts";
import { isTable, type Table } from "../text/json.ts";
import { SECOND } from "../time/duration.ts";
import { buttonsKey, DEFAULT_BUTTONS } from "./buttons.ts";
import { defineChannel } from "./channel-type.ts";
import { ask, endpoint } from "./post.ts";

const MOST_CHARACTERS = 4096;
const MOST_UPDATES = 100;

const tableIn = (value: unknown): Table => (isTable(value) ? value : {});

export const telegram = defineChannel({
  type: "telegram",
  audience: "personal",
  summary: "A Telegram chat, through a bot",
  keys: {
    token: text("The bot's token, from @BotFather."),
    chat_id: textOrNumber("The chat's number, or a public channel's @name."),
    thread_id: optional(number("The topic, in a group that has topics.", { min: 1, max: 2 ** 31, whole: true })),
    api_url: optional(url("A Bot API server of your own."), "https://api.telegram.org"),
    replies: optional(flag("Whether a reply to an alert acts on it. No other host or program may read from the bot.")),
    allowed_users: optional(oneOrMore(textOrNumber("Whose replies count: a user's number, or an @name."))),
    buttons: buttonsKey('The replies that an alert suggests. "fix" works only if it is among them.'),
    ...trustKeys,
  },

  conflict({ replies, allowed_users, buttons }) {
    if (replies) return allowed_users ? undefined : { key: "replies", message: '"replies" needs "allowed_users"' };
    return buttons && replies === undefined
      ? { key: "buttons", message: '"buttons" needs "replies = true"' }
      : undefined;
  },

  replies: {
    source: ({ replies, api_url, token }) => replies && [api_url, token],
    buttons: ({ buttons = DEFAULT_BUTTONS }) => buttons,
    // An offset deletes the updates before it, so the cursor is saved only with what they did.
    async poll({ api_url, token }, { cursor }, context) {
      const { json } = await ask(
        {
          url: endpoint(api_url, `bot${token}/getUpdates`),
          body: { offset: cursor && Number(cursor), timeout: 0, allowed_updates: ["message"] },
          accepted: ({ json }) => json.ok === true && Array.isArray(json.result),
        },
        context,
      );
      const items = [json.result].flat().filter(isTable);
      const last = items.at(-1)?.update_id;
      return {
        items,
        cursor: typeof last === "number" ? `${last + 1}` : undefined,
        isPartial: items.length === MOST_UPDATES,
      };
    },
    read({ chat_id, token, allowed_users = [] }, update) {
      const { chat, from, text, date, reply_to_message: alert } = tableIn(update.message);
      if (typeof text !== "string" || !isTable(alert) || !isTable(from)) return undefined;
      if (!isNamed(tableIn(chat), chat_id) || !allowed_users.some((user) => isNamed(from, user))) return undefined;
      const by = [from.username, from.first_name].find((name) => typeof name === "string");
      const receipt = receiptOf(token, chat_id, alert);
      return { kind: "words", words: text, receipt, by, at: Number(date) * SECOND };
    },
  },

  async send({ token, chat_id, thread_id, api_url }, message, attempt) {
    const labels = message.buttons?.(message.notices).map(({ label }) => label) ?? [];
    const hint = labels.length > 0 ? `\n\nReply with: ${labels.join(", ")}` : "";
    const text = renderMessage(message, { fits: (text) => text.length + hint.length <= MOST_CHARACTERS }) + hint;
    const { json } = await ask(
      {
        url: endpoint(api_url, `bot${token}/sendMessage`),
        body: {
          chat_id,
          message_thread_id: thread_id,
          text,
          // Even in plain text Telegram makes @names and /commands live, but not inside a code block.
          entities: [{ type: "pre", offset: 0, length: text.length }],
          link_preview_options: { is_disabled: true },
        },
        accepted: ({ json }) => json.ok === true,
        secondsToWait: ({ parameters }) => (isTable(parameters) ? parameters.retry_after : undefined),
      },
      attempt,
    );
    if (message.buttons) attempt.receipt(receiptOf(token, chat_id, tableIn(json.result)));
  },
});

/** A user or a chat, by its number or its @name. A name of digits cannot pass for a number. */
function isNamed({ id, username }: Table, wanted: string): boolean {
  if (/^-?\d+$/.test(wanted)) return `${id}` === wanted;
  return typeof username === "string" && username.toLowerCase() === wanted.replace(/^@/, "").toLowerCase();
}

/** Each chat of each bot numbers its own messages. The token's first part is the bot's public id. */
function receiptOf(token: string, chat: string, { message_id }: Table): string {
  return `${Number.parseInt(token, 10)}/${chat}/${message_id}`;
}
