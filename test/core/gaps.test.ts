// A host that sleeps, and a clock that steps either way.
import { describe, expect, test } from "vitest";
import { agentToday, countCall } from "../../src/core/model/budget.ts";
import { withExpectation, withReport } from "../../src/core/services/job-events.ts";
import { DAY, HOUR, MINUTE } from "../../src/time/duration.ts";
import { check, world } from "../support/world.ts";

const SETTINGS = '[settings]\ntimezone = "UTC"\ntick = "1m"\n';
const SITE = '\n[[checks]]\nname = "site"\ntype = "url-health"\nurl = "http://127.0.0.1:9"\ninterval_minutes = 30\n';
const job = (name, keys) => `\n[[services]]\nname = "${name}"\n${keys}\n`;
const QUARTERLY = job("sync", 'schedule = "*/15 * * * *"');

function report(host, name, status = "ok") {
  const record = withExpectation(host.store.readRecord(name).record, {});
  host.store.writeRecord(name, withReport(record, { status, detail: "" }, [], host.now));
}

/** It runs from 09:00 to 09:02, and the jobs report at 09:00. */
async function started(toml, ...jobs) {
  const host = world(SETTINGS + toml);
  for (const name of jobs) report(host, name);
  expect(await host.until("09:02")).toEqual([]);
  return host;
}

describe("after the host has slept", () => {
  test("a frequent job waits for its next turn", async () => {
    const host = await started(QUARTERLY, "sync");
    host.now += 9 * HOUR;
    expect(await host.until("18:15")).toEqual([]);
    report(host, "sync");
    expect(await host.until("18:40")).toEqual([]);
    expect(host.journal.notices).toEqual([]);
  });

  test("a frequent job that misses that turn too is told", async () => {
    const host = await started(QUARTERLY, "sync");
    host.now += 9 * HOUR;
    expect(await host.until("18:40")).toEqual(["18:31 failing sync"]);
  });

  test("a frequent job that had no turn between two sleeps waits again", async () => {
    const host = await started(QUARTERLY, "sync");
    host.now += 9 * HOUR;
    expect(await host.until("18:04")).toEqual([]);
    host.now += 9 * HOUR;
    expect(await host.until("03:40")).toEqual(["03:31 failing sync"]);
  });

  test("that wait does not hide a job's failed run", async () => {
    const host = await started(job("sync", 'schedule = "*/15 * * * *"\nmaintenance = "09:00-09:10"'), "sync");
    report(host, "sync", "failed");
    expect(await host.until("09:04")).toEqual([]);
    host.now += 9 * HOUR;
    expect(await host.until("18:06")).toEqual(["18:05 failing sync"]);
  });

  test("runs of a named check begin that wait too, and do not put off its end", async () => {
    const host = await started(QUARTERLY + check("web"), "sync");
    host.now += 9 * HOUR;
    const told = [];
    for (let minutes = 0; minutes < 40; minutes++) {
      host.now += MINUTE;
      told.push(...(await host.run(undefined, { names: ["web"] })));
    }
    expect(told).toEqual(["18:31 failing sync"]);
  });

  test("trouble that the last run before a sleep of days saw has lasted one tick", async () => {
    const host = await started(check("web"));
    await host.set("failed", "web").until("09:03");
    host.now += 2 * DAY;
    await host.set("ok", "web").run();
    const { kind, since, until } = host.accepted.at(-1);
    expect([kind, until - since]).toEqual(["recovered", MINUTE]);
  });

  test("a missed nightly job is told at once, and its alert names the gap", async () => {
    const host = await started(job("backup", 'schedule = "0 12 * * *"'), "backup");
    host.now += 9 * HOUR;
    expect(await host.until("18:04")).toEqual(["18:03 failing backup"]);
    expect(host.accepted[0].message).toContain("heartbeat did not run from 09:02 to 18:03");
  });

  test("a network failure is confirmed on the next tick, and a local one is not", async () => {
    const host = await started(SITE + check("disk"));
    host.set("failed", "site", "disk").now += 9 * HOUR;
    expect(await host.until("18:05")).toEqual(["18:03 failing disk", "18:04 failing site"]);
  });

  test("a network that is back by the next tick is no incident", async () => {
    const host = await started(SITE);
    host.set("failed", "site").now += 9 * HOUR;
    expect(await host.run()).toEqual([]);
    expect(await host.set("ok", "site").until("18:10")).toEqual([]);
  });

  test("one gap after another excuses nothing for ever", async () => {
    const host = await started(SITE + QUARTERLY, "sync");
    host.set("failed", "site").now += HOUR;
    expect(await host.run()).toEqual([]);
    host.now += HOUR;
    expect(await host.run()).toEqual(["11:02 failing site"]);
    host.now += HOUR;
    expect(await host.run()).toContain("12:02 failing sync");
  });
});

describe("when the clock steps back 10 minutes", () => {
  test("a job that has just reported raises no alert, until it is really late", async () => {
    const host = await started(job("sync", 'max_age = "30m"'), "sync");
    host.now -= 10 * MINUTE;
    expect(await host.until("09:35")).toEqual(["09:31 failing sync"]);
  });

  test("a mute holds for the time that it had left", async () => {
    const host = await started(check("web"));
    host.set("failed", "web").state.muteAll = { since: host.now, until: host.now + 30 * MINUTE };
    host.now -= 10 * MINUTE;
    expect(await host.until("09:35")).toEqual(["09:22 failing web"]);
  });
});

describe("after one run with the clock two years ahead", () => {
  async function leap(host, change?) {
    host.now += 730 * DAY;
    await host.run(change);
    host.now -= 730 * DAY;
  }

  test("no history is lost", async () => {
    const host = await started(check("web"));
    const [start, tidied] = [host.state.coverage[0][0], []];
    await leap(host, ({ store }) => ({ store: { ...store, tidy: (asOf) => tidied.push(asOf) } }));
    await host.until("09:04");
    expect(tidied).toEqual([]);
    expect(host.state.coverage).toEqual([[start, host.now]]);
  });

  test("a job that was first expected in that run is still missed", async () => {
    const host = await started("");
    await leap(host.edit(SETTINGS + job("backup", 'max_age = "2h"')));
    expect(await host.until("11:10")).toEqual(["11:04 failing backup"]);
  });

  test("a job that last reported under that clock is neither blamed nor forgotten", async () => {
    const host = await started(job("backup", 'max_age = "2h"'), "backup");
    await leap(host, () => report(host, "backup") ?? {});
    expect(await host.until("11:10")).toEqual(["11:04 failing backup"]);
  });

  test("an incident that ended in that run did not last two years", async () => {
    const host = await started(check("web"));
    await host.set("failed", "web").until("09:10");
    await leap(host.set("ok", "web"));
    const lengths = [host.accepted.at(-1), ...host.journal.spans].map(({ since, until }) => until - since);
    expect(lengths).toEqual([8 * MINUTE, 8 * MINUTE]);
  });

  test("an agent's calls of the day are still counted", async () => {
    const host = await started("");
    const call = () => host.transact((tx) => countCall(tx, "main", "web", { token: "call", at: tx.now, ok: true }));
    call();
    await leap(host, () => call() ?? {});
    expect(agentToday(host.snapshot(), "main").calls).toBe(2);
  });
});

test.each([
  ["a clock that was years ahead has not used up", 730 * DAY, 1],
  ["a clock that was days ahead has not used up", 30 * DAY, 2],
  ["a small step back does not repeat", 15 * MINUTE, 1],
])("%s a check's `at`", async (_, error, probes) => {
  const host = await started(check("once", 'at = "2031-04-07 09:10"'));
  host.now += error;
  await host.run();
  host.now -= error;
  await host.until("09:20");
  expect(host.probes).toHaveLength(probes);
});
