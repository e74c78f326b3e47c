/** Timelines in which a fault limits what heartbeat can know or do. */
import { DAY, HOUR, MINUTE } from "../../../../src/time/duration.ts";
import { edited, withChannel, withService } from "../edits.ts";
import { answers, becomes, check, idle, story, webhook } from "../story.ts";
import {
  atEachCall,
  backup,
  calm,
  disk,
  fails,
  gap,
  hangs,
  inThePast,
  killed,
  mute,
  pager,
  recovers,
  rota,
  step,
  type Timelines,
  web,
} from "./parts.ts";

const mirror = webhook("mirror", { type: "alertmanager" });
const dependent = { services: [check("web"), check("nas", { dependsOn: "web" })] };
const { setup } = story(web({ failAfter: 3, onFail: { count: 2, span: HOUR } }));
const remove = edited("remove web", withService(setup, "web", { removed: true }));
const restore = edited("restore web", setup);
const plain = story({}).setup;
const paged = story({ channels: [pager] }).setup;

export const BOUNDS: Timelines = {
  "an attempt was counted and never began": [
    "on_fail gives up after a kill between the count and the start",
    ...atEachCall((kill) => story(web({ onFail: { count: 1, span: HOUR } }), [fails, kill], ...idle(3))),
  ],
  "a result dies with its run": [
    "a failure that a killed run saw does not count towards fail_after",
    ...atEachCall((kill) => story(web({ failAfter: 2 }), [], [fails, kill], [], [recovers], ...idle(3))),
  ],
  "a count had nowhere to go": [
    "failures that could be saved nowhere do not count towards fail_after",
    story(
      web({ failAfter: 3, every: 3 * MINUTE }),
      ...idle(3),
      [fails, disk("all full"), answers("chat", "503")],
      [],
      [disk("sound"), answers("chat", "accepts")],
      [],
      [recovers],
      ...idle(4),
    ),
  ],
  "what is over was never saved": [
    "a failure that could be neither sent nor saved is not told once it is over",
    story(
      {},
      [],
      [fails, disk("all full"), answers("chat", "503")],
      [recovers],
      [disk("sound"), answers("chat", "accepts")],
      ...idle(3),
    ),
  ],
  "the page was not tried": [
    "runs that die before they write the page cannot tell that it is unwritable",
    story({}, [hangs, { type: "kill", call: 1 }], [{ type: "status page", becomes: "unwritable" }], ...idle(3)),
  ],
  "a step back delays a probe": [
    "a probe from before the time that the clock shows again waits for its interval by that clock",
    story({ tick: 5 * MINUTE, ...web({ every: 15 * MINUTE }) }, ...idle(3), [step(-10)], [], [step(-10)], []),
  ],
  "nothing can be counted": [
    "a run that can save nowhere does not wait for fail_after",
    story(web({ failAfter: 3 }), [], [fails, disk("all full")]),
  ],
  "its own trouble is told late": [
    "the ping fails in the run that ends heartbeat's own trouble",
    story(
      { channels: [{ ...pager, minStatus: "failed" }] },
      [answers("pager", "refuses a recipient")],
      [{ type: "dead-man", becomes: "refuses" }],
      ...idle(2),
      [answers("pager", "accepts")],
      [{ type: "dead-man", becomes: "accepts" }],
    ),
  ],
  "the one on duty could not answer": [
    "the rota goes on while the channel on duty is backing off",
    story(
      rota(DAY),
      [fails, answers("ann", "404"), answers("ben", "503")],
      [answers("ann", "accepts"), answers("ben", "accepts")],
      [],
    ),
  ],
  "Alertmanager forgets": ["Alertmanager gets an open alert in every run", story({ channels: [mirror] }, [fails], [])],
  "a value can be kept nowhere": [
    "a run that can save nowhere passes on one value in a cooldown",
    story(
      { services: [check("inbox", { kind: "trigger" })] },
      [],
      [becomes("inbox", "changing"), disk("all full")],
      ...idle(4),
    ),
  ],
  "a success was not saved": [
    "an outage lasts until a run can save its end",
    story({}, [fails], [recovers, disk("all full")], [], [disk("sound")]),
  ],
  "runs die over a check": ["a check that hangs in three runs has failed", story({}, [hangs], ...idle(4))],
  "a garbled record lost its count": [
    "a failure in a record that is garbled before any run reads it does not count",
    story(
      backup({ failAfter: 2 }),
      [],
      [becomes("backup", "failed"), ...killed],
      [becomes("backup", "garbled"), ...killed],
      [becomes("backup", "failed")],
      [becomes("backup", "ok")],
      ...idle(4),
    ),
  ],
  "a job failed in a hold": [
    "a job that failed and recovered in a mute is not told of afterwards",
    story(
      backup(),
      [],
      [{ ...mute(3 * MINUTE), id: "backup" }],
      [becomes("backup", "flaky"), gap(10 * MINUTE)],
      [becomes("backup", "ok")],
      ...idle(4),
    ),
  ],
  "its dependency is in maintenance": [
    "an outage in the maintenance of a dependency is no downtime",
    story(dependent, [], [{ type: "maintenance", id: "web", length: HOUR }, becomes("nas", "failed")], ...idle(3)),
  ],
  "it got worse and is over": [
    "a channel that knows of trouble gets the recovery, and no word of how bad it was in quiet hours",
    story(
      { quietHours: true },
      [becomes("web", "degraded")],
      ...idle(8),
      [fails],
      [recovers],
      [gap(2 * HOUR)],
      ...idle(2),
    ),
  ],
  "acknowledged trouble changed": [
    "an acknowledgement ends with its incident",
    story(setup, [fails], ...idle(2), [{ type: "ack", id: "web" }, remove], [restore], ...idle(6)),
  ],
  "a ping at the very same time": [
    "a step back of one tick does not repeat the ping",
    story(paged, [edited("lose the address", withChannel(paged, "pager", { lostAddress: true }))], [step(-1)]),
  ],
  "a hold moves with the clock": [
    "a mute ends after its length, though the clock has stepped back",
    story({}, [], [mute(3 * MINUTE), fails], [step(-10)], ...idle(4)),
  ],
  "time under a wrong clock": [
    "with no tick, a run under a wrong clock adds only a minute of downtime",
    story({ ...backup(), statesTick: false, tick: 5 * MINUTE }, [becomes("backup", "failed")], [inThePast]),
  ],
  "a pager was down while it lasted": [
    "a pager is not triggered for a check that has recovered",
    story(
      { channels: [pager] },
      [fails, answers("pager", "503")],
      [recovers],
      [answers("pager", "accepts")],
      ...idle(3),
    ),
  ],
  "its runs still stall": [
    "heartbeat's page stays open while its runs are killed",
    story({ channels: [pager] }, [hangs], ...idle(2), [calm]),
  ],
  "a dead run says nothing": ["a run that is killed over a check sends no ping", story({}, [hangs])],
  "one of a cluster is enough": [
    "an Alertmanager cluster with one member down is no fault",
    story({ channels: [mirror] }, [fails, answers("mirror", "refuses a recipient")]),
  ],
  "a channel cannot be recognised": [
    "a channel that changes its name and loses its address at once is a new one",
    story(
      plain,
      [fails],
      [edited("both", withChannel(plain, "chat", { isRenamed: true, lostAddress: true }))],
      [edited("mend", withChannel(plain, "chat", { isRenamed: true }))],
    ),
  ],
};
