import type { Notice } from "../core/model/notice.ts";
import { describeActionIn, type Message, renderMessage } from "../output/message.ts";
import { optional, text, url } from "../schema/fields.ts";
import { trustKeys } from "../schema/trust.ts";
import type { Table } from "../text/json.ts";
import { cut, fingerprint, oneLine, printable } from "../text/text.ts";
import { formatUtc } from "../time/zone.ts";
import { defineChannel } from "./channel-type.ts";
import { endpoint, post } from "./post.ts";

const LONGEST_KEY = 255;
const LONGEST_SUMMARY = 1024;
/** Well inside the 512 KB of a request, however the text is escaped. */
const LONGEST_DETAILS = 50_000;

export const pagerduty = defineChannel({
  type: "pagerduty",
  summary: "Opens and resolves PagerDuty incidents",
  style: "pager",
  keys: {
    routing_key: text("The integration key of an Events API v2 integration."),
    url: optional(url("For an account in the EU: https://events.eu.pagerduty.com."), "https://events.pagerduty.com"),
    ...trustKeys,
  },

  async send({ routing_key, url }, message, attempt) {
    const address = new URL(url).pathname === "/" ? endpoint(url, "v2/enqueue") : url;
    for (const notice of message.notices) {
      const { host, name } = notice.alias ?? { host: message.host, name: notice.name };
      const enqueue = (event: Table): Promise<void> => {
        const body = { routing_key, dedup_key: dedupKey(host, name), ...event };
        return post({ url: address, body, accepted: ({ status }) => status === 202, needsNoBody: true }, attempt);
      };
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
