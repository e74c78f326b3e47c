import { describe, expect, test } from "vitest";
import { plan } from "../../../src/core/notify/plan.ts";
import { isHeld } from "../../../src/core/notify/planned.ts";
import { channel, check, world } from "../../support/world.ts";

const settings = (keys) => `[settings]\ntimezone = "UTC"\n${keys}\n`;
const web = (keys = "", more = "") => world(settings(more) + check("web", keys));

/** Fails in even minutes, and is ok in odd ones. */
async function flap(w, minutes) {
  const sent = [];
  for (let minute = 0; minute < minutes; minute++)
    sent.push(...(await w.set(minute % 2 ? "ok" : "failed", "web").until(`09:${`${minute}`.padStart(2, "0")}`)));
  return sent;
}

describe("reminders", () => {
  test("a failure is told once, and its recovery once, under one incident", async () => {
    const w = web();
    expect(await w.until("09:04")).toEqual([]);
    expect(await w.set("failed", "web").until("09:30")).toEqual(["09:05 failing web"]);
    expect(await w.set("ok", "web").until("12:00")).toEqual(["09:31 recovered web"]);
    const [failing, recovered] = w.accepted;
    expect(recovered).toMatchObject({ incident: failing.incident, since: failing.at, until: failing.at + 26 * 60_000 });
  });

  test("with no cooldown set they double, up to a day", async () => {
    const w = web().set("failed", "web");
    for (let day = 0; day < 5; day++) await w.until("08:59");
    const hours = w.accepted.slice(1).map(({ at }, index) => (at - w.accepted[index].at) / 3_600_000);
    expect(hours).toEqual([1, 2, 4, 8, 16, 24, 24, 24]);
    expect(new Set(w.accepted.map(({ id }) => id)).size).toBe(9);
  });

  test.each([
    ["cooldown_minutes = 30", ""],
    ["", "default_cooldown_minutes = 30"],
  ])("a cooldown that the user set stays fixed: %s%s", async (keys, more) => {
    const sent = await web(keys, more).set("failed", "web").until("10:45");
    expect(sent).toEqual(["09:00 failing web", "09:30 reminder web", "10:00 reminder web", "10:30 reminder web"]);
  });

  test("with a cooldown of 0 each result is told, and only once", async () => {
    const w = web('cooldown_minutes = 0\nevery = "2m"').set("failed", "web");
    expect(await w.until("09:04")).toEqual(["09:00 failing web", "09:02 reminder web", "09:04 reminder web"]);
    expect(await w.run()).toEqual([]);
  });

  test("degraded is reminded daily, and turning failed is told at once", async () => {
    const w = web().set("degraded", "web");
    expect(await w.until("08:59")).toEqual(["09:00 failing web"]);
    expect(await w.until("09:10")).toEqual(["09:00 reminder web"]);
    expect(await w.set("failed", "web").until("09:12")).toEqual(["09:11 failing web"]);
    expect(await w.set("degraded", "web").until("09:14")).toEqual([]);
    expect(await w.set("failed", "web").until("09:16")).toEqual([]);
    expect(new Set(w.accepted.map(({ incident }) => incident)).size).toBe(1);
  });

  test("a clock that is set back does not stretch a cooldown", async () => {
    const w = web().set("failed", "web");
    await w.until("09:00");
    w.now -= 5 * 3_600_000;
    // With one run and no `tick`, the step is taken to have lasted 1 min.
    expect(await w.until("05:10")).toEqual(["05:00 reminder web"]);
  });
});

describe("fail_after and recover_after", () => {
  test("an undecided check is probed on every run", async () => {
    const w = web('every = "1h"\nfail_after = 3\nrecover_after = 2').set("failed", "web");
    expect(await w.until("09:30")).toEqual(["09:02 failing web"]);
    expect(await w.set("ok", "web").until("10:30")).toEqual(["10:02 reminder web", "10:03 recovered web"]);
    expect(w.probes).toEqual(["09:00 web", "09:01 web", "09:02 web", "10:02 web", "10:03 web"]);
  });

  test("a blip says nothing", async () => {
    const w = web("fail_after = 2");
    const sent = await flap(w, 4);
    expect(sent).toEqual([]);
  });
});

describe("flapping", () => {
  test("the first relapse is told, then nothing until the present state at the cooldown's end", async () => {
    const w = web();
    expect(await flap(w, 40)).toEqual(["09:00 failing web", "09:01 recovered web", "09:02 flapping web"]);
    expect(await w.until("11:00")).toEqual(["10:02 recovered web"]);
    expect(w.accepted[3].incident).toBe(w.accepted[2].incident);
  });

  test("if it is failing at that end, a reminder comes under the id that the channel knows", async () => {
    const w = web();
    await flap(w, 41);
    expect(await w.until("10:30")).toEqual(["10:02 reminder web"]);
    expect(await w.set("ok", "web").until("10:32")).toEqual(["10:31 recovered web"]);
    expect(new Set(w.accepted.slice(2).map(({ incident }) => incident)).size).toBe(1);
  });

  test("the notice says until when changes are held back, and each later one is shown as held", async () => {
    const w = web();
    const held = () =>
      plan(w.snapshot())
        .filter(isHeld)
        .map(({ notice, wait }) => [notice.status, wait]);
    await flap(w, 3);
    const until = w.now + 3_600_000;
    expect(w.accepted[2].dampedUntil).toBe(until);
    expect(held()).toEqual([]);
    for (const [status, time] of [
      ["ok", "09:03"],
      ["failed", "09:04"],
    ]) {
      await w.set(status, "web").until(time);
      expect(held()).toEqual([[status, { reason: "cooldown", until, isFlapping: true }]]);
    }
  });

  test("a relapse after the cooldown is a new failure", async () => {
    const w = web();
    await flap(w, 2);
    await w.until("10:10");
    expect(await w.set("failed", "web").until("10:12")).toEqual(["10:11 failing web"]);
  });

  test("without recovery notices there is none, and the cooldown spans incidents", async () => {
    const w = web("", "recovery_notices = false");
    expect(await flap(w, 41)).toEqual(["09:00 failing web"]);
    expect(await w.until("10:30")).toEqual(["10:00 failing web"]);
  });
});

describe("a channel that cannot be reached", () => {
  const two = () => world(settings("") + check("web") + channel("a") + channel("b"));

  test("for an hour loses nothing, and the working one gets no duplicate", async () => {
    const w = two().set("failed", "web");
    w.down.add("b");
    expect(await w.until("09:59")).toEqual(["09:00 failing web -> a", "09:02 failing heartbeat -> a"]);
    w.down.clear();
    expect(await w.until("11:30")).toEqual([
      "10:00 reminder web -> a",
      "10:00 failing web -> b",
      "10:00 recovered heartbeat -> a",
      "11:00 reminder web -> b",
    ]);
    expect(new Set(w.refused.map(({ id }) => id))).toEqual(new Set([w.accepted[0].id]));
  });

  test("hears of all that began and ended meanwhile as one missed, which starts no cooldown", async () => {
    const w = web();
    w.down.add("console");
    for (const [status, time] of [
      ["failed", "09:02"],
      ["ok", "09:04"],
      ["failed", "09:06"],
      ["ok", "09:08"],
    ])
      await w.set(status, "web").until(time);
    w.down.clear();
    expect(await w.until("09:10")).toEqual(["09:09 missed web"]);
    expect(w.accepted[0]).toMatchObject({ count: 2, status: "failed" });
    expect(await w.set("failed", "web").until("09:12")).toEqual(["09:11 failing web"]);
  });

  test("gets the all-clear for what it knew, and the missed for what it did not", async () => {
    const w = web().set("failed", "web");
    await w.until("09:00");
    w.down.add("console");
    for (const [status, time] of [
      ["ok", "09:04"],
      ["failed", "09:06"],
      ["ok", "09:08"],
    ])
      await w.set(status, "web").until(time);
    w.down.clear();
    expect(await w.until("09:20")).toEqual(["09:09 missed web", "09:09 recovered web"]);
    expect(w.accepted[2].until - w.accepted[2].since).toBe(60_000);
  });
});

describe.each([
  ["people", channel("console"), "flapping"],
  [
    "a pager",
    '[[channels]]\nname = "console"\ntype = "pagerduty"\nrouting_key = "0123456789abcdef0123456789abcdef"',
    "failing",
  ],
])("an all-clear for %s that was not accepted", (_, toml, kind) => {
  test.each([
    ["refused, it has not arrived", false, []],
    ["unanswered, it may stand, so a relapse is told", true, [`09:02 ${kind} web`]],
  ])("%s", async (_, hangs, expected) => {
    const w = world(settings("") + check("web") + toml);
    await w.set("failed", "web").until("09:00");
    Object.assign(w, { hangs, down: new Set(["console"]) });
    await w.set("ok", "web").until("09:01");
    w.down.clear();
    expect(await w.set("failed", "web").until("09:30")).toEqual(expected);
  });
});

describe("routing", () => {
  test("channels and min_status decide who hears", async () => {
    const w = world(
      settings("") +
        check("web", 'channels = ["all", "pages"]') +
        channel("all") +
        channel("pages", 'min_status = "failed"') +
        channel("other"),
    );
    expect(await w.set("degraded", "web").until("09:01")).toEqual(["09:00 failing web -> all"]);
    w.news("web", "something");
    expect(await w.until("09:02")).toEqual(["09:02 news web -> all"]);
    expect(await w.set("failed", "web").until("09:04")).toEqual([
      "09:03 failing web -> all",
      "09:03 failing web -> pages",
    ]);
    expect(await w.set("degraded", "web").until("09:06")).toEqual(["09:05 recovered web -> pages"]);
    expect(await w.set("ok", "web").until("09:08")).toEqual(["09:07 recovered web -> all"]);
  });

  test("another service's routing does not move a check's news, and none sends it nowhere", async () => {
    const w = world(settings("") + check("web") + check("db", 'channel = "b"') + channel("a") + channel("b"));
    await w.until("09:00");
    w.news("web", "one", "last");
    w.news("web", "kept", "none");
    expect(await w.until("09:01")).toEqual(["09:01 news web -> a", "09:01 news web -> b"]);
    await w.set("failed", "db").until("09:02");
    w.news("web", "two", "last");
    expect(await w.until("09:09")).toEqual(["09:03 news web -> a", "09:03 news web -> b"]);
  });

  test("news for last passes over a dead channel", async () => {
    const w = world(settings("") + check("web") + channel("a") + channel("b"));
    await w.set("failed", "web").until("09:00");
    w.down.add("a");
    w.news("web", "one", "last");
    expect(await w.until("09:04")).toEqual(["09:01 news web -> b", "09:03 failing heartbeat -> b"]);
    w.news("web", "two", "last");
    w.down.clear();
    await w.until("09:20");
    const heard = (name) => w.accepted.filter(({ kind, channel }) => kind === "news" && channel === name);
    expect(heard("a").map(({ message }) => message)).toEqual(["one"]);
    expect(heard("b").map(({ message }) => message)).toEqual(["one", "two"]);
  });

  test("a check that is turned off or removed ends its incident", async () => {
    const w = world(settings("") + check("web") + check("db")).set("failed", "web", "db");
    await w.until("09:01");
    expect(await w.edit(settings("") + check("web", "enabled = false")).until("09:05")).toEqual([
      "09:02 recovered web",
      "09:02 recovered db",
    ]);
    expect(w.accepted.at(-1).message).toMatch(/no longer watched/);
    expect(w.state.services.get("db")).toMatchObject({ check: undefined, subscriptions: [] });
  });
});

describe("incident mirrors", () => {
  const pager = '[[channels]]\ntype = "pagerduty"\nrouting_key = "0123456789abcdef0123456789abcdef"\n';
  const mirror = '[[channels]]\ntype = "alertmanager"\nurls = ["http://127.0.0.1:1"]\n';
  const night = settings('tick = "1m"\nquiet_hours = "09:00-09:10"\nrecovery_notices = false');

  test("a pager gets one trigger, after any hold, and always a resolve", async () => {
    const w = world(night + check("web") + check("slow") + pager)
      .set("failed", "web")
      .set("degraded", "slow");
    expect(await w.until("08:59")).toEqual(["09:10 failing web"]);
    w.news("web", "not for pagers");
    expect(await w.set("ok", "web").until("09:20")).toEqual(["09:00 recovered web"]);
  });

  test("a trigger that got no answer is resolved all the same", async () => {
    const w = world(settings("") + check("web") + pager).set("failed", "web");
    w.down.add("pagerduty");
    await w.until("09:01");
    w.down.clear();
    expect(await w.set("ok", "web").until("09:05")).toEqual(["09:02 recovered web"]);
  });

  test("a mirror gets every open incident on every run, whatever the holds", async () => {
    const w = world(night + check("web") + mirror).set("failed", "web");
    expect(await w.until("09:02")).toEqual(["09:00 failing web", "09:01 reminder web", "09:02 reminder web"]);
    expect(await w.set("ok", "web").until("09:05")).toEqual(["09:03 recovered web"]);
  });
});
