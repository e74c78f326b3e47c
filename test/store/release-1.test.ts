// fixtures/release-1 is a config and its folder as the first release left them. Never write it anew: every later
// release must go on from it.
import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { openRelease } from "../support/releases.ts";

const opened = () => openRelease(1, 10);

test("all that was stored can be read", async () => {
  const { json } = await opened();
  const { services, disabled, agents } = await json("status");
  expect(Object.fromEntries(services.map(({ service, classification }) => [service, classification]))).toEqual({
    backup: "failed",
    db: "failed",
    web: "failed",
    api: "ok",
    blip: "ok",
    "check-in": "ok",
    heartbeat: "failed",
    version: "ok",
  });
  expect([disabled, agents[0].calls_today]).toEqual([["paused"], 1]);
  expect((await json("runs", "blip")).runs.map(({ status }) => status)).toEqual(["ok", "failed", "ok", "ok"]);
  expect((await json("runs", "removed")).runs).not.toEqual([]);
  expect((await json("get", "api")).task.editable).toBe(true);
  expect((await json("notifications", "--unread")).notifications[0]).toMatchObject({ kind: "failing", name: "blip" });
});

test("a run goes on where it left off", async () => {
  const { home, ops, backupLine, cli, json } = await opened();
  const { incident } = await json("explain", "web");
  rmSync(home.path("web.down"));
  expect(await cli("run")).toMatchObject({ code: 0, stderr: "" });
  // No repeat of what was told, no news from the unchanged value, and nothing of the muted check.
  expect(ops.take().sort()).toEqual(["recovered heartbeat", "recovered web"]);
  expect(ops.notices().find(({ name }) => name === "web").incident).toBe(incident.id);
  expect(backupLine.take().sort()).toEqual(["failing backup", "missed blip", "missed web", "news version"]);
  expect((await json("runs", "api")).runs.at(-1)).toMatchObject({ trigger_source: "Wake", reason: "deployed" });
  expect((await json("runs", "check-in")).runs).toHaveLength(1);
});

test("its last good config still stands in for a broken one", async () => {
  const { home, ops, cli } = await opened();
  home.write("heartbeat.toml", "[[");
  rmSync(home.path("web.down"));
  expect((await cli("run")).code).toBe(2);
  expect(ops.take()).toContain("recovered web");
});

test("toggles, mutes and queued news outlast the first save", async () => {
  const { home, ops, backupLine, cli, json } = await opened();
  backupLine.status = 503;
  await cli("run");
  expect(JSON.parse(home.read(`${home.dir}/.state/state.json`)).version).toBe(3);
  backupLine.status = 200;
  await cli("run", "--force");
  expect(backupLine.notices().filter(({ kind }) => kind === "news")).toMatchObject([{ message: "1.2.3" }]);
  expect((await json("status")).disabled).toEqual(["paused"]);
  expect((await cli("explain", "db")).stdout).toMatch(/by a mute until .*\(migration\)/);
  expect([...ops.take(), ...backupLine.take()].join()).not.toMatch(/db|paused/);
});
