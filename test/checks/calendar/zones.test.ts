import { describe, expect, test } from "vitest";
import { WINDOWS_ZONES } from "../../../src/checks/calendar/zones.ts";
import { call } from "../../support/bun.ts";
import { calendar, event, eventsOf, probeText } from "../../support/calendars.ts";

/** The rules of Central Europe, as Outlook writes them. */
const definition = (tzid) =>
  `BEGIN:VTIMEZONE
TZID:${tzid}
BEGIN:STANDARD
DTSTART:16010101T030000
TZOFFSETFROM:+0200
TZOFFSETTO:+0100
RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=-1SU;BYMONTH=10
END:STANDARD
BEGIN:DAYLIGHT
DTSTART:16010101T020000
TZOFFSETFROM:+0100
TZOFFSETTO:+0200
RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=-1SU;BYMONTH=3
END:DAYLIGHT
END:VTIMEZONE`;

const DISPLAY_NAME = "(UTC+01:00) Amsterdam, Berlin, Bern";

describe.each([
  ["Europe/Berlin", ""],
  ["Europe/Berlin", definition("Europe/Berlin").replaceAll("+0", "-0")],
  ["/mozilla.org/20070129_1/Europe/Berlin", ""],
  ["W. Europe Standard Time", ""],
  ["W. Europe Standard Time", definition("W. Europe Standard Time")],
  [`"${DISPLAY_NAME}"`, definition(DISPLAY_NAME.replaceAll(",", "\\,"))],
])("%s (%#)", (tzid, vtimezone) => {
  const look = async (from, start, ...lines) => {
    const one = event("E", `DTSTART;TZID=${tzid}:${start}00`, ...lines.map((line) => line.replace("$", tzid)));
    return eventsOf(await probeText(calendar(one, vtimezone), { from, hours: 72, zone: "Asia/Tokyo" }));
  };

  test("a series keeps its local time when the clocks change", async () => {
    const found = await look("2031-03-29", "20210104T1000", "DURATION:PT1H", "RRULE:FREQ=DAILY");
    expect(found).toEqual(["E 03-29 09:00–10:00", "E 03-30 08:00–09:00", "E 03-31 08:00–09:00"]);
  });

  test("a start inside the gap moves on by the gap, and keeps its length", async () => {
    const found = await look("2031-03-30", "20310330T0230", "DTEND;TZID=$:20310330T033000", "RRULE:FREQ=DAILY;COUNT=2");
    expect(found).toEqual(["E 03-30 01:30–02:30", "E 03-31 00:30–01:30"]);
  });

  test("a time that is shown twice means the first", async () => {
    expect(await look("2031-10-26", "20311026T0230", "DURATION:PT1H")).toEqual(["E 10-26 00:30–01:30"]);
  });

  test("a day lasts until the same time, and 24 hours do not", async () => {
    expect(await look("2031-03-29", "20310329T1200", "DURATION:P1D")).toEqual(["E 03-29 11:00–10:00"]);
    expect(await look("2031-03-29", "20310329T1200", "DURATION:PT24H")).toEqual(["E 03-29 11:00–11:00"]);
  });
});

test("a floating time is in the calendar's zone, or else the configured one", async () => {
  const floating = event("E", "DTSTART:20310407T090000", "DTEND:20310407T100000");
  const look = async (...parts) => eventsOf(await probeText(calendar(...parts), { zone: "America/New_York" }));
  expect(await look(floating)).toEqual(["E 04-07 13:00–14:00"]);
  expect(await look("X-WR-TIMEZONE:Europe/London", floating)).toEqual(["E 04-07 08:00–09:00"]);
});

test("a flight starts in one zone and ends in another", async () => {
  const flight = event("E", "DTSTART;TZID=Europe/Berlin:20310407T120000", "DTEND;TZID=America/Chicago:20310407T110000");
  expect(eventsOf(await probeText(calendar(flight)))).toEqual(["E 04-07 10:00–16:00"]);
});

test("every Windows zone gives its local time, in winter and in summer", async () => {
  expect(WINDOWS_ZONES.size).toBeGreaterThanOrEqual(139);
  const events = [...WINDOWS_ZONES.keys()].map((name) =>
    event(name, `DTSTART;TZID="${name}":20310115T120000`, "DURATION:PT1M", "RRULE:FREQ=MONTHLY;INTERVAL=6;COUNT=2"),
  );
  const { details } = await probeText(calendar(...events), { from: "2031-01-01", hours: 8760 });
  expect(details.events).toHaveLength(2 * WINDOWS_ZONES.size);
  for (const { summary, start } of details.events) {
    const local = await call("localTime", start, WINDOWS_ZONES.get(summary));
    expect(local, summary).toMatch(/^2031-0[17]-15 12:00:00$/);
  }
});

test.each([
  ["Pacific Standard Time", "19:00"],
  ["US Mountain Standard Time", "19:00"],
  ["GMT Standard Time", "11:00"],
  ["Greenwich Standard Time", "12:00"],
  ["India Standard Time", "06:30"],
  ["UTC-02", "14:00"],
  ["UTC-11", "23:00"],
])("noon in %s is %s UTC in April", async (name, time) => {
  const result = await probeText(calendar(event("E", `DTSTART;TZID=${name}:20310407T120000`, "DURATION:PT1M")));
  expect(result.details.events[0].start).toBe(`2031-04-07T${time}:00Z`);
});
