import { homedir } from "node:os";
import fc from "fast-check";
import { expect, test } from "vitest";
import { cronLine, readCrontab, replaceLine } from "../../../src/setup/schedulers/crontab.ts";
import { readUnits, serviceUnit, timerUnit } from "../../../src/setup/schedulers/systemd.ts";
import { parseDuration } from "../../../src/time/duration.ts";

const ORDER = { launcher: ["/n/node", "/s/heartbeat.cjs"], config: "/c.toml", dir: "/d", tick: 60_000, cap: 1000 };

test("an order reads back as it was written, whatever its paths hold", () => {
  const folder = fc.string({ unit: fc.constantFrom(..."a é'\"\\$`%#;&-="), minLength: 1 }).map((name) => `/${name}`);
  const property = fc.property(folder, (dir) => {
    const order = { ...ORDER, dir, launcher: [`${dir}/node`, `${dir}/heartbeat.cjs`], config: `${dir}/c` };
    const entry = { launcher: order.launcher, config: order.config, dir, tick: 60_000, ours: true };
    expect(readCrontab(cronLine(order))).toMatchObject([entry]);
    expect(readCrontab(cronLine(order, "vixie", { user: "root" }), "root")).toMatchObject([entry]);
    expect(readUnits(serviceUnit(order, "systemd-run"), timerUnit(order))).toMatchObject(entry);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test.each([
  ["5m", "*/5 * * * *"],
  ["1h", "0 * * * *"],
  ["6h", "0 */6 * * *"],
  ["24h", "0 0 * * *"],
])("a tick of %s is %s", (tick, schedule) => {
  expect(cronLine({ ...ORDER, tick: parseDuration(tick) }).split(" HEARTBEAT_")[0]).toBe(schedule);
});

test.each([
  ["30s", 'tick = "1min", or'],
  ["45m", 'tick = "30min" or "1h"'],
  ["2d", 'tick = "1d", or'],
])("a tick of %s is refused, with the nearest that works", (tick, advice) => {
  expect(() => cronLine({ ...ORDER, tick: parseDuration(tick) })).toThrow(advice);
});

test("under BusyBox a run goes to the background, and a path with # is refused", () => {
  expect(readCrontab(cronLine(ORDER, "busybox"))).toMatchObject([{ dir: "/d", ours: true }]);
  expect(cronLine(ORDER, "busybox")).toContain(" & #");
  expect(cronLine(ORDER, "vixie")).not.toContain("&");
  expect(() => cronLine({ ...ORDER, dir: "/a#b" }, "busybox")).toThrow('ends a line at "#"');
});

test("a line too long for cron is refused", () => {
  expect(() => cronLine({ ...ORDER, dir: "/é".repeat(400) })).toThrow("too long for cron");
});

test.each([
  ["* * * * * heartbeat run", `${homedir()}/.heartbeats`],
  ["*/5 * * * * nice /opt/heartbeat --dir=~/a run >/dev/null 2>&1", `${homedir()}/a`],
  ["HEARTBEAT_DIR = '/b'\n@hourly cd /; heartbeat run", "/b"],
  ["* * * * * HEARTBEAT_DIR=/c/ heartbeat run", "/c"],
  ["# * * * * * heartbeat run", undefined],
  ["0 3 * * * heartbeat exec backup -- make run", undefined],
])("%j, written by hand, runs the folder %s", (text, dir) => {
  expect(readCrontab(text)).toMatchObject(dir ? [{ dir, ours: false }] : []);
});

test("another user's line in the machine's crontab does not mean our home", () => {
  expect(readCrontab("* * * * * other heartbeat run", "me")).toEqual([]);
});

test("our line is replaced where it stands, and that of another folder stays", () => {
  const [old, fresh, other] = [ORDER, { ...ORDER, tick: 120_000 }, { ...ORDER, dir: "/e" }].map((o) => cronLine(o));
  expect(replaceLine(`A=1\n${old}\n\n${other}\n${old}`, "/d", fresh)).toBe(`A=1\n${fresh}\n\n${other}\n`);
});
