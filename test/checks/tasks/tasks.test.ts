import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readTasks } from "../../../src/checks/tasks/tasks.ts";
import { formatUtc } from "../../../src/time/zone.ts";

const open = (text, zone = "UTC") => [...readTasks(text, zone)].filter(({ closed }) => !closed);
/** "line title due" for each open task with a deadline. */
const deadlines = (text, zone?) =>
  open(text, zone)
    .filter(({ deadline }) => deadline)
    .sort((a, b) => a.line - b.line)
    .map(({ line, title, deadline }) => `${line} ${title} ${formatUtc(deadline.due)}`);
const faults = (text) =>
  open(text).flatMap(({ badMarkers }) => badMarkers.map(({ line, fault }) => `${line} ${fault}`));

const DUE = "@due(2031-04-05)";
const END = "2031-04-05T23:59:59Z";
const MARKERS = [
  "@due(%)",
  "(due: %)",
  "due:%",
  "[due:: %]",
  "**Due:** %",
  "📅 %",
  "**Due**: %",
  "Due date: %",
  "📅%",
  "due:: [[%]]",
  "`due:%`",
  "_due: %_",
];
const BULLETS = ["- ", "* ", "+ ", "1. ", "12) ", "    - ", "\t* ", "> - ", ""];
const OPEN = ["", "[ ] ", "[/] ", "[~] "];
const CLOSED = [
  "- [x] %",
  "- [X] %",
  "- [-] %",
  "- ~~%~~",
  "- % @done",
  "- % @done(2031-04-01)",
  "- % @cancelled",
  "- % ✅ 2031-04-01",
  "- ✅ %",
  "x 2031-04-01 %",
];

describe("dates", () => {
  test.each([
    ["2031/04/05", END],
    ["2031-4-5", END],
    ["Apr 5, 2031", END],
    ["Saturday, April 5th 2031", END],
    ["5 April 2031", END],
    ["5-Apr-2031", END],
    ["5-Apr-31", END],
    ["05.04.2031", END],
    ["05.04.31", END],
    ["4/25/31", "2031-04-25T23:59:59Z"],
    ["25/04/2031", "2031-04-25T23:59:59Z"],
    ["04/25/2031", "2031-04-25T23:59:59Z"],
    ["2031-04-05 09:30", "2031-04-05T09:30:00Z"],
    ["2031-04-05T09:30:15", "2031-04-05T09:30:15Z"],
    ["2031-04-05T09:30+02:00", "2031-04-05T07:30:00Z"],
    ["2031-04-05T09:30:00-0500", "2031-04-05T14:30:00Z"],
    ["2031-04-05 09:30-17:00", "2031-04-05T09:30:00Z"],
    ["2031-04-05 09:30-10:30", "2031-04-05T09:30:00Z"],
    ["2031-04-05 09:30 UTC+2", "2031-04-05T07:30:00Z"],
    ["Apr 5, 2031 at 5pm", "2031-04-05T17:00:00Z"],
    ["2031-04-05 12:15 AM", "2031-04-05T00:15:00Z"],
  ])("%s", (date, due) => {
    expect(formatUtc(open(`- Pay @due(${date})`)[0].deadline?.due)).toBe(due);
  });

  test.each([
    ["04/05/2031", "is ambiguous"],
    ["04/05/31", "is ambiguous"],
    ["31-04-05", "is not a date"],
    ["2031-02-30", "is not a day that exists"],
    ["2031-13-01", "is not a day that exists"],
    ["2031-04-05 25:00", "is not a time that exists"],
    ["2031-04-05 09:30 EST", "names a zone by letters"],
    ...["tomorrow", "", "Apr 5", "2031-04", "2031-04-055", "2031-04-05 9:3", "2031-04-05 9.30", "2031-04-05T"].map(
      (date) => [date, "is not a date"],
    ),
  ])("%s %s", (date, fault) => {
    expect(faults(`# Tasks\n- Pay @due(${date})`)).toEqual([expect.stringContaining(`2 ${fault}`)]);
    expect(faults(`- [x] Pay @due(${date})`)).toEqual([]);
  });

  test("a bare date lasts to the end of the local day, also when the clocks change", () => {
    expect(deadlines("A due:2031-03-30\nB due:2031-03-30 12:00\nC due:2031-03-30T12:00Z", "Europe/Berlin")).toEqual([
      "1 A 2031-03-30T21:59:59Z",
      "2 B 2031-03-30T10:00:00Z",
      "3 C 2031-03-30T12:00:00Z",
    ]);
  });
});

test.each([
  ["on a continuation line", `- [ ] Pay\n  the landlord ${DUE}`, [`1 Pay ${END}`]],
  ["on a line with no indent", "- [ ] Pay\n**Due:** 2031-04-05", [`1 Pay ${END}`]],
  ["on a sub-bullet", "- [ ] Pay\n  - by transfer\n\n  - Due: 2031-04-05 (firm)", [`1 Pay ${END}`]],
  ["under a heading", "## Pay\n- **Owner:** me\n- **Due:** 2031-04-05", [`1 Pay ${END}`]],
  ["on a subtask", `- [ ] Move\n  - [ ] Pay ${DUE}\n  - Pack ${DUE}`, [`2 Pay ${END}`, `3 Pack ${END}`]],
  ["under a closed task", `- [x] Pay\n  ${DUE}\n  - ${DUE}\n  - note ${DUE}`, []],
  ["on an open box under a closed task", `- [x] Move\n  - [ ] Pay ${DUE}`, [`2 Pay ${END}`]],
  ["after a closed task", `- [x] Move\n- Pay ${DUE}\nx Pack\nCall ${DUE}`, [`2 Pay ${END}`, `4 Call ${END}`]],
  ["on a task that a later line closes", `- Pay ${DUE}\n  @done(2031-04-01)`, []],
  ["above a step that is done", `- Pay ${DUE}\n  - ✅ asked\n  ✅ checked`, [`1 Pay ${END}`]],
  ["beside a struck title", `- ~~Pay~~ ${DUE}`, []],
  ["beside a struck date", `- Pay ~~@due(2031-01-01)~~ ${DUE}`, [`1 Pay ${END}`]],
  ["beside a later one", `- Pay @due(2031-09-09) ${DUE}`, [`1 Pay ${END}`]],
  ["among other tags", `- Pay @start(2031-01-01) ${DUE} @home`, [`1 Pay @start(2031-01-01) @home ${END}`]],
  ["beside an address", `- Ask ops@done.example ${DUE}`, [`1 Ask ops@done.example ${END}`]],
  ["in todo.txt", "(A) 2031-01-01 Pay +home due:2031-04-05", [`1 (A) 2031-01-01 Pay +home ${END}`]],
])("a marker %s", (_, text, expected) => {
  expect(deadlines(text)).toEqual(expected);
  expect(faults(text)).toEqual([]);
});

test.each([
  "- Pay @start(2031-04-05)",
  "- Pay ⏳ 2031-04-05",
  "- overdue: 2031-04-05",
  `\`\`\`\n- Pay ${DUE}\n\`\`\``,
  `<!--\n- Pay ${DUE}\n-->`,
  `- Pay <!-- ${DUE} -->`,
  "Write `@due(YYYY-MM-DD)` after a task.",
  "## 📅 This week",
  "## 📅 Week 14",
  "These are due:",
  "- Amount due: $50",
  "- Late due to the strike",
])("no deadline and no fault in %j", (text) => {
  expect([...deadlines(text), ...faults(text)]).toEqual([]);
});

describe("properties", () => {
  const SEEDED = { seed: 20310405, numRuns: 1000 };
  const pick = (values) => fc.constantFrom(...values);
  const spellings = [
    (date) => date.toISOString().slice(0, 10),
    (date) => date.toISOString().slice(0, 10).replaceAll("-", "/"),
    (date) => date.toLocaleDateString("en-US", { dateStyle: "medium", timeZone: "UTC" }),
    (date) => date.toLocaleDateString("en-GB", { dateStyle: "long", timeZone: "UTC" }),
  ];
  const task = fc
    .record({
      title: pick(["Pay the rent", "Überweisung prüfen", "报税", "Fix [the bug](https://example.com/a)", "Ship v2.0!"]),
      date: fc.nat(40_000).map((day) => new Date(day * 86_400_000)),
      spell: pick(spellings),
      marker: pick(MARKERS),
      letters: pick(["toLowerCase", "toUpperCase", "toString"]),
    })
    .map(({ title, date, spell, marker, letters }) => ({
      text: `${title} ${marker.replace("%", spell(date))[letters]()}`,
      found: `${title} ${date.toISOString().slice(0, 10)}T23:59:59Z`,
    }));

  test("every spelling of an open task gives its title and its day", () => {
    fc.assert(
      fc.property(pick(BULLETS), pick(OPEN), task, (bullet, box, { text, found }) => {
        expect(deadlines(bullet + box + text)).toEqual([`1 ${found}`]);
      }),
      SEEDED,
    );
  });

  test("closed tasks never count, and never hide the open ones among them", () => {
    fc.assert(
      fc.property(fc.array(fc.tuple(fc.oneof(pick(CLOSED), fc.constant("- %")), task)), (lines) => {
        const text = lines.map(([form, { text }]) => form.replace("%", text)).join("\n");
        const expected = lines.flatMap(([form, { found }], index) => (form === "- %" ? [`${index + 1} ${found}`] : []));
        expect(deadlines(text)).toEqual(expected);
      }),
      SEEDED,
    );
  });

  test("whatever stands in @due(…) is a deadline or a fault, never nothing", () => {
    const pieces = fc.array(
      pick(["2031", "04", "5", "30", "-", "/", ":", " ", "Apr", "pm", "T", "Z", "+", ",", "é", "$"]),
    );
    fc.assert(
      fc.property(pieces, (parts) => {
        const text = `- [ ] Pay @due(${parts.join("")})`;
        expect(deadlines(text).length + faults(text).length).toBe(1);
      }),
      SEEDED,
    );
  });
});

test.each([
  "- [ ] snippet\n  ```\n  never closed\n- [ ] tax @due(2031-04-05)",
  "- [ ] replace the ✅ icon @due(2031-04-05)",
  "- [ ] rent (due 2031-04-05)",
  "- [ ] rent, due by 2031-04-05",
])("%j has an open deadline", (text) => {
  expect([...readTasks(text, "UTC")].filter(({ closed, deadline }) => deadline && !closed)).toHaveLength(1);
});

test("org-mode's deadlines are read, with its words for open and closed", () => {
  const text = `* Home
** TODO [#A] Pay the rent
   DEADLINE: <2031-04-05 Sat +1m -3d>
** TODO Call the bank
SCHEDULED: <2031-04-01 Tue> DEADLINE: <2031-04-05 Sa. 09:30>
** DONE Renew the passport
   DEADLINE: <2031-03-01 Sat>
** Water the plants
   CLOSED: [2031-03-01 Sat 10:00] DEADLINE: <2031-03-01 Sat>
* TODO Sweep
DEADLINE: <2031-04-05>`;
  expect(deadlines(text)).toEqual([`2 Pay the rent ${END}`, "4 Call the bank 2031-04-05T09:30:00Z", `10 Sweep ${END}`]);
  expect(faults(text)).toEqual([]);
});

test.each([
  ["Resolved", 0],
  ["🟢 Done", 0],
  ["☑️", 0],
  ["✔️", 0],
  ["[x]", 0],
  ["🟢 On track", 1],
  ["❌ Done", 1],
  ["Not done", 1],
])("a row with the status %s has %i open deadlines", (status, count) => {
  expect(deadlines(`| Task | Due | Status |\n| Pay | 2031-04-05 | ${status} |`)).toHaveLength(count);
});

test("each row of a table with a column for deadlines is a task", () => {
  const text = `| # | Task | **Due** | Status |
|---|:-----|-----|---|
| 1 | Pay the rent | 2031-04-05 | open |
| 2 | Renew the passport | 2031-03-01 | Done |
| 3 | Some day | - | |
| 4 | Call the bank | soon | |

| Who | Born |
|-----+------|
| Cat | 2031-01-01 |

Item | Deadline
--- | ---
Sweep | Apr 5, 2031`;
  expect(deadlines(text)).toEqual([`3 Pay the rent ${END}`, `14 Sweep ${END}`]);
  expect(faults(text)).toEqual([expect.stringMatching(/^6 is not a date/)]);
});

test.each([
  "Deadline: 2031-04-05",
  "@deadline(2031-04-05)",
  "deadline is 5 April 2031",
  "due Apr 5, 2031",
  "due=2031-04-05",
])("%s is a deadline", (marker) => expect(deadlines(`- Pay ${marker}`)).toEqual([`1 Pay ${END}`]));

test.each([
  "Pay, due Friday",
  "Pay, due on the 5th or 2031-04-05 at the deadline",
  "2031-04-05 is the deadline",
  "Pay, due by March 3rd",
])("%j names a deadline that is not understood", (line) => expect(faults(`- ${line}`)).toHaveLength(1));

test.each(["Late due to rain on 2031-04-05", "Ask about the deadline", "Give due credit", "Pay what is due may be"])(
  "%j names no deadline",
  (line) => expect([...faults(`- ${line}`), ...deadlines(`- ${line}`)]).toEqual([]),
);

test.each(["Due (UTC)", "Due-Date", "due_date", "Deadline date", "Date due", "📅 Due"])(
  "a column named %s holds deadlines",
  (name) => expect(deadlines(`| Task | ${name} |\n|-|-|\n| Pay | 2031-04-05 |`)).toEqual([`3 Pay ${END}`]),
);

test.each([
  "| Pay | <2031-04-05 Sat> | |",
  "| Pay | 📅 2031-04-05 | |",
  `| Pay | ${DUE} | |`,
  `| Pay ${DUE} | | |`,
  `| Pay | - | ${DUE} |`,
])("the row %s has one deadline", (row) => {
  const table = `| Task | Due | Notes |\n${row}`;
  expect([...deadlines(table), ...faults(table)]).toEqual([`2 Pay ${END}`]);
});

test("a date under Done closes a row, and a box below a table is no row", () => {
  const text = `| Task | Due | Done |\n| Pay | 2031-04-01 | 2031-03-30 |\n- [ ] ls | wc ${DUE}`;
  expect([...deadlines(text), ...faults(text)]).toEqual([`3 ls | wc ${END}`]);
});

test.each(["due Sat, 2031-04-05", "due at 2031-04-05"])("%s is read", (marker) =>
  expect(deadlines(`- Pay ${marker}`)).toEqual([`1 Pay ${END}`]),
);

test.each(["due Fri", "due in 3 days", "due end of March", "deadline March", "is due Q1 2031", "due this week"])(
  "%s is never passed over",
  (marker) => expect(faults(`- Pay ${marker}`)).toHaveLength(1),
);

test("org-mode's tags are no part of a title", () =>
  expect(deadlines("* TODO Pay :home:money:\nDEADLINE: <2031-04-05 Sat>")).toEqual([`1 Pay ${END}`]));

test.each([
  `- [ ] Taxes ${DUE} - receipts ✅, forms missing`,
  `- [ ] ✅ Taxes ${DUE} ✅`,
  `- [ ] Taxes ${DUE} @done`,
  `- [ ] Taxes\n  ${DUE} @cancelled`,
  `- [ ] ~~Taxes~~ ${DUE}`,
  `- [ ] ~~Taxes ${DUE}~~`,
  `- [ ] ~~Taxes @due(2031-01-01)~~ ${DUE}`,
  "| Done | Task | Due |\n| [ ] | ~~Taxes~~ | 2031-04-05 |",
  `- [/] Taxes ${DUE}\n  ✅`,
  `- Taxes ${DUE} - receipts ✅, forms missing`,
  `## Done\n- [ ] Taxes ${DUE}`,
  `## Done\n- Rent ${DUE}\n## Next\n- Taxes ${DUE}`,
  `## Done\n- Rent ${DUE}\n\n**Next**\n- Taxes ${DUE}`,
  `## To be done\n- Taxes ${DUE}`,
  "| Task | Due | % Complete |\n| Rent | 2031-04-05 | 100% |\n| Taxes | 2031-04-05 | 10% |",
  "| Task | Due | Date Completed |\n| Rent | 2031-04-05 | 4/1/2031 |\n| Taxes | 2031-04-05 | 0/0/00 |",
])("only the taxes are open in %j", (text) => expect(deadlines(text)).toEqual([expect.stringContaining("Taxes")]));

test.each([
  `## Done\n- Pay ${DUE}`,
  `## ✅ Completed (3)\n### March\n- Pay\n  ${DUE}`,
  "# Archive\n| Task | Due |\n| Pay | 2031-04-05 |",
])("%j is closed", (text) => expect(deadlines(text)).toEqual([]));

test.each(["- [ ] Pay by 2031-04-05", "- Pay before April 5, 2031.", "Pay by 5.4.2031", "- [ ] Pay\n  by 2031-04-05"])(
  "%j is a deadline without a marker",
  (text) => expect([...deadlines(text), ...faults(text)]).toEqual([`1 Pay ${END}`]),
);

test.each([
  "Pay 2031-04-05",
  "Pay (5 April 2031)",
  "2031-04-05: pay",
  "Pay on 4/25/31",
  "Pay by friday please",
  "Pay on Apr 5",
  "Pay am 5. März 2031",
  "Pay 2031年4月5日",
  "Pay by Apr 5",
])("the date in the open task %j is reported", (text) => expect(faults(`- [ ] ${text}`)).toHaveLength(1));

test.each([
  "- [ ] Pay ⏳ 2031-04-05 ➕ 2031-04-01 @start(2031-04-02)",
  "- [ ] File the minutes from 2031-04-05",
  "- [ ] Read notes/2031-04-05.md by April Jones",
  "- [ ] Ask for a review by 3rd party before 3.10.12, as 2 may fail by 2-3 percent",
  "- [ ] Raise the limit by 1.5 in 10.2.30",
  "- Prices had doubled by 2031-04-05, said the bank",
  "* TODO Pay\nSCHEDULED: <2031-04-05 Sat>",
])("%j has no loose date", (text) => expect([...deadlines(text), ...faults(text)]).toEqual([]));

test.each([
  [["25/11/2031"], "2031-12-01"],
  [["11/25/31"], "2031-01-12"],
  [["25/11/2031", "11/25/2031"], undefined],
  [[], undefined],
])("beside %j, 01/12/2031 is %s", (others, day) => {
  const rows = others.map((date) => `| Old | ${date} | done |`);
  const [task] = open(["| Task | Due | Status |", "| Pay | 01/12/2031 | |", ...rows].join("\n"));
  expect(task.deadline && formatUtc(task.deadline.due).slice(0, 10)).toBe(day);
});

test.each([
  `Done\n----\n- Rent ${DUE}\n\nNext\n----\n- Taxes ${DUE}`,
  `Archive\n===\n## March\n- Rent ${DUE}\n# Next\n- Taxes ${DUE}`,
  `**Done**\n- Rent ${DUE}\n\nLater:\n- Taxes ${DUE}`,
  `**Done:**\n- Rent ${DUE}\n### Next\n- Taxes ${DUE}`,
  `Done\n\n---\n- Taxes ${DUE}`,
])("an underlined or bold heading closes its own section only: %j", (text) =>
  expect(deadlines(text)).toEqual([expect.stringContaining("Taxes")]),
);
