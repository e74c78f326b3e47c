import { expect, test } from "vitest";
import { clip, clipAtWord, widthOf, wrap } from "../../src/output/width.ts";

test.each([
  ["web", 3],
  ["数据库", 6],
  ["cafe\u0301", 4],
  ["👨‍👩‍👧", 2],
  ["❤️", 2],
  ["\x1b[31mred\x1b[39m", 3],
])("%j takes %i columns", (text, width) => {
  expect(widthOf(text)).toBe(width);
});

test.each([
  ["backup", "backup"],
  ["disk is full", "disk…"],
  ["数据库备份", "数据…"],
  ["ab𠮷𠮷𠮷", "ab…"],
  ["🔥🔥🔥🔥", "🔥🔥…"],
])("%j is clipped to six columns as %j", (text, clipped) => {
  expect(clip(text, 6)).toBe(clipped);
});

test("text is wrapped at spaces, and inside a word that is longer than a line", () => {
  expect(wrap("the disk is full", 8)).toEqual(["the disk", "is full"]);
  expect(wrap("数据库备份", 5)).toEqual(["数据", "库备", "份"]);
});

test("the last line that is allowed shows that more follows", () => {
  expect(wrap("one two three four five", 9, 2)).toEqual(["one two", "three fo…"]);
  expect(wrap("a".repeat(30), 9, 2)).toEqual(["aaaaaaaaa", "aaaaaaaa…"]);
});

test.each([
  ["HTTP 200 in 1 ms", "HTTP 200 in 1 ms"],
  ["HTTP 200 in 10432 ms", "HTTP 200 in…"],
  ["62% is full (30.4 GB free)", "62% is full…"],
  ["copied 12 files in all", "copied 12 files…"],
  ["in /var/backups/postgres", "in /var/backups…"],
])("%j is cut to %j", (text, cut) => {
  expect(clipAtWord(text, 16)).toBe(cut);
});
