import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { minute, shell } from "../../support/configs.ts";
import { scratchFolder, scratchHome } from "../../support/home.ts";
import { follower, spelt } from "../../support/logs.ts";

async function setUp(keys = {}) {
  const path = join(scratchFolder(), "app.log");
  const add = (...lines) => appendFileSync(path, lines.map((line) => `${line}\n`).join(""));
  add("ERROR from before");
  const log = follower({ path, ...keys }, { cooldown: 3_600_000, valueIsWatched: false });
  await log.run();
  return { add, log };
}

test("a line must match one pattern, and none of those to ignore", async () => {
  const { add, log } = await setUp({ match: [".*\\bERROR\\b", "(?i)panic"], ignore: "harmless" });
  add("INFO fine", "\x1b[31mERROR\x1b[0m red", "PANIC now", "error small", "ERROR harmless");
  expect(await log.lines()).toEqual(["ERROR red", "PANIC now"]);
});

test.each([
  ["\bERROR\b", "must be in single quotes"],
  ["[[:digit:]]+ errors", "must not have [:digit:]"],
  ["\\AERROR", "must not have \\A"],
  ["user \\p{L}+", "must not have \\p{L}"],
])("the pattern %j, which would never match, is refused", async (match, words) => {
  await expect(setUp({ match })).rejects.toThrow(words);
});

test("an escaped backslash is no such pattern", async () => {
  const { add, log } = await setUp({ match: "C:\\\\App" });
  add("C:\\App failed");
  expect(await log.lines()).toEqual(["C:\\App failed"]);
});

test("a new kind of line goes at once, and repeats are counted and told once a cooldown", async () => {
  const { add, log } = await setUp();
  add("job  9 a81f03c failed", "job 10 00ffe21 failed");
  expect(await log.lines()).toEqual(["job 9 a81f03c failed (and 1 more like it)"]);
  add("job 11 1234567 failed", "job 12 7b7b7b7 failed", "disk full");
  expect(await log.lines()).toEqual(["disk full"]);
  expect((await log.run()).message).toMatch(/^no new lines in .*; 2 repeats will be reported after the cooldown$/);
  log.now += 3_600_000;
  expect(await log.lines()).toEqual(["job 11 1234567 failed (2 repeats since 2031-04-07 09:01)"]);
  add("job 13 1234567 failed", "disk full");
  expect(await log.lines()).toEqual(["disk full"]);
});

test("a flood of different lines is counted whole, and the state stays small", async () => {
  const { add, log } = await setUp();
  add(...Array.from({ length: 5000 }, (_, index) => spelt(index)));
  const results = [await log.run()];
  expect(results[0].news).toMatch(/^4050 new lines.*\nand 4000 more lines\nthe next run sends 950 more lines$/s);
  expect(log.memo.kinds).toHaveLength(1000);
  while (results.at(-1).news) results.push(await log.run());
  expect(results.reduce((sum, { details }) => sum + details.count, 0)).toBe(5000);
});

test("a line that had no room in a notice is shown in the next, and is no repeat", async () => {
  const { add, log } = await setUp();
  const lines = [...Array.from({ length: 64 }, (_, index) => `noise ${spelt(index)}`), "disk corrupt"];
  add(...lines);
  expect((await log.lines()).at(-1)).toBe("the next run sends 15 more lines");
  add(...lines);
  expect((await log.lines()).at(-1)).toBe("disk corrupt (and 1 more like it)");
});

test.each([
  ["upstream returned 404", "upstream returned 500", 2],
  ["sda1 failed", "sda2 failed", 2],
  ["ERROR 1045 (28000)", "ERROR 1213 (28000)", 2],
  ["ORA-00600 raised", "ORA-01555 raised", 2],
  ["no route to 10.0.0.1", "no route to 10.0.0.2", 2],
  ["refused: 10.0.0.1:5432", "refused: 10.0.0.1:6379", 2],
  ["exit status 1", "exit status 137", 2],
  ["2031-04-07T09:59:59.120Z ERROR took 56 ms", "2031-04-08T10:00:00.007Z ERROR took 1.2s", 1],
  [
    "Mar 31 23:59:01 h sshd[81]: bad from 10.1.2.3 port 50122",
    "Apr  1 00:00:02 h sshd[9]: bad from 10.9.9.9 port 4022",
    1,
  ],
  [
    "2031/04/07 09:00:01 [error] 7#7: *45 x, client: 10.1.2.3",
    "2031/04/07 09:00:02 [error] 8#8: *146 x, client: ::1",
    1,
  ],
  ['10.0.0.1 - [30/Apr/2031:09:00:01 +0000] "GET /" 500', '10.0.0.2 - [01/May/2031:10:00:01 +0000] "GET /" 500', 1],
  ["ERROR 2031-04-07 09:00:01 payment 8841", "ERROR 2032-01-01 09:00:02 payment 18842", 1],
  ['{"ts":1933318800.12,"request_id":"a1"}', '{"ts":1933318801.5,"request_id":"zz9"}', 1],
  ["[   12.345678] I/O error", "[12345.000001] I/O error", 1],
])("%s and %s are shown as %i", async (first, second, count) => {
  const { add, log } = await setUp();
  add(first, second);
  expect(await log.lines()).toHaveLength(count);
});

test("after_lines shows the traceback, which tells one error from another", async () => {
  const { add, log } = await setUp({ match: "ERROR", after_lines: 3 });
  const crash = (cause, next) => ["ERROR crashed", '  File "a.py"', cause, next, "INFO too far"];
  add(...crash("KeyError: x", "INFO a"), ...crash("KeyError: x", "INFO b"), ...crash("OSError: y", "ERROR next"));
  expect(await log.lines()).toEqual([
    ...["ERROR crashed (and 1 more like it)", '  File "a.py"', "  KeyError: x", "  INFO a"],
    ...["ERROR crashed", '  File "a.py"', "  OSError: y"],
    ...["ERROR next", "  INFO too far"],
  ]);
});

test("fail_on fails the check while the rate holds, and counts repeats", async () => {
  const { add, log } = await setUp({ fail_on: "5 in 10m" });
  add("x", "x", "x", "x");
  expect(await log.run()).toMatchObject({ status: "ok", proves: "failure" });
  add("x");
  expect(await log.run()).toMatchObject({
    status: "failed",
    proves: "failure",
    message: expect.stringContaining("5 matching lines in 10"),
  });
  expect((await log.run()).status).toBe("failed");
  log.now += 7 * 60_000;
  expect(await log.run()).toMatchObject({ status: "ok", proves: "nothing" });
});

test.each(["5", "0 in 10m", "5 in 10", "5 per 10m", "5 in 0s"])("fail_on = %j is refused", async (fail_on) => {
  await expect(setUp({ fail_on })).rejects.toThrow('such as "5 in 10m"');
});

const config = (keys) =>
  `[defaults]\nfail_after = 2\n[[checks]]\nname = "app"\ntype = "log"\npath = "app.log"\n${keys}\n`;

test("one line is told once whatever fail_after is, check moves nothing, and no secret is stored", async () => {
  const { cli, write, read, dir } = scratchHome(config('match = "ERROR"'));
  const run = (at, args = ["run"]) => cli(args, { ...minute(at), env: { API_TOKEN: "swordfish-token" } });
  const path = write("app.log", "");
  await run(0);
  appendFileSync(path, "ERROR job 1 swordfish-token\n");
  expect((await run(1, ["check", "app"])).stdout).toContain("ERROR job 1 [redacted]");
  expect((await run(1)).stdout).toContain("ERROR job 1 [redacted]");
  appendFileSync(path, "ERROR job 2 swordfish-token\n");
  expect((await run(2)).stdout).toBe("");
  expect(read(join(dir, ".state/state.json"))).not.toContain("swordfish");
});

test("with an agent, the lines go to it", async () => {
  const agent = `agent = "main"\n[agents.main]\ntype = "command"\ncommand = "grep -o 'ERROR.*' | tr a-z A-Z"`;
  const { cli, write } = scratchHome(config(agent));
  const path = write("app.log", "");
  await cli(["run"], minute(0));
  appendFileSync(path, "ERROR no space left\n");
  expect((await cli(["run"], minute(1))).stdout).toContain("ERROR NO SPACE LEFT");
});

test("a runaway pattern fails that check alone, and its lines wait for a better one", async () => {
  const { cli, write, record } = scratchHome(config("match = '^(a+)+\\1$'") + shell("other", "true"));
  const path = write("app.log", "");
  await cli(["run"], minute(0));
  appendFileSync(path, `${"a".repeat(60)}!\n`);
  await cli(["run"], minute(1));
  expect(JSON.stringify(record("app"))).toMatch(/the pattern \/\^\(a\+\)\+\S+ was stopped after 1 s/);
  expect([record("other").status, record("heartbeat").status]).toEqual(["ok", "ok"]);
  write("heartbeat.toml", config('match = "^a+"'));
  expect((await cli(["run"], minute(2))).stdout).toContain("aaa!");
});

test("check prints each new line once", async () => {
  const { cli, write } = scratchHome('[[checks]]\nname = "app"\ntype = "log"\npath = "app.log"\n');
  write("app.log", "");
  await cli(["run"]);
  write("app.log", "the disk is on fire\n");
  const { stdout } = await cli(["check", "app"]);
  expect(stdout.match(/on fire/g)).toHaveLength(1);
  expect(stdout).toContain("news: yes");
});
