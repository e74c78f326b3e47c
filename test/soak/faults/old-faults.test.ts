// The simulation can fail: each of these faults is put back, and some scenario that passes without it must find it.
import { expect, test } from "vitest";
import { IS_LONG } from "../../support/seeded.ts";
import { judge } from "./judge.ts";
import { OLD_FAULTS } from "./old-faults.ts";
import { scenario } from "./scenario.ts";

const MOST_SEEDS = 5000;

test.runIf(IS_LONG).each(OLD_FAULTS)("it finds that $name", { timeout: 600_000 }, async (fault) => {
  expect(await seedThatFinds(fault)).toBeDefined();
});

test.each(OLD_FAULTS.filter(({ story }) => story))("a short timeline shows that $name", async (fault) => {
  const { breaches, report } = await judge(fault.story);
  expect(breaches, report()).toEqual([]);
  expect(await shows(fault, fault.story)).toBe(true);
});

async function shows(fault, played) {
  const { breaches } = await judge(played, { fault });
  return breaches.some(({ rule, text }) => fault.shows.test(`${rule}: ${text}`));
}

async function seedThatFinds(fault) {
  for (let seed = 1; seed <= MOST_SEEDS; seed++)
    if ((await shows(fault, scenario(seed))) && (await judge(scenario(seed))).breaches.length === 0) return seed;
}
