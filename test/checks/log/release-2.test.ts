import * as fs from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { scratchFolder } from "../../support/home.ts";
import { follower } from "../../support/logs.ts";

const FIXTURE = join(import.meta.dirname, "../../../fixtures/release-2");

/** The log and the memo that release 2 left, beside archives that it could not reach and so has no bookmarks for. */
function setUp() {
  const workspace = scratchFolder();
  const at = (name) => join(workspace, name);
  const { services } = JSON.parse(fs.readFileSync(join(FIXTURE, "records/.state/state.json"), "utf8"));
  const { memo } = services.find(({ id }) => id === "errors").check;
  memo.position.bookmarks[0].log = at("app.txt");
  memo.kinds.push({ key: "of-an-older-rule", toldAt: 1933310000000, count: 2, line: "ERROR waiting" });
  fs.mkdirSync(at("old"));
  for (const name of ["old/app.txt.7", "app-2020-01-01-1.txt", "app.txt.9.xz"]) {
    fs.writeFileSync(at(name), "ERROR long ago\n");
    fs.utimesSync(at(name), 1_600_000_000, 1_600_000_000);
  }
  const text = `${fs.readFileSync(join(FIXTURE, "config/app.txt"), "utf8")}ERROR unread\n`;
  const save = (name, bytes) => {
    fs.writeFileSync(at(name), bytes);
    fs.utimesSync(at(name), 1_900_000_000, 1_900_000_000);
  };
  return { text, save, log: Object.assign(follower({ path: "app.txt" }, { workspace }), { memo }) };
}

test.each([
  ["grown", ({ text, save }) => save("app.txt", text)],
  ["been rotated", ({ text, save }) => [save("old/app.txt.1.gz", gzipSync(text)), save("app.txt", "")]],
])("a log that has %s since release 2 read it loses no line and repeats none", async (_, change) => {
  const { log, ...files } = setUp();
  change(files);
  expect(await log.lines()).toEqual(["ERROR unread", expect.stringMatching(/^ERROR waiting \(2 repeats since/)]);
  expect(await log.lines()).toEqual([]);
});
