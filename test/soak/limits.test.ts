// Whatever is too large is refused by name, and whatever fits is handled, under a heap of 256 MB.
import { truncateSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { shell } from "../support/configs.ts";
import { scratchHome } from "../support/home.ts";
import { IS_LONG } from "../support/seeded.ts";
import { receiver, serve } from "../support/servers.ts";

const MB = 1024 * 1024;
const SMALL_HEAP = { env: { NODE_OPTIONS: "--max-old-space-size=256" } };
const AGENT = '[agents.main]\ntype = "command"\ncommand = "cat > prompt; echo HEARTBEAT_OK"\n';

const check = (name, type, keys = "") => `[[checks]]\nname = "${name}"\ntype = "${type}"\n${keys}\n`;
const manyChecks = (count) =>
  Array.from({ length: count }, (_, n) => check(`c${n}`, "file-watch", 'path = "up"')).join("");
const padded = (text, bytes) => text.padEnd(bytes, " ");
const refusal = (text) => ({ code: 2, stderr: expect.stringContaining(text) });

test("what never ends, or is far too large, fails its own check and no other", async () => {
  const bomb = Buffer.concat(Array(1024).fill(gzipSync(Buffer.alloc(MB))));
  const { url } = await serve(({ url }, response) => {
    if (url === "/bomb") return response.writeHead(200, { "content-encoding": "gzip" }).end(bomb);
    if (url === "/endless")
      return new Readable({
        read() {
          this.push(Buffer.alloc(MB, "a"));
        },
      }).pipe(response);
    const drip = setInterval(() => response.write("a"), 100);
    response.on("close", () => clearInterval(drip));
  });
  const fetching = (name, seconds) =>
    check(name, "url-health", `url = "${url}/${name}"\ncondition = "contains:up"\ntimeout = ${seconds}`);
  const cases = {
    endless: [fetching("endless", 60), "over the limit of 10 MB for a response body"],
    bomb: [fetching("bomb", 60), "over the limit of 10 MB for a response body"],
    drip: [fetching("drip", 1), "timed out after 1 s"],
    flood: [shell("flood", "head -c 1000000000 /dev/zero"), "over the limit of 1 MB for a command's value"],
    pattern: [shell("pattern", `echo ${"a".repeat(60)}b`, "condition = 'matches:^(a+)+\\1$'"), "was stopped after 1 s"],
    calendar: [
      check("calendar", "calendar-conflicts", 'source = "huge.ics"'),
      "over the limit of 50 MB for a calendar",
    ],
    tasks: [check("tasks", "task-deadline", 'path = "huge.ics"'), "over the limit of 5 MB for a task file"],
    checklist: [check("checklist", "agent", 'checklist = "huge.ics"'), "over the limit of 5 MB for a checklist"],
  };
  const hook = await receiver();
  const checks = Object.values(cases).map(([toml]) => toml);
  const { cli, write, record, dir } = scratchHome(checks.join("") + shell("fine", "true") + AGENT + hook.toml());
  for (const file of ["huge.ics", join(dir, "job.json")]) truncateSync(write(file, ""), 1024 * MB);

  expect(await cli(["run"], SMALL_HEAP)).toMatchObject({ code: 0, stderr: "" });
  const told = Object.fromEntries(hook.notices().map(({ name, message }) => [name, message]));
  for (const [name, [, message]] of Object.entries(cases)) expect(told[name], name).toContain(message);
  expect(told.job).toContain("over the limit of 1 MB for a record");
  expect(record("fine").status).toBe("ok");
});

test("a record may have 1 MB, and not a byte more", async () => {
  const { json, write, dir } = scratchHome();
  const record = JSON.stringify({ last_run: Date.now(), detail: "a ".repeat(MB / 2 - 50) });
  write(join(dir, "fits.json"), padded(record, MB));
  write(join(dir, "over.json"), padded(record, MB + 1));
  expect((await json(["status"], SMALL_HEAP)).services).toMatchObject([
    { service: "over", classification: "parse_error", detail: expect.stringContaining("limit of 1 MB for a record") },
    { service: "fits", classification: "ok" },
  ]);
});

test("a config may have 5 MB, its drop-ins counted, and not a byte more", async () => {
  const { cli, write } = scratchHome(padded(shell("a", "true"), 5 * MB));
  expect((await cli(["validate"], SMALL_HEAP)).code).toBe(0);
  write("heartbeat.d/more.toml", "\n");
  expect(await cli(["validate"], SMALL_HEAP)).toMatchObject(
    refusal("heartbeat.d is over the limit of 5 MB for a config"),
  );
  truncateSync(write("heartbeat.toml", ""), 1024 * MB);
  expect(await cli(["validate"], SMALL_HEAP)).toMatchObject(refusal("over the limit of 5 MB for a config"));
});

test("a config may have 10,000 checks, and not one more", async () => {
  const { cli, write } = scratchHome(manyChecks(10_000));
  expect((await cli(["validate"], SMALL_HEAP)).code).toBe(0);
  write("heartbeat.d/more.toml", shell("a", "true"));
  expect(await cli(["validate"], SMALL_HEAP)).toMatchObject(refusal("over the limit of 10000 checks"));
});

test.runIf(IS_LONG)(
  "10,000 checks fail at once, are told in one message, and recover",
  { timeout: 600_000 },
  async () => {
    const hook = await receiver();
    const { cli, write } = scratchHome(manyChecks(10_000) + hook.toml());
    for (const kind of ["failing", "recovered"]) {
      expect(await cli(["run"], SMALL_HEAP)).toMatchObject({ code: 0, stderr: "" });
      const told = hook.take();
      expect(new Set(told.filter((notice) => notice.startsWith(kind))).size).toBe(10_000);
      expect(told).toHaveLength(10_000);
      write("up", "up");
    }
  },
);

const FILLINGS = [
  ["tasks", "## Inbox (every 3 hours)\n- Look for mail that needs an answer\n"],
  ["blank lines", "\n"],
  ["headings", "## a\n"],
  ["backticks", "`"],
  ["comments", "<!--"],
  ["spaces", " "],
];

test.each(IS_LONG ? FILLINGS : FILLINGS.slice(0, 2))(
  "a HEARTBEAT.md with 5 MB of %s is read, as config and as checklist",
  async (_, filling) => {
    const { cli, write, read } = scratchHome();
    const start = `\`\`\`toml\n${check("rounds", "agent")}${AGENT}\`\`\`\n- Water the plants\n`;
    write("HEARTBEAT.md", `${start.padEnd(5 * MB - 3, filling)}a\`\n`);
    expect(await cli(["run"], SMALL_HEAP)).toMatchObject({ code: 0, stdout: "", stderr: "" });
    expect(read("prompt").includes("- Water the plants")).toBe(true);
  },
);
