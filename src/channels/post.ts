import { now } from "../system/clock.ts";
import { describeLoginOffer, type HttpResponse, request } from "../system/http.ts";
import { REDACTED, redactor } from "../system/redact.ts";
import { isTable, parseJson, type Table } from "../text/json.ts";
import { LIMITS } from "../text/limits.ts";
import { SECOND } from "../time/duration.ts";
import { Refusal, type SendContext } from "./channel-type.ts";

interface Post {
  url: string;
  /** Sent as JSON. A string is sent as it is. Without one, the request is a GET. */
  body?: unknown;
  headers?: Record<string, string>;
  /** Whether a 2xx is the service's own yes, and not that of a login page or a wrong address. Default: it is. */
  accepted?(answer: Answer): boolean;
  /** Whether `accepted` can say yes without a body. One that cannot be read then counts as far as it came. */
  needsNoBody?: boolean;
  /** The seconds to wait, for a service that tells them in its body. */
  secondsToWait?(json: Table): unknown;
}

interface Answer {
  status: number;
  text: string;
  /** Empty unless the text is a JSON object. */
  json: Table;
}

/** The value of an Authorization header, but not the words "Basic authentication". */
const CREDENTIALS = /\b(Basic|Bearer) (?![a-z]+\b)[\w.~+/-]{8,}=*/g;

const OBJECTIONS: Record<number, "size" | "content"> = { 400: "content", 413: "size", 422: "content" };

type Context = Pick<SendContext, "signal" | "env" | "trust" | "excerpt">;

/** Posts, and throws a `Refusal` unless the service accepts. */
export async function post(sent: Post, context: Context): Promise<void> {
  await ask(sent, context);
}

/** The same, where the answer is needed. */
export async function ask(sent: Post, context: Context): Promise<Answer> {
  const { url, body, headers, accepted, needsNoBody, secondsToWait } = sent;
  const response = await request({
    url,
    method: body === undefined ? "GET" : "POST",
    headers: { "content-type": "application/json", ...headers },
    body: typeof body === "string" ? body : JSON.stringify(body),
    // A redirect would turn the POST into a GET, and the 200 of some login page would pass for delivery.
    followRedirects: false,
    // Where the status alone says that it arrived, a fault in the rest of the answer must not make us send it again.
    read: needsNoBody ? "start" : accepted ? LIMITS.body : "skip",
    isError: (status) => !isSuccess(status),
    trust: context.trust,
    signal: context.signal,
    env: context.env,
  });
  const { status } = response;
  const text = response.body.toString().trim();
  const parsed = parseJson(text);
  const json = isTable(parsed) ? parsed : {};
  const success = isSuccess(status);
  if (success && (!accepted || accepted({ status, text, json }))) return { status, text, json };

  const words = describeLoginOffer(response) ?? context.excerpt(withoutEchoes(gist(text, response), url));
  if (success) throw new Refusal(`HTTP ${status}, but not accepted: ${words}`, { permanent: false });
  throw new Refusal(words ? `HTTP ${status}: ${words}` : `HTTP ${status}`, {
    permanent: status < 500 && status !== 408 && status !== 429,
    retryAfter: parseWait(secondsToWait?.(json) ?? response.headers["retry-after"]),
    objection: OBJECTIONS[status],
  });
}

/** The address of `path` on a server, which may have a prefix and a query of its own. */
export function endpoint(server: string, path: string): string {
  const url = new URL(server);
  url.pathname = `${url.pathname.replace(/\/+$/, "")}/${path}`;
  return url.href;
}

function isSuccess(status: number): boolean {
  return status >= 200 && status < 300;
}

function gist(text: string, { status, statusText, headers, url }: HttpResponse): string {
  const { location } = headers;
  if (status >= 300 && status < 400 && location && URL.canParse(location, url))
    return `redirected to ${new URL(location, url).origin}; give the final address`;
  if (/^<(!doctype )?html/i.test(text)) return `${statusText} (a web page)`;
  return text || statusText;
}

/** Servers quote parts of the request back ("Cannot POST /hooks/…"), and a part of a secret is not known as one. */
function withoutEchoes(text: string, url: string): string {
  const { pathname, search } = new URL(url);
  return redactor([pathname, search.slice(1)])(text).replace(CREDENTIALS, `$1 ${REDACTED}`);
}

/** Milliseconds, from seconds or an HTTP date. */
function parseWait(hint: unknown): number | undefined {
  const text = String(hint);
  const wait = /^\d+(\.\d+)?$/.test(text) ? Number(text) * SECOND : Date.parse(text) - now();
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}
