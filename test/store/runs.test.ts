import { appendFileSync, cpSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { resultRun } from "../../src/core/model/run.ts";
import { toRunJson } from "../../src/output/run-json.ts";
import { ensureFolder } from "../../src/store/folder.ts";
import { appendRuns, readRuns } from "../../src/store/runs.ts";
import { ROOT, scratchFolder } from "../support/home.ts";

function folder() {
  const dir = scratchFolder();
  ensureFolder(dir);
  return dir;
}

const run = (id, message = "") => resultRun(`${id}`, 0, 0, { status: "ok", message });
const range = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);
const add = (dir, id, numbers, message = "") =>
  appendRuns(
    dir,
    numbers.map((number) => ({ id, run: run(number, message) })),
  );
const kept = (dir, id, limit = Infinity) => readRuns(dir, id, limit).map(({ id }) => Number(id));
/** One run that is large enough to have all the recent ones filed. */
const overflow = (dir, number = 1) => add(dir, "large", [number], "x".repeat(2 ** 20));

test.each([0, 2000])(
  "at least the last 1,000 runs with messages of %i characters are kept, and old ones go",
  (length) => {
    const dir = folder();
    add(dir, "yearly", [1]);
    for (let last = 300; last <= 6000; last += 300) {
      add(dir, "web", range(last - 299, last), "x".repeat(length));
      if (last % 600 === 0) overflow(dir, last);
      expect(kept(dir, "web", 1000)).toEqual(range(Math.max(1, last - 999), last));
    }
    expect(kept(dir, "web")[0]).toBeGreaterThan(1000);
    expect(kept(dir, "yearly")).toEqual([1]);
  },
);

test("the runs of many services are added to one file, and are told apart", () => {
  const dir = folder();
  const ids = ["web", "web2", 'we"b', "wéb"];
  for (const [index, id] of ids.entries()) add(dir, id, [index], '\n["web",{}]');
  expect(() => statSync(`${dir}/.state/runs/web.jsonl`)).toThrow("ENOENT");
  expect(ids.map((id) => kept(dir, id))).toEqual([[0], [1], [2], [3]]);
  overflow(dir);
  expect(statSync(`${dir}/.state/runs.jsonl`).size).toBe(0);
  expect(ids.map((id) => kept(dir, id))).toEqual([[0], [1], [2], [3]]);
});

const USUAL = {
  trigger_source: "Interval",
  reason: null,
  l1_status: "Skipped",
  l2_status: null,
  ended_at: 12,
  created_at: 12,
  l2_duration_ms: null,
  error: null,
  delivery_status: "NotRequested",
};
const CALLED = { l1_status: "Triggered", l2_status: "Silent", l2_duration_ms: 8, ended_at: 20, created_at: 20 };
const FAILED = { status: "failed", l1_status: "Error", error: "seen" };

test.each([
  {},
  { ...FAILED, evidence: { stdout: "no" }, latency_ms: 3 },
  { trigger_source: "Wake", reason: "deployed" },
  { trigger_source: "Wake" },
  { l1_status: "Triggered", notice: "n", delivery_status: "NotDelivered" },
  { ...FAILED, l1_status: "Triggered", error: "the daily limit is reached" },
  { ...FAILED, l1_status: "Triggered", l2_status: "Error" },
  { ...CALLED, reply: "fine", tokens: 9, cost_usd: 0.5 },
  { ...CALLED, l2_status: "Deduped" },
  { ...CALLED, l2_status: "NotDelivered", notice: "n" },
  { ...CALLED, l2_status: "Error", error: "timed out" },
  { ...CALLED, trigger_source: "Diagnosis", status: "failed", l1_duration_ms: 0, l2_duration_ms: 15 },
  {
    trigger_source: "OnFail",
    status: "failed",
    message: "attempt 2: exit 1 (restart)",
    error: "attempt 2: exit 1 (restart)",
    l1_duration_ms: 0,
    action: { command: "restart", attempt: 2, ok: false, outcome: "exit 1" },
  },
])("a released line is published as it was stored: %j", (fields) => {
  const dir = folder();
  const line = { id: "a", started_at: 5, l1_duration_ms: 7, status: "ok", message: "seen", ...USUAL, ...fields };
  writeFileSync(`${dir}/.state/runs/web.jsonl`, `\n${JSON.stringify(line)}`);
  expect(readRuns(dir, "web", 5).map((one) => toRunJson(one))).toEqual([line]);
});

test("the file that release 2 set aside is read until the service's own holds enough", () => {
  const dir = folder();
  const older = `${dir}/.state/runs/web.older`;
  writeFileSync(older, '\n{"id":"1","status":"ok","message":"","started_at":0,"l1_duration_ms":0}');
  add(dir, "web", range(2, 900), "x".repeat(300));
  overflow(dir);
  expect(kept(dir, "web", 1000)).toEqual(range(1, 900));
  add(dir, "web", range(901, 1800), "x".repeat(300));
  overflow(dir);
  expect(kept(dir, "web")).toEqual(range(801, 1800));
  expect(() => statSync(older)).toThrow("ENOENT");
});

test("the first release's history goes on, before and after newer runs are filed", () => {
  const dir = scratchFolder();
  cpSync(`${ROOT}/fixtures/release-1/records`, dir, { recursive: true });
  const old = readRuns(dir, "blip", 100);
  expect(old).toHaveLength(4);
  add(dir, "blip", [5]);
  expect(readRuns(dir, "blip", 100)).toEqual([...old, run(5)]);
  overflow(dir);
  add(dir, "blip", [6]);
  expect(readRuns(dir, "blip", 100)).toEqual([...old, run(5), run(6)]);
  expect(readRuns(dir, "blip", 3)).toEqual([old[3], run(5), run(6)]);
});

test.each([0, 40, 120, Infinity])("a crash after %d bytes were filed neither loses nor repeats a run", (bytes) => {
  const dir = folder();
  const [recent, own] = [`${dir}/.state/runs.jsonl`, `${dir}/.state/runs/web.jsonl`];
  add(dir, "web", [1, 2]);
  overflow(dir);
  add(dir, "web", [3, 4, 5]);
  const [unfiled, { size }] = [readFileSync(recent), statSync(own)];
  overflow(dir);
  writeFileSync(own, readFileSync(own).subarray(0, size + bytes));
  writeFileSync(recent, unfiled);
  add(dir, "web", [6]);
  expect([kept(dir, "web"), kept(dir, "web", 5)]).toEqual([range(1, 6), range(2, 6)]);
  overflow(dir);
  expect(kept(dir, "web")).toEqual(range(1, 6));
});

test("a service whose file cannot be written loses nothing, and holds up no other", () => {
  const dir = folder();
  mkdirSync(`${dir}/.state/runs/web.jsonl`);
  add(dir, "web", [1]);
  add(dir, "db", [2]);
  expect(() => overflow(dir)).toThrow(/EISDIR.*web.jsonl/);
  expect(statSync(`${dir}/.state/runs.jsonl`).size).toBeLessThan(400);
  rmSync(`${dir}/.state/runs/web.jsonl`, { recursive: true });
  expect([kept(dir, "web"), kept(dir, "db")]).toEqual([[1], [2]]);
});

test("a line that is torn, or names no service, spoils no other", () => {
  const dir = folder();
  add(dir, "web", [1]);
  appendFileSync(`${dir}/.state/runs.jsonl`, '\n["../incidents",{}]\n[7,{}]\n["web",{"id":');
  add(dir, "web", [3]);
  expect(kept(dir, "web")).toEqual([1, 3]);
  overflow(dir);
  expect(kept(dir, "web")).toEqual([1, 3]);
  expect(() => statSync(`${dir}/.state/log`)).toThrow("ENOENT");
});
