import { expect, test } from "vitest";
import { channel, check, world } from "../../support/world.ts";

async function easedWhileDown() {
  const w = world(check("web") + channel("phone", 'min_status = "failed"'));
  w.down.add("phone");
  await w.set("failed", "web").until("09:04");
  await w.set("degraded", "web").until("09:09");
  w.down.clear();
  return w;
}

test("a channel for failures that was down hears at once of one that has eased, and no more when it ends", async () => {
  const w = await easedWhileDown();
  expect(await w.until("09:30")).toEqual(["09:10 missed web"]);
  expect(w.accepted).toMatchObject([{ status: "failed", message: "failed (it eased to degraded)", duration: 300_000 }]);
  expect(await w.set("ok", "web").until("09:40")).toEqual([]);
});

test("each failure that it misses in one incident has a notice of its own", async () => {
  const w = await easedWhileDown();
  await w.until("09:10");
  w.down.add("phone");
  await w.set("failed", "web").until("09:12");
  w.down.clear();
  expect(await w.set("degraded", "web").until("09:20")).toEqual(["09:13 missed web"]);
  expect(w.accepted[1].duration).toBe(120_000);
  expect(w.accepted[1].id).not.toBe(w.accepted[0].id);
});
