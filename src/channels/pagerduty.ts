import type { Notice } from "../core/model/notice.ts";
import type { Paged } from "../core/model/reply.ts";
import { describeActionIn, type Message, renderMessage } from "../output/message.ts";
import { optional, text, url } from "../schema/fields.ts";
import { trustKeys } from "../schema/trust.ts";
import { pool } from "../system/pool.ts";
import { isTable, type Table } from "../text/json.ts";
import { cut, fingerprint, oneLine, printable } from "../text/text.ts";
import { formatUtc } from "../time/zone.ts";
import { defineChannel } from "./channel-type.ts";
import { ask, endpoint, post } from "./post.ts";

const LONGEST_KEY = 255;
const LONGEST_SUMMARY = 1024;
/** Well inside the 512 KB of a request, however the text is escaped. */
const LONGEST_DETAILS = 50_000;
/** Each open incident takes a request. Where there are more, polls take turns with them. */
const ASKED_IN_A_POLL = 24;
const ASKED_AT_ONCE = 8;

const tablesIn = (value: unknown): Table[] => [value].flat().filter(isTable);

export const pagerduty = defineChannel({
  type: "pagerduty",
  summary: "Opens and resolves PagerDuty incidents",
  style: "pager",
  keys: {
    routing_key: text("The integration key of an Events API v2 integration."),
    url: optional(url("For an account in the EU: https://events.eu.pagerduty.com."), "https://events.pagerduty.com"),
    api_key: optional(
      text("A REST API key, which may be read-only. An acknowledgement in PagerDuty then counts here."),
    ),
    api_url: optional(url('The REST API. Default: "url", with "api." in place of "events.".')),
    ...trustKeys,
  },

  replies: {
    source: ({ api_key, api_url, url, routing_key }) => api_key && [api_url ?? url, api_key, routing_key],
    async poll({ api_key, api_url, url }, { cursor, paged }, context) {
      const headers = { accept: "application/vnd.pagerduty+json;version=2", authorization: `Token token=${api_key}` };
      const server = api_url ?? new URL(url).origin.replace("//events.", "//api.");
      const acknowledged = async ({ incident, host, name }: Paged): Promise<Table[]> => {
        const address = new URL(endpoint(server, "incidents"));
        const query = { incident_key: dedupKey(host, name), "statuses[]": "acknowledged", date_range: "all" };
        address.search = `${new URLSearchParams(query)}`;
        const accepted = ({ json }: { json: Table }): boolean => Array.isArray(json.incidents);
        const { json } = await ask({ url: address.href, headers, accepted }, context);
        return tablesIn(json.incidents).map((found) => ({ ...found, ours: incident }));
      };
      const from = Number(cursor) < paged.length ? Number(cursor) : 0;
      const inTurn = pool(ASKED_AT_ONCE);
      const asked = paged.slice(from, from + ASKED_IN_A_POLL).map((one) => inTurn(() => acknowledged(one)));
      return { items: (await Promise.all(asked)).flat(), cursor: `${from + ASKED_IN_A_POLL}` };
    },
    read(_keys, { id, ours, status, acknowledgements, pending_actions }) {
      if (status !== "acknowledged") return undefined;
      const { at, acknowledger } = tablesIn(acknowledgements).at(-1) ?? {};
      const { type, summary } = tablesIn(acknowledger)[0] ?? {};
      const lapse = tablesIn(pending_actions).find(({ type }) => type === "unacknowledge");
      return {
        kind: "ack",
        incident: `${ours}`,
        id: `${id} ${at}`,
        by: typeof summary === "string" ? summary : undefined,
        until: Date.parse(`${lapse?.at}`) || undefined,
        // An acknowledgement that we sent is shown as the service's.
        isEcho: /^service/.test(`${type}`),
      };
    },
  },

  async send({ routing_key, url }, message, attempt) {
    const address = new URL(url).pathname === "/" ? endpoint(url, "v2/enqueue") : url;
    for (const notice of message.notices) {
      const { host, name } = notice.alias ?? { host: message.host, name: notice.name };
      const enqueue = (event: Table): Promise<void> => {
        const body = { routing_key, dedup_key: dedupKey(host, name), ...event };
        return post({ url: address, body, accepted: ({ status }) => status === 202, needsNoBody: true }, attempt);
      };
      if (notice.kind === "acknowledged") {
        await enqueue({ event_action: "acknowledge" });
        continue;
      }
      // A trigger for a key that is open only adds a line to that alert's log.
      if (notice.kind === "recovered" || notice.replaces) await enqueue({ event_action: "resolve" });
      if (notice.kind !== "recovered") await enqueue(trigger(notice, message));
    }
  },
});

function trigger(notice: Notice, message: Message): Table {
  const payload = {
    summary: renderMessage({ ...message, notices: [notice] }, { fits: (text) => text.length <= LONGEST_SUMMARY }),
    source: oneLine(message.host),
    component: oneLine(notice.name),
    severity: notice.status === "degraded" ? "warning" : "critical",
    timestamp: formatUtc(notice.failedSince ?? notice.since),
    custom_details: {
      message: cut(printable(notice.message), LONGEST_DETAILS),
      holding: notice.holding,
      action: describeActionIn(notice, message),
      note: notice.note && printable(notice.note),
    },
  };
  return { event_action: "trigger", payload };
}

/** Must never change between versions: a resolve under another key leaves the incident open. */
function dedupKey(host: string, name: string): string {
  const key = `heartbeat/${host}/${name}`;
  return key.length <= LONGEST_KEY ? key : `${cut(key, LONGEST_KEY - 20)}${fingerprint(key)}`;
}
