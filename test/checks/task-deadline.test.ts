import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { taskDeadline } from "../../src/checks/task-deadline.ts";
import { ROOT, scratchHome } from "../support/home.ts";
import { probe } from "../support/probe.ts";

const tasks = readFileSync(join(ROOT, "fixtures/tasks/TASKS.md"), "utf8");

function look(content, { at = "2031-04-05T10:00:00Z", file = "TASKS.md", ...keys } = {}) {
  const { workspace, write } = scratchHome();
  write(file, content);
  return probe(taskDeadline, keys, { workspace, now: Date.parse(at), zone: "Europe/Berlin" });
}

test("an overdue task fails, and those due soon are told with it", async () => {
  const result = await look(tasks);
  expect(result.status).toBe("failed");
  expect(result.message).toBe(
    '1 task overdue: "Pay the rent" (due 2031-04-01); ' +
      '2 tasks due soon: "Send the report" (due 2031-04-05 17:00), "Book the café" (due 2031-04-05)',
  );
  expect(result.details).toEqual({
    overdue: [{ title: "Pay the rent", line: 5, due: "2031-04-01T21:59:59Z" }],
    due_soon: [
      { title: "Send the report", line: 12, due: "2031-04-05T15:00:00Z" },
      { title: "Book the café", line: 7, due: "2031-04-05T21:59:59Z" },
    ],
    unreadable: [],
  });
});

test.each([
  ["2031-04-04T21:59:00Z", 24, "ok"],
  ["2031-04-04T22:00:00Z", 24, "degraded"],
  ["2031-04-03T22:00:00Z", 48, "degraded"],
  ["2031-04-05T21:59:00Z", 0, "ok"],
  ["2031-04-05T21:59:59Z", 24, "degraded"],
  ["2031-04-05T22:00:00Z", 24, "failed"],
])("at %s, with %d hours of warning, a task for 5 April is %s", async (at, warn_hours_before, status) => {
  expect((await look("- Pay @due(2031-04-05)", { at, warn_hours_before })).status).toBe(status);
});

test("with nothing near, the next deadline is named", async () => {
  expect(await look(tasks, { at: "2031-01-01" })).toMatchObject({
    status: "ok",
    value: "",
    message: '4 open deadlines; next is "Pay the rent" (due 2031-04-01)',
  });
});

test("a marker that does not parse is degraded, with its line", async () => {
  expect(await look("- Pay\n  due: 04/05/2031 #home")).toMatchObject({
    status: "degraded",
    message: '1 deadline not understood: TASKS.md line 2: "due: 04/05/2031" is ambiguous: write year-month-day',
  });
});

test("a missing file is degraded, with the path that was tried", async () => {
  expect(await look("", { path: "gone.md" })).toEqual({
    status: "degraded",
    message: expect.stringMatching(/^no task file found at \/.*\/heartbeat\/gone\.md$/),
  });
});

test.each(
  [
    ["x".repeat(6 * 1024 * 1024), {}, "over the limit of 5 MB for a task file"],
    ["PK\x03\x04\0\0", {}, "it is not a text file"],
    ["", { path: "." }, "it is a folder"],
  ].map(([content, keys, cause]) => [cause, content, keys]),
)("fails when %s", async (cause, content, keys) => {
  expect(await look(content, keys)).toEqual({ status: "failed", message: expect.stringContaining(cause) });
});

test.each([
  ["CRLF and a BOM", `\ufeff${tasks.replaceAll("\n", "\r\n")}`],
  ["UTF-16", Buffer.from(`\ufeff${tasks}`, "utf16le")],
  ["no-break spaces", tasks.replaceAll(" ", "\u00a0")],
])("a file with %s gives the same result", async (_, content) => {
  expect(await look(content)).toEqual(await look(tasks));
});

test.each([" ", "*", "~~", "due:", "@due(", "[", "@done(", "\n"])(
  "a megabyte of %j is read to its end",
  async (filler) => {
    const result = await look(`- a ${filler.repeat(1_000_000 / filler.length)} b\n- Pay @due(2031-01-01)`);
    expect(result.details.overdue).toMatchObject([{ title: "Pay" }]);
  },
);

test.each([
  ["tasks.csv", 'Task,Due,Done\n"Two\nlines",,\n"Pay, now",2031-04-01,\nOld,2031-03-01,TRUE\n'],
  ["tasks.csv", '\ufeffsep=;\r\n"Name";"Due Date"\r\n\r\nPay, now;2031-04-01\r\n'],
  ["tasks.csv", 'title, due_date\n,\n5" disk, tbd\n"Pay, now", "April 1, 2031"'],
  ["tasks.txt", "Deadline\tTask\tStatus\n2031-03-01\tOld\tdone\n\tSome day\n2031-04-01\tPay, now\topen\n"],
])("each row of a spreadsheet is a task (%#)", async (path, content) => {
  expect((await look(content, { path, file: path })).details).toEqual({
    overdue: [{ title: "Pay, now", line: 4, due: "2031-04-01T21:59:59Z" }],
    due_soon: [],
    unreadable: [],
  });
});

test.each([
  ["Task,When\nPay,2031-04-01\n", /no column named "Due"/],
  ['Task,Due\n"Pay,2031-04-01\n', /Quote Not Closed.* line 2/],
])("a spreadsheet that cannot be read is not taken for an empty one (%#)", async (content, cause) => {
  expect(await look(content, { path: "tasks.csv", file: "tasks.csv" }).then(({ message }) => message, String)).toMatch(
    cause,
  );
});

test("a file of 0 bytes is degraded", async () => {
  expect(await look("")).toMatchObject({ status: "degraded", message: expect.stringContaining("is empty") });
});

test("Excel's plain CSV names its encoding as the trouble, and hides no overdue task", async () => {
  const saved = (date) => look(Buffer.from(`Task;Due\nMüller;${date}\n`, "latin1"), { path: "t.csv", file: "t.csv" });
  const message = expect.stringMatching(/t\.csv line 2 has a character .* UTF-8$/);
  expect(await saved("01.12.2031")).toMatchObject({ status: "degraded", message });
  expect(await saved("01.03.2031")).toMatchObject({ status: "failed", message });
});
