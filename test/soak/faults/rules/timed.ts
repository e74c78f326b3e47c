/** What is due at a time arrives, once: as the agent's reply, or as the plain prompt with the reason. */
import { DAY } from "../../../../src/time/duration.ts";
import { allows } from "../excuses.ts";
import { arrivals, isRemembered, trueTime, wasCutShort } from "../history.ts";
import { type ErrandSetup, inWindow, START, wordsOf } from "../setup.ts";
import type { Moment } from "../truth.ts";
import { backOffFollower, TICKS_ALLOWED, works } from "./channels.ts";

const arrivalsOf = (run: Moment, errand: ErrandSetup) =>
  arrivals(run).filter(({ notice }) => notice.kind === "news" && notice.text.includes(wordsOf(errand)));

const errandsOf = (runs: Moment[]) => runs[0].setup.timed?.errands ?? [];

/** One channel is enough, and the first takes all news. */
export function* timedWorkArrives(runs: Moment[]) {
  for (const errand of errandsOf(runs)) {
    const { name, due, repeats, grace } = errand;
    // A schedule begins when a run has noted it.
    const notedIn = runs.find((run) => isRemembered(run) && trueTime(run) < due)?.number ?? Infinity;
    const isBackingOff = backOffFollower("chat");
    let [waited, triedUntil, wasTried] = [0, -Infinity, false];
    for (const run of runs) {
      if (arrivalsOf(run, errand).length > 0) break;
      const [channel] = run.setup.channels;
      const now = allows(run, "a hold under a wrong clock") ? run.lastRight : trueTime(run);
      // A run that was killed may have counted a try that it never made.
      const hasFailed = run.actions.some((call) => call.service === name && call.fails);
      const mayBeFirstTry = hasFailed ? !wasTried : run.killed && run.at >= due && triedUntil === -Infinity;
      if (mayBeFirstTry) triedUntil = run.number + grace / run.setup.tick;
      wasTried ||= hasFailed;
      const mayWait = [
        isBackingOff(run) && allows(run, "back-off"),
        repeats && run.number < notedIn && allows(run, "a schedule that no run has noted"),
        run.muted.includes(name) && allows(run, "mute"),
        run.setup.quietHours && (inWindow(run.at) || inWindow(now)) && allows(run, "quiet hours"),
        !works(run, channel) && allows(run, "the channel is down"),
        wasCutShort(run) && allows(run, "the run was cut short"),
        run.number < triedUntil && allows(run, "a call is tried again"),
      ].some(Boolean);
      if (now >= due && !mayWait && waited++ === TICKS_ALLOWED) yield { run, text: `the ${name} has not arrived` };
    }
  }
}

export function* timedWorkIsTrue(runs: Moment[]) {
  for (const errand of errandsOf(runs)) {
    const { name, due, repeats } = errand;
    /** The times that were due by some run's clock. Nothing tells a clock that is ahead from a gap. */
    const times = new Set<number>();
    const told = new Map<string, number>();
    let [passed, wasAnswered] = [START, false];
    for (const run of runs) {
      passed += run.elapsed;
      for (const at of [passed, run.at]) if (at >= due) times.add(repeats ? Math.floor((at - due) / DAY) : 0);
      wasAnswered ||= run.actions.some((call) => call.service === name && !call.fails);
      for (const { notice, channel, isInDoubt } of arrivalsOf(run, errand)) {
        const fault = (what: string) => ({ run, text: `${channel.name} got the ${name} ${what}: "${notice.text}"` });
        const count = told.get(channel.name) ?? 0;
        if (count >= times.size) yield fault(count > 0 ? "again" : "early");
        if (run.surelyMuted.includes(name)) yield fault("in a mute");
        const isReply = wasAnswered && notice.text.includes(`Look at ${wordsOf(errand)}`);
        if (!isReply && !/not read by the agent: \S/.test(notice.text)) yield fault("with no reply and no reason");
        const mayRepeat =
          (isInDoubt && allows(run, "delivery is in doubt")) ||
          (run.disk === "all full" && allows(run, "nothing can be saved"));
        if (!mayRepeat) told.set(channel.name, count + 1);
      }
    }
  }
}
