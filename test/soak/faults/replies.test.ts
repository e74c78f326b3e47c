// The seeded scenarios, with buttons on the alerts.
import { expect, test } from "vitest";
import { DAY, HOUR } from "../../../src/time/duration.ts";
import { IS_LONG } from "../../support/seeded.ts";
import { isRename } from "./edits.ts";
import { arrivals, isAboutStatus } from "./history.ts";
import { judge } from "./judge.ts";
import { phone } from "./phone.ts";
import { scenario } from "./scenario.ts";

/** A scenario with a rename is played twice, and a phone keeps what it has seen. */
const seeds = Array.from({ length: IS_LONG ? 2000 : 16 }, (_, index) => index + 1).filter(
  (seed) => !scenario(seed).steps.flat().some(isRename),
);
const repliesIn = ({ disk }) => disk.log.flatMap(({ events }) => events).filter(({ kind }) => kind === "reply");

test("with polls that bring only junk and forgeries, nothing acts and the nine rules hold", {
  timeout: 600_000,
}, async () => {
  let polls = 0;
  for (const seed of seeds) {
    const { fault, seen } = phone(seed, { presses: false });
    const { breaches } = await judge(scenario(seed), { fault });
    expect([...breaches, ...repliesIn(seen.host)], `seed ${seed}`).toEqual([]);
    polls += seen.polls;
  }
  expect(polls).toBeGreaterThan(seeds.length);
});

test("through every fault a button acts at most once", { timeout: 600_000 }, async () => {
  let acted = 0;
  for (const seed of seeds) {
    const { fault, pressed, seen } = phone(seed, { presses: true });
    const { runs } = await judge(scenario(seed), { fault });
    expect(
      runs.filter(({ thrown }) => thrown),
      `seed ${seed}`,
    ).toEqual([]);
    const events = repliesIn(seen.host);
    for (const label of ["ack", "mute 7m", "recheck", "fix"]) {
      const presses = [...pressed.values()].filter((button) => button.label === label).length;
      const own = events.filter(({ message }) => message.startsWith(`"${label}"`));
      for (const service of new Set(own.map((event) => event.service))) {
        const times = own.filter((event) => event.service === service).length;
        expect(times, `seed ${seed}: ${label} on ${service}`).toBeLessThanOrEqual(presses);
      }
    }
    expect(events.filter(({ message }) => message.includes("9h"))).toEqual([]);
    acted += events.length;
  }
  expect(acted).toBeGreaterThan(seeds.length);
});

test.each(["ack", "mute 7m", "recheck", "fix"])(
  "%s acts exactly once, at whichever call the run is killed",
  async (only) => {
    const web = { id: "web", name: "web", kind: "check", failAfter: 1, recoverAfter: 1, every: HOUR };
    const setup = {
      ...scenario(1).setup,
      quietHours: false,
      services: [{ ...web, onFail: { count: 9, span: DAY, wait: HOUR } }],
      channels: [{ name: "chat", type: "webhook", minStatus: "degraded" }],
    };
    let [call, isKilled] = [0, true];
    for (; isKilled; call++) {
      const { fault, seen } = phone(call, { only });
      const steps = [[{ type: "service", id: "web", becomes: "failed" }], [{ type: "kill", call }], [], []];
      const { runs } = await judge({ setup, steps }, { fault });
      const count = (kind) =>
        seen.host.disk.log.flatMap(({ events }) => events).filter((one) => one.kind === kind).length;
      const told = runs.flatMap(arrivals).filter(({ notice }) => !isAboutStatus(notice));
      expect(
        { replies: count("reply"), acks: count("ack"), mutes: count("mute"), fixes: count("attempt") - 1 },
        `call ${call}`,
      ).toEqual({ replies: 1, acks: +(only === "ack"), mutes: +(only === "mute 7m"), fixes: +(only === "fix") });
      expect(new Set(told.map(({ notice }) => notice.id)).size, `confirmations, call ${call}`).toBe(1);
      isKilled = runs[1].killed;
    }
    expect(call).toBeGreaterThan(10);
  },
);
