/**
 * History, mutes and counts outlive a config edit, a rename, a torn state file and a wrong clock. Nothing here or in
 * limits.ts takes one of those as an excuse, and a rename must change nothing but the name.
 */
import { MINUTE } from "../../../../src/time/duration.ts";
import { allows } from "../excuses.ts";
import { arrivals, isAlert, isRemembered, mayBeServiced, PRECISION, type Run, stepBackOf } from "../history.ts";
import { idOf } from "../setup.ts";
import type { Moment } from "../truth.ts";

export function* whatHappenedStays(runs: Moment[], { unrenamed }: { unrenamed?: Run[] }) {
  for (const run of runs) {
    for (const { notice, channel } of arrivals(run))
      if (
        isAlert(notice) &&
        !(channel.type === "alertmanager" && allows(run, "Alertmanager forgets")) &&
        run.surelyMuted.includes(idOf(notice.name))
      )
        yield { run, text: `${channel.name} was told in a mute: "${notice.text}"` };
  }
  yield* downtimeIsLogged(runs);
  const run = unrenamed && runs.find((run) => deeds(run) !== deeds(unrenamed[run.number]));
  if (run)
    yield { run, text: `a rename changed what was done: [${deeds(run)}], not [${deeds(unrenamed[run.number])}]` };
}

/** The log has at least the time between runs that both saw the trouble, and at most all that it can have lasted. */
function* downtimeIsLogged(runs: Moment[]) {
  const run = runs.at(-1);
  const lastSaved = runs.findLastIndex(isRemembered);
  // Time that the clock shows twice is counted once.
  const shownTwice = allows(run, "time shown twice") ? runs.reduce((sum, one) => sum + stepBackOf(one), 0) : 0;
  for (const { id } of run.setup.services) {
    const isDown = (one: Moment) => {
      const { service, sure } = one.truth[id];
      const dependency = one.truth[service.dependsOn]?.service;
      return (
        sure &&
        isRemembered(one) &&
        !(dependency && mayBeServiced(one, dependency) && allows(run, "its dependency is in maintenance"))
      );
    };
    const seen = runs.slice(1, lastSaved + 1).filter((one) => isDown(one) && isDown(runs[one.number - 1]));
    const least = seen.reduce(
      (sum, one) => sum + (one.clockError === 0 || !allows(run, "time under a wrong clock") ? one.setup.tick : 0),
      -shownTwice,
    );
    const [logged, most] = [run.reportedTrouble[id] ?? 0, run.truth[id].downtime];
    const fault = (what: string) => ({ run, text: `the log has ${logged / MINUTE} min of trouble for ${id}, ${what}` });
    if (logged < least - PRECISION) yield fault(`of at least ${least / MINUTE}`);
    if (logged > most + PRECISION) yield fault(`of at most ${most / MINUTE}`);
  }
}

/** Alertmanager knows an alert by its labels, so it is rightly told of a new name. */
function deeds({ requests, attempts, setup }: Run) {
  const sent = requests
    .filter(({ channel }) => setup.channels.find(({ name }) => name === channel).type !== "alertmanager")
    .flatMap(({ channel, notices }) => notices.map(({ kind, name }) => `${kind} ${idOf(name)} to ${channel}`));
  return [...sent, ...attempts.map((name) => `on_fail of ${idOf(name)}`)].sort().join(", ");
}
