import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { agenda } from "../../src/checks/agenda.ts";
import { promptsOf, standInAgent } from "../support/agents.ts";
import { calendar, event, meeting, NOW } from "../support/calendars.ts";
import { scratchFolder, scratchHome } from "../support/home.ts";
import { probe } from "../support/probe.ts";
import { serve } from "../support/servers.ts";

/** A calendar file, and probes of it at UTC times on the day of `NOW`, each with the memo of the last. */
function watch(keys = {}, zone = "UTC") {
  const source = join(scratchFolder(), "calendar.ics");
  let memo: unknown;
  const look = async (time = "06:00") => {
    const now = Date.parse(`2031-04-07T${time}Z`);
    const result = await probe(agenda, { source, ...keys }, { now, zone, memo });
    memo = result.memo && JSON.parse(JSON.stringify(result.memo));
    return result;
  };
  const newsAt = async (...times) => {
    const news = [];
    for (const time of times) news.push((await look(time)).news);
    return news;
  };
  return { source, look, newsAt, put: (...events) => writeFileSync(source, calendar(...events)) };
}

test("the value lists what is coming, with local times and places", async () => {
  const { put, look } = watch({}, "Europe/Berlin");
  put(
    "X-WR-TIMEZONE:America/Los_Angeles",
    meeting("Over", "0500", "0530"),
    meeting("Under way", "0530", "0630", "TRANSP:TRANSPARENT"),
    event("Flight", "DTSTART:20310407T130000Z", "DURATION:PT11H", "LOCATION:BER\\, Terminal 1\\nGate 4"),
    event("Call Bo", "DTSTART:20310407T100000Z"),
    event("Birthday", "DTSTART;VALUE=DATE:19900407", "RRULE:FREQ=YEARLY"),
    event("Fair", "DTSTART;VALUE=DATE:20310408", "DTEND;VALUE=DATE:20310411"),
    event("Leave", "DTSTART:20310407T070000Z", "DURATION:P1D", "X-MICROSOFT-CDO-ALLDAYEVENT:TRUE"),
    event("Too far", "DTSTART:20310408T060000Z"),
    meeting("Called off", "0900", "1000", "STATUS:CANCELLED"),
    meeting("Canceled: Review", "0900", "1000"),
  );
  const { status, message, value, news } = await look();
  expect(value.split("\n")).toEqual([
    'Mon 2031-04-07 (all day) "Birthday"',
    'Mon 2031-04-07 (all day) "Leave"',
    'Mon 2031-04-07 07:30–08:30 "Under way"',
    'Mon 2031-04-07 12:00 "Call Bo"',
    'Mon 2031-04-07 15:00 to Tue 2031-04-08 02:00 "Flight" at BER, Terminal 1 Gate 4',
    'Tue 2031-04-08 to Thu 2031-04-10 (all day) "Fair"',
  ]);
  expect([status, message, news]).toEqual([
    "ok",
    '6 events in the next 1 d: "Birthday", "Leave", "Under way" and 3 more',
    undefined,
  ]);
});

test("match keeps the events whose title or place holds one of its texts", async () => {
  const { put, look } = watch({ match: ["FLIGHT", "büro"] });
  const lunar = event("Lunar", "DTSTART;VALUE=DATE:20310407", "RRULE:RSCALE=CHINESE;FREQ=YEARLY");
  put(
    meeting("My flight", "0900", "1000"),
    meeting("Talk", "1100", "1200", "LOCATION:Büro 2"),
    meeting("Gym", "1300", "1400"),
    lunar,
  );
  expect(await look()).toMatchObject({
    status: "ok",
    details: { events: [{ summary: "My flight" }, { summary: "Talk" }] },
  });
  put(lunar);
  expect(await look()).toMatchObject({ value: "", message: "0 events in the next 1 d" });
});

test("a source that is missing fails the check, and the list says that it is incomplete", async () => {
  const { put, source } = watch();
  put(meeting("Talk", "1100", "1200"));
  expect(await probe(agenda, { source: [source, `${source}.gone`] }, { now: NOW })).toMatchObject({
    status: "failed",
    value: expect.stringMatching(/"Talk"\nThis list is incomplete: cannot read .*gone/),
  });
});

test("each occurrence is news once, and again only if it is moved", async () => {
  const { put, newsAt } = watch({ remind_before: "15m" });
  const reminder = (times, rest = "") => `Coming up: Mon 2031-04-07 ${times} "Sync"${rest}`;
  put(meeting("Sync", "0900", "0930", "RRULE:FREQ=HOURLY;COUNT=2"));
  expect(await newsAt("08:44", "08:45", "08:46", "09:00", "09:01", "09:45")).toEqual([
    undefined,
    reminder("09:00–09:30"),
    undefined,
    undefined,
    undefined,
    reminder("10:00–10:30"),
  ]);
  for (const [changed, news] of [
    [meeting("Sync", "1000", "1030", "UID:made-up-anew"), undefined],
    [meeting("Sync, with cake", "1000", "1030", "UID:made-up-anew"), undefined],
    [meeting("Sync", "0955", "1030"), reminder("09:55–10:30")],
    [meeting("Sync", "1000", "1030"), reminder("10:00–10:30")],
    [meeting("Sync", "1000", "1030", "LOCATION:Roof"), reminder("10:00–10:30", " at Roof")],
  ]) {
    put(changed);
    expect(await newsAt("09:46", "09:46")).toEqual([news, undefined]);
  }
});

test("an outage of the calendar neither repeats a reminder nor loses one", async () => {
  const { put, newsAt, source } = watch({ remind_before: "15m" });
  const events = [meeting("Begun", "0830", "1000"), meeting("A", "0900", "1000"), meeting("B", "0910", "1000")];
  put(...events);
  expect(await newsAt("08:50")).toEqual([expect.stringMatching(/^Coming up: [^\n]*"A"$/)]);
  rmSync(source);
  await newsAt("08:55", "09:12");
  put(...events);
  expect(await newsAt("09:15", "09:16")).toEqual(['Has started: Mon 2031-04-07 09:10–10:00 "B"', undefined]);
});

test("an event that began and ended while the host slept gets one late reminder", async () => {
  const { put, newsAt } = watch({ remind_before: "15m" });
  put(meeting("Over before", "0600", "0630"), meeting("Slept through", "0900", "0930"));
  expect(await newsAt("08:00", "12:00", "12:01")).toEqual([
    undefined,
    'Late reminder: Mon 2031-04-07 09:00–09:30 "Slept through"',
    undefined,
  ]);
});

test("remind_before may reach past the list", async () => {
  const { put, newsAt } = watch({ remind_before: "2d" });
  put(event("Birthday", "DTSTART;VALUE=DATE:20310409"));
  expect(await newsAt("06:00")).toEqual(['Coming up: Wed 2031-04-09 (all day) "Birthday"']);
});

test("a reminder wakes the check's agent once, with the event first", async () => {
  const check = '[[checks]]\nname = "day"\ntype = "agenda"\nsource = "day.ics"\nremind_before = "15m"\nagent = "main"';
  const home = scratchHome(check + standInAgent("echo Leave now"));
  const inMinutes = (minutes) =>
    `DTSTART:${new Date(Date.now() + minutes * 60_000).toISOString().replace(/[-:]|\.\d+/g, "")}`;
  home.write("day.ics", calendar(event("Dentist", inMinutes(10)), event("Dinner", inMinutes(300))));
  expect((await home.cli(["run"])).stdout).toContain("Leave now");
  expect((await home.cli(["run", "--force"])).stdout).toBe("");
  expect(promptsOf(home)).toEqual([expect.stringMatching(/Coming up: .*"Dentist"\n\n.*"Dentist"\n.*"Dinner"/)]);
});

test("validate warns of a check that runs too seldom for its reminders", async () => {
  const check = (every) =>
    `[[checks]]\nname = "${every}"\ntype = "agenda"\nsource = "day.ics"\nremind_before = "15m"\nevery = "${every}"\n`;
  const { warnings } = await scratchHome(check("15m") + check("2h")).json(["validate"]);
  expect(warnings.filter((warning) => warning.includes("late or missed"))).toEqual([expect.stringContaining('"2h"')]);
});

test("a timeout names the server that has not answered", async () => {
  const silent = await serve(() => {});
  const result = await probe(agenda, { source: `${silent.url}/secret.ics` }, { timeout: 1000 });
  expect(result.message).toBe(`timed out after 1 s waiting for ${new URL(silent.url).host}`);
});
