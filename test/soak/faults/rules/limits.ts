/** What costs money or changes the host is counted before it starts, and no crash lets it pass its limit. */

import { DAY } from "../../../../src/time/duration.ts";
import { trueTime } from "../history.ts";
import type { Moment } from "../truth.ts";
import { onFailKeepsItsRules } from "./on-fail.ts";

export function* limitsHold(runs: Moment[]) {
  yield* onFailKeepsItsRules(runs);
  const counts = new Map<string, number>();
  for (const run of runs) {
    for (const { agent, service } of run.actions) {
      const most = agent === "main" ? run.setup.callsPerDay : run.setup.timed.localCallsPerDay;
      const key = `${agent} ${Math.floor(trueTime(run) / DAY)}`;
      const count = (counts.get(key) ?? 0) + 1;
      counts.set(key, count);
      if (count > most) yield { run, text: `the agent was started ${count} times, and its limit is ${most}` };
      if (run.surelyMuted.includes(service)) yield { run, text: "the agent was started in a mute" };
      if (run.disk !== "sound") yield { run, text: "the agent was started though no count could be saved" };
    }
  }
}
