/** Plays a scenario, and holds what came of it against the nine rules. */
import type { OldFault } from "./boundary.ts";
import { isRename, withoutRenames } from "./edits.ts";
import type { Event, Scenario } from "./events.ts";
import { allows, type Excuse } from "./excuses.ts";
import { type Run, unrecognised } from "./history.ts";
import { Host } from "./host.ts";
import { runOnce } from "./process.ts";
import { badPartsStayApart } from "./rules/bad-parts.ts";
import { jobsAreUndisturbed } from "./rules/jobs-undisturbed.ts";
import { limitsHold } from "./rules/limits.ts";
import { noFalseCalm } from "./rules/no-false-calm.ts";
import { noSilence } from "./rules/no-silence.ts";
import { noStorm } from "./rules/no-storm.ts";
import { nothingFalse } from "./rules/nothing-false.ts";
import { nothingPrivateLeaves } from "./rules/privacy.ts";
import { whatHappenedStays } from "./rules/stays.ts";
import { timeline } from "./timeline.ts";
import { withTruth } from "./truth.ts";

/** A rule is given the runs, and yields `{ run, text }` for each breach. */
const RULES = {
  "No silence": noSilence,
  "No false calm": noFalseCalm,
  "Nothing false": nothingFalse,
  "No storm": noStorm,
  "One bad part harms only itself": badPartsStayApart,
  "Wrapping a job never changes it": jobsAreUndisturbed,
  "Limits hold": limitsHold,
  "What happened stays": whatHappenedStays,
  "Nothing private leaves": nothingPrivateLeaves,
};

export async function judge(scenario: Scenario, { fault, without }: { fault?: OldFault; without?: Excuse } = {}) {
  const played = await play(scenario, fault, without);
  for (const run of played) run.withdrawn = without;
  const runs = withTruth(played);
  // A kill is aimed by counting calls, and a rename makes some of its own.
  const events = scenario.steps.flat();
  // Another edit beside a rename ends a back-off that the rename alone would keep.
  const isMixed = (step: Event[]) => step.some(isRename) && step.filter(({ type }) => type === "edit").length > 1;
  const hasTwin = events.some(isRename) && !scenario.steps.some(isMixed) && !events.some(({ type }) => type === "kill");
  const firstSaved = played.find(({ saved }) => saved)?.number ?? Infinity;
  const isUnknown = played.some(
    (run) =>
      (run.number <= firstSaved && run.events.some(isRename) && allows(run, "nothing can be saved")) ||
      unrecognised(played, run).length > 0,
  );
  const unrenamed = hasTwin && !isUnknown ? await play(withoutRenames(scenario), fault) : undefined;
  const breaches = Object.entries(RULES).flatMap(([rule, find]) =>
    [...find(runs, { unrenamed })].map(({ run, text }) => ({ rule, run: run.number, text })),
  );
  return { runs, breaches, report: () => timeline(runs, breaches) };
}

export async function play({ setup, steps }: Scenario, fault?: OldFault, without?: Excuse): Promise<Run[]> {
  const host = new Host(setup, fault);
  host.withdrawn = without;
  const runs: Run[] = [];
  for (const events of steps) {
    const run = host.prepare(runs.length, events);
    const before = Object.values(host.disk.states);
    await runOnce(host, run);
    run.saved = Object.values(host.disk.states).some((state) => !before.includes(state));
    host.hasRun ||= run.saved;
    runs.push(run);
  }
  runs.at(-1).reportedTrouble = host.reportedTrouble();
  return runs;
}
