// fixtures/release-2 is a config and its folder with state version 2, as the second release left them. Never write it
// anew: every later release must go on from it.
import { appendFileSync, existsSync } from "node:fs";
import { expect, test } from "vitest";
import { fingerprint } from "../../src/text/text.ts";
import { openRelease } from "../support/releases.ts";

test("all that was stored can be read", async () => {
  const { cli, json } = await openRelease(2, 12);
  const { services, disabled, agents } = await json("status");
  const failed = services.filter(({ classification }) => classification !== "ok").map(({ service }) => service);
  expect(failed.sort()).toEqual(["backup", "db", "heartbeat", "muted", "worker"]);
  expect([disabled, agents[0].calls_today]).toEqual([["paused"], 1]);
  expect((await json("runs", "web")).runs.map(({ status }) => status)).toEqual(["ok", "failed", "ok"]);
  expect((await json("report", "web")).services).toMatchObject([{ incidents: 1, downtime_seconds: 300 }]);
  expect((await json("get", "api")).task.editable).toBe(true);
  for (const [name, words] of Object.entries({ db: "on it", api: "new disks", muted: "migration" }))
    expect((await cli("explain", name)).stdout).toContain(words);
});

test("a run goes on where it left off", async () => {
  const { home, ops, backupLine, cli } = await openRelease(2, 31);
  home.write("blip.down", "");
  appendFileSync(home.path("app.txt"), "FATAL out of memory\n");
  expect(await cli("run")).toMatchObject({ code: 0, stderr: "" });

  // One more failure makes "2 of 5", the inbox holds a report, and the summary is due.
  const both = ["failing blip", "failing remote", "failing worker", "news errors"];
  expect(ops.take().sort()).toEqual([...both, "news heartbeat"].sort());
  expect(backupLine.take().sort()).toEqual([...both, "news errors", "recovered web"].sort());
  expect(ops.notices().find(({ name }) => name === "errors").message).toMatch(/^1 new line.*\nFATAL/);
  // on_fail has used up its two attempts.
  expect(home.read("restarts")).toBe("\n\n");
});

test("the first run keeps the old state beside the new, and readers change nothing", async () => {
  const { home, cli } = await openRelease(2, 12);
  const [state, copy] = ["state.json", "state.version-2.json"].map((name) => `${home.dir}/.state/${name}`);
  const old = home.read(state);
  await cli("status");
  expect([home.read(state), existsSync(copy)]).toEqual([old, false]);
  await cli("run");
  await cli("run", "--force");
  expect([JSON.parse(home.read(state)).version, home.read(copy)]).toEqual([3, old]);
});

test("the state that it left in a fallback folder is taken over", async () => {
  const { home, ops, cli } = await openRelease(2, 12);
  const state = JSON.parse(home.read(`${home.dir}/.state/state.json`));
  const later = {
    ...state,
    sequence: state.sequence + 1,
    muteAll: { since: state.lastRun, until: state.lastRun + 3_600_000, reason: "from the fallback" },
  };
  const place = `${home.home}/heartbeat-${process.getuid()}/${fingerprint(home.dir)}`;
  home.write(`${place}/.state/state.json`, JSON.stringify(later));
  await cli("run");
  expect([ops.take(), existsSync(place)]).toEqual([[], false]);
  expect((await cli("explain", "worker")).stdout).toContain("from the fallback");
});
