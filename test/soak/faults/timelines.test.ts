// Faults that seeds have found, written out so that they outlast a change to the scenarios.
import { expect, test } from "vitest";
import { DAY } from "../../../src/time/duration.ts";
import { edited, withChannel, withService } from "./edits.ts";
import { judge } from "./judge.ts";
import { answers, becomes, check, idle, story, webhook } from "./story.ts";

const fails = becomes("web", "failed");
const { setup } = story({
  services: [check("web", { hidesId: true }), check("nas")],
  channels: [webhook("chat"), webhook("phone")],
});
const remove = edited("remove web", withService(setup, "web", { removed: true }));
const renamePhone = edited("rename phone", withChannel(setup, "phone", { isRenamed: true }));
const wrongClock = (days: number) => [{ type: "wrong clock", by: days * DAY }];

test.each(
  Object.entries({
    "the dead-man is pinged after a run in the past": story({}, ...idle(3), wrongClock(-4000), ...idle(2)),
    "with no tick, a leap of the clock makes no outage longer": story(
      { statesTick: false },
      ...idle(2),
      [fails, ...wrongClock(730)],
      [becomes("web", "ok")],
    ),
    "a renamed channel that still refuses is no new fault": story(setup, [fails, answers("phone", "503")], ...idle(4), [
      renamePhone,
    ]),
    "a channel keeps its back-off when another is renamed": story(setup, [fails, answers("chat", "404")], ...idle(4), [
      renamePhone,
    ]),
    "an absent check that comes back under a new name keeps its mute": story(
      setup,
      [],
      [{ type: "mute", id: "web", length: DAY }, fails],
      [remove],
      [edited("restore web", withService(setup, "web", { name: "web-2" }))],
    ),
    "a check that is back is not said to be unwatched while it is probed": story(
      setup,
      [fails, becomes("nas", "hangs")],
      ...idle(3),
      [remove, answers("chat", "503")],
      [edited("restore web", setup), answers("chat", "accepts")],
    ),
  }),
)("%s", async (_name, scenario) => {
  const { breaches, report } = await judge(scenario);
  expect(breaches, report()).toEqual([]);
});
