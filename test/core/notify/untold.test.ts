import { describe, expect, test } from "vitest";
import { acknowledge } from "../../../src/core/incidents/acks.ts";
import { describeNotice } from "../../../src/output/message.ts";
import { channel, check, world } from "../../support/world.ts";

const EVERY_RUN = "interval_minutes = 0";
const settings = (keys = "") => `[settings]\ntick = "1m"\ntimezone = "UTC"\n${keys}\n`;
const pager = (keys = "") => `[[channels]]\nname = "pager"\ntype = "pagerduty"\nrouting_key = "key"\n${keys}\n`;
const mute = (w, name) =>
  w.transact(({ state, now }) => {
    state.services.get(name).mute = { since: now, until: now + 3_600_000 };
  });

describe("an outage inside a hold", () => {
  test.each([
    ["", ["09:30 missed web"]],
    ["quiet_summary = false", []],
  ])("of quiet hours, with %j", async (keys, sent) => {
    const w = world(settings(`quiet_hours = "09:00-09:30"\n${keys}`) + check("web", EVERY_RUN));
    await w.set("failed", "web").until("09:20");
    expect(await w.set("ok", "web").until("09:40")).toEqual(sent);
  });

  test.each([
    ["", []],
    ["quiet_summary = true", ["10:00 missed web"]],
  ])("of a mute, with %j", async (keys, sent) => {
    const w = world(settings(keys) + check("web", EVERY_RUN));
    await w.run();
    mute(w, "web");
    await w.set("failed", "web").until("09:20");
    expect(await w.set("ok", "web").until("10:10")).toEqual(sent);
  });
});

describe("the escalation clock", () => {
  const paging = () => world(settings() + check("web", EVERY_RUN) + pager('after = "30m"'));

  test.each(["ok", "degraded"])("runs on through a minute of %s", async (status) => {
    const w = paging();
    await w.set("failed", "web").until("09:24");
    await w.set(status, "web").until("09:25");
    expect(await w.set("failed", "web").until("09:45")).toEqual(["09:30 failing web"]);
  });

  test("starts again after a recovery that outlasts the trouble", async () => {
    const w = paging();
    await w.set("failed", "web").until("09:04");
    await w.set("ok", "web").until("09:19");
    expect(await w.set("failed", "web").until("10:00")).toEqual(["09:50 failing web"]);
  });

  test("starts again after an acknowledged incident", async () => {
    const w = paging();
    await w.set("failed", "web").until("09:24");
    w.transact((tx) => acknowledge(tx, "web"));
    await w.set("ok", "web").until("09:25");
    expect(await w.set("failed", "web").until("10:00")).toEqual(["09:56 failing web"]);
  });

  test("does not count a warning towards a failure, and the page has both times", async () => {
    const w = paging();
    await w.set("degraded", "web").until("09:59");
    expect(await w.set("failed", "web").until("10:40")).toEqual(["10:30 failing web"]);
    expect(describeNotice(w.accepted[0], { sentAt: w.now, zone: "UTC" })).toBe(
      "web failed: failed (since 10:00, not ok since 09:00)",
    );
  });
});

describe("an urgent dependent", () => {
  const behindRouter = (keys) =>
    world(settings() + check("router", EVERY_RUN) + check("nas", `${EVERY_RUN}\ndepends_on = ["router"]\n${keys}`));
  const ack = (w, name) => w.transact((tx) => acknowledge(tx, name));

  test.each([
    ["urgent = true", mute, ["09:06 failing nas"]],
    ["urgent = true", ack, ["09:06 failing nas", "09:06 acknowledged router"]],
    ["urgent = true", () => {}, []],
    ["", mute, []],
  ])("that fails later (%j, case %#)", async (keys, silence, sent) => {
    const w = behindRouter(`${keys}\non_fail = "true"`);
    await w.set("failed", "router").until("09:05");
    silence(w, "router");
    expect(await w.set("failed", "nas").until("09:20")).toEqual(sent);
    expect(w.attempts).toEqual([]);
  });

  test("that was named in the alert is covered by the ack", async () => {
    const w = behindRouter("urgent = true");
    await w.set("failed", "router", "nas").until("09:05");
    ack(w, "router");
    expect(await w.until("09:20")).toEqual(["09:06 acknowledged router"]);
  });
});

test("a deadman_url that fails three runs in a row is alerted once, and so is its recovery", async () => {
  const w = world(settings('deadman_url = "http://127.0.0.1:9/x"') + check("web"));
  const [sent, pings] = [[], []];
  for (const works of [false, false, true, false, false, false, false, false, true, true]) {
    const pingDeadman = async (_config, _url, { ok }) => {
      if (!works) throw new Error("HTTP 404");
      pings.push(ok);
    };
    sent.push(...(await w.run(() => ({ pingDeadman }))));
    w.now += 60_000;
  }
  expect(sent).toEqual(["09:05 failing heartbeat", "09:08 recovered heartbeat"]);
  expect(w.accepted[0].message).toBe("cannot ping deadman_url: HTTP 404");
  expect(pings).toEqual([true, true, true]);
});

test("a refused recipient degrades heartbeat until a message reaches everyone", async () => {
  const w = world(settings() + check("web", EVERY_RUN) + channel("mail")).set("failed", "web");
  const send = async (_config, _channel, { notices }) => ({ accepted: notices, warning: "the server refused a@b" });
  expect(await w.run(() => ({ send }))).toEqual(["09:00 failing web", "09:00 failing heartbeat"]);
  expect(w.store.readRecord("heartbeat").record).toMatchObject({ status: "degraded", detail: /a@b/ });
  expect(await w.until("09:05")).toEqual([]);
  expect(await w.set("ok", "web").until("09:07")).toEqual(["09:06 recovered web", "09:06 recovered heartbeat"]);
});

test("deadman_url gets no success while a recipient is refused", async () => {
  const w = world(settings('deadman_url = "http://deadman.invalid/"') + check("web", EVERY_RUN) + channel("mail"));
  const pings = [];
  const pingDeadman = async (_config, _url, ping) => void pings.push(ping);
  const send = async (_config, _channel, { notices }) => ({ accepted: notices, warning: "the server refused a@b" });
  await w.set("failed", "web").run(() => ({ send, pingDeadman }));
  expect(pings).toEqual([{ ok: false, text: 'cannot deliver to all of "mail": the server refused a@b' }]);
  await w.set("ok", "web").run(() => ({ pingDeadman }));
  expect(pings.at(-1).ok).toBe(true);
});

test("a page that may have been resolved to make way for a worse one is triggered again", async () => {
  const w = world(settings() + check("web", EVERY_RUN) + pager('min_status = "degraded"'));
  await w.set("degraded", "web").until("09:01");
  w.down.add("pager");
  await w.set("failed", "web").until("09:02");
  expect(w.refused).toMatchObject([{ status: "failed", replaces: true }]);
  w.down.clear();
  expect(await w.set("degraded", "web").until("09:10")).toEqual(["09:03 failing web"]);
});

test("where nothing can be saved, stamps pace what is unchanged and let through what is new", async () => {
  const w = world(settings() + check("web", EVERY_RUN) + check("db", EVERY_RUN)).set("failed", "web");
  const times = new Map();
  const store = {
    ...w.store,
    stamps: { read: (name) => times.get(name), set: (name, at) => times.set(name, at) },
    peekState: () => undefined,
    lock() {
      throw new Error("ENOSPC");
    },
  };
  const sent = [];
  for (let minute = 0; minute <= 60; minute++, w.now += 60_000) {
    if (minute === 5) w.set("failed", "db");
    sent.push(...(await w.run(() => ({ store }))));
  }
  expect(sent.sort()).toEqual([
    "09:00 failing heartbeat",
    "09:00 failing web",
    "09:05 failing db",
    "10:00 failing heartbeat",
    "10:00 failing web",
  ]);
});
