import { expect, test } from "vitest";
import { foldLog } from "../../../src/core/model/history.ts";
import { withDeliveryStatus } from "../../../src/core/report/delivery-status.ts";
import { notificationsJson, renderNotifications } from "../../../src/output/notifications.ts";
import { channel, check, world } from "../../support/world.ts";

const QUIET = 'quiet_hours = "22:00-07:00"\n';

function logged(toml) {
  const w = world(`[settings]\ntimezone = "UTC"\n${toml}`, "2031-04-07 03:00");
  const lines = [];
  w.store.appendLogs = ({ events }) => lines.push(...events.filter(({ kind }) => kind === "notice"));
  const entries = () => withDeliveryStatus(w.snapshot(), foldLog(lines), foldLog(lines));
  const fates = () =>
    renderNotifications(entries(), w.snapshot(), { dim: String })
      .split("\n")
      .filter((line) => !line.startsWith(" "))
      .map((line) => line.slice(11));
  return { w, fates, json: () => notificationsJson({ entries: entries(), more: 0, snapshot: w.snapshot() }) };
}

test("a held alert says what it waits for, and then has both times", async () => {
  const { w, fates, json } = logged(QUIET + check("web") + channel("phone"));
  await w.set("failed", "web").until("03:00");
  expect(fates()).toEqual(["03:00  failing, not yet sent to phone: it is held by quiet hours until 07:00"]);
  expect(json().notifications[0].unsent).toMatchObject([{ channel: "phone", pending: true, reason: "quiet hours" }]);
  await w.until("07:00");
  expect(fates()).toEqual(["03:00  failing, sent to phone at 07:00"]);
  expect(json().notifications).toMatchObject([
    { at: "2031-04-07T03:00:00Z", deliveries: [{ channel: "phone", at: "2031-04-07T07:00:00Z" }], unsent: [] },
  ]);
});

test("a notice that will never be sent keeps its reason", async () => {
  const { w, fates } = logged(QUIET + check("web") + channel("phone"));
  await w.set("failed", "web").until("03:00");
  await w.set("ok", "web").until("07:01");
  expect(fates().slice(0, 2)).toEqual([
    expect.stringContaining("failing, not sent to phone: it was held (quiet hours) until it was out of date"),
    "03:01  recovered, not sent to phone: that channel had no open alert to clear",
  ]);
});

test("an alert that a channel refused points to the notice that told of it", async () => {
  const { w, fates } = logged(check("web") + channel("phone"));
  w.down.add("phone");
  await w.set("failed", "web").until("03:00");
  expect(fates()[0]).toMatch(/not yet sent to phone: .*the last try failed: down/);
  await w.set("ok", "web").until("03:01");
  w.down.clear();
  await w.until("03:20");
  expect(fates()[0]).toMatch(/not sent to phone: it could not be delivered .* a later "missed" notice reported it/);
});

test("min_status and recovery_notices are named", async () => {
  const { w, fates } = logged(
    `recovery_notices = false\n${check("web")}${channel("a")}${channel("b", 'min_status = "failed"')}`,
  );
  await w.set("degraded", "web").until("03:00");
  await w.set("ok", "web").until("03:01");
  expect(fates()).toEqual([
    "03:00  failing, sent to a at 03:00; not sent to b: that channel hears only of failures",
    "03:01  recovered, not sent to a: recovery_notices is off; not sent to b: that channel had no open alert to clear",
  ]);
});
