import { appendFileSync, chmodSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { fileWatch } from "../../src/checks/file-watch.ts";
import { scratchFolder } from "../support/home.ts";
import { probe } from "../support/probe.ts";

function folder() {
  const workspace = scratchFolder();
  let memo: unknown;
  const put = (name, content, daysAgo = 0) => {
    const [path, time] = [join(workspace, name), Date.now() / 1000 - daysAgo * 86_400];
    writeFileSync(path, typeof content === "number" ? "x".repeat(content) : content);
    utimesSync(path, time, time);
    return path;
  };
  const watch = async (keys) => {
    const result = await probe(fileWatch, keys, { workspace, memo });
    memo = result.memo ?? memo;
    return result;
  };
  return { put, watch };
}

test.each(["db", "db-*"])("a backup at %s that shrinks stays failed for as long as it is small", async (path) => {
  const { put, watch } = folder();
  const sizes = [1900, 1800, 2000, ...Array(10).fill(100), 1900];
  const statuses = [];
  for (const [day, size] of sizes.entries()) {
    put(path.replace("*", `${day}`), size, 20 - day);
    statuses.push((await watch({ path, max_shrink: "50%" })).status);
  }
  expect(statuses).toEqual(sizes.map((size) => (size === 100 ? "failed" : "ok")));
});

test("older matches give the usual size at once, and a new limit accepts the new size", async () => {
  const { put, watch } = folder();
  for (const [day, size] of [1000, 1000, 100].entries()) put(`db-${day}`, size, 5 - day);
  expect((await watch({ path: "db-*", max_shrink: "50%" })).message).toContain("90% less than the usual 1000 B");
  expect((await watch({ path: "db-*", max_shrink: "51%" })).status).toBe("ok");
});

test("a backup that is being written has not shrunk", async () => {
  const { put, watch } = folder();
  put("db-1", 100_000, 1);
  const path = put("db-2", 1);
  const timer = setInterval(() => appendFileSync(path, "x"), 50);
  onTestFinished(() => clearInterval(timer));
  expect(await watch({ path: "db-*", max_shrink: "50%" })).toMatchObject({ status: "ok", inconclusive: true });
});

test("the size, the mode and the owner are all told", async () => {
  const { put, watch } = folder();
  chmodSync(put("key", 20), 0o644);
  const [uid, gid] = [process.getuid(), process.getgid()];
  expect((await watch({ path: "key", max_size: 20, mode: "644", owner: `${uid}:${gid}` })).status).toBe("ok");
  const { message } = await watch({ path: "key", max_size: 19, mode: "0600", owner: `${uid + 1}:${gid + 1}` });
  expect(message).toMatch(/at most 19 B. It has the mode 0644; expected 0600. It belongs to .* It has the group/);
});

test("a change of content is told once, and a touch is none", async () => {
  const { put, watch } = folder();
  const told = [];
  for (const content of ["a", "a", "b", "b"]) {
    put("conf", content);
    told.push((await watch({ path: "conf", checksum: true })).news !== undefined);
  }
  expect(told).toEqual([false, false, true, false]);
});
