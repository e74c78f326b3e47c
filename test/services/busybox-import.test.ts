import { expect, test } from "vitest";
import { BATCHES, compareLines } from "../support/differential.ts";

test.each(BATCHES)("under BusyBox, the lines of seed %i do the same once imported", async (seed, count) => {
  const { compared, left } = await compareLines("busybox", seed, count);
  expect(compared).toBeGreaterThan(left / 2);
});
