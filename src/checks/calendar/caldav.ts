/** CalDAV (RFC 4791), with discovery (RFC 6764). */

import { type DAVResponse, davRequest } from "tsdav";
import { ErrorAnswer } from "../../system/http/error-answer.ts";
import { basicAuth, describeLoginOffer, type HttpRequest, type HttpResponse, request } from "../../system/http.ts";
import { isTable } from "../../text/json.ts";
import { loginIn } from "../../text/url.ts";
import { DAY } from "../../time/duration.ts";
import { formatUtc } from "../../time/zone.ts";
import { type CalendarText, decodeCalendar } from "./components.ts";
import type { TimeRange } from "./recurrence.ts";

/** What all requests of a check have in common. */
export type Connection = Pick<HttpRequest, "signal" | "env" | "trust" | "read">;

interface Resource {
  url: URL;
  status: number;
  /** Those that the server gave, in camel case and without their namespace. */
  properties: NonNullable<DAVResponse["props"]>;
}

type DavClient = (method: "PROPFIND" | "REPORT", url: URL, depth: 0 | 1, body: object) => Promise<Resource[]>;

/** The server answered, but not as a WebDAV server does. */
class NoMultistatus extends ErrorAnswer {
  readonly status: number;

  constructor(host: string, status: number, refusal?: HttpResponse) {
    const hint = status === 401 ? ': check "user" and "password"' : status < 300 ? ", but not with CalDAV" : "";
    super(`${host} answered HTTP ${status}${hint}`, refusal);
    this.status = status;
  }
}

const PROPERTIES = [
  "d:resourcetype",
  "d:displayname",
  "d:current-user-principal",
  "c:calendar-home-set",
  "c:supported-calendar-component-set",
];

/** The objects near the window, from every calendar that `address` leads to. */
export async function queryCaldav(
  address: URL,
  login: string | undefined,
  window: TimeRange,
  connection: Connection,
): Promise<CalendarText[]> {
  const server = new URL(address.origin + address.pathname + address.search);
  const { user, password } = loginIn(address);
  const ask = davClient(server, login ?? (user ? basicAuth(user, password) : undefined), connection);
  const calendars = await discover(server, ask);
  if (calendars.length === 0) throw new Error(`${server.host} has no calendar of events at that address for that user`);

  let addresses: string[] | undefined;
  const documents: CalendarText[][] = [];
  for (const calendar of calendars) {
    const title = textIn(calendar.properties.displayname);
    const name = `${title ? `"${title}"` : "a calendar"} at ${server.host}`;
    try {
      const objects = (await ask("REPORT", calendar.url, 1, queryFor(window))).filter(
        (one) => !isItself(one, calendar),
      );
      const texts = objects.map(({ properties }) => textIn(properties.calendarData));
      if (texts.some((text) => /DECLINED/i.test(text))) addresses ??= await addressesOfAccount(calendar, ask);
      documents.push(texts.map((text) => ({ ...documentOf(text, name), addresses })));
    } catch (error) {
      // One calendar that is closed to us must not hide the conflicts in the others.
      documents.push([{ name, isPart: false, read: () => Promise.reject(error) }]);
    }
  }
  return documents.flat();
}

/** The address may be a calendar, a collection of calendars, a principal, or just the server. */
async function discover(server: URL, ask: DavClient): Promise<Resource[]> {
  const look = (url: URL, depth: 0 | 1): Promise<Resource[]> => propfind(ask, url, depth, PROPERTIES);
  const isRoot = server.pathname === "/";
  const wellKnown = (): Promise<Resource[]> => look(new URL("/.well-known/caldav", server), 0);

  let [entry] = await look(server, 0).catch((error) => {
    // A mistyped calendar must not quietly become all calendars.
    const isLost = error instanceof NoMultistatus && (isRoot || ![401, 403, 404].includes(error.status));
    if (!isLost) throw error;
    return wellKnown().catch((second) => Promise.reject(second.status === 404 ? error : second));
  });
  if (entry && isCalendar(entry)) return [entry].filter(holdsEvents);
  const members = entry && !isRoot ? (await look(entry.url, 1)).filter(isCalendar) : [];
  if (members.length > 0) return members.filter(holdsEvents);

  const [principal] = linksIn(entry, "currentUserPrincipal");
  if (principal && linksIn(entry, "calendarHomeSet").length === 0) [entry] = await look(principal, 0);
  const homes = await Promise.all(linksIn(entry, "calendarHomeSet").map((home) => look(home, 1)));
  return homes.flat().filter(isCalendar).filter(holdsEvents);
}

/** Which attendee the user is (RFC 6638). Servers without scheduling do not say, which is no reason to fail. */
async function addressesOfAccount(calendar: Resource, ask: DavClient): Promise<string[]> {
  try {
    const [own] = await propfind(ask, calendar.url, 0, ["d:current-user-principal"]);
    const [principal] = linksIn(own, "currentUserPrincipal");
    const [account] = principal ? await propfind(ask, principal, 0, ["c:calendar-user-address-set"]) : [];
    const links = linksIn(account, "calendarUserAddressSet");
    return links.filter(({ protocol }) => protocol === "mailto:").map(({ pathname }) => pathname);
  } catch {
    return [];
  }
}

function linksIn(resource: Resource | undefined, property: string): URL[] {
  if (!resource) return [];
  return [resource.properties[property]?.href ?? []].flat().map((href) => resolveHref(href, resource.url));
}

function isCalendar({ properties }: Resource): boolean {
  return properties.resourcetype?.calendar !== undefined;
}

/** A calendar that does not say what it holds may hold anything. */
function holdsEvents({ properties }: Resource): boolean {
  const kinds = [properties.supportedCalendarComponentSet?.comp ?? []].flat();
  return kinds.length === 0 || kinds.some((kind) => kind._attributes?.name === "VEVENT");
}

/** Rules are expanded here, since servers differ in that. The range is wide, since they read floating times as UTC. */
function queryFor(window: TimeRange): object {
  const stamp = (at: number): string => formatUtc(at).replace(/[-:]/g, "");
  const range = { _attributes: { start: stamp(window.start - DAY), end: stamp(window.end + DAY) } };
  const events = { _attributes: { name: "VEVENT" }, "c:time-range": range };
  return {
    "c:calendar-query": {
      "d:prop": { "c:calendar-data": {} },
      "c:filter": { "c:comp-filter": { _attributes: { name: "VCALENDAR" }, "c:comp-filter": events } },
    },
  };
}

/** Some servers list the calendar among its objects, or say "not found" of it when nothing matches. */
function isItself({ url, status }: Resource, calendar: Resource): boolean {
  return url.href === calendar.url.href && (status < 300 || status === 404);
}

function documentOf(text: string, calendar: string): CalendarText {
  if (text) return { name: calendar, isPart: true, read: async () => text.replace(/\r\n?/g, "\n") };
  return {
    name: `an event in ${calendar}`,
    isPart: true,
    read: () => Promise.reject(new Error("the server withheld it")),
  };
}

function propfind(ask: DavClient, url: URL, depth: 0 | 1, properties: string[]): Promise<Resource[]> {
  return ask("PROPFIND", url, depth, {
    "d:propfind": { "d:prop": Object.fromEntries(properties.map((p) => [p, {}])) },
  });
}

/** tsdav writes and reads the XML. The requests are ours, so that deadline, size limit and proxy hold for them. */
function davClient(server: URL, login: string | undefined, connection: Connection): DavClient {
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
      const [{ host }, { status }, offer] = [new URL(response.url), response, describeLoginOffer(response)];
      if (offer) throw new Error(`${host} answered HTTP 401: ${offer}`);
      const xml = decodeCalendar(response.body);
      // tsdav takes XML that is cut short for all there is.
      const isWhole = /multistatus(\s*>|\b[^<>]*\/>)\s*$/.test(xml.slice(-1000));
      if (status !== 207 || !isWhole) throw new NoMultistatus(host, status, status < 400 ? undefined : response);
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

function resolveHref(href: unknown, base: string | URL): URL {
  const text = textIn(href);
  if (!URL.canParse(text, `${base}`)) throw new Error(`${new URL(base).host} gave an address that is malformed`);
  return new URL(text, base);
}

/** The text of an element, which tsdav gives as a string, as a number, or wrapped if it came as CDATA. */
function textIn(element: unknown): string {
  if (isTable(element)) return [element._cdata ?? ""].flat().join("");
  return `${element ?? ""}`;
}

/** The configured origin, the same host once it has moved to HTTPS, and the hosts that iCloud spreads accounts over. */
function mayHavePassword(url: URL, server: URL): boolean {
  if (url.origin === server.origin) return true;
  const isUpgrade = server.protocol === "http:" && url.hostname === server.hostname;
  return url.protocol === "https:" && (isUpgrade || [url, server].every(({ host }) => host.endsWith(".icloud.com")));
}
