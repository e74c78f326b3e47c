import { expect, test } from "vitest";
import { addMute } from "../../../src/core/incidents/mutes.ts";
import { DAY, HOUR } from "../../../src/time/duration.ts";
import { check, world } from "../../support/world.ts";

const other = check("other").replace("true", "echo");

async function leaveOut(w, config, until) {
  await w.edit(other).until(until);
  w.edit(config);
}

test("a check that is absent for a while keeps its mute, and is not restarted", async () => {
  const config = other + check("web", 'on_fail = "restart"');
  const w = world(config);
  await w.until("09:01");
  w.transact((tx) => addMute(tx, [tx.state.services.get("web")], { since: tx.now, until: tx.now + HOUR }));
  await w.set("failed", "web").until("09:05");
  await leaveOut(w, config, "09:08");
  expect((await w.until("09:30")).filter((line) => line.includes("failing"))).toEqual([]);
  expect(w.attempts).toEqual([]);
});

test("it keeps its count of restarts", async () => {
  const config = other + check("web", 'on_fail = "restart"');
  const w = world(config).set("failed", "web");
  await w.until("09:10");
  expect(w.attempts).toHaveLength(3);
  await leaveOut(w, config, "09:11");
  expect(await w.until("09:30")).toContain("09:12 failing web");
  expect(w.attempts).toHaveLength(3);
});

test.each(["3", '"3 of 5"'])(
  "it keeps its count towards fail_after = %s, and the absence is no downtime",
  async (limit) => {
    const config = other + check("web", `fail_after = ${limit}`);
    const w = world(config).set("failed", "web");
    await w.until("09:01");
    await leaveOut(w, config, "09:10");
    expect(await w.until("09:11")).toEqual(["09:11 failing web"]);
    expect(w.state.services.get("web").incident.since).toBe(w.now);
  },
);

test("a check that has had its one run does not have it again", async () => {
  const config = other + check("once", 'at = "2031-04-07 09:01"');
  const w = world(config);
  await w.until("09:02");
  await leaveOut(w, config, "09:03");
  await w.until("09:06");
  expect(w.probes.filter((line) => line.includes("once"))).toEqual(["09:01 once"]);
});

test("it is forgotten with its history", async () => {
  const w = world(other + check("web"));
  await w.until("09:01");
  await w.edit(other).until("09:02");
  // In two steps, since a leap of over a year is taken for a wrong clock.
  for (const days of [200, 199, 2, 2]) {
    expect(w.state.services.has("web")).toBe(true);
    w.now += days * DAY;
    await w.run();
  }
  expect(w.state.services.has("web")).toBe(false);
});
