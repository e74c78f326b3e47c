import { stringify } from "smol-toml";
import { expect, test } from "vitest";
import { basicAuth } from "../../src/system/http.ts";
import { calendar, event, eventsOf, meeting, probeCalendars } from "../support/calendars.ts";
import { scratchHome } from "../support/home.ts";
import { daemon, freePort } from "../support/servers.ts";

const LOGIN = { user: "owner", password: "pass wörd" };

const berlin = (name, time) => `${name};TZID=Europe/Berlin:${time}00`;
const STANDUP = [
  event("Standup", berlin("DTSTART", "20210104T1000"), "DURATION:PT15M", "RRULE:FREQ=WEEKLY;BYDAY=MO"),
  event("Standup", berlin("RECURRENCE-ID", "20310414T1000"), berlin("DTSTART", "20310407T1600"), "DURATION:PT15M"),
];

/** Radicale with two calendars of events, an empty one and a list of tasks. */
async function radicale() {
  const { write, path, home } = scratchHome();
  const port = await freePort();
  const config = write(
    "radicale.conf",
    `[server]
hosts = 127.0.0.1:${port}
[auth]
type = htpasswd
htpasswd_filename = ${write("users", `${LOGIN.user}:${LOGIN.password}\n`)}
htpasswd_encryption = plain
delay = 0.01
[rights]
type = owner_only
[storage]
filesystem_folder = ${path("storage")}
`,
  );
  await daemon("radicale", ["--config", config], { port, env: { HOME: home, LANG: "C.UTF-8" } });
  const url = `http://127.0.0.1:${port}`;
  const send = async (method, place, body?) => {
    const headers = { authorization: basicAuth(LOGIN.user, LOGIN.password) };
    const response = await fetch(`${url}/owner/${place}`, { method, body, headers });
    expect(response.status, await response.text()).toBe(201);
  };
  for (const name of ["work/", "private/", "empty/"]) await send("MKCALENDAR", name);
  await send(
    "MKCALENDAR",
    "tasks/",
    `<c:mkcalendar xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"><set><prop><c:supported-calendar-component-set>
      <c:comp name="VTODO"/></c:supported-calendar-component-set></prop></set></c:mkcalendar>`,
  );
  await send("PUT", "work/standup.ics", calendar(...STANDUP));
  await send("PUT", "work/lunch.ics", calendar(meeting("Lunch", "1000", "1100")));
  await send("PUT", "private/lunch.ics", calendar(meeting("Lunch", "1000", "1100")));
  await send("PUT", "private/dentist.ics", calendar(meeting("Dentist & X-ray", "0730", "0830")));
  await send("PUT", "private/free.ics", calendar(meeting("Maybe", "0700", "1200", "TRANSP:TRANSPARENT")));
  return { url, storage: path("storage") };
}

const WORK = ["Standup 04-07 08:00–08:15", "Lunch 04-07 10:00–11:00", "Standup 04-07 14:00–14:15"];
const ALL = ["Dentist & X-ray 04-07 07:30–08:30", ...WORK];

test("discovery finds all calendars from the host, the well-known address or the principal", async () => {
  const { url } = await radicale();
  for (const place of ["", "/.well-known/caldav", "/owner/", "/owner"]) {
    const result = await probeCalendars({ caldav_url: url + place, ...LOGIN }, { zone: "Europe/Berlin" });
    expect(result.message, place).toBe('1 conflict: "Dentist & X-ray" (09:30–10:30) overlaps "Standup" (10:00–10:15)');
    expect(eventsOf(result)).toEqual(ALL);
  }
});

test("the address of one calendar gives only that one, by CalDAV or as a download", async () => {
  const { url } = await radicale();
  for (const key of ["caldav_url", "source"]) {
    const result = await probeCalendars({ [key]: `${url}/owner/work/`, ...LOGIN });
    expect(result.status).toBe("ok");
    expect(eventsOf(result)).toEqual(WORK);
  }
});

test("the server's own folder can be read as a source", async () => {
  expect(eventsOf(await probeCalendars({ source: (await radicale()).storage }))).toEqual(ALL);
});

test("a wrong password, no login and a mistyped calendar each fail", async () => {
  const { url } = await radicale();
  for (const [keys, cause] of [
    [{ caldav_url: url, ...LOGIN, password: "wrong" }, 'HTTP 401: check "user" and "password"'],
    [{ caldav_url: url }, "HTTP 401"],
    [{ caldav_url: `${url}/owner/wrok/`, ...LOGIN }, "HTTP 404"],
  ]) {
    expect(await probeCalendars(keys)).toMatchObject({ status: "failed", message: expect.stringContaining(cause) });
  }
});

test("the built command finds a conflict by CalDAV", async () => {
  const { url } = await radicale();
  const checks = [{ name: "diary", type: "calendar-conflicts", caldav_url: url, ...LOGIN }];
  const run = await scratchHome(stringify({ checks })).json(["run"], { at: "2031-04-07T05:00:00Z" });
  expect(run.checks[0].message).toContain('"Dentist & X-ray" (07:30–08:30) overlaps "Standup"');
});
