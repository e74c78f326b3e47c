import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { pool } from "../../src/system/pool.ts";

test("work starts in order, never above the size, and a failure frees its place", async () => {
  const limited = pool(3);
  const started = [];
  let [running, most] = [0, 0];
  const work = (index) => async () => {
    started.push(index);
    most = Math.max(most, ++running);
    for (let turn = 0; turn < 10; turn++) await nextTurn();
    running--;
    if (index < 3) throw new Error("failed");
    return index;
  };
  const ends = await Promise.allSettled([0, 1, 2, 3, 4, 5, 6].map((index) => limited(work(index))));
  expect([started, most]).toEqual([[0, 1, 2, 3, 4, 5, 6], 3]);
  expect(ends.map(({ value, reason }) => value ?? reason.message)).toEqual(["failed", "failed", "failed", 3, 4, 5, 6]);
});

test("each start has a turn of the event loop to itself", async () => {
  const limited = pool(3);
  let turn = 0;
  const starts = Promise.all([0, 1, 2].map(() => limited(async () => turn)));
  for (; turn < 5; turn++) await nextTurn();
  expect(await starts).toEqual([0, 1, 2]);
});
