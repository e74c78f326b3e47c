import * as fs from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { scratchFolder } from "../../support/home.ts";
import { follower } from "../../support/logs.ts";

/** A folder with app.log, of which a baseline has been taken. */
async function setUp(path = "app.log", first = "old\n") {
  const workspace = join(scratchFolder(), "var/log");
  fs.mkdirSync(workspace, { recursive: true });
  const at = (name) => join(workspace, name);
  const add = (text, name = "app.log") => fs.appendFileSync(at(name), text);
  const move = (from, to) => fs.existsSync(at(from)) && fs.renameSync(at(from), at(to));
  const copy = (to) => fs.copyFileSync(at("app.log"), at(to));
  const truncate = () => fs.truncateSync(at("app.log"));
  const gzip = (name) => {
    fs.writeFileSync(at(`${name}.gz`), gzipSync(fs.readFileSync(at(name))));
    fs.rmSync(at(name));
  };
  add(first);
  const log = follower({ path }, { workspace });
  expect(await log.run()).toMatchObject({ message: expect.stringContaining("took a baseline"), news: undefined });
  return { at, add, move, copy, truncate, gzip, log };
}

test("half a line waits for its end, even inside a character, but not for ever", async () => {
  const { add, log } = await setUp("app.log", "old\nstarted ");
  const bytes = Buffer.from("café\r\nlast words");
  add(bytes.subarray(0, 4));
  expect(await log.lines()).toEqual([]);
  add(bytes.subarray(4));
  expect([await log.lines(), await log.lines()]).toEqual([["started café"], []]);
  log.now += 15 * 60_000;
  expect([await log.lines(), await log.lines()]).toEqual([["last words"], []]);
});

test("a line may end in CR, LF or both, and a BOM is no part of it", async () => {
  const { add, log } = await setUp("app.log", "");
  add("\ufeffone\r\ntwo\r");
  expect(await log.lines()).toEqual(["one", "two"]);
  add("\nthree\n");
  expect(await log.lines()).toEqual(["three"]);
});

test.each(["app.log.1", "app.log-20310407", "app.log.bak", "app.1.log"])("a rename to %s is followed", async (name) => {
  const { add, move, log } = await setUp();
  add("before\nhalf ");
  move("app.log", name);
  expect(await log.lines()).toEqual(["before"]);
  add("and half\n", name);
  add("after\n");
  add("not ours\n", "app.conf");
  expect([await log.lines(), await log.lines()]).toEqual([["half and half", "after"], []]);
});

test("a run between the copy and the truncation tells nothing twice", async () => {
  const { add, copy, truncate, log } = await setUp();
  add("one\n");
  copy("app.log.1");
  expect(await log.lines()).toEqual(["one"]);
  truncate();
  add("a line that is longer than the old file\n");
  expect(await log.lines()).toEqual(["a line that is longer than the old file"]);
});

test.each([false, true])(
  "a run that read past the copy's end tells nothing twice (compressed: %s)",
  async (isCompressed) => {
    const { add, copy, truncate, gzip, log } = await setUp();
    copy("app.log.1");
    add("not in the copy\n");
    expect(await log.lines()).toEqual(["not in the copy"]);
    truncate();
    if (isCompressed) gzip("app.log.1");
    add("next\n");
    expect([await log.lines(), await log.lines()]).toEqual([["next"], []]);
  },
);

test("the hole that a writer without O_APPEND leaves after a truncation is no text", async () => {
  const { add, truncate, log } = await setUp();
  truncate();
  add(`${"\0".repeat(600_000)}new\n`);
  expect(await log.lines()).toEqual(["new", expect.stringContaining("was rotated or emptied")]);
});

test("a glob names each line's file, and reads a new file from its start", async () => {
  const { add, log } = await setUp("*.log");
  add("same\n");
  add("same\n", "new.log");
  expect((await log.lines()).sort()).toEqual(["app.log: same", "new.log: same"]);
});

test("files of one name in different folders are told apart", async () => {
  const { at, add, log } = await setUp("**/app.log");
  for (const site of ["blog", "shop"]) {
    fs.mkdirSync(at(site));
    add("same\n", `${site}/app.log`);
  }
  expect((await log.lines()).sort()).toEqual(["blog/app.log: same", "shop/app.log: same"]);
});

test.each([
  ["../../far/app.log.1", "rename", "old\n"],
  ["../../far/app.log.1", "rename", ""],
  ["../../far/app.log.1", "copy", "old\n"],
  ["app.log.1.zip", "rename", "old\n"],
])("a rotation to %s by %s is out of reach, which is said once", async (name, how, first) => {
  const { at, add, move, copy, truncate, log } = await setUp("app.log", first);
  fs.mkdirSync(at("../../far"));
  const rotate = async () => {
    add("missed\n");
    if (how === "copy") copy(name);
    else move("app.log", name);
    add("");
    truncate();
    return log.run();
  };
  expect(await rotate()).toMatchObject({ status: "ok", news: expect.stringContaining("app.log was rotated or") });
  add("next\n");
  expect(await log.lines()).toEqual(["next"]);
  expect((await rotate()).news).toBeUndefined();
});

test("nothing is said of a rotated file that leaves after it was read, nor of a glob's file that is deleted", async () => {
  const { at, add, move, log } = await setUp("*.log");
  move("app.log", "app.log.1");
  add("");
  add("one\n", "job.log");
  expect(await log.lines()).toEqual(["job.log: one"]);
  move("app.log.1", "app.log.2.zip");
  fs.rmSync(at("job.log"));
  add("two\n");
  expect(await log.lines()).toEqual(["app.log: two"]);
});

test.each(["old/app.log.1", "old/app.log", "../archive/app.log.1", "../app.log-20310407"])(
  "a move to %s is followed",
  async (name) => {
    const { at, add, move, log } = await setUp();
    fs.mkdirSync(join(at(name), ".."), { recursive: true });
    add("before\n");
    move("app.log", name);
    add("after\n");
    expect([await log.lines(), await log.lines()]).toEqual([["before", "after"], []]);
  },
);

test("the logs of other folders and of other workers are not read", async () => {
  const { at, add, move, log } = await setUp();
  for (const folder of ["other", "../other"]) {
    fs.mkdirSync(at(folder));
    for (const name of ["app.log", "app.log.1"]) add("not ours\n", `${folder}/${name}`);
  }
  move("app.log", "app.1.log");
  add("ours\n");
  add("not ours\n", "app-2.log");
  expect(await log.lines()).toEqual(["ours"]);
});

test("a format whose program is missing fails the check, and names the program", async () => {
  const { add, log } = await setUp();
  add("not unpacked", "app.log.1.lzo");
  expect(await log.run()).toMatchObject({
    status: "failed",
    message: expect.stringMatching(/1.lzo: lzop (is not|cannot)/),
  });
});

test("a folder of a glob that cannot be read fails the check from the start, and the others are read", async () => {
  const { at, add } = await setUp("*.log");
  for (const site of ["blog", "shop"]) fs.mkdirSync(at(`sites/${site}`), { recursive: true });
  for (const site of ["blog", "shop"]) add("old\n", `sites/${site}/app.log`);
  fs.chmodSync(at("../.."), 0o755);
  fs.chmodSync(at("sites/shop"), 0);
  onTestFinished(() => fs.chmodSync(at("sites/shop"), 0o700));
  const log = follower({ path: at("sites/*/app.log") });
  const run = async () => {
    const user = process.geteuid();
    // root can read any folder.
    process.seteuid(user || 65534);
    return log.run().finally(() => process.seteuid(user));
  };
  const failure = { status: "failed", message: `cannot look into ${at("sites/shop")}: permission denied` };
  expect(await run()).toMatchObject(failure);
  add("new\n", "sites/blog/app.log");
  expect(await run()).toMatchObject({ ...failure, news: expect.stringMatching(/:\nblog\/app.log: new$/) });
});

test("a copy that a glob also matches has no new lines", async () => {
  const { add, copy, log } = await setUp("*.log");
  add("one\n");
  copy("app-backup.log");
  expect([await log.lines(), await log.lines()]).toEqual([["app.log: one"], []]);
});

test("a log goes on where it was when its path becomes a glob, and when that is undone", async () => {
  const { at, add, log } = await setUp();
  const wider = follower({ path: at("*.log") });
  add("one\n");
  wider.memo = log.memo;
  expect(await wider.lines()).toEqual(["app.log: one"]);
  add("two\n");
  log.memo = wider.memo;
  expect(await log.lines()).toEqual(["two"]);
});

test("a folder in place of a file fails with advice", async () => {
  const path = scratchFolder();
  expect((await follower({ path }).run()).message).toBe(`${path} is a folder: name its files, as in ${path}/*.log`);
});

test("a link that moves to another file is followed", async () => {
  const { at, add } = await setUp();
  fs.symlinkSync("app.log", at("current"));
  const log = follower({ path: at("current") });
  await log.run();
  add("rest\n");
  add("next\n", "next.log");
  fs.rmSync(at("current"));
  fs.symlinkSync("next.log", at("current"));
  expect((await log.lines()).sort()).toEqual(["next", "rest"]);
});

test("a missing file fails, and its first lines are news once it is there", async () => {
  const path = join(scratchFolder(), "late.log");
  const log = follower({ path });
  expect(await log.run()).toMatchObject({ status: "failed", message: `no file found at ${path}` });
  fs.writeFileSync(path, "first\n");
  expect(await log.lines()).toEqual(["first"]);
});

test("a file that cannot be read fails the check, and the others are still read", async () => {
  const { add, log } = await setUp("*.log");
  add(Buffer.from("\ufeffERROR\n", "utf16le"), "wide.log");
  add("this is not gzip", "app.log.2.gz");
  add("fine\n");
  const { status, message, news } = await log.run();
  expect([status, news]).toEqual(["failed", "1 new line in *.log:\napp.log: fine"]);
  expect(message).toMatch(/app.log.2.gz: incorrect header check.*wide.log: it is UTF-16/);
});

test("a backlog is read over several runs, and is degraded only while it grows", async () => {
  const { add, log } = await setUp();
  const flood = () => add(`${"x".repeat(99)}\n`.repeat(20_000));
  const hurried = { readingTime: -1 };
  flood();
  const results = [await log.run(hurried), await log.run(hurried)];
  flood();
  results.push(await log.run(hurried), await log.run());
  expect(results.map(({ status }) => status)).toEqual(["ok", "ok", "degraded", "ok"]);
  expect(results[0].message).toMatch(/MB is left for the next run/);
  expect(results.reduce((sum, { details }) => sum + details.count, 0)).toBe(40_000);
});

test.each([
  [4, 2],
  [4, 3],
  [200, 197],
  [200, 199],
])("of %i lines, deleting line %i as sed -i does is no rotation, and repeats nothing", async (count, gone) => {
  const lines = Array.from({ length: count }, (_, index) => `old line ${index}\n`);
  const { add, move, log } = await setUp("app.log", lines.join(""));
  add(`${lines.toSpliced(gone, 1).join("")}new\n`, "sedAbc");
  move("sedAbc", "app.log");
  expect(await log.lines()).toEqual(["new"]);
  add("newer\n");
  expect(await log.lines()).toEqual(["newer"]);
});

test.each(["db-000N", "db.000N", "rack2-07-000N", "disk#N"])("the number in %s is no id", async (name) => {
  const { add, log } = await setUp();
  const lines = ["1", "2"].map((digit) => `ERROR ${name.replace("N", digit)} is down`);
  add(`${lines.join("\n")}\n`);
  expect(await log.lines()).toEqual(lines);
});
