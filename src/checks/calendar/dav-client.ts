/** tsdav writes and reads the XML. The requests are ours, so that deadline, size limit and proxy hold for them. */

import type { DAVResponse } from "tsdav";
import { davRequest } from "tsdav";
import { ErrorAnswer } from "../../system/http/error-answer.ts";
import { describeLoginOffer, type HttpRequest, type HttpResponse, request } from "../../system/http.ts";
import { isTable } from "../../text/json.ts";
import type { Connection } from "./document.ts";
import { decodeCalendar } from "./folds.ts";

export interface Resource {
  url: URL;
  status: number;
  /** Those that the server gave, in camel case and without their namespace. */
  properties: NonNullable<DAVResponse["props"]>;
}

export type DavClient = (method: "PROPFIND" | "REPORT", url: URL, depth: 0 | 1, body: object) => Promise<Resource[]>;

/** The server answered, but not as a WebDAV server does. */
export class NoMultistatus extends ErrorAnswer {
  readonly status: number;

  constructor(host: string, status: number, refusal?: HttpResponse) {
    const hint = status === 401 ? ': check "user" and "password"' : status < 300 ? ", but not with CalDAV" : "";
    super(`${host} answered HTTP ${status}${hint}`, refusal);
    this.status = status;
  }
}

export function davClient(server: URL, login: string | undefined, connection: Connection): DavClient {
  const send = async (sent: HttpRequest): Promise<HttpResponse> => {
    if (login && !mayHavePassword(new URL(sent.url), server))
      throw new Error(`${server.host} refers to ${new URL(sent.url).origin}; if that is right, make it the caldav_url`);
    return request({ ...sent, headers: { ...sent.headers, ...(login && { authorization: login }) } });
  };

  return async (method, url, depth, body) => {
    let base = url.href;
    const fetch = async (_url: unknown, init?: RequestInit): Promise<Response> => {
      const headers = { depth: `${depth}`, "content-type": "application/xml; charset=utf-8" };
      const sent = { ...connection, method, headers, body: `${init?.body}` };
      let response = await send({ ...sent, url: url.href });
      // A redirect through another origin loses the headers, as Nextcloud's from https to http and back does.
      const mayHaveLostLogin = response.url !== url.href && response.status === 401;
      if (mayHaveLostLogin || new URL(response.url).origin !== url.origin)
        response = await send({ ...sent, url: response.url });
      const offer = describeLoginOffer(response);
      if (offer) throw new Error(`${new URL(response.url).host} answered HTTP 401: ${offer}`);
      const xml = decodeCalendar(response.body);
      // tsdav takes XML that is cut short for all there is.
      const isWhole = /multistatus(\s*>|\b[^<>]*\/>)\s*$/.test(xml.slice(-1000));
      if (response.status !== 207 || !isWhole)
        throw new NoMultistatus(
          new URL(response.url).host,
          response.status,
          response.status < 400 ? undefined : response,
        );
      base = response.url;
      return new Response(xml, { status: 207, headers: { "content-type": "application/xml" } });
    };
    const attributes = { "xmlns:d": "DAV:", "xmlns:c": "urn:ietf:params:xml:ns:caldav" };
    const responses = await davRequest({ url: url.href, init: { method, attributes, body }, fetch });
    // tsdav passes XML that it cannot parse off as a success.
    if (!responses.every(({ raw }) => isTable(raw) && "multistatus" in raw)) throw new NoMultistatus(url.host, 207);
    return responses.flatMap(({ href, status, props = {} }) =>
      href === undefined ? [] : [{ url: resolveHref(href, base), status, properties: props }],
    );
  };
}

export function resolveHref(href: unknown, base: string | URL): URL {
  const text = textIn(href);
  if (!URL.canParse(text, `${base}`)) throw new Error(`${new URL(base).host} gave an address that is malformed`);
  return new URL(text, base);
}

/** The text of an element, which tsdav gives as a string, as a number, or wrapped if it came as CDATA. */
export function textIn(element: unknown): string {
  if (isTable(element)) return [element._cdata ?? ""].flat().join("");
  return `${element ?? ""}`;
}

/** The configured origin, the same host once it has moved to HTTPS, and the hosts that iCloud spreads accounts over. */
function mayHavePassword(url: URL, server: URL): boolean {
  if (url.origin === server.origin) return true;
  const isUpgrade = server.protocol === "http:" && url.hostname === server.hostname;
  return url.protocol === "https:" && (isUpgrade || [url, server].every(({ host }) => host.endsWith(".icloud.com")));
}
