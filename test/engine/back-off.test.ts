import { expect, test } from "vitest";
import { toVersion3 } from "../../src/store/migrations/version-3.ts";
import { minute, switchable } from "../support/configs.ts";
import { scratchHome } from "../support/home.ts";
import { receiver } from "../support/servers.ts";
import { check, world } from "../support/world.ts";

test("after a 404, explain and the dry run agree with run about the back-off", async () => {
  const hook = await receiver();
  const home = scratchHome(switchable("web") + hook.toml());
  home.write("web.down", "");
  hook.status = 404;
  for (const at of [0, 1]) await home.cli(["run"], minute(at));
  hook.status = 200;

  expect((await home.cli(["explain", "web"], minute(2))).stdout).toMatch(/back-off until 09:03/);
  const held = [{ name: "web", reason: "back-off", held_until: expect.stringContaining("T09:03") }];
  expect(await home.json(["run", "--dry-run"], minute(2))).toMatchObject({ owed: [], held });
  expect(await home.json(["run"], minute(2))).toMatchObject({ sent: [], held });
  expect(hook.requests).toHaveLength(2);

  const alert = [{ kind: "failing", name: "web" }];
  expect((await home.cli(["explain", "web"], minute(3.5))).stdout).not.toMatch(/back-off/);
  expect((await home.json(["run", "--dry-run"], minute(3.5))).owed).toMatchObject(alert);
  expect((await home.json(["run"], minute(3.5))).sent).toMatchObject(alert);
});

test("the extra tries for new urgent alerts do not lengthen the back-off", async () => {
  const names = ["a", "b", "c", "d", "e"];
  const w = world(`[settings]\ntimezone = "UTC"\n${names.map((name) => check(name, "urgent = true")).join("")}`);
  w.down.add("console");
  w.refusal = { permanent: true };
  for (const [index, name] of names.entries()) await w.set("failed", name).until(`09:0${index}`);
  w.down.clear();
  // The waits of 1, 2 and 5 minutes end at 09:01, 09:03 and 09:08.
  expect(await w.until("09:08")).toEqual(expect.arrayContaining(names.map((name) => `09:08 failing ${name}`)));
});

test("a renamed channel keeps its back-off, and one with a new address does not", async () => {
  const toml = (name, path) =>
    `[settings]\ntimezone = "UTC"\n${check("web")}\n[[channels]]\nname = "${name}"\ntype = "webhook"\nurl = "http://127.0.0.1/${path}"\n`;
  const after = async (edited) => {
    const w = world(toml("ops", "a"));
    w.down.add("ops");
    w.refusal = { permanent: true };
    await w.set("failed", "web").until("09:04");
    w.down.clear();
    w.edit(edited);
    return w.until("09:09");
  };
  expect(await after(toml("oncall", "a"))).toContain("09:08 failing web");
  expect(await after(toml("oncall", "b"))).toContain("09:05 failing web");
});

test("a back-off that version 2 stored is kept", () => {
  const said = { error: "HTTP 400", runs: 2, run: "r" };
  const refusal = { ...said, since: 1, retryAt: 9, fingerprint: "f", backOffs: 2, admits: "any", tried: ["n"] };
  const backOff = { until: 9, fingerprint: "f", count: 2, bypassedBy: "any", tried: ["n"] };
  expect(toVersion3({ channels: [["ops", { refusal }]], outlets: [{ path: "/c" }] })).toMatchObject({
    channels: [["ops", { refusal: said, backOff }]],
    routing: [{ path: "/c" }],
  });
});
