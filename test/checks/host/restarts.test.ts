import { expect, test } from "vitest";
import { findRestartLoops } from "../../../src/checks/host/supervised.ts";
import { MINUTE } from "../../../src/time/duration.ts";

/** Each probe is the minute, the counter, and the minutes since the last start. */
test.each([
  ["old restarts", "0 50 999, 1 50 999", ".."],
  ["one more now and then", "0 0 9, 10 1 1, 20 2 1, 30 3 1", "...."],
  ["a loop that ends", "0 0 9, 1 1 0, 2 3 0, 10 3 8, 16 3 14", "..LL."],
  ["a loop that is mended by hand", "0 0 9, 1 9 0, 2 0 0, 3 1 0", ".L.."],
  ["a loop at the first probe", "0 9 0, 1 10 0", "LL"],
  ["a loop that an hourly check sees", "0 0 9, 60 200 0, 120 400 0", ".LL"],
  ["restarts that were over long before the probe", "0 0 9, 1440 5 600", ".."],
])("%s", async (_, probes, expected) => {
  let memo: unknown;
  const seen = [];
  for (const probe of probes.split(", ")) {
    const [minute, restarts, uptime] = probe.split(" ").map(Number);
    const web = { name: "web", restarts, uptime: uptime * MINUTE };
    const found = await findRestartLoops([web], memo, minute * MINUTE, async () => undefined);
    memo = JSON.parse(JSON.stringify(found.memo));
    seen.push(found.looping.has("web") ? "L" : ".");
  }
  expect(seen.join("")).toBe(expected);
});
