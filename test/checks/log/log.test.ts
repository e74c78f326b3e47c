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
  const log = follower({ path, ...keys }, { cooldown: 3_600_000 });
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
  const { news, value } = await log.run();
  expect(news).toMatch(/^5000 new lines.*\nand 4950 more lines$/s);
  expect(value).toMatch(/\nand 4000 more lines$/);
  expect(log.memo.kinds).toHaveLength(1000);
});

const config = (keys) =>
  `[defaults]\nfail_after = 2\n[[checks]]\nname = "app"\ntype = "log"\npath = "app.log"\n${keys}\n`;

test("one line is told once whatever fail_after is, check moves nothing, and no secret is stored", async () => {
  const { cli, write, read, dir } = scratchHome(config('match = "ERROR"'));
  const run = (at, args = ["run"]) => cli(args, { ...minute(at), env: { API_TOKEN: "swordfish-token" } });
  const path = write("app.log", "");
  await run(0);
  appendFileSync(path, "ERROR 1 swordfish-token\n");
  expect((await run(1, ["check", "app"])).stdout).toContain("ERROR 1 [redacted]");
  expect((await run(1)).stdout).toContain("ERROR 1 [redacted]");
  appendFileSync(path, "ERROR 2 swordfish-token\n");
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
