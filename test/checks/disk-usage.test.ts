import { expect, test } from "vitest";
import { diskUsage } from "../../src/checks/host/file-systems.ts";

const counts = { bsize: 4096, blocks: 1000, bfree: 500, bavail: 500, files: 100, ffree: 90 };

test.each([
  ["a half-full disk", {}, { spacePercent: 50, inodePercent: 10, freeBytes: 2_048_000 }],
  ["a fraction, which is rounded up", { bfree: 499, bavail: 499 }, { spacePercent: 51 }],
  ["root's reserve, which is left out", { bfree: 145, bavail: 95 }, { spacePercent: 90 }],
  ["a disk on which only root can write", { bfree: 50, bavail: 0 }, { spacePercent: 100, freeBytes: 0 }],
  ["no inode left", { ffree: 0 }, { inodePercent: 100 }],
  ["no fixed number of inodes", { files: 0, ffree: 0 }, { inodePercent: undefined }],
  ["more free inodes than there are", { files: 0, ffree: 7 }, { inodePercent: undefined }],
  ["virtiofs, which counts in smaller blocks", { bsize: 1_048_576, frsize: 4096 }, { freeBytes: 2_048_000 }],
  ["no size", { blocks: 0, bfree: 0, bavail: 0 }, { spacePercent: undefined }],
])("%s", (_, change, expected) => {
  expect(diskUsage({ ...counts, ...change })).toMatchObject(expected);
});
