import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { fileWatch } from "../../src/checks/file-watch.ts";
import { HOUR } from "../../src/time/duration.ts";
import { scratchFolder } from "../support/home.ts";
import { probe } from "../support/probe.ts";

const now = Date.parse("2031-04-05T09:30:00Z");

/** A workspace with these files, each given as its age in hours and its size. */
function workspaceWith(files) {
  const workspace = scratchFolder();
  for (const [name, { hours = 0, size = 100 }] of Object.entries(files)) {
    const path = join(workspace, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, Buffer.alloc(size));
    utimesSync(path, new Date(now), new Date(now - hours * HOUR));
  }
  return { workspace, watch: (keys, context = {}) => probe(fileWatch, keys, { workspace, now, ...context }) };
}

test("a file of any age is ok when no age is asked for", async () => {
  const { workspace, watch } = workspaceWith({ "db.sql": { hours: 48 } });
  expect(await watch({ path: "db.sql" })).toEqual({
    status: "ok",
    message: `${workspace}/db.sql changed 2 d ago, 100 B`,
    measure: { amount: 100, unit: "B" },
    value: "2031-04-03T09:30:00Z",
    details: { path: `${workspace}/db.sql`, size: 100, modified: "2031-04-03T09:30:00Z" },
  });
});

test.each([
  [25, "ok", "changed 1 d ago"],
  [30, "failed", "is 1 d 6 h old; expected at most 1 d 1 h"],
  [-0.05, "ok", "changed just now"],
  [-2, "failed", "is dated 2 h in the future"],
])("a file that is %d hours old, where 25 are allowed, is %s", async (hours, status, words) => {
  const result = await workspaceWith({ a: { hours } }).watch({ path: "a", max_age_hours: 25 });
  expect(result).toMatchObject({ status, message: expect.stringContaining(words) });
});

test("the newest match counts, even when it is a stub and an older one is whole", async () => {
  const { workspace, watch } = workspaceWith({
    "db-1.sql.gz": { hours: 1, size: 20 },
    "db-2.sql.gz": { hours: 9, size: 5000 },
  });
  expect(await watch({ path: "db-*.sql.gz", min_size: "1 KB" })).toMatchObject({
    status: "failed",
    message: `${workspace}/db-1.sql.gz has a size of 20 B; expected at least 1 KB`,
  });
  expect((await watch({ path: "db-*.sql.gz", min_size: 20 })).status).toBe("ok");
});

test.each([
  ["*/db.gz", "b/db.gz"],
  ["**/*.gz", "b/deep/new.gz"],
  ["{a,c}/db.?z", "a/db.gz"],
  ["[ab]/db.gz", "b/db.gz"],
  ["a/../b/*.gz", "b/db.gz"],
  ["odd [1].txt", "odd [1].txt"],
  ["copy (2) *.txt", "copy (2) of.txt"],
  ["!first*", "!first.txt"],
  ["c++ a|b*", "c++ a|b.txt"],
])("the pattern %s finds %s", async (path, found) => {
  const { workspace, watch } = workspaceWith({
    "a/db.gz": { hours: 3 },
    "b/db.gz": { hours: 2 },
    "b/deep/new.gz": { hours: 1 },
    "odd [1].txt": {},
    "copy (2) of.txt": {},
    "!first.txt": { hours: 5 },
    "c++ a|b.txt": { hours: 5 },
  });
  expect((await watch({ path })).details?.path).toBe(join(workspace, found));
});

test.each(["gone", "gone/*.gz", "*.gz", "a/below"])("finding nothing at %s fails with the path", async (path) => {
  const { workspace, watch } = workspaceWith({ a: {} });
  expect(await watch({ path })).toEqual({ status: "failed", message: `no file found at ${workspace}/${path}` });
});

test("~ is the home folder", async () => {
  const { workspace: home } = workspaceWith({ "backups/db.gz": {} });
  vi.stubEnv("HOME", home);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect((await probe(fileWatch, { path: "~/backups/*.gz" }, { now })).details.path).toBe(`${home}/backups/db.gz`);
});

test("a path that starts with / lies under the workspace only if its folder is there, or is nowhere else", async () => {
  const { workspace, watch } = workspaceWith({ "reports/day.md": {} });
  const path = `${workspace}/reports/*.md`;
  expect((await watch({ path: "/reports/*.md" }, { workspaceIsSet: true })).status).toBe("ok");
  expect((await watch({ path })).status).toBe("ok");
  expect((await watch({ path }, { workspaceIsSet: true })).status).toBe("ok");
  expect((await watch({ path: "/no-such/a" }, { workspaceIsSet: true })).message).toContain(`${workspace}/no-such/a`);
});

test("this host's file does not stand in for one that a mirror lacks", async () => {
  const { workspace, watch } = workspaceWith({ "etc/other": {} });
  expect(await watch({ path: "/etc/passwd" }, { workspaceIsSet: true })).toEqual({
    status: "failed",
    message: `no file found at ${workspace}/etc/passwd`,
  });
});

test("a link counts as its target, and a dangling one as nothing", async () => {
  const { workspace, watch } = workspaceWith({ "store/old": { hours: 50 } });
  symlinkSync("store/old", join(workspace, "latest"));
  symlinkSync("nowhere", join(workspace, "lost"));
  expect((await watch({ path: "l*", max_age_hours: 1 })).message).toContain("latest is 2 d 2 h old");
  expect((await watch({ path: "lost" })).message).toContain("no file found");
});

test("a folder and a FIFO are looked at, not opened", async () => {
  const { workspace, watch } = workspaceWith({ "snapshot-1/a": {} });
  execFileSync("mkfifo", [join(workspace, "pipe")]);
  expect((await watch({ path: "snapshot-*" })).details.path).toBe(`${workspace}/snapshot-1`);
  expect((await watch({ path: "pipe" })).details.path).toBe(`${workspace}/pipe`);
});
