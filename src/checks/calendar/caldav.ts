/** CalDAV (RFC 4791), with discovery (RFC 6764). */

import { basicAuth } from "../../system/http.ts";
import { loginIn } from "../../text/url.ts";
import { DAY } from "../../time/duration.ts";
import { formatUtc } from "../../time/zone.ts";
import { type DavClient, davClient, NoMultistatus, type Resource, resolveHref, textIn } from "./dav-client.ts";
import type { CalendarText, Connection } from "./document.ts";
import type { TimeRange } from "./recurrence.ts";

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
    documents.push(
      await ask("REPORT", calendar.url, 1, queryFor(window)).then(
        async (objects) => {
          if (objects.some(({ properties }) => /DECLINED/i.test(textIn(properties.calendarData))))
            addresses ??= await addressesOfAccount(calendar, ask);
          return objects
            .filter((one) => !isItself(one, calendar))
            .map((one) => ({ ...documentOf(one, name), addresses }));
        },
        // One calendar that is closed to us must not hide the conflicts in the others.
        (error) => [{ name, isPart: false, read: () => Promise.reject(error) }],
      ),
    );
  }
  return documents.flat();
}

/** The address may be a calendar, a collection of calendars, a principal, or just the server. */
async function discover(server: URL, ask: DavClient): Promise<Resource[]> {
  const look = (url: URL, depth: 0 | 1): Promise<Resource[]> =>
    ask("PROPFIND", url, depth, { "d:propfind": { "d:prop": Object.fromEntries(PROPERTIES.map((p) => [p, {}])) } });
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
  const look = async (url: URL, property: string): Promise<Resource | undefined> =>
    (await ask("PROPFIND", url, 0, { "d:propfind": { "d:prop": { [property]: {} } } }))[0];
  try {
    const [principal] = linksIn(await look(calendar.url, "d:current-user-principal"), "currentUserPrincipal");
    const account = principal && (await look(principal, "c:calendar-user-address-set"));
    return linksIn(account, "calendarUserAddressSet").flatMap((url) =>
      url.protocol === "mailto:" ? [url.pathname] : [],
    );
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

function documentOf({ properties }: Resource, calendar: string): CalendarText {
  const data = textIn(properties.calendarData);
  if (data === "") {
    const read = (): Promise<string> => Promise.reject(new Error("the server withheld it"));
    return { name: `an event in ${calendar}`, isPart: true, read };
  }
  return { name: calendar, isPart: true, read: async () => data.replace(/\r\n?/g, "\n") };
}
