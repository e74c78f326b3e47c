import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { NOW } from "../../support/calendars.ts";
import { ROOT, scratchHome } from "../../support/home.ts";
import { serve } from "../../support/servers.ts";

const week = readFileSync(join(ROOT, "fixtures/calendars/week.ics"));
const check = (keys) => `[settings]\ntimezone = "Europe/Berlin"\n[[checks]]\nname = "diary"\n${keys}\n`;
const calendarCheck = (keys) => check(`type = "calendar-conflicts"\n${keys}`);

test("a run tells of a conflict in local time, whatever the host's zone", async () => {
  const { url } = await serve((_, response) => response.end(week));
  const { cli } = scratchHome(calendarCheck(`source = "${url}/week.ics"`));
  const { stdout } = await cli(["run"], { at: NOW, env: { TZ: "America/Los_Angeles" } });
  expect(stdout).toContain('"Dentist, Südstraße" (09:30–10:30) overlaps "Standup" (10:00–10:15)');
});

test("a task file is found in the workspace", async () => {
  const { json, write } = scratchHome(check('type = "task-deadline"'));
  write("TASKS.md", "- [ ] Pay the rent @due(2031-04-01)\n");
  expect(await json(["check", "diary"], { at: NOW })).toMatchObject({
    status: "failed",
    details: { overdue: [{ title: "Pay the rent", line: 1, due: "2031-04-01T21:59:59Z" }] },
  });
});

test.each([
  ["", 'it needs "source" or "caldav_url"'],
  ['source = "ftp://127.0.0.1/a.ics"', "must be a path, or a URL"],
  ['source = "a.ics"\npassword = "secret"', '"password" needs "user"'],
  ['source = ["http://127.0.0.1:1/a", "http://127.0.0.1:2/b"]\nuser = "u"', "would be sent to several hosts"],
])("a config with %j is refused", async (keys, message) => {
  const { code, stdout, stderr } = await scratchHome(calendarCheck(keys)).cli(["validate"]);
  expect(code).toBe(2);
  expect(stdout + stderr).toContain(message);
});
