/** Reminders and a briefing, beside whatever else a scenario watches, and the faults that are aimed at them. */
import { MINUTE } from "../../../src/time/duration.ts";
import type { Event, Scenario } from "./events.ts";
import { type ErrandSetup, type Setup, START } from "./setup.ts";

const AGENTS = [["main"], ["local"], ["main", "local"], ["local", "main"]];

export function withTimedWork({ pick, chance, fraction }, { setup, steps }: Scenario, troubledRuns: number): Scenario {
  const errand = (name: string, repeats: boolean): ErrandSetup => ({
    name,
    repeats,
    due: START + (2 + Math.floor(fraction() * 10)) * setup.tick + pick([0, MINUTE]),
    grace: pick([2, 5]) * setup.tick,
    agents: pick(AGENTS),
    channel: chance(0.5) ? "chat" : undefined,
  });
  const errands = [errand("bank", false), errand("dentist", false), errand("briefing", true)];
  const timed = { errands, localCallsPerDay: pick([1, 2, 9]) };
  const faults = [
    (): Event => ({ type: "agent", name: pick(["main", "local"]), becomes: pick(["answers", "fails", "fails"]) }),
    (): Event => ({ type: "mute", id: pick(errands).name, length: pick([2, 6]) * setup.tick }),
    // The calls of a run come later than most of the other kills.
    (): Event => ({ type: "kill", call: Math.floor(fraction() * 60) }),
  ].filter(() => chance(0.5));
  const change = (one: Setup): Setup => ({ ...one, timed });
  return {
    setup: change(setup),
    steps: steps.map((events, number) => [
      ...events.map((event) => (event.type === "edit" ? { ...event, setup: change(event.setup) } : event)),
      ...faults.filter(() => number < troubledRuns && chance(0.2)).map((make) => make()),
    ]),
  };
}
