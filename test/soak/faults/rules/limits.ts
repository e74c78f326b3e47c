/** What costs money or changes the host is counted before it starts, and no crash lets it pass its limit. */

import { DAY } from "../../../../src/time/duration.ts";
import type { Moment } from "../truth.ts";
import { onFailKeepsItsRules } from "./on-fail.ts";

/** For each limited action: how many may start, and the period that a run counts toward. */
const LIMITS = {
  agent: ({ setup, at, clockError }: Moment) => ({
    most: setup.callsPerDay,
    period: Math.floor((at - clockError) / DAY),
  }),
};

export function* limitsHold(runs: Moment[]) {
  yield* onFailKeepsItsRules(runs);
  const counts = new Map<string, number>();
  for (const run of runs) {
    for (const { name } of run.actions) {
      const { most, period } = LIMITS[name](run);
      const count = (counts.get(`${name} ${period}`) ?? 0) + 1;
      counts.set(`${name} ${period}`, count);
      if (count > most) yield { run, text: `the ${name} was started ${count} times, and its limit is ${most}` };
      if (run.surelyMuted.includes("inbox")) yield { run, text: `the ${name} was started in a mute` };
      if (run.disk !== "sound") yield { run, text: `the ${name} was started though no count could be saved` };
    }
  }
}
