// Faults that seeds have found, written out so that they outlast a change to the scenarios.
import { expect, test } from "vitest";
import { DAY, MINUTE } from "../../../src/time/duration.ts";
import { edited, withChannel, withService } from "./edits.ts";
import { arrivals } from "./history.ts";
import { judge } from "./judge.ts";
import { answers, becomes, check, idle, job, story, webhook } from "./story.ts";

const fails = becomes("web", "failed");
const { setup } = story({
  services: [check("web", { hidesId: true }), check("nas")],
  channels: [webhook("chat"), webhook("phone")],
});
const { setup: paging } = story({ channels: [webhook("pager", { type: "pagerduty" })] });
const remove = edited("remove web", withService(setup, "web", { removed: true }));
const renamePhone = edited("rename phone", withChannel(setup, "phone", { isRenamed: true }));
const cooling = story({ services: [check("web"), check("inbox", { kind: "trigger", cooldown: 10 * MINUTE })] }).setup;
const stepBack = { type: "clock step", by: -10 * MINUTE };
const wrongClock = (days: number) => [{ type: "wrong clock", by: days * DAY }];

test.each(
  Object.entries({
    "a recovery that a mute held waits for the probe, also while another check hangs": story(
      { services: [check("web"), check("nas")] },
      [fails, becomes("nas", "hangs")],
      [{ type: "mute", id: "web", length: 3 * MINUTE }, becomes("web", "ok")],
      ...idle(2),
      [fails],
    ),
    "the dead-man is pinged after a run in the past": story({}, ...idle(3), wrongClock(-4000), ...idle(2)),
    "with no tick, a leap of the clock makes no outage longer": story(
      { statesTick: false },
      ...idle(2),
      [fails, ...wrongClock(730)],
      [becomes("web", "ok")],
    ),
    "with no tick and one run, a step back makes no outage longer": story(
      { statesTick: false },
      [fails],
      [becomes("web", "ok"), stepBack],
    ),
    "a clock that is years ahead and then a little behind keeps a mute": story(
      {},
      [],
      [{ type: "mute", id: "web", length: DAY }, fails],
      wrongClock(730),
      [stepBack],
      [],
    ),
    "an alert after a gap that a wrong clock hid is not repeated early": story(
      {},
      ...idle(2),
      [fails, { type: "gap", length: DAY }, ...wrongClock(-4000)],
      ...idle(3),
    ),
    "nor is it where a second wrong clock follows the first": story(
      {},
      ...idle(2),
      [fails, { type: "gap", length: DAY }, ...wrongClock(-4000)],
      wrongClock(730),
      ...idle(3),
    ),
    "a mute that is set while the clock is a little behind lasts for its length": story(
      {},
      [],
      [stepBack],
      [{ type: "mute", id: "web", length: 5 * MINUTE }, fails],
      [{ type: "clock step", by: 10 * MINUTE }],
      ...idle(8),
    ),
    "a refused message about the dead-man comes too late for that run's ping": story(
      {},
      [{ type: "dead-man", becomes: "refuses" }, answers("chat", "503")],
      ...idle(4),
    ),
    "a pager that was down gets the trigger of a job's failure that is over": story(
      { services: [job("backup")], channels: [webhook("pager", { type: "pagerduty" })] },
      [becomes("backup", "flaky"), answers("pager", "503")],
      [becomes("backup", "ok")],
      [answers("pager", "accepts")],
    ),
    "an outage through a step back is in the log once": story(
      {},
      ...idle(3),
      [stepBack],
      [fails],
      [stepBack],
      [becomes("web", "ok")],
      ...idle(25),
    ),
    "a second missed failure of one incident does not cover the first again": story(
      { channels: [webhook("phone", { minStatus: "failed" })] },
      [fails, answers("phone", "503")],
      [becomes("web", "degraded"), answers("phone", "accepts")],
      [],
      [fails, answers("phone", "503")],
      [becomes("web", "ok"), answers("phone", "accepts")],
    ),
    "a step back that cannot be saved stops no probe and repeats no alert": story(
      { services: [check("web"), check("nas", { every: 3 * MINUTE })] },
      [fails, { type: "status page", becomes: "unwritable" }],
      [{ type: "disk", becomes: "all full" }, stepBack],
      ...idle(7),
    ),
    "a failure in a deploy that is killed is looked at again at once": story(
      { services: [check("web", { every: 10 * MINUTE })] },
      ...idle(10),
      [{ type: "deploy", id: "web", ending: "exits" }, fails],
      [{ type: "deploy", ending: "is killed" }],
      ...idle(4),
    ),
    "a job that fails again before its resolve has gone is paged as a new failure": story(
      {
        scheduler: { timeLimit: 10_000, signal: "SIGTERM" },
        services: [check("web"), { ...job("backup"), urgent: true }],
        channels: [webhook("chat"), webhook("pager", { type: "pagerduty" })],
      },
      [becomes("web", "hangs")],
      [becomes("backup", "flaky")],
      ...idle(2),
    ),
    "a probe that runs beside a fix that was asked for does not count toward the next attempt": story(
      { services: [check("web", { failAfter: 2, onFail: { count: 3, span: DAY } })] },
      [fails],
      [],
      [{ type: "fix", id: "web" }],
      ...idle(3),
    ),
    "a value is told that comes while a wrong clock makes a cooldown seem to last": story(
      { callsPerDay: 3, services: [check("inbox", { kind: "trigger", cooldown: 10 * MINUTE })] },
      [becomes("inbox", "changing")],
      [],
      [{ type: "gap", length: 30 * MINUTE }, ...wrongClock(730)],
      [],
      [becomes("inbox", "ok"), { type: "calm" }],
      ...idle(15),
    ),
    "an alert that a mute has held does not wait for a check that hangs in every run": story(
      {},
      [fails, answers("chat", "503")],
      [{ type: "mute", id: "web", length: MINUTE }, answers("chat", "accepts")],
      [becomes("web", "hangs")],
      ...idle(4),
    ),
    "a bad result counts though its run is killed over another check": story(
      { scheduler: { timeLimit: 10_000, signal: "SIGKILL" }, services: [check("web", { failAfter: 3 }), check("nas")] },
      [fails],
      [becomes("nas", "hangs")],
      [becomes("nas", "ok")],
      [becomes("web", "ok")],
      ...idle(3),
    ),
    "a job's failures count in a record that was begun anew": story(
      { services: [{ ...job("backup"), failAfter: 3 }] },
      ...idle(4),
      [becomes("backup", "garbled"), { type: "kill", call: 2 }],
      [becomes("backup", "flaky")],
      [becomes("backup", "ok")],
      ...idle(3),
    ),
    "a job's failure that is found after a handover reaches whoever is then on duty": story(
      {
        services: [job("backup")],
        channels: [webhook("ann"), webhook("ben")],
        rota: { channels: ["ann", "ben"], every: 10 * MINUTE, escalateAfter: 5 * MINUTE },
      },
      [],
      [becomes("backup", "flaky"), { type: "gap", length: 10 * MINUTE }],
      [becomes("backup", "ok")],
      ...idle(3),
    ),
    "a mute outlasts a wrong clock, a step back and another wrong clock": story(
      { tick: 5 * MINUTE },
      [],
      wrongClock(730),
      [stepBack],
      [{ type: "mute", id: "web", length: 3 * MINUTE }, fails, ...wrongClock(730)],
    ),
    "a report from just before a step back is not from the future, also after a wrong clock": story(
      { tick: 5 * MINUTE, statesTick: false, services: [job("backup")] },
      ...idle(2),
      wrongClock(-4000),
      [stepBack],
    ),
    "with no state, a job that has forgotten an item gets no second reminder": story(
      { tick: 5 * MINUTE, services: [{ ...job("backup"), cooldown: 10 * MINUTE }] },
      [becomes("backup", "failed"), { type: "kill", call: 2 }],
      [{ type: "gap", length: DAY }],
      [],
      [{ type: "disk", becomes: "all full" }],
      ...idle(2),
    ),
    "a mute that was set by the right clock gets no longer by a wrong one after it": story(
      {},
      [],
      [{ type: "mute", id: "web", length: 5 * MINUTE }, fails, ...wrongClock(-4000)],
      [{ type: "clock step", by: 10 * MINUTE }],
      ...idle(4),
    ),
    "a fault of heartbeat's that is back after a gap pages nobody again": story(
      { channels: [webhook("pager", { type: "pagerduty" })] },
      [
        { type: "status page", becomes: "unwritable" },
        { type: "dead-man", becomes: "refuses" },
      ],
      ...idle(3),
      [{ type: "dead-man", becomes: "accepts" }],
      [
        { type: "dead-man", becomes: "refuses" },
        { type: "gap", length: DAY },
      ],
      ...idle(3),
    ),
    "the values that a cooldown holds are told when their check is removed": story(
      cooling,
      [becomes("inbox", "changing")],
      ...idle(2),
      [edited("remove inbox", withService(cooling, "inbox", { removed: true })), { type: "calm" }],
      ...idle(15),
    ),
    "a job that has stopped is not paged again after the grace of a second gap": story(
      {
        tick: 5 * MINUTE,
        services: [{ ...job("backup"), cooldown: 10 * MINUTE }],
        channels: [webhook("pager", { type: "pagerduty" })],
      },
      [becomes("backup", "failed")],
      [becomes("backup", "silent"), { type: "gap", length: DAY }],
      ...idle(5),
      [{ type: "gap", length: 30 * MINUTE }],
      ...idle(7),
    ),
    "a pager whose address was lost while a failure came and eased is not paged again": story(
      paging,
      [becomes("web", "degraded")],
      [edited("lose the address", withChannel(paging, "pager", { lostAddress: true })), fails],
      [becomes("web", "degraded")],
      [edited("mend", paging)],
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
    "a value that waits is told when its check is removed and its channel renamed at once": story(
      cooling,
      [becomes("inbox", "changing")],
      [],
      [edited("both", withChannel(withService(cooling, "inbox", { removed: true }), "chat", { isRenamed: true }))],
      ...idle(12),
    ),
    "a step back makes no value wait longer for its cooldown": story(
      cooling,
      [becomes("inbox", "changing")],
      [],
      [becomes("inbox", "ok")],
      ...idle(7),
      [stepBack],
      ...idle(6),
    ),
    "with no room for the state, saved news does not hide the values that waited": story(
      cooling,
      [becomes("inbox", "changing"), answers("chat", "503")],
      [],
      [{ type: "disk", becomes: "all full" }],
      ...idle(5),
      [answers("chat", "accepts")],
      ...idle(8),
    ),
    "a pager hears after its quiet hours of a check that failed and recovered in them": story(
      { ...paging, quietHours: true },
      ...idle(9),
      [fails],
      [becomes("web", "ok")],
      ...idle(18),
    ),
    "an urgent alert does not wait for the probes of a muted dependency": story(
      { services: [check("web", { failAfter: 5 }), check("nas", { dependsOn: "web", urgent: true })] },
      [{ type: "mute", id: "web", length: DAY }],
      [fails, becomes("nas", "failed")],
      ...idle(4),
    ),
    "a mute from under a wrong clock ends though nothing can be saved": story(
      {},
      [],
      [...wrongClock(730), { type: "mute", id: "web", length: 3 * MINUTE }],
      [{ type: "disk", becomes: "all full" }, fails],
      ...idle(8),
    ),
    "a torn state sends no second resolve for a removed check whose record was left": story(
      paging,
      [fails],
      [{ type: "disk", becomes: "full" }, edited("remove web", withService(paging, "web", { removed: true }))],
      [{ type: "disk", becomes: "sound" }],
      [{ type: "emptied state" }],
    ),
    "a rename does not bring back the back-off that an edit has ended": story(
      setup,
      [fails, answers("chat", "404")],
      ...idle(3),
      [remove, becomes("nas", "hangs")],
      [edited("rename phone", withChannel(remove.setup, "phone", { isRenamed: true })), becomes("nas", "ok")],
      ...idle(3),
    ),
    "a step back does not have the end of an acknowledgement told twice": story(
      {},
      [fails],
      ...idle(2),
      [
        { type: "ack", id: "web", length: MINUTE },
        { type: "clock step", by: 10 * MINUTE },
      ],
      [],
      [stepBack],
    ),
    "a stamp of an incident that has ended does not silence the next": story(
      setup,
      [fails, { type: "disk", becomes: "all full" }],
      [{ type: "disk", becomes: "sound" }],
      [remove],
      [],
      [edited("restore web", setup), { type: "disk", becomes: "all full" }],
      ...idle(3),
    ),
    "a channel that never had an address hears what it missed, though it gets a new name too": story(
      withChannel(setup, "phone", { lostAddress: true }),
      [fails],
      [becomes("web", "ok")],
      [renamePhone],
      ...idle(3),
    ),
    "a channel that knows of degraded need not hear of a failure that eased while it was down": story(
      {},
      [becomes("web", "degraded")],
      [fails, answers("chat", "503")],
      [becomes("web", "degraded")],
      [answers("chat", "accepts")],
      ...idle(4),
    ),
    "with no tick, a row of gaps makes no outage under a wrong clock longer": story(
      { statesTick: false },
      ...[0, 30, 40, 50, 60, 70, 80].map((minutes) => [{ type: "gap", length: minutes * MINUTE }]),
      [fails, { type: "gap", length: 90 * MINUTE }],
      [becomes("web", "ok"), ...wrongClock(730)],
    ),
    "with no tick, the time does not stand still after a wrong clock and a step back": story(
      { statesTick: false },
      ...idle(2),
      wrongClock(730),
      [{ type: "clock step", by: -5 * MINUTE }],
      ...idle(2),
      [fails],
      ...idle(3),
    ),
    "a mute that is set under a wrong clock keeps its length through a gap that this hid": story(
      {},
      [],
      [...wrongClock(-4000), { type: "mute", id: "web", length: 6 * MINUTE }, fails],
      [{ type: "gap", length: 30 * MINUTE }],
      ...idle(9),
    ),
    "a value does not wait for the clock to catch up where a step back cannot be saved": story(
      cooling,
      [becomes("inbox", "changing")],
      [],
      [
        { type: "disk", becomes: "all full" },
        { type: "clock step", by: -30 * MINUTE },
      ],
      ...idle(12),
    ),
    "a pager whose resolve got no answer hears of the next failure after its quiet hours": story(
      { ...paging, quietHours: true },
      ...idle(8),
      [fails],
      [becomes("web", "ok"), answers("pager", "arrives unanswered")],
      [fails, answers("pager", "accepts")],
      [becomes("web", "ok")],
      ...idle(16),
    ),
    "a value that only an extra probe saw is told": story(
      { services: [check("inbox", { kind: "trigger", every: 5 * MINUTE })] },
      [becomes("inbox", "failed")],
      [{ type: "mute", id: "inbox", length: MINUTE }],
      [becomes("inbox", "changing")],
      [becomes("inbox", "failed")],
      ...idle(4),
    ),
    "with no room for the state, values are told before a check that hangs gets the run killed": story(
      {
        ...withChannel({ ...cooling, channels: setup.channels }, "phone", { lostAddress: true }),
        scheduler: { timeLimit: MINUTE / 6, signal: "SIGKILL" },
      },
      [becomes("inbox", "changing")],
      [],
      [{ type: "disk", becomes: "all full" }, becomes("web", "hangs")],
      ...idle(13),
    ),
  }),
)("%s", async (_name, scenario) => {
  const { breaches, report } = await judge(scenario);
  expect(breaches, report()).toEqual([]);
});

test("with no room for the state and the clock set back, an alert is not repeated within its cooldown", async () => {
  const trouble = [fails, { type: "disk", becomes: "all full" }, { type: "clock step", by: -30 * MINUTE }];
  const { runs } = await judge(story({}, [], [], trouble, ...idle(10)));
  expect(runs.flatMap(arrivals).filter(({ notice }) => notice.name === "web")).toHaveLength(1);
});
