import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../support/home.ts";
import { follower } from "../../support/logs.ts";

/**
 * Follows journalctl(1) and its source: a cursor seeks to its entry, or to the next if that has expired.
 * In another boot it seeks by the wall clock. --unit and --user-unit are joined with "or", and
 * know no alias. JSON output implies --quiet, which leaves out hints, but not errors.
 */
const JOURNALCTL = `#!${process.execPath}
const { entries, stderr = "", exit = 0, boot = "b0" } = require("./journal.json");
const text = { type: "string" }, flag = { type: "boolean" };
const options = { unit: text, "user-unit": text, boot: flag, output: text, "output-fields": text, cursor: text, lines: text, all: flag, "no-pager": flag };
const { values } = require("node:util").parseArgs({ options });
const isQuiet = values.output === "json";
if (!isQuiet && values.lines !== "0") throw new Error("entries are imitated only as JSON");
const [, from = "0", itsBoot, itsTime] = /;i=(\\w+);b=(\\w+);t=(\\w+)/.exec(values.cursor) ?? [];
const isReached = (entry) => !itsBoot || (entry.boot === itsBoot ? entry.index >= parseInt(from, 16) : entry.time >= parseInt(itsTime, 16));
const isSelected = (entry) => entry.unit === values[entry.isUsers ? "user-unit" : "unit"] && (!values.boot || entry.boot === boot);
const shown = entries.filter((entry) => isSelected(entry) && isReached(entry)).slice(-(values.lines ?? 0));
const rows = shown.map(({ index, message, boot, time }) => JSON.stringify({
  __CURSOR: "s=5e;i=" + index.toString(16) + ";b=" + boot + ";t=" + time.toString(16), __REALTIME_TIMESTAMP: String(time), _BOOT_ID: boot,
  MESSAGE: message.length > 4096 && !values.all ? null : message,
}));
process.stdout.on("error", () => {}).write(isQuiet ? rows.map((row) => row + "\\n").join("") : "-- No entries --\\n");
if (exit !== 0 || !isQuiet) process.stderr.write(stderr);
process.exitCode = exit;
`;

/** `show` exits 0 for any name, and gives an alias's real name as its Id. */
const SYSTEMCTL = `#!/bin/sh
[ "$1" = --user ] || set -- --system "$@"
case "$1 $5" in
  "--system app" | "--system alias") printf 'Id=app\\nLoadState=loaded\\n' ;;
  "--user mine") printf 'Id=mine\\nLoadState=loaded\\n' ;;
  *" nobus") echo "Failed to connect to bus" >&2; exit 1 ;;
  *) printf 'Id=%s.service\\nLoadState=not-found\\n' "$5" ;;
esac`;

/** The stand-ins are all that is on PATH. */
function setUp(match = "ERROR", name = "app") {
  const folder = scratchFolder();
  const journal = { entries: [], boot: "b0", time: 1000 };
  let index = 0;
  const set = (changes) => writeFileSync(join(folder, "journal.json"), JSON.stringify(Object.assign(journal, changes)));
  const add = (messages, unit = "app") =>
    set({
      entries: [
        ...journal.entries,
        ...messages.map((message) => ({
          unit,
          message,
          index: ++index,
          isUsers: unit === "mine",
          boot: journal.boot,
          time: journal.time,
        })),
      ],
    });
  writeFileSync(join(folder, "journalctl"), JOURNALCTL, { mode: 0o700 });
  writeFileSync(join(folder, "systemctl"), SYSTEMCTL, { mode: 0o700 });
  set({});
  return { add, set, log: follower({ unit: name, match }, { env: { PATH: folder } }) };
}

test("a unit's new lines are told once, in each form that a message can have", async () => {
  const { add, log } = setUp();
  add(["ERROR old"]);
  expect(await log.lines()).toEqual([]);
  add(["fine\nERROR second line", [...Buffer.from("\x1b[31mERROR red")], `ERROR long${" ".repeat(200_000)}end`]);
  add(["ERROR of another"], "other");
  expect([await log.lines(), await log.lines()]).toEqual([["ERROR second line", "ERROR red", "ERROR long end"], []]);
});

test("no line is lost where the unit had no entry, or the last one has expired", async () => {
  const { add, set, log } = setUp();
  expect((await log.run()).message).toContain("no entry of that unit yet");
  add(["ERROR first"]);
  expect(await log.lines()).toEqual(["ERROR first"]);
  set({ entries: [] });
  add(["ERROR after a reboot"]);
  expect(await log.lines()).toEqual(["ERROR after a reboot"]);
});

test.each([
  ["alias", "app"],
  ["mine", "mine"],
  ["transient", "transient"],
])("the unit %s is read", async (name, unit) => {
  const { add, log } = setUp("ERROR", name);
  add(["ERROR old"], unit);
  await log.run();
  add(["ERROR new"], unit);
  expect(await log.lines()).toEqual(["ERROR new"]);
});

test("an alias that release 2 found no entry for does not send its whole history", async () => {
  const { add, log } = setUp("ERROR", "alias");
  await log.run();
  log.memo.position = {};
  add(["ERROR old"]);
  expect(await log.lines()).toEqual([]);
});

test("a user's own unit needs no access to the system's journal", async () => {
  const { set, log } = setUp("ERROR", "mine");
  set({ stderr: "Hint: You are currently not seeing messages from other users and the system.\n" });
  expect((await log.run()).status).toBe("ok");
});

test.each([
  ["ap", "failed"],
  ["nobus", "degraded"],
])("the unit %s, which has no entry and is not known to exist, is %s", async (name, status) => {
  expect(await setUp("ERROR", name).log.run()).toMatchObject({ status, message: expect.stringContaining("no entry") });
});

test("reboots that set the clock back lose no line and repeat none", async () => {
  const { add, set, log } = setUp();
  add(["ERROR old"]);
  await log.run();
  for (const [boot, time] of [
    ["b1", 500],
    ["b2", 100],
    ["b3", 2000],
  ]) {
    add(["ERROR before"]);
    set({ boot, time });
    add(["ERROR after"]);
    expect([await log.lines(), await log.lines()]).toEqual([["ERROR before", "ERROR after"], []]);
  }
});

test("a backlog of many megabytes is read over several runs", async () => {
  const { add, log } = setUp();
  await log.run();
  add(Array.from({ length: 30_000 }, (_, index) => `ERROR ${index}`));
  const [first, second] = [await log.run({ readingTime: -1 }), await log.run()];
  expect(first).toMatchObject({ status: "ok", message: expect.stringContaining("more is left") });
  expect(first.details.count + second.details.count).toBe(30_000);
});

test.each([
  ["Hint: You are currently not seeing messages from other users and the system.\n", 0, "group systemd-journal"],
  ["No journal files were opened due to insufficient permissions.\n", 1, "group systemd-journal"],
  ["No journal files were found.\n", 0, "this host has no journal files"],
  ["Failed to add filter for units: No data available\n", 1, "(exit 1): Failed to add filter"],
])("%s fails the check", async (stderr, exit, words) => {
  const { set, log } = setUp();
  set({ stderr, exit });
  expect(await log.run()).toEqual({ status: "failed", message: expect.stringContaining(words) });
});

test("so does a missing journalctl", async () => {
  const log = follower({ unit: "app" }, { env: { PATH: scratchFolder() } });
  expect(await log.run()).toEqual({
    status: "failed",
    message: expect.stringContaining("journalctl is not installed"),
  });
});

test("and a runaway pattern", async () => {
  const { add, log } = setUp("^(a+)+$");
  await log.run();
  add([`${"a".repeat(60)}!`]);
  expect(await log.run()).toEqual({ status: "failed", message: expect.stringContaining("was stopped after 1 s") });
});
