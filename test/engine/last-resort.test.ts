import { expect, test } from "vitest";
import { guardedTick } from "../../src/engine/run/last-resort.ts";
import { virtualWorld } from "../../src/engine/simulate/virtual-world.ts";
import { memoryState } from "../../src/store/memory-store.ts";
import { UnlistedError } from "../../src/store/records.ts";
import { MINUTE } from "../../src/time/duration.ts";
import { channel, check, world } from "../support/world.ts";

const CONFIG = `[settings]\ndeadman_url = "http://127.0.0.1:1/ping"\n${check("web", 'every = "1m"')}${channel("ops")}`;
const bug = () => {
  throw new TypeError("a bug");
};

/** Gives a function that makes a guarded run each minute, and returns what was told, pinged and thrown. */
function guarded(w) {
  let store = memoryState();
  w.store.crashFallback = {
    ...store,
    openState: () => store.openState(),
    peekState: () => store.peekState(),
    saveState: (state) => store.saveState(state),
    handOver: () => (store = memoryState()),
  };
  return async (minutes, { strays, probe = () => ({ status: "ok", message: "ok" }), ...change } = {}) => {
    const seen = { told: [], pings: [], errors: [] };
    const send = (_channel, { notices }) => {
      seen.told.push(...notices.map(({ kind, name }) => `${kind} ${name}`));
      return { accepted: notices };
    };
    const pingDeadman = async (_config, _url, { ok }) => void seen.pings.push(ok);
    for (let left = minutes; left > 0; left--) {
      w.now += MINUTE;
      const ordinary = virtualWorld(w.store, { ...w.snapshot(), run: `run-${w.now}`, probe, send });
      await guardedTick({ ...ordinary, pingDeadman, ...change }, {}, strays).catch(({ message }) =>
        seen.errors.push(message),
      );
    }
    return seen;
  };
}

test.each([
  ["before anything is planned", (w) => ({ store: { ...w.store, readThresholds: bug } })],
  ["after everything is sent", () => ({ publish: bug })],
])("a run that breaks down %s is told once, pings /fail, and gets its all-clear", async (_, broken) => {
  const w = world(CONFIG);
  const run = guarded(w);
  expect(await run(30, broken(w))).toEqual({
    told: ["failing heartbeat"],
    pings: Array(30).fill(false),
    errors: Array(30).fill("a run broke down on an unexpected error: a bug"),
  });
  expect(w.store.readRecord("heartbeat").record.status).toBe("failed");
  expect(await run(2)).toEqual({ told: ["recovered heartbeat"], pings: [true, true], errors: [] });
  w.now += 24 * 60 * MINUTE;
  await run(1);
  expect(w.store.crashFallback.peekState()).toBeUndefined();
});

test("a breakdown on every other run is paced", async () => {
  const run = guarded(world(CONFIG));
  const told = [];
  for (let minute = 0; minute < 50; minute++) told.push(...(await run(1, minute % 2 ? {} : { publish: bug })).told);
  expect(told).toEqual(["failing heartbeat", "recovered heartbeat", "flapping heartbeat"]);
});

test("/fail is pinged even where the alert breaks down too", async () => {
  const { pings, errors } = await guarded(world(CONFIG))(1, { publish: bug, send: bug });
  expect(pings).toEqual([false]);
  expect(errors[0]).toContain("so did the alert about it");
});

test("a stray exception is told, and costs no check its alert", async () => {
  const probe = () => ({ status: "failed", message: "down" });
  const { told, pings } = await guarded(world(CONFIG))(1, { probe, strays: [new Error("a bug")] });
  expect([told, pings]).toEqual([["failing web", "failing heartbeat"], [false]]);
});

test("an exception around a probe fails that check alone", async () => {
  const w = world(check("web") + check("db") + channel("ops"));
  const sent = await w.run(({ probe }) => ({
    probe: (snapshot, claimed) => (claimed.check.name === "web" ? bug() : probe(snapshot, claimed)),
  }));
  expect(sent).toEqual(["09:00 failing web"]);
  expect(w.store.readRecord("db").record.status).toBe("ok");
});

test("a folder that cannot be listed is told, and ends no job's incident", async () => {
  const w = world(channel("ops"));
  w.store.writeRecord("backup", { status: "failed", detail: "no tape", lastRun: w.now });
  expect(await w.until("09:00")).toEqual(["09:00 failing backup"]);
  const { listRecords } = w.store;
  w.store.listRecords = () => {
    throw new UnlistedError("cannot list the records");
  };
  expect(await w.until("09:05")).toEqual(["09:01 failing heartbeat"]);
  w.store.listRecords = listRecords;
  expect(await w.until("09:10")).toEqual(["09:06 recovered heartbeat"]);
});
