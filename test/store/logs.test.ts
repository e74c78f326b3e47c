import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ensureFolder } from "../../src/store/folder.ts";
import { readEvents, readNotices } from "../../src/store/log/read.ts";
import { addToLog, commitStaged, stageEvents, tidyLog } from "../../src/store/log/write.ts";
import { DAY } from "../../src/time/duration.ts";
import { scratchFolder } from "../support/home.ts";

function folder() {
  const dir = scratchFolder();
  ensureFolder(dir);
  return dir;
}

const notice = (id, at = 0) => ({
  kind: "notice",
  at,
  notice: { id: `${id}`, kind: "news", name: "web", status: "ok", message: "", since: 0 },
});
const span = (until) => ({
  kind: "span",
  at: until,
  service: "web",
  name: "web",
  status: "failed",
  since: 0,
  until,
  message: "",
});
const ids = (dir) => readNotices(dir).map(({ notice }) => notice.id);

test("the log is kept for 400 days", () => {
  const dir = folder();
  const times = [99 * DAY, 100 * DAY];
  addToLog(
    dir,
    times.flatMap((at) => [span(at), notice(at, at)]),
  );
  tidyLog(dir, 500 * DAY);
  expect(readEvents(dir)).toMatchObject([span(100 * DAY), { kind: "notice", at: 100 * DAY }]);
});

test("notices are listed back to the day that brings them to 10,000", () => {
  const dir = folder();
  const many = Array.from({ length: 10_000 }, (_, id) => notice(id, DAY));
  addToLog(dir, [notice("early"), ...many, notice("late", 2 * DAY)]);
  expect([ids(dir).length, ids(dir)[0], ids(dir).at(-1)]).toEqual([10_001, "0", "late"]);
});

test("a torn line spoils no other", () => {
  const dir = folder();
  addToLog(dir, [span(1)]);
  appendFileSync(`${dir}/.state/log/1970-01-01.jsonl`, '\n{"kind":"span","service":');
  addToLog(dir, [span(3)]);
  expect(readEvents(dir)).toMatchObject([span(1), span(3)]);
});

test.each([
  ["before the state is saved", { logged: "earlier" }, ["next"]],
  ["after the state is saved", undefined, ["killed", "next"]],
  ["after which the state is lost", {}, ["killed", "next"]],
])("a kill %s leaves in the log what happened, and no more", (_, found, expected) => {
  const [dir, changed] = [folder(), { logged: "earlier" }];
  stageEvents(dir, [notice("killed")], changed);
  expect(ids(dir)).toEqual([]);
  const state = found ?? changed;
  stageEvents(dir, [notice("next")], state);
  commitStaged(dir, state);
  expect(ids(dir)).toEqual(expected);
});

test("a kill while a batch is added repeats none of it", () => {
  const [dir, state] = [folder(), {}];
  stageEvents(dir, [notice("once")], state);
  const staged = readFileSync(`${dir}/.state/log-staged.jsonl`);
  commitStaged(dir, state);
  writeFileSync(`${dir}/.state/log-staged.jsonl`, staged);
  commitStaged(dir, state);
  expect(ids(dir)).toEqual(["once"]);
});
