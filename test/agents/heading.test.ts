import { expect, test } from "vitest";
import { parseChecklist } from "../../src/agents/checklist.ts";
import { adviseOn, checklistWarnings } from "../../src/agents/checklist-warnings.ts";
import { readHeading } from "../../src/agents/time-phrase.ts";
import { describeTimes, judgeSections } from "../../src/agents/timing.ts";
import { formatDuration } from "../../src/time/duration.ts";
import { formatLocal, fromWall } from "../../src/time/zone.ts";
import { checkIn, promptsOf, standInAgent } from "../support/agents.ts";
import { scratchHome } from "../support/home.ts";
import { forAll, jumble } from "../support/seeded.ts";

function meaningOf(heading) {
  const timing = readHeading(heading);
  if (!timing) return adviseOn(heading) ? "unclear" : "always";
  const { pace = "each check-in" } = timing;
  const often = typeof pace === "number" ? formatDuration(pace) : pace.unit ? `${pace.count} ${pace.unit}` : pace;
  return `${often}: ${describeTimes(timing)}`;
}

test.each([
  ["Weekly pulse (Sundays 10 AM)", "once: Sun 10:00-24:00"],
  ["News (every 4+ hours)", "4 h: each day"],
  ["Email (every 30 minutes, 9 AM - 9 PM)", "30 min: 09:00-21:00"],
  ["Email [every 1h30m]", "1 h 30 min: each day"],
  ["Daily at 9 PM", "once: 21:00-24:00"],
  ["Every morning at 7 AM", "once: 07:00-24:00"],
  ["Every evening at 7", "once: 19:00-24:00"],
  ["Every night at 11", "once: 23:00-24:00"],
  ["Nightly (2 AM)", "once: 02:00-24:00"],
  ["Nightly", "once: 21:00-05:00"],
  ["🔷 **JOBS** (Every 2–4 hours)", "2 h: each day"],
  ["☀️ _Morning_:", "once: 05:00-12:00"],
  ["Inbox (every ~3h)", "3 h: each day"],
  ["Daily checks (every 2 hours)", "2 h: each day"],
  ["Hourly, between 9 a.m. and 5 p.m.", "1 h: 09:00-17:00"],
  ["Morning (7-9 AM)", "once: 07:00-09:00"],
  ["Morning and 6 PM", "once: 18:00-24:00 and 05:00-12:00"],
  ["Market hours (Mon-Fri 9:30–16:00 ET)", "each check-in: Mon, Tue, Wed, Thu, Fri 09:30-16:00 America/New_York"],
  ["Work (9-5pm)", "each check-in: 09:00-17:00"],
  ["Backups (22:00-02:00)", "each check-in: 22:00-02:00"],
  ["Weekdays at noon", "once: Mon, Tue, Wed, Thu, Fri 12:00-24:00"],
  ["M-F 9am", "once: Mon, Tue, Wed, Thu, Fri 09:00-24:00"],
  ["Twice daily (9am, 5:30pm)", "once: 09:00-24:00 and 17:30-24:00"],
  ["9:00 and 17:30", "once: 09:00-24:00 and 17:30-24:00"],
  ["Rotate these (2-4 times per day)", "6 h: each day"],
  ["Check the Daily Mail (weekly)", "1 week: each day"],
  ["Every 24 hours (3 AM only)", "once: 03:00-24:00"],
  ["Every 24 hours (anytime)", "1 d: each day"],
  ["Once a day", "once: each day"],
  ["Weekly (Monday)", "once: Mon"],
  ["Daily (Mon-Sat)", "once: Mon, Tue, Wed, Thu, Fri, Sat"],
  ["Gym (Mon/Wed and Fri)", "once: Mon, Wed, Fri"],
  ["Monday morning", "once: Mon 05:00-12:00"],
  ["Every other day", "2 day: each day"],
  ["Quarterly", "3 month: each day"],
  ["First Monday of the month", "1 month: Mon"],
  ["Invoices (monthly, on the 15th)", "1 month: day 15 of the month"],
  ["End of month", "1 month: day 31 of the month"],
  ["Inbox (twice\u00a0 daily)", "12 h: each day"],
  ["Team sync (Mon 9-10 AM)", "each check-in: Mon 09:00-10:00"],
  ["Check if the backup ran (daily at 9 AM)", "once: 09:00-24:00"],
  ...["CST", "IST"].map((zone) => [`Daily at 9 AM ${zone}`, "once: 09:00-24:00"]),
  ["Daily at 9 AM Pacific", "once: 09:00-24:00 America/Los_Angeles"],
  ["Daily at 9 AM (Eastern Time)", "once: 09:00-24:00 America/New_York"],
  ["Briefing (9 AM, America/New_York)", "once: 09:00-24:00 America/New_York"],
  ...[
    "Inbox",
    "Steps 1-3",
    "Priority 2: email",
    "1:1 notes",
    "Attempt (2nd)",
    "Top stories (10)",
    "Input/output",
    "Black Friday deals (always)",
    "Daily backups (every run)",
  ].map((heading) => [heading, "always"]),
  ...[
    "Monthly billing API errors",
    "Work (9:00-5:00)",
    "Work (9:00-8:00)",
    "When the nightly build breaks",
    "Never message me in the evening",
    "Morning (keep it short)",
    "Inbox (hourly) and more",
    "Payroll (monthly, 1st and 15th)",
    "Monthly (last Fri)",
    ...["(UTC+2)", "+02:00", "AST", "Europe/Atlantis", "UTC (Europe/Berlin)", "Berlin time", "ET / 6 AM PT"].map(
      (zone) => `Daily at 9 AM ${zone}`,
    ),
    "Daily at 21h",
    "Every 2 hours (9-17)",
    "Every hour (business hours)",
    "Monday morning and Friday evening",
    "Morning and Sundays",
    "Daily at 9am and Sundays at 8pm",
    "Every day except Sunday",
    "Every few hours",
    "Every 3 apples",
    "Daily at 7",
    "Daily at 25:00",
    "Daily, before 9 AM",
    "Last Friday of the month",
    "Email (30m)",
    "Daily checks (don't do all every time)",
    "每周总结",
    "Notes of 2031-04-04 10:30",
  ].map((heading) => [heading, "unclear"]),
])("%j means %s", (heading, meaning) => {
  expect(meaningOf(heading)).toBe(meaning);
});

test.each([
  ["Monthly billing API errors", "(every month)"],
  ["Work (9:00-5:00)", "(09:00-17:00)"],
  ["Every 2 hours (9-17)", "(every 2 hours 09:00-17:00)"],
  ["Friday review at 4pm", "(friday 4pm)"],
  ["Every day except Sunday", "(every 2h, Mon-Fri 09:00-17:00)"],
])("%j is told to end with %s, which is read", (heading, bracket) => {
  expect(adviseOn(heading)).toContain(`"${bracket}"`);
  expect(readHeading(`${heading} ${bracket}`)).toBeDefined();
});

test("any mix of such words gives whole times on real days", () => {
  const words =
    "every |daily |at |9|12|24|0|:30|am|pm| |-|(|, |mon|sundays| and |weekend| to |month|1st|h|evening |x ".split("|");
  forAll([jumble(...words)], (heading) => {
    expect(meaningOf(heading)).not.toMatch(/NaN|undefined|: , |, ,/);
  });
});

/** What goes at check-ins that are half an hour apart, from Wednesday 26 March. The clocks change on the Sunday. */
function sendings(markdown, days) {
  const zone = "Europe/Berlin";
  const [sections, sentAt, sent] = [parseChecklist(markdown), new Map(), []];
  const start = fromWall(Date.parse("2031-03-26T00:00Z"), zone);
  for (let now = start; now < start + days * 86_400_000; now += 1_800_000) {
    const due = judgeSections(sections, sentAt, now, zone).filter(({ due, section }) => due && section.hasContent);
    for (const { section } of due) sentAt.set(section.key, now);
    if (due.length > 0) sent.push([formatLocal(now, zone).slice(5), due.map(({ section }) => section.heading)]);
  }
  return sent;
}

test.each([
  ["Weekly pulse (Sundays 10 AM)", 14, ["03-30 10:00", "04-06 10:00"]],
  ["Weekly", 13, ["03-26 00:00", "03-31 00:00", "04-07 00:00"]],
  ["Monthly", 40, ["03-26 00:00", "04-01 00:00", "05-01 00:00"]],
  ["End of month at 6pm", 40, ["03-31 18:00", "04-30 18:00"]],
  ["Daily at 9 PM", 2, ["03-26 21:00", "03-27 21:00"]],
  ["Daily at 9am and 5pm", 2, ["03-26 09:00", "03-26 17:00", "03-27 09:00", "03-27 17:00"]],
  ["Every 3 days at 8:10", 7, ["03-26 08:30", "03-29 08:30", "04-01 08:30"]],
  ["Fridays at 11:45 PM", 7, ["03-29 00:00"]],
  ["Saturday and Sunday at 07:00 UTC", 7, ["03-29 08:00", "03-30 09:00"]],
  ["Email (every 4 hours, 9 AM - 9 PM)", 1, ["03-26 09:00", "03-26 13:00", "03-26 17:00"]],
])("%j over %i days", (heading, days, times) => {
  expect(sendings(`## ${heading}\n- a`, days).map(([time]) => time)).toEqual(times);
});

test("a bullet that says how often has its own pace, with the lines under it", () => {
  const list =
    "## Rotate\n- **Email**: Every 4 hours (9 AM - 9 PM)\n  - unread only\n\n* **Git:** daily at 10:00\n## Notes\n";
  expect(sendings(list, 1)).toEqual([
    ["03-26 09:00", ["Email"]],
    ["03-26 10:00", ["Git"]],
    ["03-26 13:00", ["Email"]],
    ["03-26 17:00", ["Email"]],
  ]);
  for (const fact of ["Dentist: Monday 9 AM", "Spend: daily limit is $5", "Is it up?"])
    expect(sendings(`- Git: weekly\n- ${fact}`, 1)).toHaveLength(48);
});

test.each([
  "```markdown\n# Keep this file empty to skip calls.\n```\n\n## Related\n\n- [Heartbeat config](/gateway/config-agents)\n",
  "# HEARTBEAT.md\n\nKeep this file empty unless you want a tiny checklist.\n",
])("OpenClaw's untouched template is never due: %#", (template) => {
  expect(sendings(template, 1)).toEqual([]);
  expect(sendings(`${template}- Is it up?`, 1)).toHaveLength(48);
});

test("validate points out a clock time at which its section is not sent", async () => {
  const home = scratchHome(checkIn() + standInAgent());
  const fine = "## Daily at 7 AM\n- The 7:00 news, nothing after 22:00 or 1 PM - 2 PM\n## Inbox\n- At 3 PM, look";
  home.write("HEARTBEAT.md", `## Morning\n- 3 PM: remind me\n## Daily\n- Sum up at 21:00\n${fine}`);
  const { stdout, stderr } = await home.cli(["validate"]);
  expect((stdout + stderr).match(/\(daily at [^)]+\)/g)).toEqual(["(daily at 3 PM)", "(daily at 21:00)"]);
});

test.each([
  ["## Sales (Morning)\nFrom 8-10 AM, show the figures", '"(daily at 8-10 AM)"'],
  ["## Sales (Morning)\nFrom 4-10 AM, show the figures", undefined],
  ["# Title\n\n# Sync (daily at 9:00)\n- Push", 'start it with "##"'],
  ["# Daily helper\n- Push\n# Every 2 hours we used to look\n# at this", undefined],
  ["- Once per day: read the report", '"- What to do: Once per day"'],
  ["## Rotate\n- **Mail**: Anything urgent? (check once per 4h max)", '"- What to do: once per 4h"'],
  ["- Dentist: Monday 9 AM\n- Monday: bins\n- Reviews run apart (weekly, by cron)", undefined],
])("of the time in %j, validate says %s", (markdown, advice) => {
  const home = scratchHome("");
  home.write("HEARTBEAT.md", markdown);
  const context = { redact: (text) => text, now: Date.parse("2031-04-05"), zone: "UTC", activeHours: [] };
  expect(checklistWarnings(home.path("HEARTBEAT.md"), context)).toEqual(
    advice ? [expect.stringContaining(advice)] : [],
  );
});

const TASKS = `tasks:

- name: inbox
  interval: 8h # or so
  prompt: "Look for urgent mail"
- name: "calendar"
  prompt: |
    Look ahead.
    - name: not a task
  interval: 720
`;

test.each([
  ["as it is", TASKS],
  ["indented in a fence", `\`\`\`yaml\n${TASKS.replace(/^(?=[- ])/gm, "  ")}\`\`\`\n`],
  ["as front matter", `---\n${TASKS.replace(/^(?=[- ])/gm, "  ").replace("\n\n", "\n")}---\n`],
])("each task of a block %s goes at its interval, and the notes go along", (_, block) => {
  const markdown = `${block}\n## Notes\n- Be brief`;
  expect(sendings(markdown, 1)).toEqual([
    ["03-26 00:00", ["inbox", "calendar", "Notes"]],
    ["03-26 08:00", ["inbox", "Notes"]],
    ["03-26 12:00", ["calendar", "Notes"]],
    ["03-26 16:00", ["inbox", "Notes"]],
  ]);
  expect(
    parseChecklist(markdown)
      .map(({ text }) => text)
      .join(""),
  ).toBe(`${markdown}\n`);
});

test.each([
  ["America/Chicago", false],
  ["Asia/Shanghai", false],
  ["UTC", true],
])("CST is the config's zone, and with %s a warning is %s", async (zone, warns) => {
  const home = scratchHome(`[settings]\ntimezone = "${zone}"\n${checkIn("")}${standInAgent()}`);
  home.write("HEARTBEAT.md", "## Briefing (7 AM CST)\n- a\n");
  const { stdout, stderr } = await home.cli(["validate"]);
  expect([stdout.includes("is valid"), (stdout + stderr).includes(`is timed in ${zone}`)]).toEqual([true, warns]);
});

test("validate and the dry run point out what is not understood, and what is never reached", async () => {
  const home = scratchHome(checkIn('active_hours = "Mon-Fri 08:00-20:00"') + standInAgent());
  const headings = ["Every few hours", "Daily at 9 PM", "Sundays", "Evening", "Monthly (1st)"];
  home.write(
    "HEARTBEAT.md",
    `${headings.map((heading) => `## ${heading}\n- a\n`).join("")}tasks:\n- name: soon\n  interval: often`,
  );
  for (const command of [["validate"], ["check", "check-in", "--dry-run"]]) {
    const { stdout, stderr } = await home.cli(command);
    expect((stdout + stderr).match(/"[^"\n]+" in \S+ \w+ \w+/g).map((line) => line.replace(/ in \S+/, ""))).toEqual([
      '"Daily at 9 PM" is never',
      '"Sundays" is never',
      '"Every few hours" is sent',
      '"soon" has no',
    ]);
  }
  expect(promptsOf(home)).toEqual([]);
});
