import type { CookieJar } from "tough-cookie";
import { ServiceError } from "../text/errors.ts";
import { exchange, loadClient } from "./http/exchange.ts";
import { findHeader, type HttpRequest, type HttpResponse, isRedirect, siteUrl } from "./http/message.ts";
import { loadTls } from "./tls.ts";
import type { Trust } from "./trust.ts";

export { basicAuth, type HttpRequest, type HttpResponse } from "./http/message.ts";
export { describeLoginOffer } from "./http/odd-answers.ts";

const MOST_REDIRECTS = 10;

/**
 * One request, never retried. Any status resolves. Cookies are kept until the redirects end. An error names the host,
 * never the URL, which may hold secrets.
 */
export async function request(first: HttpRequest): Promise<HttpResponse> {
  let next = first;
  let latency = 0;
  let jar: CookieJar | undefined;
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const response = await exchange(withCookies(next, jar)).catch((error: Error) => {
      if (hostOf(next) !== hostOf(first)) error.message = `${hostOf(first)} redirected to ${error.message}`;
      throw error;
    });
    latency += response.latency;
    if (!isRedirect(next, response.status) || !response.headers.location) return Object.assign(response, { latency });
    for (const cookie of response.headers["set-cookie"] ?? []) {
      jar ??= new (await import("tough-cookie")).CookieJar(null, { looseMode: true });
      jar.setCookieSync(cookie, siteUrl(next).href, { ignoreError: true });
    }
    next = redirected(first, next, response);
  }
  throw new ServiceError(`${hostOf(first)}: more than ${MOST_REDIRECTS} redirects`);
}

function hostOf({ url }: HttpRequest): string {
  return new URL(url).host;
}

/** Loads what a request to this URL needs. Plain HTTP needs no certificates. */
export function prepareRequest(url: string, trust: Trust): Promise<unknown> {
  return Promise.all([loadClient(), /^https:/i.test(url) && loadTls(trust)]);
}

function withCookies(sent: HttpRequest, jar: CookieJar | undefined): HttpRequest {
  const kept = jar?.getCookieStringSync(siteUrl(sent).href);
  if (!kept) return sent;
  const [name, own] = findHeader(sent.headers, "cookie") ?? ["cookie"];
  return { ...sent, headers: { ...sent.headers, [name]: own ? `${own}; ${kept}` : kept } };
}

/**
 * got's own redirects hand headers such as `x-api-key` to another origin, repeat a POST after a 302, garble a Location
 * that is not UTF-8, and read the redirect's body for as long as it lasts. Its cookies replace a check's own.
 */
function redirected(first: HttpRequest, sent: HttpRequest, response: HttpResponse): HttpRequest {
  const from = new URL(sent.url);
  // Each byte goes back as it came, whatever charset the server meant.
  const location = `${response.headers.location}`.replace(
    /[\x80-\xff]/g,
    (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`,
  );
  const to = URL.canParse(location, sent.url) ? new URL(location, from) : undefined;
  if (!to || !/^https?:$/.test(to.protocol))
    throw new ServiceError(`${from.host}: redirected to something that is no web address`);
  // A server builds redirects from the name that it was asked for, and that name may lead to another server.
  const home = new URL(first.url).hostname;
  if (to.hostname === siteUrl(first).hostname) to.hostname = home;
  const sameOrigin = to.origin === from.origin;
  if (sameOrigin && !to.username) [to.username, to.password] = [from.username, from.password];
  const { servername, trust } =
    to.hostname === home ? first : { servername: undefined, trust: { ...first.trust, certFile: undefined } };
  const next = { ...sent, url: to.href, headers: sameOrigin ? sent.headers : undefined, servername, trust };
  const becomesGet = response.status === 303 ? sent.method !== "HEAD" : response.status < 303 && sent.method === "POST";
  return becomesGet ? { ...next, method: "GET", body: undefined } : next;
}
