import { mkdirSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { scratchHome } from "../support/home.ts";

const check = (name) => `[[checks]]\nname = '${name}'\ntype = "shell-command"\ncommand = "test ! -e down"\n`;
const at = (time) => ({ at: `2031-04-07T${time}Z`, env: { HEARTBEAT_TEST_CLOCK_STOPPED: "1" } });

test("a table, JSON and CSV give the same figures, and name the gap", async () => {
  const { cli, json, write, dir } = scratchHome(`[settings]\ntick = "10m"\n${check('=1+1,"x"')}`);
  await cli(["run"], at("09:00"));
  const down = write("down", "");
  await cli(["run"], at("09:10"));
  rmSync(down);
  for (const time of ["09:20", "09:30", "11:00"]) await cli(["run"], at(time));

  const args = ["report", "--since", "09:00"];
  const figures = { uptime: 0.75, incidents: 1, downtime_seconds: 600, longest_seconds: 600, unknown_seconds: 4800 };
  expect((await json(args, at("11:00"))).services[0]).toEqual({ service: '=1+1,"x"', ...figures });
  const gap = "No run from 2031-04-07 09:40 to 2031-04-07 11:00 (1 h 20 min).\n";
  const { stdout: table } = await cli(args, at("11:00"));
  expect(table).toMatch(/=1\+1,"x" +75\.00% +1 +10 min +10 min +1 h 20 min\n/);
  expect(table).toContain(gap);
  expect(await cli([...args, '=1+1,"x"', "--format", "csv"], at("11:00"))).toMatchObject({
    stdout: `service,${Object.keys(figures)}\n"'=1+1,""x""",${Object.values(figures)}\n`,
    stderr: gap,
  });

  rmSync(`${dir}/.state/log/2031-04-07.jsonl`);
  mkdirSync(`${dir}/.state/log/2031-04-07.jsonl`);
  expect(await cli(args, at("11:00"))).toMatchObject({ code: 1, stderr: expect.stringContaining("2031-04-07.jsonl") });
});

test.each([
  ["--month 2031-13", "--month must be a month"],
  ["--month 2031-05", "--month is in the future"],
  ["--month 2031-03 --since 09:00", "cannot be used with"],
  ["--until 09:00", "--until needs --since"],
  ["--since yesterday", "--since must be a time"],
  ["--since 2031-04-02 --until 2031-04-01", "must be later than"],
  ["shoop", 'Did you mean "shop"?'],
])("%s is bad usage", async (words, error) => {
  const answer = await scratchHome(check("shop")).cli(["report", ...words.split(" ")], at("11:00"));
  expect(answer).toMatchObject({ code: 2, stderr: expect.stringContaining(error) });
});
