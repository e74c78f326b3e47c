import { SECOND } from "../core/duration.ts";
import { now } from "../system/clock.ts";
import { type HttpResponse, request } from "../system/http.ts";
import { Refusal, type SendContext } from "./channel-type.ts";

export interface Post {
  url: string;
  /** Sent as JSON. A string is taken to be JSON already. */
  body: unknown;
  headers?: Record<string, string>;
}

/** Posts JSON, and throws a `Refusal` for any answer but 2xx. */
export async function post({ url, body, headers }: Post, context: SendContext): Promise<HttpResponse> {
  const response = await request({
    url,
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: typeof body === "string" ? body : JSON.stringify(body),
    // A redirect would turn the POST into a GET, and the 200 of some login page would pass for delivery.
    followRedirects: false,
    signal: context.signal,
    env: context.env,
  });
  const { status } = response;
  if (status >= 200 && status < 300) return response;
  const words = context.excerpt(response.body.toString()) || response.statusText;
  throw new Refusal(`HTTP ${status}: ${words}`, {
    permanent: status < 500 && status !== 408 && status !== 429,
    retryAfter: parseRetryAfter(response.headers["retry-after"]),
  });
}

function parseRetryAfter(header = ""): number | undefined {
  const wait = /^\d+(\.\d+)?$/.test(header) ? Number(header) * SECOND : Date.parse(header) - now();
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}
