import { expect, test } from "vitest";
import { parseConfig } from "../../../src/config/parse.ts";
import { isIntervalOver, loopTick } from "../../../src/core/schedule/pace.ts";

test.each([
  ["", [], 60],
  ["", ["5m", "90s"], 60],
  ["", ["30s"], 30],
  ["", ["10s", "15s", "1h"], 5],
  ['tick = "2m"', ["10s"], 120],
])("with the settings %j and intervals of %j, the loop ticks every %d s", (settings, intervals, seconds) => {
  const checks = intervals.map((every) => `[[checks]]\nname = "c${every}"\ntype = "load"\nevery = "${every}"\n`);
  const text = `[settings]\n${settings}\n${checks.join("")}`;
  expect(loopTick(parseConfig("/a.toml", [{ path: "/a.toml", text }], {}))).toBe(seconds * 1000);
});

test.each([
  [1, 1],
  [1, 30],
  [5, 10],
  [10, 60],
  [30, 300],
])("with a tick of %d s, a check runs every %d s although runs start up to 0.4 s late", (tick, every) => {
  const probed = [];
  let last: number;
  for (let second = 0; second <= 4 * every; second += tick) {
    const now = second * 1000 + (probed.length % 2 === 0 ? 400 : 0);
    if (!isIntervalOver(every * 1000, last, now, tick * 1000)) continue;
    last = now;
    probed.push(second);
  }
  expect(probed).toEqual([0, 1, 2, 3, 4].map((count) => count * every));
});
