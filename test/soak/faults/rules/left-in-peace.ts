/** What the user asked not to hear of is not sent: trouble in maintenance, acknowledged, or too young to escalate. */
import { allows } from "../excuses.ts";
import { arrivals, isAlert, PRECISION, runsToldOf } from "../history.ts";
import { idOf, isOffDuty, isRouted } from "../setup.ts";
import type { Moment } from "../truth.ts";

export function* leftInPeace(runs: Moment[]) {
  const alerted = new Set<string>();
  for (const run of runs) {
    for (const { notice, channel } of arrivals(run)) {
      const standing = run.truth[idOf(notice.name)];
      if (!standing || standing.service.kind === "self" || !isAlert(notice)) continue;
      const { service, isAcked } = standing;
      const toldOf = runsToldOf(runs, run, notice, service, channel);
      const mostAge = Math.max(...toldOf.map(({ truth }) => truth[service.id].mostAge));
      const fault = (when: string) => ({ run, text: `${channel.name} was told ${when}: "${notice.text}"` });
      const isMirror = channel.type === "alertmanager" && allows(run, "Alertmanager forgets");
      const isFirst = !alerted.has(`${channel.name} ${service.id}`);
      alerted.add(`${channel.name} ${service.id}`);

      if (!isMirror && run.surelyServiced.includes(service.id)) yield fault("in maintenance");
      const { rota, channels } = run.setup;
      const isOnRota = rota?.channels.includes(channel.name);
      const isHandover = isOnRota && !isOffDuty(run.setup, channel, run.at) && allows(run, "a handover");
      if (isAcked && ((notice.kind === "reminder" && !isMirror && !isHandover) || (channel.after && isFirst)))
        yield fault("after an acknowledgement");
      // A run that can store the state nowhere does not know how old the trouble is.
      const hasNoMemory = run.disk === "all full" && allows(run, "nothing can be saved");
      if (mostAge < channel.after - PRECISION && !hasNoMemory) yield fault("too early");
      const onDuty = isOnRota && channels.find(({ name }) => name !== channel.name && rota.channels.includes(name));
      const couldAnswer = ({ manners, setup, at, clockError }: Moment) =>
        (manners[onDuty.name] ?? "accepts") === "accepts" &&
        !setup.channels.some(({ lostAddress }) => lostAddress) &&
        isOffDuty(setup, channel, at) &&
        clockError === 0;
      const isNeedless =
        onDuty &&
        isRouted(service, onDuty) &&
        runs.slice(allows(run, "the one on duty could not answer") ? 0 : run.number, run.number + 1).every(couldAnswer);
      if (isNeedless && isFirst && !hasNoMemory && (isAcked || mostAge < rota.escalateAfter - PRECISION))
        yield fault("while off duty");
    }
  }
}
