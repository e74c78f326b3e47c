/**
 * Mutes and counts outlive a config edit, a rename and a wrong clock. Nothing here or in limits.ts takes one of those
 * as an excuse, and a rename must change nothing but the name.
 */
import { arrivals, isAlert, type Run } from "../history.ts";
import { idOf } from "../setup.ts";
import type { Moment } from "../truth.ts";

export function* whatHappenedStays(runs: Moment[], { unrenamed }: { unrenamed?: Run[] }) {
  for (const run of runs) {
    for (const { notice, channel } of arrivals(run))
      if (isAlert(notice) && channel.type !== "alertmanager" && run.surelyMuted.includes(idOf(notice.name)))
        yield { run, text: `${channel.name} was told in a mute: "${notice.text}"` };
  }
  const run = unrenamed && runs.find((run) => deeds(run) !== deeds(unrenamed[run.number]));
  if (run)
    yield { run, text: `a rename changed what was done: [${deeds(run)}], not [${deeds(unrenamed[run.number])}]` };
}

/** Alertmanager knows an alert by its labels, so it is rightly told of a new name. */
function deeds({ requests, attempts, setup }: Run) {
  const sent = requests
    .filter(({ channel }) => setup.channels.find(({ name }) => name === channel).type !== "alertmanager")
    .flatMap(({ channel, notices }) => notices.map(({ kind, name }) => `${kind} ${idOf(name)} to ${channel}`));
  return [...sent, ...attempts.map((name) => `on_fail of ${idOf(name)}`)].sort().join(", ");
}
