import { describe, expect, onTestFinished, test, vi } from "vitest";
import { formatRecord, parseRecord } from "../../../src/core/model/record.ts";
import { withExpectation, withReport, withStart } from "../../../src/core/services/job-events.ts";
import { HOUR, MINUTE } from "../../../src/time/duration.ts";
import { world } from "../../support/world.ts";

const STATUS = { o: "ok", d: "degraded", f: "failed" };

/** A world with one job, whose record goes through its written form. */
function withJob(keys = "", settings = "", start = undefined) {
  const w = world(`[settings]\n${settings}\n[[services]]\nname = "job"\n${keys}\n`, start);
  const change = (step) => {
    const record = step(withExpectation(w.store.readRecord("job").record, {}));
    w.store.writeRecord("job", parseRecord(JSON.parse(formatRecord("job", record))));
  };
  const begin = () => change((record) => withStart(record, { owner: "me", since: w.now }, []));
  const end = (status = "ok") =>
    change((record) => withReport(record, { status, detail: status }, record.running ?? [], w.now));
  /** A run each minute, by the initials of their statuses, and then a tick. */
  const play = async (...ticks) => {
    const sent = [];
    for (const runs of ticks) {
      for (const initial of runs) {
        w.now += MINUTE;
        end(STATUS[initial]);
      }
      sent.push(...(await w.run()));
    }
    return sent;
  };
  const after = (ms) => {
    w.now += ms;
    return w.run();
  };
  return { w, begin, end, play, after };
}

describe("runs between two ticks", () => {
  test("are told, with their own times, and paced by the cooldown", async () => {
    const { w, play } = withJob("cooldown_minutes = 30");
    expect(await play(...Array(13).fill("ffffo"))).toEqual([
      "09:05 missed job",
      "09:35 missed job",
      "10:05 missed job",
    ]);
    expect(w.accepted.map(({ count }) => count)).toEqual([1, 6, 6]);
    expect(w.journal.spans.map(({ since, until }) => until - since)).toEqual(Array(13).fill(4 * MINUTE));
  });

  test("count toward fail_after in order, across ticks", async () => {
    const { play } = withJob("fail_after = 3");
    expect(await play("ffoff", "offof", "ffooo")).toEqual(["09:15 missed job"]);
  });

  test("count toward recover_after", async () => {
    const { play } = withJob("recover_after = 3");
    expect(await play("f", "oofoo", "o")).toEqual(["09:01 failing job", "09:07 recovered job"]);
  });

  test("are not lost behind many successes", async () => {
    expect(await withJob().play("o", `f${"o".repeat(299)}`)).toEqual(["14:01 missed job"]);
  });

  test("are under the holds of their own time", async () => {
    expect(await withJob('maintenance = "09:00-09:03"').play("ffooo")).toEqual([]);
    expect(await withJob("", 'quiet_hours = "09:00-09:08"\nquiet_summary = false').play("ffooo", "ooooo")).toEqual([]);
    expect(await withJob("", 'quiet_hours = "09:00-09:08"\nquiet_summary = true').play("ffooo", "ooooo")).toEqual([
      "09:10 missed job",
    ]);
  });

  test("are no news at a first look, days later", async () => {
    const { w, end, after } = withJob('max_age = "7d"');
    end("failed");
    w.now += MINUTE;
    end();
    expect(await after(48 * HOUR)).toEqual([]);
  });
});

test("an hourly job that is still running is not stale, until it has run too long", async () => {
  const { w, begin, end, after } = withJob('max_age = "1h"');
  end();
  w.now += 59 * MINUTE;
  begin();
  expect([await after(10 * MINUTE), await after(51 * MINUTE)]).toEqual([[], ["11:00 failing job"]]);
});

test("a job that runs at boot has no deadline", async () => {
  const { begin, end, after } = withJob('schedule = "@reboot"');
  expect([await after(0), await after(99 * HOUR)]).toEqual([[], []]);
  begin();
  expect(await after(99 * HOUR)).toEqual([]);
  end();
  expect(await after(999 * HOUR)).toEqual([]);
});

test("another program's record alerts, whatever kind it calls itself", async () => {
  const w = world("");
  w.store.writeRecord("theirs", parseRecord({ kind: "check", status: "failed", last_run: w.now }));
  expect(await w.run()).toEqual(["09:00 failing theirs"]);
});

test.each([
  ["the host's", "", "05:00", "05:16"],
  ["its own", 'timezone = "Europe/Berlin"', "03:00", "03:16"],
])("a schedule follows %s zone, whatever is started by hand", async (_, key, start, late) => {
  vi.stubEnv("TZ", "UTC");
  onTestFinished(() => void vi.unstubAllEnvs());
  const { w, begin, end, after } = withJob(
    `schedule = "0 3 * * *"\n${key}`,
    'timezone = "Europe/Berlin"',
    `2031-04-07 ${start}`,
  );
  for (const wait of [7 * HOUR, 0]) {
    begin();
    end();
    w.now += wait;
  }
  const sent = [];
  for (let minutes = 0; minutes < 18 * 60; minutes += 4) sent.push(...(await after(4 * MINUTE)));
  expect(sent).toEqual([`${late} failing job`]);
});

test.each([
  ["once", 1, 40],
  ["twice", 2, 39],
])("a stale job that has run again %s was down until then", async (_, runs, minutes) => {
  const { w, end } = withJob('max_age = "1h"', 'tick = "1m"');
  end();
  expect(await w.until("10:40")).toEqual(["10:01 failing job"]);
  w.now += MINUTE;
  for (let run = 0; run < runs; run++) end();
  expect(await w.run()).toEqual(["10:41 recovered job"]);
  expect(w.journal.spans.map(({ since, until }) => until - since)).toEqual([minutes * MINUTE]);
});
