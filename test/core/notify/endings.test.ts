import { expect, test } from "vitest";
import { describeNotice, noticeJson, renderTitle } from "../../../src/output/message.ts";
import { channel, check, world } from "../../support/world.ts";

const last = (w, kind) => w.accepted.findLast((notice) => notice.kind === kind);
const when = (w) => ({ sentAt: w.now, zone: w.snapshot().config.zone });

/** Five minutes down from each quarter of the hour. */
async function fourOutages(w) {
  for (const start of [0, 15, 30, 45]) {
    await w.set("failed", "web").until(`09:${String(start + 4).padStart(2, "0")}`);
    await w.set("ok", "web").until(`09:${start + 14}`);
  }
}

test("the all-clear after flapping counts the outages and adds up only them", async () => {
  const w = world(check("web"));
  await fourOutages(w);
  await w.until("10:30");
  const texts = w.accepted.filter(({ kind }) => kind === "recovered").map((notice) => describeNotice(notice, when(w)));
  expect(texts).toEqual(["web recovered after 5 min: ok", "web recovered after 3 outages, 15 min in all: ok"]);
  expect(noticeJson(last(w, "recovered"))).toMatchObject({ count: 3, duration_seconds: 900 });
});

test("so does what a channel missed", async () => {
  const w = world(check("web"));
  w.down.add("console");
  await fourOutages(w);
  w.down.clear();
  await w.until("11:05");
  const notice = w.accepted.find(({ kind, name }) => kind === "missed" && name === "web");
  expect(describeNotice(notice, when(w))).toBe(
    "web failed 4 times between 09:00 and 09:50, 20 min in all, and that is over: failed",
  );
  expect(noticeJson(notice)).toMatchObject({ count: 4, duration_seconds: 1200 });
});

test("the results that confirm a recovery are no part of the outage", async () => {
  const w = world(check("web", "recover_after = 3"));
  await w.set("failed", "web").until("09:04");
  expect(await w.set("ok", "web").until("09:10")).toEqual(["09:07 recovered web"]);
  expect(noticeJson(last(w, "recovered")).duration_seconds).toBe(300);
});

test.each([
  ["deleted", check("other", "fail_after = 2"), "it was removed from the config"],
  ["renamed and changed", check("www", "fail_after = 2"), "it was removed from the config"],
  ["turned off", check("web", "enabled = false"), "it was turned off"],
])("a failing check that is %s has not recovered", async (_, toml, why) => {
  const w = world(check("web"));
  await w.set("failed", "web").until("09:04");
  await w.edit(toml).until("09:05");
  const notice = last(w, "recovered");
  expect(describeNotice(notice, when(w))).toBe(`web is no longer watched: ${why}`);
  expect(renderTitle({ ...when(w), host: "home", notices: [notice] })).toBe("[home] web no longer watched");
  expect(noticeJson(notice).kind).toBe("recovered");
});

test("nor is its trouble over to a channel that missed it", async () => {
  const w = world(check("web"));
  w.down.add("console");
  await w.set("failed", "web").until("09:00");
  w.edit(check("other", "fail_after = 2")).down.clear();
  await w.until("09:05");
  expect(describeNotice(last(w, "missed"), when(w))).toContain("and is no longer watched");
});

test("an all-clear does not quote what was meant for the check's target alone", async () => {
  const w = world(check("inbox", 'target = "me"') + channel("me") + channel("team"));
  await w.set("failed", "inbox").until("09:00");
  await w.set({ status: "ok", message: "found: a private matter", news: "a private matter" }, "inbox").until("09:01");
  const heard = (name) => w.accepted.filter(({ channel }) => channel === name).map(({ message }) => message);
  expect(heard("me")).toContain("a private matter");
  expect(heard("team")).toEqual(["failed", "it works again"]);
});
