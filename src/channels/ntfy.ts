import * as v from "valibot";
import { type Message, messageStatus, renderMessage, renderTitle } from "../output/message.ts";
import { described, number, optional, text, url } from "../schema/fields.ts";
import { trustKeys } from "../schema/trust.ts";
import { isTable, parseJson, type Table } from "../text/json.ts";
import { SECOND } from "../time/duration.ts";
import { buttonsKey, DEFAULT_BUTTONS } from "./buttons.ts";
import { defineChannel } from "./channel-type.ts";
import { breakEncodedWords } from "./inert.ts";
import { ask, endpoint, post } from "./post.ts";

/** One byte more, and ntfy turns the message into a file attachment. */
const MOST_MESSAGE_BYTES = 4095;
/** JSON's escapes count towards this one. */
const MOST_REQUEST_BYTES = 8191;
const DAILY_QUOTA_REACHED = 42_908;
/** With one more, ntfy refuses the whole message. */
const MOST_BUTTONS = 3;
const TOPIC = /^[\w-]{1,64}$/;
const TOPIC_RULE = 'a topic must be at most 64 of A-Z, a-z, 0-9, "-" and "_"';

const level = optional(number("From 1 to 5.", { min: 1, max: 5, whole: true }));
const Priorities = v.strictObject(
  { urgent: level, failed: level, degraded: level, recovered: level, news: level },
  "must be a table of urgent, failed, degraded, recovered and news, such as { degraded = 2 }",
);
type Priorities = v.InferOutput<typeof Priorities>;

export const ntfy = defineChannel({
  type: "ntfy",
  audience: "personal",
  summary: "A push notification, through ntfy.sh or your own ntfy server",
  keys: {
    url: optional(url("The server, or the topic's own URL."), "https://ntfy.sh"),
    topic: optional(text("The topic. On a public server anyone who guesses it can read it.")),
    token: optional(text("An access token, if the topic is protected.")),
    reply_topic: optional(text("A second topic, to which the buttons on an alert post. It turns them on.")),
    buttons: buttonsKey('Up to three. Default: "ack", "mute 1h" and "recheck". "fix" runs on_fail.'),
    priority: optional(
      described(Priorities, "ntfy's priority for each kind. Default: urgent 5, failed 4, the rest 3."),
    ),
    click: optional(url("The page that a tap on the notification opens.")),
    ...trustKeys,
  },

  conflict(keys) {
    const { topic } = locate(keys);
    if (topic === "") return { key: "topic", message: 'it needs "topic"' };
    if (!TOPIC.test(topic)) return { key: "topic", message: TOPIC_RULE };
    const { reply_topic, buttons = [] } = keys;
    if (reply_topic === undefined)
      return buttons.length > 0 ? { key: "buttons", message: '"buttons" needs "reply_topic"' } : undefined;
    if (!TOPIC.test(reply_topic)) return { key: "reply_topic", message: TOPIC_RULE };
    if (reply_topic === topic) return { key: "reply_topic", message: '"reply_topic" must differ from "topic"' };
    return buttons.length > MOST_BUTTONS ? { key: "buttons", message: "ntfy shows at most three buttons" } : undefined;
  },

  replies: {
    source: (keys) =>
      keys.reply_topic && keys.buttons?.length !== 0 && [locate(keys).server, keys.reply_topic, keys.token],
    buttons: ({ buttons = DEFAULT_BUTTONS }) => buttons,
    async poll(keys, { cursor = "all" }, context) {
      const url = new URL(endpoint(locate(keys).server, `${keys.reply_topic}/json`));
      url.searchParams.set("poll", "1");
      url.searchParams.set("since", cursor);
      const accepted = ({ text }: { text: string }): boolean => text === "" || /^\{.*"event":/.test(text);
      const { text } = await ask({ url: url.href, headers: login(keys), accepted }, context);
      const lines = text.split("\n").map((line) => parseJson(line));
      const items = lines.filter(isTable).filter(({ event }) => event === "message");
      const id = items.at(-1)?.id;
      return { items, cursor: typeof id === "string" ? id : undefined };
    },
    read: (_keys, { message, time }) => ({ kind: "button", body: `${message}`, at: Number(time) * SECOND }),
  },

  dailyQuota: ({ url }) => (new URL(url).hostname === "ntfy.sh" ? 250 : undefined),

  async send(keys, message, attempt) {
    const { server, topic } = locate(keys);
    // Every reader of the topic sees a button whole, so its address has no login and no query.
    const { origin, pathname } = new URL(server);
    const url = `${origin}${pathname}${keys.reply_topic}`;
    const actions = message.buttons?.(message.notices).map((button) => ({ action: "http", url, ...button }));
    const head = {
      topic,
      title: breakEncodedWords(renderTitle(message)),
      ...urgency(message, keys.priority),
      click: keys.click,
      actions: actions?.length ? actions : undefined,
    };
    const request = (text: string): string => JSON.stringify({ ...head, message: text });
    const fits = (text: string): boolean =>
      Buffer.byteLength(text) <= MOST_MESSAGE_BYTES && Buffer.byteLength(request(text)) <= MOST_REQUEST_BYTES;
    await post(
      {
        url: server,
        headers: login(keys),
        body: request(renderMessage(message, { fits })),
        accepted: ({ json }) => json.topic === topic,
        secondsToWait: ({ code }) => (code === DAILY_QUOTA_REACHED ? 3600 : undefined),
      },
      attempt,
    );
  },
});

function login({ token }: { token?: string }): Record<string, string> {
  return token ? { authorization: `Bearer ${token}` } : {};
}

/** People paste a topic's URL, but JSON goes to the server's root: a topic would show it raw. */
function locate({ url, topic }: { url: string; topic?: string }): { server: string; topic: string } {
  const server = new URL(url);
  const path = server.pathname.split("/").filter(Boolean);
  const named = topic === undefined || topic === path.at(-1) ? path.pop() : topic;
  server.pathname = [...path, ""].join("/");
  return { server: server.href, topic: named ?? "" };
}

/** ntfy shows these tags as emoji. Its usual priority is 3; 4 vibrates longer and pops over other apps. */
function urgency(message: Message, { urgent = 5, failed = 4, degraded, recovered, news }: Priorities = {}): Table {
  const { notices } = message;
  const status = messageStatus(message);
  const ofUrgent = notices.some(({ id }) => message.urgent?.includes(id)) ? urgent : undefined;
  if (status === "failed") return { priority: ofUrgent ?? failed, tags: ["rotating_light"] };
  if (status === "degraded") return { priority: ofUrgent ?? degraded, tags: ["warning"] };
  const isOver = notices.every(({ kind }) => kind === "recovered");
  return isOver ? { priority: recovered, tags: ["white_check_mark"] } : { priority: news };
}
