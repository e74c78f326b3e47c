/** The scenarios of the fault simulation, with reminders and a briefing beside whatever else they watch. */
import { expect, test } from "vitest";
import { play } from "./judge.ts";
import { scenario } from "./scenario.ts";

const TIMES = {
  early: 'at = "2031-04-07 09:02"',
  quiet: 'at = "2031-04-07 09:11"',
  briefing: 'schedule = "6 9 * * *"\ngrace = "5m"',
};
const wordsOf = (name) => `value-${9000 + Object.keys(TIMES).indexOf(name)}.`;
const timedWork = [
  ...Object.entries(TIMES).map(
    ([name, time]) =>
      `[[checks]]\nname = "${name}"\ntype = "agent"\nchecklist = false\n${time}\nprompt = "${wordsOf(name)}"`,
  ),
  '[[channels]]\nname = "owner"\ntype = "webhook"\nurl = "http://owner.invalid/"\nquiet_hours = []',
].join("\n");

const SEEDS = Number(process.env.TIMED_SEEDS ?? 12);

test.each(Array.from({ length: SEEDS }, (_, index) => index + 1))(
  "seed %i loses nothing that is timed",
  async (seed) => {
    const { setup, steps } = scenario(seed);
    // An emptied state forgets what was owed, and what was spent.
    const kept = steps.map((events) => events.filter(({ type }) => type !== "emptied state"));
    const runs = await play({
      setup: { ...setup, timedWork },
      steps: [
        [],
        ...kept.map((events) =>
          events.map((one) => (one.setup ? { ...one, setup: { ...one.setup, timedWork } } : one)),
        ),
        // News waits until the state can be saved.
        [{ type: "disk", becomes: "sound" }],
        ...Array(8).fill([]),
      ],
    });
    const told = runs.flatMap(({ requests }) =>
      requests.filter(({ channel, arrived }) => channel === "owner" && arrived).flatMap(({ notices }) => notices),
    );
    for (const name of Object.keys(TIMES)) {
      const own = told.filter((notice) => notice.name === name);
      expect(own.map(({ text }) => text).join(), name).toContain(wordsOf(name));
      if (name !== "briefing")
        expect(own.findLast(({ kind }) => kind !== "news")?.kind ?? "recovered").toMatch(/recovered|missed/);
    }
    expect(runs.filter(({ thrown }) => thrown)).toEqual([]);
  },
);
