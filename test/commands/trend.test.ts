import { existsSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { resultRun } from "../../src/core/model/run.ts";
import { trendOf } from "../../src/core/report/trend.ts";
import { ensureFolder } from "../../src/store/folder.ts";
import { appendRuns, readPoints } from "../../src/store/runs.ts";
import { keepThinned, readThinned } from "../../src/store/trends.ts";
import { DAY, HOUR, MINUTE } from "../../src/time/duration.ts";
import { scratchFolder, scratchHome } from "../support/home.ts";

const START = Date.UTC(2031, 3, 1);

test("a command's value reaches the report, the metrics, and only a page with details", async () => {
  const { cli, json, write, read, dir } = scratchHome(
    '[settings]\nmetrics_file = "m.prom"\n[[checks]]\nname = "queue"\ntype = "shell-command"\ncommand = "cat n"\n',
  );
  for (const [hours, value] of [
    [0, 10],
    [0.5, 30],
    [30, "none"],
    [31, 7],
  ]) {
    write("n", `${value}`);
    await cli(["run"], { at: START + hours * HOUR });
  }
  const at = START + 32 * HOUR;
  expect((await json(["report", "queue", "--trend"], { at })).points).toEqual([
    { at: "2031-04-01T00:00:00Z", min: 10, mean: 20, max: 30, count: 2 },
    { at: expect.stringContaining("2031-04-02T07:00"), min: 7, mean: 7, max: 7, count: 1 },
  ]);
  expect((await cli(["report", "q*", "--trend"], { at })).stdout).toMatch(
    /^queue: last 7, least 7, mean 15.7, most 30.*█/s,
  );
  expect(await cli(["report", "--trend"], { at })).toMatchObject({ code: 2 });
  expect(read("m.prom")).toContain('heartbeat_check_value{service="queue"} 7\n');
  expect((await cli(["status", "--format", "html", "--details"], { at })).stdout).toContain("<b>last 7</b>");
  expect((await cli(["status", "--format", "html"], { at })).stdout).not.toContain("last 7<");
  expect(existsSync(`${dir}/.state/runs/queue.hours`)).toBe(false);
});

test("no number is lost or counted twice as the history is trimmed, and the last day keeps each", () => {
  const dir = scratchFolder();
  ensureFolder(dir);
  for (let hour = 0; hour < 120; hour++) {
    const runs = Array.from({ length: 60 }, (_, minute) => {
      const result = { status: "ok", message: "x".repeat(400), value: `${hour + minute}` };
      return { id: "a", run: resultRun("r", START + hour * HOUR + minute * MINUTE, 1, result) };
    });
    appendRuns(dir, runs);
  }
  const now = START + 120 * HOUR;
  const trend = trendOf(readPoints(dir, "a"), { since: 0, until: now }, now);
  expect(readThinned(dir, "a").length).toBeGreaterThan(60);
  expect(trend.slice(0, 96)).toEqual(
    Array.from({ length: 96 }, (_, hour) => [START + hour * HOUR, 60, hour, hour + 29.5, hour + 59, ""]),
  );
  expect(trend.slice(96).map(([at]) => at)).toEqual(
    Array.from({ length: 1440 }, (_, minute) => now - DAY + minute * MINUTE),
  );
});

test("years of numbers keep 400 days in a bounded file", () => {
  const dir = scratchFolder();
  ensureFolder(dir);
  for (let day = 0; day < 900; day += 100) {
    const points = Array.from({ length: 2400 }, (_, hour) => [START + day * DAY + hour * HOUR, 1, 42, 42, 42, "%"]);
    const end = START + (day + 100) * DAY;
    keepThinned(dir, "a", points, { oldest: end, newest: end });
  }
  const now = START + 900 * DAY;
  expect(trendOf(readThinned(dir, "a"), { since: 0, until: now }, now)).toHaveLength(400 * 24);
  expect(statSync(`${dir}/.state/runs/a.hours`).size).toBeLessThan(400_000);
});

test.each([
  ["2x", "2 times the usual 10 min"],
  ["30m", "30 min"],
])("warn_runtime = %s degrades a slow run", async (limit, words) => {
  const { cli, record, json } = scratchHome(`[[services]]\nname = "backup"\nwarn_runtime = "${limit}"\n`);
  const statuses = [];
  for (const [day, minutes] of [10, 9, 19, 80].entries()) {
    await cli(["beat", "backup", "--start"], { at: START + day * DAY });
    await cli(["beat", "backup"], { at: START + day * DAY + minutes * MINUTE });
    statuses.push(record("backup").status);
  }
  expect(statuses).toEqual(["ok", "ok", "ok", "degraded"]);
  expect(record("backup").detail).toContain(`it took 1 h 20 min; expected at most ${words}`);
  const { unit, points } = await json(["report", "backup", "--trend"], { at: START + 4 * DAY });
  expect([unit, Math.round(points.at(-1).max / MINUTE)]).toEqual(["ms", 80]);
});
