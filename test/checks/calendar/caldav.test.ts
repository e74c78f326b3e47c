// Against a stand-in that answers as sabre/dav does, for what a real Radicale never does: see test/services.
import { expect, test } from "vitest";
import { calendar, eventsOf, meeting, probeCalendars } from "../../support/calendars.ts";
import { serve } from "../../support/servers.ts";

const LOGIN = { user: "u", password: "p" };

const resource = (href, properties, status = "200 OK") =>
  `<response><href>${href}</href><propstat><prop>${properties}</prop><status>HTTP/1.1 ${status}</status></propstat></response>`;
const multistatus = (...resources) =>
  `<?xml version="1.0"?><multistatus xmlns="DAV:" xmlns:x1="urn:ietf:params:xml:ns:caldav">${resources.join("")}</multistatus>`;
const collection = (href, kind) =>
  resource(
    href,
    `<resourcetype><collection/><x1:calendar/></resourcetype><displayname>${href.slice(0, -1)}</displayname>
     <x1:supported-calendar-component-set><x1:comp name="${kind}"/></x1:supported-calendar-component-set>`,
  );
const object = (href, data) => resource(href, `<x1:calendar-data>${data}</x1:calendar-data>`);

const A = object("a.ics", calendar(meeting("A &amp; B", "0900", "1000")).replaceAll("\r", ""));
const B = object("b.ics", `<![CDATA[${calendar(meeting("<C>", "1000", "1100"))}]]>`);

/** Each route is "METHOD depth path", and gives XML, a status, or where to redirect. */
function server(changes = {}) {
  const routes = {
    "PROPFIND 0 /": 405,
    "PROPFIND 0 /.well-known/caldav": { location: "/dav/" },
    "PROPFIND 0 /dav/": multistatus(
      resource("/dav/", "<current-user-principal><href>me/</href></current-user-principal>"),
    ),
    "PROPFIND 0 /dav/me/": multistatus(
      resource("/dav/me/", "<x1:calendar-home-set><href>/home/</href></x1:calendar-home-set>"),
    ),
    "PROPFIND 1 /home/": multistatus(
      resource("/home/", ""),
      collection("work/", "VEVENT"),
      collection("todo/", "VTODO"),
    ),
    "REPORT 1 /home/work/": multistatus(A, B),
    ...changes,
  };
  return serve(({ method, url, headers }, response) => {
    const route = routes[`${method} ${headers.depth} ${url}`] ?? 404;
    if (route.location) response.writeHead(301, route).end();
    else if (headers.authorization !== "Basic dTpw") response.writeHead(401).end();
    else if (headers["content-type"] !== "application/xml; charset=utf-8") response.writeHead(415).end();
    else if (typeof route === "number") response.writeHead(route).end();
    else response.writeHead(207, { "content-type": "application/xml" }).end(route);
  });
}

const look = async (changes) => probeCalendars({ caldav_url: (await server(changes)).url, ...LOGIN });

test("discovery leads from the bare host to the calendars of events", async () => {
  const { url, requests } = await server();
  const result = await probeCalendars({ caldav_url: url, ...LOGIN });
  expect(result.status).toBe("ok");
  expect(eventsOf(result)).toEqual(["A & B 04-07 09:00–10:00", "<C> 04-07 10:00–11:00"]);
  expect(requests.at(-1).body).toContain('<c:time-range start="20310406T060000Z" end="20310409T060000Z"/>');
});

test("a calendar with nothing in the window is fine", async () => {
  expect((await look({ "REPORT 1 /home/work/": multistatus() })).status).toBe("ok");
});

test("an object that is refused inside a 207 is degraded", async () => {
  const result = await look({
    "REPORT 1 /home/work/": multistatus(A, resource("b.ics", "<x1:calendar-data/>", "403 No")),
  });
  expect(result).toMatchObject({ status: "degraded", message: expect.stringMatching(/an event in "work".*withheld/) });
});

test.each([
  ["a refused query", { "REPORT 1 /home/work/": 403 }, /cannot read "work" at .*HTTP 403/],
  ["an answer that is cut short", { "REPORT 1 /home/work/": multistatus(A).slice(0, -20) }, /not with CalDAV/],
  ["an account with no calendar", { "PROPFIND 1 /home/": multistatus() }, /has no calendar of events/],
  ["a web site", { "PROPFIND 0 /": 200, "PROPFIND 0 /.well-known/caldav": 404 }, /HTTP 200, but not with CalDAV/],
])("%s fails", async (_, changes, message) => {
  expect(await look(changes)).toMatchObject({ status: "failed", message: expect.stringMatching(message) });
});

test("a calendar that is closed to us does not hide the ones after it", async () => {
  const result = await look({
    "PROPFIND 1 /home/": multistatus(collection("boss/", "VEVENT"), collection("work/", "VEVENT")),
    "REPORT 1 /home/boss/": 403,
  });
  expect(result).toMatchObject({ status: "failed", message: expect.stringMatching(/cannot read "boss" at .*403/) });
  expect(eventsOf(result)).toHaveLength(2);
});

test("the password never goes to another origin, by redirect or by link", async () => {
  const other = await server();
  const link = `<x1:calendar-home-set><href>${other.url}/home/</href></x1:calendar-home-set>`;
  for (const changes of [
    { "PROPFIND 0 /.well-known/caldav": { location: `${other.url}/dav/` } },
    { "PROPFIND 0 /dav/me/": multistatus(resource("/dav/me/", link)) },
  ]) {
    expect((await look(changes)).message).toContain(`refers to ${other.url}; if that is right, make it the caldav_url`);
  }
  expect(other.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
});

test("the login outlasts a redirect through another origin and back, and is not shown there", async () => {
  const wellKnown = { location: "" };
  const { url } = await server({ "PROPFIND 0 /.well-known/caldav": wellKnown });
  const proxy = await serve((request, response) => response.writeHead(301, { location: url + request.url }).end());
  wellKnown.location = `${proxy.url}/dav/`;
  expect(eventsOf(await probeCalendars({ caldav_url: url, ...LOGIN }))).toHaveLength(2);
  expect(proxy.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
});

test("the server says which attendee the user is, so that a declined event is left out", async () => {
  const guests = ["ATTENDEE;PARTSTAT=DECLINED:mailto:me@example.org", "ATTENDEE:mailto:you@example.org"];
  const declined = object("d.ics", calendar(meeting("D", "0900", "1000", ...guests)));
  const report = { "REPORT 1 /home/work/": multistatus(A, declined) };
  expect((await look(report)).message).toMatch(/^1 conflict/);
  const result = await look({
    ...report,
    "PROPFIND 0 /home/work/": multistatus(
      resource("/home/work/", "<current-user-principal><href>/me/</href></current-user-principal>"),
    ),
    "PROPFIND 0 /me/": multistatus(
      resource(
        "/me/",
        "<x1:calendar-user-address-set><href>mailto:me@example.org</href><href>/me/</href></x1:calendar-user-address-set>",
      ),
    ),
  });
  expect(eventsOf(result)).toEqual(["A & B 04-07 09:00–10:00"]);
});
