/** Stand-ins for the hosted services. Each refuses what the real one is documented to refuse. */
import { createHmac } from "node:crypto";
import { serve } from "./servers.ts";

export const SECRET = "s3cr3t-Zq81xKd7";
const ROUTING_KEY = SECRET.padEnd(32, "0");

/** Each `answer` gives a status, a body, and the text that a person would be shown. */
const SERVICES = {
  slack: {
    keys: (url) => ({ url: `${url}/services/T1/B1/${SECRET}` }),
    answer({ url }, { text }) {
      if (url !== `/services/T1/B1/${SECRET}`) return [404, "no_service"];
      if (!text) return [400, "no_text"];
      return text.length > 4000 ? [400, "invalid_payload"] : [200, "ok", text];
    },
  },

  discord: {
    keys: (url) => ({ url: `${url}/api/webhooks/1/${SECRET}` }),
    answer({ url, headers }, { content }) {
      const { pathname, searchParams } = new URL(url, "http://discord");
      if (!/^DiscordBot \(.+, .+\)/.test(headers["user-agent"])) return [403, "error code: 1010"];
      if (pathname !== `/api/webhooks/1/${SECRET}`) return [401, { code: 50027, message: "Invalid Webhook Token" }];
      if (!content) return [400, { code: 50006, message: "Cannot send an empty message" }];
      if (content.length > 2000) return [400, { code: 50035, message: "Invalid Form Body" }];
      return searchParams.get("wait") === "true" ? [200, { id: "1", content }, content] : [204, ""];
    },
  },

  telegram: {
    keys: (api_url) => ({ api_url, token: `12345:${SECRET}`, chat_id: -1001234567890 }),
    answer({ url }, { chat_id, text, entities = [] }) {
      const refuse = (error_code, description) => [error_code, { ok: false, error_code, description }];
      if (url !== `/bot12345:${SECRET}/sendMessage`) return refuse(401, "Unauthorized");
      if (`${chat_id}` !== "-1001234567890") return refuse(400, "Bad Request: chat not found");
      if (!text || text.length > 4096) return refuse(400, "Bad Request: message is too long");
      if (entities.some(({ offset, length }) => offset + length > text.length))
        return refuse(400, "Bad Request: entity");
      return [200, { ok: true, result: { message_id: 1 } }, text];
    },
  },

  talk: {
    keys: (url) => ({ url: `${url}/cloud/`, room: "abc123", user: "monitor", password: SECRET }),
    answer({ url, headers }, { message }) {
      const ocs = (statuscode, shown?) => [statuscode, { ocs: { meta: { statuscode }, data: null } }, shown];
      const path = url.replace("/cloud/ocs/v2.php/apps/spreed/api/v1", "");
      if (headers["ocs-apirequest"] !== "true") return [412, { message: "CSRF check failed" }];
      if (path === "/bot/abc123/message") {
        const random = headers["x-nextcloud-talk-bot-random"] ?? "";
        if (random.length < 32) return ocs(400);
        const signature = createHmac("sha256", SECRET).update(`${random}${message}`).digest("hex");
        if (headers["x-nextcloud-talk-bot-signature"] !== signature) return ocs(401);
      } else if (path !== "/chat/abc123") return ocs(404);
      else if (headers.authorization !== `Basic ${btoa(`monitor:${SECRET}`)}`) return ocs(401);
      if (!message?.trim()) return ocs(400);
      return [...message.trim()].length > 32_000 ? ocs(413) : ocs(201, message);
    },
  },

  ntfy: {
    keys: (url) => ({ url, topic: "alerts", token: SECRET }),
    answer({ url, headers, body }, { topic, message, actions = [] }) {
      if (url !== "/") return [404, { code: 40401, error: "page not found" }];
      if (headers.authorization !== `Bearer ${SECRET}`) return [401, { code: 40101, error: "unauthorized" }];
      if (Buffer.byteLength(body) > 8192) return [413, { code: 41303, error: "JSON body too large" }];
      if (Buffer.byteLength(message) > 4095) return [400, { code: 40014, error: "attachments not allowed" }];
      if (actions.length > 3) return [400, { code: 40018, error: "invalid request: actions invalid" }];
      return [200, { id: "a1", event: "message", topic }, message];
    },
  },

  pagerduty: {
    keys: (url) => ({ url, routing_key: ROUTING_KEY }),
    answer({ url, body }, { routing_key, event_action, dedup_key, payload }) {
      const invalid = [400, { status: "invalid event" }];
      if (url !== "/v2/enqueue") return [404, ""];
      if (routing_key !== ROUTING_KEY || dedup_key.length > 255 || Buffer.byteLength(body) > 512_000) return invalid;
      if (event_action === "resolve" || event_action === "acknowledge") return [202, { status: "success", dedup_key }];
      if (event_action !== "trigger" || !payload?.source || !payload.summary || payload.summary.length > 1024)
        return invalid;
      if (!["critical", "error", "warning", "info"].includes(payload.severity)) return invalid;
      return [202, { status: "success", dedup_key }, payload.summary];
    },
  },
};

export const HOSTED_TYPES = Object.keys(SERVICES);

/**
 * Starts the stand-in for a channel type. `keys` reach it, `bodies` are the requests that it accepted, and `texts` what
 * it showed. Each of `faults` answers one request in its place: `[status, body, headers]`, or "silence".
 */
export async function hosted(type, faults = []) {
  const [bodies, texts] = [[], []];
  const answer = (request) => {
    if (request.method !== "POST" || request.headers["content-type"] !== "application/json") return [400, "no JSON"];
    const json = JSON.parse(request.body);
    const [status, body, shown] = SERVICES[type].answer(request, json);
    if (status < 300) bodies.push(json);
    if (shown !== undefined) texts.push(shown);
    return [status, body];
  };
  const server = await serve((request, response) => {
    const fault = faults.shift();
    if (fault === "silence") return;
    const [status, body = "", headers = {}] = fault ?? answer(request);
    response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  return { ...server, keys: SERVICES[type].keys(server.url), bodies, texts };
}

/** A `[[channels]]` block with these keys. */
export function channelToml(type, keys) {
  const lines = Object.entries({ type, ...keys }).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  return `\n[[channels]]\n${lines.join("\n")}\n`;
}
