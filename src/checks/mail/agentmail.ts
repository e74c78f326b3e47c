import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import { ErrorAnswer } from "../../system/http/error-answer.ts";
import { type HttpRequest, type HttpResponse, request } from "../../system/http.ts";
import { isTable, parseJson } from "../../text/json.ts";
import { fingerprint } from "../../text/text.ts";
import { isThisHost } from "../../text/url.ts";
import { DAY, SECOND } from "../../time/duration.ts";
import type { ProbeContext } from "../check-type.ts";
import { addPreviews, type Body, type MailKeys, type Provider } from "./provider.ts";

const Time = v.pipe(v.string(), v.transform(Date.parse), v.finite());
const ListedMail = v.object({
  message_id: v.string(),
  timestamp: Time,
  created_at: v.nullish(Time),
  labels: v.nullish(v.array(v.string()), []),
  from: v.nullish(v.string(), ""),
  subject: v.nullish(v.string(), ""),
});
const MailPage = v.object({ messages: v.array(ListedMail), next_page_token: v.nullish(v.string()) });
const Texts = v.object({ text: v.nullish(v.string(), ""), html: v.nullish(v.string(), "") });
/** Where the next listing starts, and the fingerprints of the ids in it that are already known. */
const Position = v.object({ after: v.pipe(v.number(), v.minValue(0), v.maxValue(8e15)), seen: v.array(v.string()) });

type ListedMail = v.InferOutput<typeof ListedMail>;
type MailPage = v.InferOutput<typeof MailPage>;
type ReadPage = (query: Record<string, string>) => Promise<MailPage>;

interface Inbox {
  readPage: ReadPage;
  readBody(message: ListedMail): Promise<Body>;
}

/** Mail is listed by when it was sent, so late mail turns up behind the newest. Each listing goes back this far. */
const OVERLAP = { time: 3 * DAY, messages: 200 };
const RETRIES = 2;
const LONGEST_WAIT = 5 * SECOND;

export const readAgentMail: Provider = async (check, position, context) => {
  const { readPage, readBody } = await openInbox(check, context);
  const last = v.is(Position, position) ? position : undefined;
  const start = last?.after ?? startOfOverlap((await readPage({})).messages, context.now);
  const messages = (await listAfter(start, readPage)).filter(
    (message) => isReceived(message) && isAfter(start, message),
  );

  const after = Math.max(start, startOfOverlap(messages, context.now));
  const listedAgain = messages.filter((message) => isAfter(after, message));
  const next = { after, seen: listedAgain.map(({ message_id }) => fingerprint(message_id)) };
  if (!last) return { position: next };
  const seen = new Set(last.seen);
  const arrivals = messages.filter(({ message_id }) => !seen.has(fingerprint(message_id)));
  arrivals.sort((a, b) => a.timestamp - b.timestamp);
  await addPreviews(arrivals, check, context, readBody);
  return { arrivals, position: next };
};

function isReceived({ labels }: ListedMail): boolean {
  return labels.includes("received") || !labels.includes("sent");
}

/** The API does not say which of the two times its `after` compares, nor how finely, so this allows for any. */
function isAfter(start: number, { timestamp, created_at }: ListedMail): boolean {
  return Math.max(timestamp, created_at ?? 0) >= start - SECOND;
}

function startOfOverlap(messages: ListedMail[], now: number): number {
  // A sender's clock may be years ahead.
  const times = messages.map(({ timestamp }) => Math.min(timestamp, now)).sort((a, b) => b - a);
  return Math.max(0, (times[0] ?? 0) - OVERLAP.time, (times[OVERLAP.messages] ?? 0) - SECOND);
}

async function listAfter(start: number, readPage: ReadPage): Promise<ListedMail[]> {
  // By id, since mail that arrives between two pages can push a message onto both.
  const messages = new Map<string, ListedMail>();
  const tokens = new Set<string>();
  let query: Record<string, string> = start > 0 ? { after: new Date(start).toISOString() } : {};
  for (;;) {
    const { messages: page, next_page_token: token } = await readPage(query);
    for (const message of page) messages.set(message.message_id, message);
    if (!token) return [...messages.values()];
    if (tokens.has(token)) throw new Error("AgentMail's pages go round in a circle");
    tokens.add(token);
    query = { ...query, page_token: token };
  }
}

async function openInbox(check: MailKeys, { trust, env, signal, excerpt }: ProbeContext): Promise<Inbox> {
  const url = new URL(check.url ?? "https://api.agentmail.to");
  const inbox = encodeURIComponent(check.inbox ?? "");
  url.pathname = `${url.pathname.replace(/(\/v0)?\/*$/, "")}/v0/inboxes/${inbox}/messages`;
  url.search = "";
  const common = {
    headers: { authorization: `Bearer ${check.api_key}` },
    trust,
    followRedirects: false,
    // A proxy would carry a key that was meant for this host over the network.
    env: isThisHost(url) ? {} : env,
    signal,
  };
  const get = async (path: string): Promise<unknown> => {
    const { status, body } = await requestPatiently({ ...common, url: `${url.href}${path}` });
    const answer = parseJson(body.toString());
    if (status !== 200) {
      const reason = isTable(answer) && typeof answer.message === "string" ? `: ${excerpt(answer.message)}` : "";
      throw new ErrorAnswer(`${url.host} answered HTTP ${status}${reason}`, { url: url.href, body });
    }
    return answer;
  };
  return {
    async readPage(query) {
      const page = v.safeParse(
        MailPage,
        await get(`?${new URLSearchParams({ limit: "100", labels: '["received"]', ...query })}`),
      );
      if (!page.success) throw new Error(`${url.host} did not answer with a list of messages`);
      return page.output;
    },
    readBody: async ({ message_id }) => v.parse(Texts, await get(`/${encodeURIComponent(message_id)}`)),
  };
}

/** A rate limit that lasts a moment is not worth an alert. */
async function requestPatiently(sent: HttpRequest): Promise<HttpResponse> {
  for (let retries = 0; ; retries++) {
    const response = await request(sent);
    const wait = Number(response.headers["retry-after"] ?? 0.5) * SECOND;
    const mayPass = response.status === 408 || response.status === 429 || response.status >= 500;
    if (!(mayPass && retries < RETRIES && wait <= LONGEST_WAIT)) return response;
    await sleep(wait, undefined, { signal: sent.signal });
  }
}
