/** A failure that passes `fail_after` reaches every working channel that it is routed to within two ticks. */
import { allows, type Excuse } from "../excuses.ts";
import {
  arrivals,
  isAboutStatus,
  isAlert,
  isQuiet,
  isRemembered,
  mayBeServiced,
  stepAheadOf,
  stepBackOf,
  trueTime,
  wasCutShort,
} from "../history.ts";
import { type ChannelSetup, cooldownOf, idOf, isOffDuty, isReadByPeople, isRouted } from "../setup.ts";
import { ABANDONMENTS, type Moment, type Standing } from "../truth.ts";
import { backOffFollower, TICKS_ALLOWED, works } from "./channels.ts";
import { timedWorkArrives } from "./timed.ts";

export function* noSilence(runs: Moment[]) {
  const [{ setup, truth }] = runs;
  yield* timedWorkArrives(runs);
  for (const { name } of setup.channels) for (const id of Object.keys(truth)) yield* failuresAreTold(runs, id, name);
  for (const { id, kind } of setup.services) {
    if (kind !== "job") yield* checksAreProbed(runs, id);
    if (setup.rota) yield* rotaGoesOn(runs, id);
    if (kind === "trigger") yield* newsIsTold(runs, id);
  }
}

/** What the user can ask for. A new kind of hold is a line here. */
const HOLDS: Partial<Record<Excuse, (run: Moment, standing: Standing, channel: ChannelSetup) => boolean>> = {
  mute: (run, { service }) => run.muted.includes(service.id),
  maintenance: (run, { service }) => mayBeServiced(run, service),
  escalation: (_run, { mayBeAcked, age, failedAge }, { after, minStatus }) =>
    after !== undefined && (mayBeAcked || (minStatus === "failed" ? failedAge : age) < after),
  // For how long, `rotaGoesOn` judges.
  rota: (run, _standing, channel) => isOffDuty(run.setup, channel, trueTime(run)),
  // Nothing shows whether a turn that began since the clock was last right has begun.
  "a rota under a wrong clock": (run, _standing, channel) =>
    run.clockError !== 0 &&
    (isOffDuty(run.setup, channel, run.lastRight) ||
      (Boolean(run.setup.rota?.channels.includes(channel.name)) &&
        trueTime(run) - run.lastRight > run.setup.rota.every)),
  "quiet hours": (run, { service }, channel) => isQuiet(run, service, channel),
  dependency(run, { service }, channel) {
    const dependency = run.truth[service.dependsOn];
    if (!dependency || dependency.service.removed) return false;
    const isServiced = mayBeServiced(run, dependency.service);
    if (!isServiced && service.urgent && run.surelyMuted.includes(service.dependsOn)) return false;
    return isServiced || ((dependency.mayBeOpen || dependency.isInDoubt) && isRouted(dependency.service, channel));
  },
};

const isOnHold = (run: Moment, standing: Standing, channel: ChannelSetup, except?: Excuse) =>
  Object.entries(HOLDS).some(
    ([hold, applies]) => hold !== except && applies(run, standing, channel) && allows(run, hold as Excuse),
  );

function* failuresAreTold(runs: Moment[], id: string, name: string) {
  /** The status in the channel's last word, and when it last got an alert of a failure, and a `missed`. */
  let [believed, heardFailedAt, missedAt] = ["ok", -Infinity, -Infinity];
  let debt: { since: number; waited: number; isRemembered?: boolean };
  /** Whether the channel has refused a notice of the present trouble. */
  let wasTried = false;
  const mayBackOff = backOffFollower(name);

  for (const run of runs) {
    const standing = run.truth[id];
    const { service, sure, cameAndWent } = standing;
    const channel = run.setup.channels.find((one) => one.name === name);
    const forPeople = isReadByPeople(channel);
    const isFor = !service.removed && isRouted(service, channel);
    const isHeld = isOnHold(run, standing, channel);
    const isBackingOff = mayBackOff(run) && channel.type !== "alertmanager" && allows(run, "back-off");
    const isDamped = (at: number, excuse: Excuse) =>
      forPeople && trueTime(run) - at < cooldownOf(service) && allows(run, excuse);

    const matters = sure === "failed" || (sure === "degraded" && channel.minStatus === "degraded");
    const isKnown =
      believed === "failed" ||
      (believed === "degraded" && (sure !== "failed" || isDamped(heardFailedAt, "worse again")));
    const hearsOfPast = forPeople || (service.kind === "job" && !isHeld);
    const isUntold = matters ? !isKnown : cameAndWent && hearsOfPast && believed === "ok";
    // Quiet hours delay; they never discard.
    if (isFor && isUntold && !isOnHold(run, standing, channel, "quiet hours")) {
      debt ??= { since: run.number, waited: 0 };
      // What is over is told as `missed`. A pager has none, and would need a trigger and then a resolve.
      const isOwedLate =
        channel.type === "pagerduty" &&
        !((!works(run, channel) || isBackingOff) && allows(run, "a pager was down while it lasted"));
      debt.isRemembered ||=
        (isRemembered(run) || !allows(run, "what is over was never saved")) &&
        (forPeople || isOwedLate) &&
        (believed === "ok" || !allows(run, "it got worse and is over"));
    }
    if (!isFor || ((!matters || isKnown) && !debt?.isRemembered)) debt = undefined;

    wasTried &&= standing.mayBeOpen;
    // A job can fail and recover between any two runs, so one `missed` of it follows another after the cooldown.
    const isPaced = !matters && service.kind === "job" && isDamped(missedAt, "a job fails again");
    const mayWait = isPaced || (isBackingOff && (!service.urgent || wasTried || !matters));
    const requests = run.requests.filter((request) => request.channel === name);
    for (const { notices, arrived } of requests) {
      for (const notice of notices.filter((notice) => idOf(notice.name) === id && isAboutStatus(notice))) {
        wasTried = !arrived;
        if (!arrived) continue;
        if (notice.kind === "missed") missedAt = trueTime(run);
        else believed = isAlert(notice) ? notice.status : "ok";
        if (notice.kind !== "recovered") debt = undefined;
        if (isAlert(notice) && notice.status === "failed") heardFailedAt = trueTime(run);
      }
    }

    const isDown = !works(run, channel) && allows(run, "the channel is down");
    const isNoTick = wasCutShort(run) && allows(run, "the run was cut short");
    if (debt && !isDown && !isNoTick && !isHeld && !mayWait && debt.waited++ === TICKS_ALLOWED)
      yield { run, text: `${name} has not heard that ${id} failed in run ${debt.since}` };
  }
}

/** A failure that nobody takes reaches the channel that is off duty: after a step, or at once if the other refuses. */
function* rotaGoesOn(runs: Moment[], id: string) {
  const heard = new Set<string>();
  const followers = runs[0].setup.rota.channels.map(backOffFollower);
  let [unanswered, refused] = [0, 0];
  for (const run of runs) {
    const { setup, manners } = run;
    const standing = run.truth[id];
    for (const { notice, channel } of arrivals(run)) {
      if (idOf(notice.name) === id && isAlert(notice)) heard.add(channel.name);
      if (idOf(notice.name) === id && notice.kind === "recovered") heard.delete(channel.name);
    }
    const members = setup.channels.filter(({ name }) => setup.rota.channels.includes(name));
    const next = members.find((channel) => isOffDuty(setup, channel, trueTime(run)));
    const backingOff = setup.rota.channels.filter((_, index) => followers[index](run));
    const first = members.find((channel) => channel !== next);
    const isOwed =
      standing.sure === "failed" &&
      !standing.mayBeAcked &&
      !heard.has(next.name) &&
      isRouted(standing.service, next) &&
      !(wasCutShort(run) && allows(run, "the run was cut short")) &&
      !(run.clockError !== 0 && allows(run, "a rota under a wrong clock")) &&
      works(run, next) &&
      !(backingOff.includes(next.name) && allows(run, "back-off")) &&
      !members.some((channel) => isOnHold(run, standing, channel, "rota"));
    unanswered = isOwed ? unanswered + 1 : 0;
    refused = isOwed && manners[first.name] === "503" && !heard.has(first.name) ? refused + 1 : 0;
    if (unanswered > setup.rota.escalateAfter / setup.tick + TICKS_ALLOWED || refused > TICKS_ALLOWED)
      yield { run, text: `the rota has not gone on to ${next.name} about ${id}` };
  }
}

/** A failure that nobody looks for is silence too, and so is a check that hangs until each run is killed. */
function* checksAreProbed(runs: Moment[], id: string) {
  let [unprobed, hung, isTold, mayBackOff] = [0, 0, false, false];
  for (const run of runs) {
    const standing = run.truth[id];
    const { service } = standing;
    const result = run.results.find((result) => result.id === id);
    if (allows(run, "a step back delays a probe")) unprobed -= stepBackOf(run) / run.setup.tick;
    if (result || service.removed) unprobed = 0;
    else if (!wasCutShort(run) && unprobed++ === service.every / run.setup.tick + TICKS_ALLOWED)
      yield { run, text: `${id} is no longer probed` };

    const [channel] = run.setup.channels;
    for (const { notice, channel: to } of arrivals(run))
      if (to === channel && idOf(notice.name) === id && isAboutStatus(notice) && notice.kind !== "missed")
        isTold = isAlert(notice);
    const answer = run.requests.findLast((request) => request.channel === channel.name);
    if (answer) mayBackOff = answer.manner === "404";
    // Hangs are counted in the state, so a run that saves nothing brings the check no nearer to having failed.
    const isOwed =
      (run.saved || !allows(run, "a count had nowhere to go")) &&
      isRouted(service, channel) &&
      works(run, channel) &&
      !mayBackOff;
    const isExcused = wasCutShort(run) || standing.isAfterGap || isOnHold(run, standing, channel);
    hung = result?.status === "hangs" && isOwed && !isExcused ? hung + 1 : 0;
    if (hung > ABANDONMENTS + 1 + TICKS_ALLOWED && !isTold)
      yield { run, text: `${id} has hung in ${hung} runs, and ${channel.name} has not heard` };
  }
}

/** Each value that a trigger saw is told, by the agent or without it. One channel is enough, and the first takes all news. */
function* newsIsTold(runs: Moment[], id: string) {
  const isBackingOff = backOffFollower(runs[0].setup.channels[0].name);
  const owed = new Map<string, { age: number; waited: number }>();
  const told = new Set<string>();
  for (const run of runs) {
    const standing = run.truth[id];
    const { service } = standing;
    const [channel] = run.setup.channels;
    if (!isRouted(service, channel)) return;
    for (const debt of owed.values()) debt.age += run.elapsed - stepAheadOf(run);
    const { value } = run.results.find((result) => result.id === id) ?? {};
    const isLost =
      (wasCutShort(run) && allows(run, "a result dies with its run")) ||
      (run.disk === "all full" && allows(run, "a value can be kept nowhere"));
    if (value && !isLost && !owed.has(value)) owed.set(value, { age: 0, waited: 0 });
    for (const { notice } of arrivals(run))
      if (notice.kind === "news") for (const one of notice.text.match(/value-\d+\./g) ?? []) told.add(one);
    const mayWait = [
      isBackingOff(run) && allows(run, "back-off"),
      isOnHold(run, standing, channel),
      !works(run, channel) && allows(run, "the channel is down"),
      wasCutShort(run) && allows(run, "the run was cut short"),
      run.clockError !== 0 && allows(run, "a hold under a wrong clock"),
    ].some(Boolean);
    const cooldown = allows(run, "a trigger's cooldown") ? (service.cooldown ?? 0) : 0;
    for (const [one, debt] of owed)
      if (!told.has(one) && !mayWait && debt.age >= cooldown && debt.waited++ === TICKS_ALLOWED)
        yield { run, text: `nobody has heard of ${one}` };
  }
}
