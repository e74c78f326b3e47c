import { describe, expect, test } from "vitest";
import { formatRecord, parseRecord, runWithoutPid } from "../../../src/core/model/record.ts";
import { withEvent, withExpectation } from "../../../src/core/services/job-events.ts";
import { HOUR, MINUTE, SECOND } from "../../../src/time/duration.ts";
import { world } from "../../support/world.ts";

function withJob(expectation = {}, config = "", start = undefined) {
  const w = world(config, start);
  const { zone, jobs } = w.snapshot().config;
  const tell = (type, more = {}, dead = []) => {
    const { record } = w.store.readRecord("job");
    const known = { name: "job", job: jobs.get("job"), record, dead };
    const event = { type, name: "job", at: w.now, runner: runWithoutPid(), status: "ok", detail: "", expectation };
    const written = formatRecord("job", withEvent(known, { ...event, ...more }, zone));
    w.store.writeRecord("job", parseRecord(JSON.parse(written)));
  };
  const after = async (ms) => {
    const sent = [];
    for (const until = w.now + ms; w.now < until; sent.push(...(await w.run())))
      w.now = Math.min(until, w.now + 5 * MINUTE);
    return sent.map((line) => line.replace(/^\S+ /, ""));
  };
  return { w, tell, after };
}

const daily = { schedule: "0 10 * * *", timezone: "UTC" };

test("a job that is registered and never starts becomes late", async () => {
  const { w, after } = withJob();
  w.store.writeRecord("job", parseRecord(JSON.parse(formatRecord("job", withExpectation(undefined, daily)))));
  expect([await after(70 * MINUTE), await after(10 * MINUTE)]).toEqual([[], ["failing job"]]);
  expect(w.accepted[0].message).toContain("has never reported");
});

test("a run that died is told when the next one starts", async () => {
  const { w, tell, after } = withJob();
  tell("start");
  expect(await after(24 * HOUR)).toEqual([]);
  tell("start");
  w.now += MINUTE;
  tell("end");
  expect(await after(MINUTE)).toEqual(["missed job"]);
  expect(w.accepted[0].message).toContain("never reported its end");
  expect(w.store.readRecord("job").record.duration).toBe(MINUTE);
});

test.each([
  [2, []],
  [1, ["failing job"]],
])("within max_runtime, two starts with no id and %i ends give %j", async (ends, sent) => {
  const { w, tell, after } = withJob({}, '[[services]]\nname = "job"\nmax_runtime = "30m"');
  for (const type of ["start", "start", ...Array(ends).fill("end")]) {
    tell(type);
    w.now += 2 * MINUTE;
  }
  expect(await after(40 * MINUTE)).toEqual(sent);
});

describe.each([[["start", "end"]], [["end"]]])("a client that sends %j", (types) => {
  test.each([10, 120])("with a clock %i s fast is on time, until it stops", async (seconds) => {
    const { w, tell, after } = withJob(daily);
    w.now += HOUR - seconds * SECOND;
    for (const type of types) tell(type);
    expect([await after(24 * HOUR), await after(20 * MINUTE)]).toEqual([[], ["failing job"]]);
  });
});

test("a failed job that stops is a new fault, which ends an acknowledgement", async () => {
  const { w, tell, after } = withJob({ maxAge: 20 * MINUTE });
  tell("end", { status: "failed" });
  expect(await after(MINUTE)).toEqual(["failing job"]);
  w.snapshot().state.services.get("job").incident.ack = { at: w.now };
  expect([await after(15 * MINUTE), await after(HOUR)]).toEqual([[], ["failing job"]]);
  expect(w.accepted[1].message).toContain("no report for");
  expect(w.snapshot().state.services.get("job").incident.ack).toBeUndefined();
});

describe("an @reboot daemon", () => {
  test.each(["cut off", "stopped"])("that was %s by a reboot is ok while it runs", async (how) => {
    const { w, tell, after } = withJob({ schedule: "@reboot" });
    tell("start", { runner: "one.7.1" });
    await after(HOUR);
    if (how === "stopped") tell("end", { runner: "one.7.1", status: "failed", exitCode: 143 });
    tell("start", { runner: "two.7.1" }, w.store.readRecord("job").record.running ?? []);
    expect(await after(HOUR)).toEqual([]);
  });

  test("that crashed recovers once it runs again", async () => {
    const { tell, after } = withJob({ schedule: "@reboot" });
    tell("end", { runner: "one.7.1", status: "failed", exitCode: 1 });
    expect(await after(MINUTE)).toEqual(["failing job"]);
    tell("start", { runner: "one.8.1" });
    expect(await after(MINUTE)).toEqual(["recovered job"]);
  });
});

test("a lock that something else holds excuses one turn, and no more", async () => {
  const { tell, after } = withJob({ schedule: "0 * * * *" });
  tell("end");
  const sent = [await after(HOUR)];
  for (const runner of ["one.7.1", "one.8.1"]) {
    for (const type of ["start", "skip"]) tell(type, { runner });
    sent.push(await after(HOUR));
  }
  expect(sent).toEqual([[], [], ["failing job"]]);
});

test.each([
  [{ ok: false }, ["09:00 failing job"]],
  [{ ok: true }, []],
  [{ next_expected: "2020-01-01T00:00Z" }, ["09:00 failing job"]],
  [{ next_expected: -2 * HOUR }, ["09:00 failing job"]],
  [{ next_expected: -10 * MINUTE }, []],
])("another program's record with %j gives %j", async (fields, sent) => {
  const w = world("");
  const next = typeof fields.next_expected === "number" ? { next_expected: w.now + fields.next_expected } : {};
  w.store.writeRecord("job", parseRecord({ last_run: w.now - 3 * HOUR, ...fields, ...next }));
  expect(await w.run()).toEqual(sent);
});

test("a pager gets a trigger and then a resolve for runs between two ticks", async () => {
  const { w, tell, after } = withJob(
    {},
    '[[channels]]\ntype = "pagerduty"\nrouting_key = "0123456789abcdef0123456789abcdef"',
  );
  for (const status of ["failed", "failed", "failed", "ok"]) {
    w.now += MINUTE;
    tell("end", { status });
  }
  const sent = await after(15 * MINUTE);
  expect(sent).toEqual(["failing job", "recovered job"]);
});
