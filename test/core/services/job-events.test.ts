import { expect, test } from "vitest";
import { runWithoutPid } from "../../../src/core/model/record.ts";
import { withEvent } from "../../../src/core/services/job-events.ts";
import { world } from "../../support/world.ts";

function withJob(keys) {
  const w = world(`[[services]]\nname = "job"\n${keys}\n`);
  const { zone, jobs } = w.snapshot().config;
  const tell = (type, id = "", status = "ok") => {
    const known = { name: "job", job: jobs.get("job"), ...w.store.readRecord("job") };
    const event = { type, name: "job", at: w.now, runner: runWithoutPid(id), status, detail: status };
    w.store.writeRecord("job", withEvent(known, event, zone));
  };
  return { w, tell };
}

test("max_runtime bounds a start with no process, however often it starts again", async () => {
  const { w, tell } = withJob('max_runtime = "10m"');
  tell("start");
  expect(await w.until("09:08")).toEqual([]);
  tell("start");
  expect(await w.until("09:12")).toEqual(["09:11 failing job"]);
  tell("end");
  expect(await w.until("09:13")).toEqual(["09:13 recovered job"]);
});

test("a start whose end was lost fails in its time, and a later run clears it", async () => {
  const { w, tell } = withJob('max_runtime = "10m"');
  tell("start", "lost");
  tell("end", "other");
  expect(await w.until("09:12")).toEqual(["09:11 failing job"]);
  tell("end", "later");
  expect(await w.until("09:13")).toEqual(["09:13 recovered job"]);
});

test("a start that comes just after its own end is no new run", async () => {
  const { w, tell } = withJob('max_runtime = "10m"');
  tell("end", "a");
  tell("start", "a");
  expect(await w.until("09:20")).toEqual([]);
});

test("skips keep a long run from being late, but not from running past its time", async () => {
  const { w, tell } = withJob('schedule = "*/10 * * * *"\nmax_runtime = "45m"');
  tell("start");
  for (const time of ["09:10", "09:20", "09:30", "09:40"]) {
    expect(await w.until(time)).toEqual([]);
    tell("skip");
  }
  expect(await w.until("09:50")).toEqual(["09:46 failing job"]);
  expect(w.accepted[0].message).toContain("4 later runs skipped");
});

test("a failed job is reminded of on its next failed run, or daily", async () => {
  const { w, tell } = withJob('max_age = "7d"');
  tell("end", "", "failed");
  expect(await w.until("21:00")).toEqual(["09:00 failing job"]);
  tell("end", "", "failed");
  expect(await w.until("21:00")).toEqual(["21:01 reminder job"]);
  expect(await w.until("21:05")).toEqual(["21:01 reminder job"]);
});

test("a cooldown that is set still paces its reminders", async () => {
  const { w, tell } = withJob('max_age = "7d"\ncooldown_minutes = 60');
  tell("end", "", "failed");
  expect(await w.until("10:30")).toEqual(["09:00 failing job", "10:00 reminder job"]);
});
