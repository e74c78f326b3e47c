import { describe, expect, test } from "vitest";
import { acknowledge } from "../../../src/core/incidents/acks.ts";
import { withReport } from "../../../src/core/services/job-events.ts";
import { channel, check, world } from "../../support/world.ts";

const EVERY_RUN = "interval_minutes = 0";
const AFTER = 'after = "30m"';
const pager = (keys) =>
  `[[channels]]\nname = "boss"\ntype = "pagerduty"\nrouting_key = "${"0".repeat(32)}"\nurl = "http://127.0.0.1:9"\n${keys}\n`;
const mirror = (keys) => `[[channels]]\nname = "boss"\ntype = "alertmanager"\nurls = ["http://127.0.0.1:9"]\n${keys}\n`;
const team = ({ settings = "", keys = EVERY_RUN, boss = channel("boss", AFTER) } = {}) =>
  world(`[settings]\ntick = "1m"\n${settings}\n${check("web", keys)}${channel("chat")}${boss}`);
const ack = (w, request?) => w.transact((tx) => acknowledge(tx, "web", request));

describe.each([
  ["a channel that people read", channel("boss", AFTER)],
  ["a pager", pager(AFTER)],
  ["a mirror", mirror(AFTER)],
])("%s with after", (_, boss) => {
  test("hears of an incident that lasts, and of its end", async () => {
    const w = team({ boss }).set("failed", "web");
    expect(await w.until("09:30")).toEqual(["09:00 failing web -> chat", "09:30 failing web -> boss"]);
    expect(await w.set("ok", "web").until("09:40")).toEqual([
      "09:31 recovered web -> chat",
      "09:31 recovered web -> boss",
    ]);
  });

  test("hears nothing of a short one, even as a summary", async () => {
    const w = team({ boss, settings: 'quiet_hours = "09:00-09:45"\nquiet_summary = true' });
    await w.set("failed", "web").until("09:29");
    expect(await w.set("ok", "web").until("11:00")).toEqual(["09:45 missed web -> chat"]);
  });

  test("hears nothing of one that was acknowledged in time", async () => {
    const w = team({ boss }).set("failed", "web");
    await w.until("09:29");
    ack(w);
    expect(await w.until("13:00")).toEqual(["09:30 acknowledged web -> chat"]);
    expect(await w.set("ok", "web").until("13:05")).toEqual(["13:01 recovered web -> chat"]);
  });

  test("is not woken on an old result", async () => {
    const w = team({ boss, keys: 'every = "6h"' }).set("failed", "web");
    await w.until("09:10");
    expect(await w.set("ok", "web").until("10:00")).toEqual(["09:30 recovered web -> chat"]);
    expect(w.probes).toEqual(["09:00 web", "09:30 web"]);
  });
});

describe("after", () => {
  test("starts anew with each incident", async () => {
    const w = team().set("failed", "web");
    await w.until("09:30");
    await w.set("ok", "web").until("11:00");
    expect(await w.set("failed", "web").until("11:40")).toEqual([
      "11:01 failing web -> chat",
      "11:31 failing web -> boss",
    ]);
  });

  test("counts from the end of the maintenance in which the trouble began", async () => {
    const w = team({ keys: `${EVERY_RUN}\nmaintenance = "09:00-10:00"` }).set("failed", "web");
    expect(await w.until("10:40")).toEqual(["10:00 failing web -> chat", "10:30 failing web -> boss"]);
  });

  test.each([
    ["the service is getting better", (w) => w.set("ok", "web")],
    ["on_fail has left the config", (w) => w.edit(`${check("web", EVERY_RUN)}${channel("chat")}${pager(AFTER)}`)],
  ])("pages once where on_fail has given up, and %s", async (_, change) => {
    const keys = `${EVERY_RUN}\nrecover_after = 5\non_fail = "restart"\non_fail_limit = "1 in 2h"`;
    const w = team({ keys, boss: pager(AFTER) }).set("failed", "web");
    await w.run();
    await w.set("ok", "web").until("09:10");
    await w.set("failed", "web").until("09:39");
    await change(w).until("09:40");
    w.now += 60_000;
    // A run that sends without end must fail the test, and not hang it.
    const counted = ({ send }) => ({ send: (...all) => (w.accepted.length > 20 ? expect.fail() : send(...all)) });
    expect(await w.run(counted)).toEqual(["09:41 failing web -> boss"]);
  });

  test("keeps a job's failure between two runs from the channel", async () => {
    const w = world(`[[services]]\nname = "sync"\n${channel("chat")}${channel("boss", AFTER)}`);
    const report = (status, at) => {
      const { record = { kind: "job", status: "", detail: "" } } = w.store.readRecord("sync");
      w.store.writeRecord("sync", withReport(record, { status, detail: status }, [], at));
    };
    report("ok", w.now);
    await w.run();
    report("failed", w.now + 10_000);
    report("ok", w.now + 20_000);
    expect(await w.until("10:00")).toEqual(["09:01 missed sync -> chat"]);
  });

  test.each([
    [undefined, "", ["chat"]],
    ["last", "", ["chat"]],
    [undefined, 'channels = ["chat", "boss"]', ["chat"]],
    ["boss", "", ["boss"]],
    [undefined, 'channel = "boss"', ["boss"]],
  ])("news for %s from a check with %j goes to %j", async (target, keys, to) => {
    const w = team({ keys });
    await w.run();
    w.news("web", "mail", target);
    expect(await w.run()).toEqual(to.map((name) => `09:00 news web -> ${name}`));
  });
});

describe("a channel's own quiet hours", () => {
  const settings = 'quiet_hours = "09:00-10:00"';

  test.each([
    ["[]", ["09:00 failing web -> boss", "10:00 failing web -> chat"]],
    ['"08:00-09:20"', ["09:20 failing web -> boss", "10:00 failing web -> chat"]],
  ])("%s replaces the setting", async (hours, sent) => {
    const w = team({
      settings,
      keys: `${EVERY_RUN}\ncooldown_minutes = 600`,
      boss: channel("boss", `quiet_hours = ${hours}`),
    });
    expect(await w.set("failed", "web").until("10:10")).toEqual(sent);
  });

  test("do not hold what is urgent", async () => {
    const w = team({ keys: "urgent = true", boss: channel("boss", 'quiet_hours = "09:00-10:00"') });
    expect(await w.set("failed", "web").run()).toEqual(["09:00 failing web -> chat", "09:00 failing web -> boss"]);
  });

  test("end with a fresh probe, though another channel was never quiet", async () => {
    const w = team({ settings, keys: 'every = "6h"', boss: channel("boss", "quiet_hours = []") });
    await w.set("failed", "web").until("09:10");
    expect(await w.set("ok", "web").until("10:10")).toEqual([
      "10:00 missed web -> chat",
      "10:00 recovered web -> boss",
    ]);
  });
});

describe("an acknowledgement", () => {
  test("stops the reminders of a channel that was escalated to, and not its recovery", async () => {
    const w = team().set("failed", "web");
    await w.until("09:40");
    ack(w);
    expect(await w.until("14:00")).toEqual(["09:41 acknowledged web -> chat", "09:41 acknowledged web -> boss"]);
    expect(await w.set("ok", "web").until("14:01")).toHaveLength(2);
  });

  test("does not stop a mirror, which would take the silence for the end", async () => {
    const w = team({ boss: mirror("") }).set("failed", "web");
    await w.run();
    ack(w);
    expect(await w.until("09:01")).toEqual(["09:01 acknowledged web -> chat", "09:01 reminder web -> boss"]);
  });

  test("runs out with a reminder, and escalation goes on", async () => {
    const w = team().set("failed", "web");
    await w.run();
    ack(w, { by: "bob", for: 10 * 60_000 });
    expect(await w.until("09:31")).toEqual([
      "09:01 acknowledged web -> chat",
      "09:10 reminder web -> chat",
      "09:30 failing web -> boss",
    ]);
  });

  test.each([
    ["failed", 2],
    ["degraded", 0],
  ])("of a service that is %s sends %i notices a day later", async (status, count) => {
    const w = team().set(status, "web");
    await w.run();
    ack(w);
    w.now += 24 * 3_600_000 - 3 * 60_000;
    expect(await w.until("08:59")).toEqual(["08:58 acknowledged web -> chat"]);
    expect(await w.until("09:01")).toHaveLength(count);
  });

  test("is announced again only if it says something new", async () => {
    const w = team().set("failed", "web");
    await w.run();
    const told = [];
    for (const request of [{ by: "bob" }, { by: "bob" }, { by: "bob", note: "restoring" }, { by: "eve" }]) {
      ack(w, request);
      told.push((await w.run()).length);
    }
    expect(told).toEqual([1, 0, 1, 1]);
  });

  test("ends with its incident", async () => {
    const w = team().set("failed", "web");
    await w.run();
    ack(w);
    await w.set("ok", "web").until("11:00");
    expect(await w.set("failed", "web").until("12:01")).toEqual([
      "11:01 failing web -> chat",
      "11:31 failing web -> boss",
      "12:01 reminder web -> chat",
    ]);
  });

  const items = (...keys) => ({
    status: "failed",
    message: keys.join(),
    items: keys.map((key) => ({ key, status: "failed", message: key })),
  });

  test.each([
    ["gets worse", "degraded", "failed"],
    ["gains an item", items("space"), items("space", "inodes")],
  ])("ends when the incident %s, and what is overdue is escalated at once", async (_, before, after) => {
    const w = team().set(before, "web");
    await w.run();
    ack(w);
    expect(await w.until("10:30")).toEqual(["09:01 acknowledged web -> chat"]);
    expect(await w.set(after, "web").until("11:31")).toEqual([
      "10:31 failing web -> chat",
      "10:31 failing web -> boss",
      "11:31 reminder web -> chat",
      "11:31 reminder web -> boss",
    ]);
  });

  test.each([
    ["eases", "failed", "degraded"],
    ["loses an item", items("space", "inodes"), items("space")],
  ])("lasts when the incident %s", async (_, before, after) => {
    const w = team().set(before, "web");
    await w.run();
    ack(w);
    expect(await w.set(after, "web").until("12:00")).toEqual(["09:01 acknowledged web -> chat"]);
  });
});

test("a pager pages again each time that an acknowledgement runs out, and only once", async () => {
  const w = team({ boss: pager("") }).set("failed", "web");
  const paged = async (time) => (await w.until(time)).filter((line) => line.endsWith("boss"));
  await w.run();
  ack(w, { for: 600_000 });
  expect(await paged("09:20")).toEqual(["09:01 acknowledged web -> boss", "09:10 failing web -> boss"]);
  ack(w, { for: 600_000 });
  expect(await paged("11:00")).toEqual(["09:21 acknowledged web -> boss", "09:30 failing web -> boss"]);
});
