/**
 * One bad part harms only itself. The first rule takes no bad record, check, channel or agent as an excuse for silence
 * about another. What is left is that none of them ends a run, spoils the state, or counts as heartbeat's own fault.
 */
import { allows } from "../excuses.ts";
import { isRemembered, ownFaults } from "../history.ts";
import type { Moment } from "../truth.ts";

export function* badPartsStayApart(runs: Moment[]) {
  let wasWell = true;
  const refusing = new Set<string>();
  for (const run of runs) {
    if (run.thrown) yield { run, text: `the tick threw ${run.thrown.stack}` };
    if (run.unreadable > 0) yield { run, text: "the stored state does not fit its own schema" };

    for (const { channel, accepted, manner } of run.requests) {
      const isCluster = run.setup.channels.some(({ name, type }) => name === channel && type === "alertmanager");
      if (!accepted || (manner === "refuses a recipient" && !isCluster)) refusing.add(channel);
      else if (isRemembered(run)) refusing.delete(channel);
    }
    const isWell = ownFaults(run).length === 0 && refusing.size === 0 && !run.killed;
    const mayLinger = !wasWell && allows(run, "its own trouble is told late");
    wasWell = isWell;
    if (isWell && !mayLinger && `${run.pings}` !== "success")
      yield { run, text: `nothing is wrong with heartbeat itself, and the dead-man got [${run.pings}]` };
  }
}
