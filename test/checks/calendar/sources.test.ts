import { execFileSync } from "node:child_process";
import { symlinkSync, truncateSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { authority, serveTls } from "../../support/authority.ts";
import { calendar, eventsOf, meeting, probeCalendars } from "../../support/calendars.ts";
import { scratchHome } from "../../support/home.ts";
import { freePort, serve } from "../../support/servers.ts";

const first = calendar(meeting("A", "0900", "1000"));
const second = calendar(meeting("B", "0930", "1030"));

function files(contents) {
  const { workspace, write, path } = scratchHome();
  for (const [name, content] of Object.entries(contents)) write(name, content);
  return { path, look: (source) => probeCalendars({ source }, { workspace }) };
}

describe("files and folders", () => {
  test("events of different calendars conflict", async () => {
    const result = await files({ "a.ics": first, "b.ics": second }).look(["a.ics", "b.ics"]);
    expect(result.message).toBe('1 conflict: "A" (09:00–10:00) overlaps "B" (09:30–10:30)');
  });

  test.each([
    ["as it is", first, 1],
    ["under another title", calendar(meeting("Busy", "0900", "1000", "UID:A")), 1],
    ["before a change of time", calendar(meeting("A", "0930", "1030")), 1],
    ["in its UID alone", calendar(meeting("B", "0930", "1030", "UID:A")), 2],
  ])("an event found again %s", async (_, copy, count) => {
    const result = await files({ "a.ics": first, "b.ics": copy }).look(["a.ics", "b.ics"]);
    expect(result.details.events).toHaveLength(count);
  });

  test("a folder is searched in depth and through links, without what is hidden", async () => {
    const { path, look } = files({ "c/x/a.ics": first, "else/B.ICS": second, "c/.cache/a.ics": "?", "c/color": "red" });
    symlinkSync(path("else"), path("c/link"));
    symlinkSync(path("c"), path("c/x/loop"));
    const result = await look("c");
    expect(eventsOf(result)).toEqual(["A 04-07 09:00–10:00", "B 04-07 09:30–10:30"]);
    expect(result.details.unreadable).toEqual([]);
  });

  test("one bad file in a folder is degraded and named", async () => {
    const result = await files({ "c/a.ics": first, "c/b.ics": "" }).look("c");
    expect(result).toMatchObject({ status: "degraded", message: expect.stringContaining("c/b.ics (it is empty)") });
  });

  test("a broken link to a calendar is named, and any other is passed over", async () => {
    const { path, look } = files({ "c/a.ics": first });
    for (const name of ["b.ics", "notes", ".#a.ics"]) symlinkSync(path("gone"), path(`c/${name}`));
    const { status, message, details } = await look("c");
    expect(status).toBe("degraded");
    expect(message).toContain("c/b.ics (no such file or directory)");
    expect(details.unreadable).toHaveLength(1);
  });

  test("a source that is missing fails, and hides no conflict", async () => {
    const { message, status } = await files({ "a.ics": first, "b.ics": second }).look(["gone.ics", "a.ics", "b.ics"]);
    expect(status).toBe("failed");
    expect(message).toMatch(/^cannot read \/.*gone\.ics: no such file or directory; 1 conflict/);
  });

  test("a folder with no calendar, a FIFO and a huge file are each refused by name", async () => {
    const { path, look } = files({ "empty/notes.txt": "", "huge.ics": first });
    execFileSync("mkfifo", [path("fifo.ics")]);
    truncateSync(path("huge.ics"), 51 * 1024 * 1024);
    const { status, message } = await look(["empty", "fifo.ics", "huge.ics"]);
    expect(status).toBe("failed");
    expect(message).toMatch(/holds no \.ics file; .*not a regular file; .*over the limit of 50 MB for a calendar/);
  });
});

describe("URLs", () => {
  test("a login goes with the request", async () => {
    const { url, requests } = await serve((_, response) => response.end(first));
    expect((await probeCalendars({ source: url, user: "u", password: "p" })).details.events).toHaveLength(1);
    expect(requests[0].headers.authorization).toBe("Basic dTpw");
  });

  test("webcal: is HTTPS", async () => {
    const ca = await authority();
    const { port } = await serveTls(await ca.issue(), (_, response) => response.end(first));
    const source = `webcal://127.0.0.1:${port}/a.ics`;
    expect((await probeCalendars({ source, ca_file: ca.file })).status).toBe("ok");
    expect((await probeCalendars({ source })).message).toMatch(/certificate/);
  });

  test("webcal: is HTTP on a port that speaks nothing else, but never with a password", async () => {
    const { port, requests } = await serve((_, response) => response.end(first));
    const source = `webcal://127.0.0.1:${port}/a.ics`;
    expect((await probeCalendars({ source, user: "u", password: "p" })).status).toBe("failed");
    expect(requests).toEqual([]);
    expect((await probeCalendars({ source })).status).toBe("ok");
  });

  test.each([
    [404, "", "answered HTTP 404"],
    [200, "<html>Sign in to see /private-token</html>", "login page"],
  ])("an answer of %d that is no calendar fails, and the address stays secret", async (status, body, cause) => {
    const { url } = await serve((_, response) => response.writeHead(status).end(body));
    const result = await probeCalendars({ source: `${url}/private-token/a.ics?key=private-token` });
    expect(result).toMatchObject({ status: "failed", message: expect.stringContaining(cause) });
    expect(JSON.stringify(result)).not.toContain("private-token");
  });

  test.each(["source", "caldav_url"])("the refusal of a %s is kept, without the address", async (key) => {
    const { url } = await serve((request, response) => response.writeHead(403).end(`No licence for ${request.url}`));
    const { evidence } = await probeCalendars({ [key]: `${url}/private-token/a.ics` });
    expect(evidence).toEqual({ body: "No licence for /[redacted]/a.ics" });
  });

  test("a server that is down fails", async () => {
    const result = await probeCalendars({ source: `http://127.0.0.1:${await freePort()}/private-token` });
    expect(result.message).toMatch(/^127\.0\.0\.1:\d+: connection refused \(ECONNREFUSED\)$/);
  });
});

test("a server that never answers costs only its own events", async () => {
  const silent = await serve(() => {});
  const { workspace, write } = scratchHome();
  write("a.ics", first);
  const quick = await serve((_, response) => response.end(second));
  const result = await probeCalendars({ source: [silent.url, "a.ics", quick.url] }, { workspace, timeout: 2000 });
  expect(result.message).toMatch(/^timed out after .* waiting for 127\.0\.0\.1:\d+; 1 conflict/);
});

const guest = (name, answer) => `ATTENDEE;CN=${name};PARTSTAT=${answer}:mailto:${name}@example.org`;
const I_DECLINED = [guest("Me", "DECLINED"), guest("you", "ACCEPTED")];

test.each([
  ["by email", { email: "me@example.org" }, [], I_DECLINED, "ok"],
  ["by the login", { user: "me@example.org" }, [], I_DECLINED, "ok"],
  ["by the calendar's name", {}, ["X-WR-CALNAME:me@example.org"], I_DECLINED, "ok"],
  ["by its only guest", {}, [], ["ORGANIZER:mailto:you@example.org", ...I_DECLINED], "ok"],
  ["by someone else", { email: "you@example.org" }, [], I_DECLINED, "failed"],
  ["by one of two unknown guests", {}, [], I_DECLINED, "failed"],
])("an event that is declined %s", async (_, keys, head, guests, status) => {
  const { workspace, write } = scratchHome();
  write("a.ics", calendar(...head, meeting("A", "0900", "1000"), meeting("B", "0930", "1030", ...guests)));
  expect(await probeCalendars({ source: "a.ics", ...keys }, { workspace })).toMatchObject({ status });
});

test("an event in Latin-1 is kept, and the cause of its garbled title is named", async () => {
  const result = await files({ "a.ics": Buffer.from(calendar(meeting("Müller", "0900", "1000")), "latin1") }).look(
    "a.ics",
  );
  expect(result).toMatchObject({ status: "degraded", message: expect.stringContaining("save the file as UTF-8") });
  expect(result.details.events).toHaveLength(1);
});
