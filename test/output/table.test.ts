import { Chalk } from "chalk";
import { expect, test } from "vitest";
import { alignColumns, column, renderTable } from "../../src/output/table.ts";
import { terminalWidth } from "../../src/system/terminal.ts";

test.each([2, 300])("a table of %i rows lines up wide characters, and fits the terminal", async (count) => {
  const rows = [["数据库备份", "ok", "好".repeat(300)], ...Array(count - 1).fill(["web", "ok", "fine"])];
  const table = await renderTable(["NAME", "STATE", "DETAIL"], rows, new Chalk({ level: 0 }));
  const [, wide, plain] = table.replace(/\p{Script=Han}/gu, "##").split("\n");
  expect(wide.indexOf("ok")).toBe(plain.indexOf("ok"));
  expect(wide.length).toBeLessThanOrEqual(terminalWidth());
});

test("a long table is aligned exactly as a short one, colours and all", async () => {
  const { red } = new Chalk({ level: 1 });
  const lines = (count) =>
    alignColumns([
      column([red("数据"), "", ...Array(count).fill("a name")]),
      column(["  ▁▇", red("9 s"), ...Array(count).fill("-")], true),
    ]);
  const short = await lines(1);
  expect(short[2]).toBe("a name     -  ");
  expect((await lines(300)).slice(0, 3)).toEqual(short);
});
