// Calendars from github.com/niccokunzmann/python-recurring-ical-events, with the occurrences that library finds.
// They are under the LGPL, and so are not part of this repository.
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { calendarConflicts } from "../../../src/checks/calendar-conflicts.ts";
import { ROOT } from "../../support/home.ts";
import { probe } from "../../support/probe.ts";

const folder = resolve(ROOT, process.env.HEARTBEAT_TEST_CALENDARS ?? "../shared/calendars");
const index = join(folder, "expected.json");

if (existsSync(index)) {
  test.each(Object.entries(JSON.parse(readFileSync(index, "utf8"))))("%s", async (file, expected) => {
    const keys = { source: join(folder, file), lookahead_hours: expected.hours };
    const result = await probe(calendarConflicts, keys, { now: Date.parse(expected.from), zone: expected.timezone });
    expect(result.details, result.message).toMatchObject({ events: expected.occurrences, unreadable: [] });
  });
} else {
  test("the public calendars", ({ skip }) => {
    console.warn(`Skipped: no public calendars in ${folder}. HEARTBEAT_TEST_CALENDARS can name another folder.`);
    skip();
  });
}
