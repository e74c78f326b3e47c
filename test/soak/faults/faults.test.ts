// Seeded scenarios on the real tick, judged from outside by the nine rules.
import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { IS_LONG } from "../../support/seeded.ts";
import { arrivals } from "./history.ts";
import { judge } from "./judge.ts";
import { scenario } from "./scenario.ts";

const [SCENARIOS, IN_A_TEST] = IS_LONG ? [100_000, 5000] : [300, 300];

for (let first = 1; first <= SCENARIOS; first += IN_A_TEST) {
  const seeds = `${first}-${first + IN_A_TEST - 1}`;
  test(`the nine rules hold for seeds ${seeds}`, { timeout: 1_800_000 }, () => {
    const { stdout, stderr } = spawnSync(process.execPath, ["scripts/faults.mjs", seeds], { encoding: "utf8" });
    expect(stdout + stderr).toMatch(new RegExp(`^0 of ${IN_A_TEST} scenarios`));
  });
}

test("the scenarios bring about every kind of notice, and kills after a send and after a limited action's start", async () => {
  const unseen = new Set([
    "failing",
    "reminder",
    "flapping",
    "recovered",
    "missed",
    "news",
    "acknowledged",
    "sent",
    "started",
    "attempted",
    "gave up",
  ]);
  for (let seed = 1; seed <= 300 && unseen.size > 0; seed++) {
    for (const run of (await judge(scenario(seed))).runs) {
      for (const { notice } of arrivals(run)) unseen.delete(notice.kind);
      if (arrivals(run).some(({ notice }) => notice.action?.gaveUpAt)) unseen.delete("gave up");
      if (run.killed && run.attempts.length > 0) unseen.delete("attempted");
      if (run.killed && run.requests.length > 0) unseen.delete("sent");
      if (run.killed && run.actions.length > 0) unseen.delete("started");
    }
  }
  expect([...unseen]).toEqual([]);
});
