import { expect, test } from "vitest";
import { remoteRows } from "../../src/core/hosts/rows.ts";
import { addMaintenance } from "../../src/core/incidents/ad-hoc-maintenance.ts";
import { addMute } from "../../src/core/incidents/mutes.ts";
import { historyOf } from "../../src/core/report/uptime.ts";
import { MINUTE } from "../../src/time/duration.ts";
import { fleet } from "../support/fleet.ts";
import { check } from "../support/world.ts";

const SIX = ["a", "b", "c", "d", "e", "f"];
const unreachable = () => {
  throw new Error("connection refused");
};

test("hosts with one name for a service do not share it, and each host's fail_after and note count", async () => {
  const { hosts, minute, minutes, messages } = fleet(["a", "b"], check("backup", 'fail_after = 3\nnote = "Ask Ops"'));
  await minute();
  hosts.a.set("failed", "backup");
  expect(await minutes(2)).toEqual([]);
  expect(await minutes(3)).toEqual(["failing a/backup"]);
  expect(messages[0]).toContain("Note: Ask Ops");
  hosts.a.set("ok", "backup");
  expect(await minutes(2)).toEqual(["recovered a/backup"]);
  expect(hosts.a.accepted).toEqual([]);
});

test("six hosts that report at different times make two messages, however often the hub runs", async () => {
  const { hub, hosts, minute, messages, runHost, runHub } = fleet(SIX, check("redis"));
  await minute();
  for (const status of ["failed", "ok"]) {
    for (const name of [...SIX, ...SIX]) {
      hosts[name].set(status, "redis");
      hub.now += 9000;
      await runHost(name);
      hub.now += 1000;
      await runHub();
    }
  }
  expect(messages).toEqual([
    expect.stringContaining("a/redis failed"),
    expect.stringMatching(/^\[hub\] redis failed on 5 hosts: b, c, d, e.* f: failed \(since [^\n]*$/),
    expect.stringContaining("a/redis recovered"),
    expect.stringMatching(/^\[hub\] redis recovered after 2 min on 5 hosts/),
  ]);
});

test("a silent host is one alert, and its services are unknown and keep their incidents", async () => {
  const { hub, hosts, minutes, messages } = fleet(["a", "b"], check("web") + check("db"));
  hosts.a.set("failed", "db");
  expect(await minutes(2)).toEqual(["failing a/db"]);
  expect(await minutes(2, ["b"])).toEqual([]);
  expect(await minutes(59, ["b"])).toEqual(["failing a"]);
  expect(messages.at(-1)).toContain("host a is silent");
  const unknown = remoteRows(hub.snapshot()).filter(({ isUnknown }) => isUnknown);
  expect(unknown.map(({ name }) => name).sort()).toEqual(["a/db", "a/heartbeat", "a/web"]);
  const minutesOk = () =>
    historyOf(hub.snapshot(), hub.journal).uptime(hub.state.services.get("a/web"), 0, hub.now).ok / MINUTE;
  expect(minutesOk()).toBeCloseTo(4, 1);
  hosts.a.set("ok", "db");
  expect((await minutes(2)).sort()).toEqual(["recovered a", "recovered a/db"]);
  expect(minutesOk()).toBeCloseTo(5, 1);
});

test("a hub that was off does not take its hosts for silent at once", async () => {
  const { hub, minutes } = fleet(["a", "b"], check("web"));
  await minutes(2);
  hub.now += 60 * MINUTE;
  expect([...(await minutes(1, [])), ...(await minutes(3, ["a"]))]).toEqual([]);
  expect(await minutes(1, ["a"])).toEqual(["failing b"]);
});

test("while the hub is out of reach the standby channel is used, and the hub later hears what it missed", async () => {
  const all = fleet(["a"], check("web"));
  const { hosts, minute, minutes, carry } = all;
  await minute();
  all.carry = unreachable;
  hosts.a.set("failed", "web");
  await minute();
  hosts.a.set("ok", "web");
  await minute();
  all.carry = carry;
  expect(await minutes(3)).toEqual(["missed a/web"]);
  expect(hosts.a.accepted.map(({ kind, name }) => `${kind} ${name}`)).toEqual([
    "failing web",
    "failing heartbeat",
    "recovered web",
    "recovered heartbeat",
  ]);
});

test("a host's mute, maintenance and urgent count on the hub", async () => {
  const config = check("muted") + check("mended") + check("urgent", "urgent = true") + check("plain");
  const { hosts, minute, minutes } = fleet(["a"], config, 'quiet_hours = ["09:00-09:10"]');
  await minute();
  hosts.a.transact((tx) => {
    addMute(tx, [tx.state.services.get("muted")], { since: tx.now, until: tx.now + 20 * MINUTE });
    addMaintenance(tx, ["mended"], { since: tx.now, until: tx.now + 30 * MINUTE });
  });
  hosts.a.set("failed", "muted", "mended", "urgent", "plain");
  expect(await minutes(5)).toEqual(["failing a/urgent"]);
  for (const name of ["plain", "muted", "mended"]) expect(await minutes(10)).toEqual([`failing a/${name}`]);
});

test("a failure that outlasts maintenance on the hub is told", async () => {
  const { hub, hosts, minute, minutes } = fleet(["a"], check("web"));
  await minute();
  hub.transact((tx) => addMaintenance(tx, ["a/web"], { since: tx.now, until: tx.now + 5 * MINUTE }));
  hosts.a.set("failed", "web");
  expect(await minutes(4)).toEqual([]);
  expect(await minutes(2)).toEqual(["failing a/web"]);
});

test("depends_on names another host's service, on the hub and on a host, and a cycle does no harm", async () => {
  const config =
    check("redis", 'hosts = ["db*"]') +
    check("app", 'hosts = ["web*"]\ndepends_on = ["db1/redis"]') +
    check("x", 'hosts = ["web1"]\ndepends_on = ["db1/y"]') +
    check("y", 'hosts = ["db1"]\ndepends_on = ["web1/x"]');
  const { hub, hosts, minute } = fleet(["web1", "db1"], config, check("site", 'depends_on = ["db1/redis"]'));
  await minute();
  hosts.web1.set("failed", "app");
  hosts.db1.set("failed", "redis");
  expect(await minute(["web1"])).toEqual([]);
  hub.set("failed", "site");
  expect(await minute()).toEqual(["failing db1/redis"]);
  expect(hub.accepted[0].holding.sort()).toEqual(["site", "web1/app"]);
  hosts.web1.set("failed", "x");
  hosts.db1.set("failed", "y");
  expect(await minute()).toHaveLength(1);
});
