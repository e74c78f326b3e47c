// The simulation can fail: each of these faults is put back into a copy of the source, and it must be found.
import { expect, test } from "vitest";
import { IS_LONG } from "../../support/seeded.ts";
import { bundledJudge, patchedSource } from "./bundle.ts";
import { judge } from "./judge.ts";
import { OLD_FAULTS } from "./old-faults.ts";
import { scenario } from "./scenario.ts";

const MOST_SEEDS = 2000;

test.runIf(IS_LONG).each(OLD_FAULTS)("it finds that $name", async (fault) => {
  const shows = ({ breaches }) => breaches.some(({ rule, text }) => fault.shows.test(`${rule}: ${text}`));
  const faultyJudge = await bundledJudge(fault);
  let seed = 1;
  while (seed <= MOST_SEEDS && !shows(await faultyJudge(scenario(seed)))) seed++;
  expect(seed, "no scenario shows the fault").toBeLessThanOrEqual(MOST_SEEDS);
  expect(shows(await judge(scenario(seed))), `seed ${seed} shows it without the patch too`).toBe(false);
  console.log(`seed ${seed} finds that ${fault.name}`);
});

test("every patch still fits the source", () => {
  for (const fault of OLD_FAULTS) expect(patchedSource(fault)).toContain(fault.wrong);
});
