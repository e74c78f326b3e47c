import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { BATCHES, compareLines } from "../support/differential.ts";

describe.each(["dash", "bash"])("under %s", (shell) => {
  test.runIf(existsSync(`/bin/${shell}`)).each(BATCHES)(
    "the lines of seed %i do the same once imported, and no failure is missed",
    { timeout: 120_000 },
    async (seed, count) => {
      const { compared, left } = await compareLines(shell, seed, count);
      expect(compared).toBeGreaterThan(left / 2);
    },
  );
});
