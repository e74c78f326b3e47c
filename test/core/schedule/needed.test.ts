import { expect, test } from "vitest";
import { addMute, liftMutes } from "../../../src/core/incidents/mutes.ts";
import { HOUR } from "../../../src/time/duration.ts";
import { check, world } from "../../support/world.ts";

const daily = 'every = "1d"';

test.each([
  ["its own", ["web"]],
  ["that of all", []],
])("when a mute is lifted, %s, one probe decides on the alert", async (_, ids) => {
  const w = world(check("web", daily));
  await w.run();
  const services = (tx) => ids.map((id) => tx.state.services.get(id));
  w.transact((tx) => addMute(tx, services(tx), { since: tx.now, until: tx.now + HOUR }));
  await w.set("failed", "web").run(undefined, { force: true });
  await w.until("09:10");
  w.transact((tx) => liftMutes(tx, ids));
  expect(w.held()).toEqual(["web: fresh probe"]);
  expect(await w.set("ok", "web").until("09:20")).toEqual([]);
  expect(w.probes).toEqual(["09:00 web", "09:00 web", "09:11 web"]);
});

test("a dependency that works is probed when the incident opens, and not for each later result", async () => {
  const w = world(check("db", daily) + check("web", 'depends_on = ["db"]\nfail_after = 2'));
  await w.until("09:04");
  expect(await w.set("failed", "web").until("09:20")).toEqual(["09:06 failing web"]);
  expect(w.probes.filter((probe) => probe.endsWith("db"))).toEqual(["09:00 db", "09:06 db"]);
});

test("an alert does not wait for a result from a time that the clock has gone back before", async () => {
  const w = world(check("db", daily) + check("web", 'depends_on = ["db"]'));
  w.down.add("console");
  await w.set("failed", "web").run();
  w.down.clear();
  w.now -= 5 * HOUR;
  expect(await w.run()).toEqual(["04:00 failing web"]);
});
