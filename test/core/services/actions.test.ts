import { expect, test } from "vitest";
import { describeNotice } from "../../../src/output/message.ts";
import { formatLocal } from "../../../src/time/zone.ts";
import { channel, check, world } from "../../support/world.ts";

const MINUTE = 60_000;
const ON_FAIL = 'on_fail = "restart"\n';
const UTC = '[settings]\ntimezone = "UTC"\n';
const web = (keys = "", settings = "") => UTC + settings + check("web", ON_FAIL + keys);
const said = (w) => w.accepted.map((notice) => describeNotice(notice, { sentAt: notice.at, zone: "UTC" }));
const change = (w, name, edit) => w.transact(({ state }) => edit(state.services.get(name)));

test("an attempt that helps gives one alert and one recovery, and both name it", async () => {
  const w = world(web('every = "1h"\nnote = "See https://wiki.test/web"')).set("failed", "web");
  await w.run();
  await w.set("ok", "web").until("09:05");
  expect(w.attempts).toEqual(["09:00 web 1"]);
  expect(said(w)).toEqual([
    'web failed: failed (since 09:00). Ran "restart" at 09:00 (attempt 1 of 3): exit 0. Note: See https://wiki.test/web',
    'web recovered after 1 min: ok. Ran "restart" at 09:00 (attempt 1 of 3): exit 0.',
  ]);
});

test("it is probed on every run until the last attempt is seen to have failed, and giving up is told once", async () => {
  const w = world(web('every = "6h"\ncooldown_minutes = 90')).set("failed", "web");
  expect(await w.until("10:20")).toEqual(["09:00 failing web", "09:03 failing web"]);
  expect(w.attempts).toEqual([
    "09:00 web 1",
    "09:01 web 2",
    "09:02 web 3",
    "10:00 web 3",
    "10:01 web 3",
    "10:02 web 3",
  ]);
  expect(w.probes.join().replaceAll(" web", "")).toBe("09:00,09:01,09:02,09:03,10:00,10:01,10:02,10:03");
  await w.until("10:40");
  expect(said(w).slice(1)).toEqual([
    expect.stringContaining("Giving up until 10:00: on_fail has reached its limit of 3 in 1 h."),
    expect.stringMatching(/still failing.*No further attempt until 11:00\.$/),
  ]);
  expect(new Set(w.accepted.map(({ id }) => id)).size).toBe(3);
});

test("where the last attempt itself fails, giving up is told in the same run", async () => {
  const w = world(web()).set("failed", "web");
  w.actionEnd = { ok: false, ending: "exit 1", stderr: "no such unit" };
  expect(await w.until("09:30")).toEqual(["09:00 failing web", "09:02 failing web"]);
  expect(said(w)[1]).toContain("(attempt 3 of 3): exit 1: no such unit. Giving up");
});

test("a last attempt that helps is no giving up", async () => {
  const w = world(web('every = "6h"')).set("failed", "web");
  await w.until("09:02");
  expect(await w.set("ok", "web").until("09:30")).toEqual(["09:03 recovered web"]);
});

test("the limit ends a crash loop, and that is told through the cooldown", async () => {
  const w = world(web());
  for (let minute = 0; minute < 12; minute++, w.now += MINUTE) await w.set(minute % 2 ? "ok" : "failed", "web").run();
  expect(w.attempts).toEqual(["09:00 web 1", "09:02 web 2", "09:04 web 3"]);
  expect(said(w).filter((text) => text.includes("Giving up"))).toEqual([expect.stringContaining("since 09:06")]);
});

test("giving up reaches a channel that was down, one that hears only of failures, and a pager", async () => {
  const pager = '\n[[channels]]\nname = "pager"\ntype = "pagerduty"\nrouting_key = "key"';
  const w = world(web() + channel("chat") + channel("phone", 'min_status = "failed"') + pager).set("failed", "web");
  await w.until("09:02");
  w.down.add("chat");
  await w.until("09:03");
  w.down.clear();
  await w.until("09:20");
  const told = w.accepted.filter(({ action }) => action?.gaveUpAt);
  expect(told.map(({ channel, at }) => `${formatLocal(at, "UTC").slice(11)} ${channel}`)).toEqual([
    "09:03 phone",
    "09:03 pager",
    "09:04 chat",
  ]);
});

test("it waits for fail_after, and leaves a degraded service alone", async () => {
  const w = world(web("fail_after = 3")).set("failed", "web");
  await w.until("09:02");
  await w.set("degraded", "web").until("09:10");
  await w.set("failed", "web").until("09:11");
  expect(w.attempts).toEqual(["09:02 web 1", "09:11 web 2"]);
});

test("a good result inside an open incident gets no attempt", async () => {
  const w = world(web("recover_after = 5")).set("failed", "web");
  await w.run();
  await w.set("ok", "web").until("09:03");
  expect(w.attempts).toEqual(["09:00 web 1"]);
});

const HOLDS = {
  mute: (w) => change(w, "web", (service) => (service.mute = { since: w.now, until: w.now + 10 * MINUTE })),
  maintenance: (w) => w.transact(({ state }) => (state.maintenance = [{ since: w.now, until: w.now + 10 * MINUTE }])),
};

test.each(Object.keys(HOLDS))("a %s holds it, and it runs when that is over", async (hold) => {
  const w = world(web()).set("failed", "web");
  await w.run();
  HOLDS[hold](w);
  await w.until("09:10");
  expect(w.attempts).toEqual(["09:00 web 1", "09:10 web 2"]);
});

test("an ack holds it", async () => {
  const w = world(web()).set("failed", "web");
  await w.run();
  change(w, "web", ({ incident }) => (incident.ack = { at: w.now }));
  expect(await w.until("09:10")).toEqual([]);
  expect(w.attempts).toEqual(["09:00 web 1"]);
});

test.each([
  ["was not due", 'every = "1h"'],
  ["needs several results", 'every = "1h"\nfail_after = 3'],
  ["alerts nobody", "channels = []"],
])("a failed dependency holds it, also one that %s", async (_, keys) => {
  const w = world(web('depends_on = ["db"]') + check("db", keys));
  await w.run();
  await w.set("failed", "web", "db").until("09:10");
  expect(w.attempts).toEqual([]);
  await w.set("ok", "db").until("09:11");
  expect(w.attempts).toEqual(["09:11 web 1"]);
});

test("it runs in quiet hours, and the failure that it mended is told when they end", async () => {
  const w = world(web("", 'quiet_hours = "08:00-09:30"\n')).set("failed", "web");
  await w.run();
  expect(await w.set("ok", "web").until("09:40")).toEqual(["09:30 missed web"]);
  expect(said(w)[0]).toContain('Ran "restart" at 09:00');
});

test("it does not run where the state cannot be saved, and the alert still goes", async () => {
  const w = world(web()).set("failed", "web");
  const full = () => {
    throw new Error("ENOSPC");
  };
  expect(await w.run(({ store }) => ({ store: { ...store, lock: full } }))).toContain("09:00 failing web");
  expect(w.attempts).toEqual([]);
});

test("attempts stay counted when the clock is set back", async () => {
  const w = world(web()).set("failed", "web");
  await w.until("09:05");
  w.now -= 5 * 60 * MINUTE;
  await w.until("04:50");
  expect(w.attempts).toHaveLength(3);
});

/** Starts a run whose attempt goes on until `end` is called. */
async function slowAttempt(w) {
  const slow = {};
  const runAction = () =>
    new Promise((resolve) => (slow.end = (result) => resolve({ stdout: "", stderr: "", ...result })));
  const after = (_ms, action) => {
    const timer = setImmediate(action);
    return () => clearImmediate(timer);
  };
  slow.run = w.run(({ act, clock }) => ({ act: { ...act, runAction }, clock: { ...clock, after, now: () => w.now } }));
  await expect.poll(() => w.accepted.length).toBe(1);
  return slow;
}

test("a slow attempt holds up no alert, and no other run starts a second beside it", async () => {
  const w = world(web()).set("failed", "web");
  const slow = await slowAttempt(w);
  expect(said(w)).toEqual([expect.stringContaining('Started "restart" at 09:00 (attempt 1 of 3): still running.')]);
  w.now += MINUTE;
  await w.run(() => ({ isAlive: () => true }));
  slow.end({ ok: false, ending: "exit 7" });
  await slow.run;
  expect(w.attempts).toEqual([]);
  await w.set("ok", "web").until("09:02");
  expect(said(w)[1]).toContain("(attempt 1 of 3): exit 7.");
});

test("a probe that began during an attempt starts no other", async () => {
  const w = world(web()).set("failed", "web");
  const slow = await slowAttempt(w);
  w.now += MINUTE;
  await w.run(({ probe, clock }) => ({
    isAlive: () => true,
    clock: { ...clock, now: () => w.now },
    async probe(...args) {
      w.now += 1000;
      slow.end({ ok: true, ending: "exit 0" });
      await slow.run;
      return probe(...args);
    },
  }));
  expect(w.attempts).toEqual([]);
});

test("the attempt of a run that died stays counted", async () => {
  const w = world(web()).set("failed", "web");
  await slowAttempt(w);
  await w.until("09:10");
  expect(w.attempts).toEqual(["09:02 web 2", "09:03 web 3"]);
});

test("a check that fails only because its runs are ended gets no attempt", async () => {
  const w = world(web());
  for (let run = 0; run < 4; run++, w.now += MINUTE) void w.run(() => ({ probe: () => new Promise(() => {}) }));
  await expect.poll(() => w.accepted.map(({ message }) => message).join()).toContain("no result");
  expect(w.attempts).toEqual([]);
});

const job = (keys = "") => `${UTC}[[services]]\nname = "backup"\nmax_age = "10m"\n${ON_FAIL}${keys}`;
const report = (w, status) => w.store.writeRecord("backup", { status, detail: status, lastRun: w.now });

test("a job gets an attempt when it goes quiet, and one for each failure that it reports", async () => {
  const w = world(job());
  report(w, "ok");
  await w.until("09:20");
  report(w, "failed");
  await w.until("09:25");
  expect(w.attempts).toEqual(["09:11 backup 1", "09:21 backup 2"]);
});

test.each([
  ["ok", ["09:00 missed backup"]],
  ["failed", ["09:00 failing backup"]],
])("an attempt that runs the job again, which is then %s, hides nothing and does not loop", async (status, sent) => {
  const w = world(job());
  report(w, "failed");
  let made = 0;
  async function runAction() {
    w.store.writeRecord("backup", { status, detail: "again", lastRun: w.now + ++made });
    return { ok: true, ending: "exit 0", stdout: "", stderr: "" };
  }
  expect(await w.run(({ act }) => ({ act: { ...act, runAction } }))).toEqual(sent);
  expect(w.accepted[0].action).toBeDefined();
  expect(made).toBe(1);
});

test("a run that starts an attempt sends nothing before its probes are in", async () => {
  const w = world(job() + check("web") + channel("chat")).set("failed", "web");
  report(w, "ok");
  await w.run();
  w.down.add("chat");
  await w.set("ok", "web").until("09:01");
  w.down.clear();
  w.set("failed", "web").now += 10 * MINUTE;
  report(w, "failed");
  const slowly = ({ probe }) => ({
    probe: (...args) => new Promise((resolve) => setTimeout(() => resolve(probe(...args)), 20)),
  });
  const sent = await w.run(slowly);
  expect(w.attempts).toEqual(["09:11 backup 1"]);
  expect(sent).toContain("09:11 failing backup");
  expect(sent).not.toContain("09:11 recovered web");
});

test("a job's failure that met the limit gets no attempt later, and its next failure does", async () => {
  const w = world(job('on_fail_limit = "1 in 5m"\n').replace("10m", "1h"));
  report(w, "failed");
  await w.until("09:01");
  report(w, "failed");
  await w.until("09:20");
  report(w, "failed");
  await w.until("09:22");
  expect(w.attempts).toEqual(["09:00 backup 1", "09:21 backup 1"]);
});

test("a clock that is set back brings no second attempt for a job's failure", async () => {
  const w = world(job().replace("10m", "1d"));
  report(w, "failed");
  await w.until("09:05");
  w.now -= 20 * MINUTE;
  await w.until("09:30");
  expect(w.attempts).toEqual(["09:00 backup 1"]);
});
