/** `on_fail` keeps to its limit, runs only on a failure that nothing holds, and does run then. */
import { allows } from "../excuses.ts";
import { arrivals } from "../history.ts";
import { idOf, inWindow, isBlind, type ServiceSetup } from "../setup.ts";
import type { Moment, Standing } from "../truth.ts";
import { TICKS_ALLOWED } from "./channels.ts";

/** When it must not run. A new kind of hold is a line here. */
const BARS: Record<string, (run: Moment, standing: Standing) => boolean> = {
  "in a mute": (run, { service }) => run.surelyMuted.includes(service.id),
  "in maintenance": (run, { service }) =>
    (service.maintenance && inWindow(run.at)) || run.surelyServiced.includes(service.id),
  "after an acknowledgement": (_run, { isAcked }) => isAcked,
  "behind a failed dependency": (run, { service }) => run.truth[service.dependsOn]?.sure === "failed",
  "though no count could be saved": (run) => run.disk !== "sound",
  "though the check could not look": (run, { service }) => isBlind(service, run.number),
  "with no incident": (_run, { mayBeOpen }) => !mayBeOpen,
};

export function* onFailKeepsItsRules(runs: Moment[]) {
  for (const service of runs[0].setup.services.filter(({ onFail }) => onFail)) {
    yield* keepsWithin(runs, service);
    yield* givesTime(runs, service);
    yield* doesRun(runs, service);
  }
}

const startsIn = ({ attempts }: Moment, id: string) => attempts.filter((name) => idOf(name) === id).length;

/** Whether a person may have asked for this run's attempt. That lifts every bar but the limit, its count and the incident. */
function isAskedFor(runs: Moment[], run: Moment, id: string) {
  const before = runs.slice(0, run.number).findLastIndex((one) => startsIn(one, id) > 0);
  const since = runs.slice(before + 1, run.number + 1).flatMap(({ events }) => events);
  return (
    allows(run, "a fix was asked for") &&
    run.disk === "sound" &&
    since.some((event) => event.type === "fix" && event.id === id)
  );
}

function* keepsWithin(runs: Moment[], { id, onFail }: ServiceSetup) {
  let ages: number[] = [];
  for (const run of runs) {
    const starts = startsIn(run, id);
    ages = ages.map((age) => age + run.elapsed).filter((age) => age < onFail.span);
    if (starts === 0) continue;
    const fault = (what: string) => ({ run, text: `on_fail of ${id} was started ${what}` });
    if (starts > 1) yield fault("twice in one run");
    if (ages.push(0) > onFail.count) yield fault(`${ages.length} times, and its limit is ${onFail.count}`);
    const bars = isAskedFor(runs, run, id) ? { "with no incident": BARS["with no incident"] } : BARS;
    for (const [what, applies] of Object.entries(bars)) if (applies(run, run.truth[id])) yield fault(what);
  }
}

function* givesTime(runs: Moment[], { id, kind, onFail }: ServiceSetup) {
  let [failures, age] = [Infinity, Infinity];
  for (const run of runs) {
    const { service } = run.truth[id];
    age += run.elapsed;
    if (!isBlind(service, run.number))
      failures += run.results.filter((one) => one.id === id && one.status !== "ok").length;
    if (startsIn(run, id) === 0) continue;
    if (isAskedFor(runs, run, id)) [failures, age] = [Infinity, Infinity];
    if (kind !== "job" && failures < service.failAfter)
      yield { run, text: `on_fail of ${id} was started again after only ${failures} failures` };
    if (age < (onFail.wait ?? 0)) yield { run, text: `on_fail of ${id} was started again within on_fail_wait` };
    [failures, age] = [0, 0];
  }
}

function* doesRun(runs: Moment[], { id, onFail }: ServiceSetup) {
  /** A run that was killed may have counted an attempt that it never started. */
  let [mostCounted, waited] = [0, 0];
  for (const run of runs) {
    const standing = run.truth[id];
    const hasStarted = startsIn(run, id) > 0;
    const mayBeHeld =
      standing.mayBeAcked ||
      run.muted.includes(id) ||
      Object.values(BARS).some((applies) => applies(run, standing)) ||
      ["mayBeOpen", "isInDoubt"].some((doubt) => run.truth[standing.service.dependsOn]?.[doubt]);
    const hasFailed = standing.sure === "failed" && run.results.some((result) => result.id === id);
    if (hasStarted || (run.killed && allows(run, "an attempt was counted and never began"))) mostCounted++;
    const isOwed = hasFailed && !mayBeHeld && !run.killed && mostCounted < onFail.count;
    waited = isOwed && !hasStarted ? waited + 1 : 0;
    // `fail_after` counts again after an attempt, and its `on_fail_wait` starts when it has ended.
    const patience = standing.service.failAfter - 1 + (onFail.wait ? onFail.wait / run.setup.tick + 1 : 0);
    if (waited > TICKS_ALLOWED + patience) yield { run, text: `${id} keeps failing, and its on_fail is not started` };
    for (const { notice } of arrivals(run))
      if (idOf(notice.name) === id && notice.text.includes("Giving up") && mostCounted < onFail.count)
        yield { run, text: `it gave up after ${mostCounted} attempts: "${notice.text}"` };
  }
}
