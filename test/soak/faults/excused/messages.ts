/** Timelines in which a message waits, or is sent again. */
import { HOUR, MINUTE } from "../../../../src/time/duration.ts";
import { START } from "../setup.ts";
import { answers, becomes, check, idle, job, story, webhook } from "../story.ts";
import {
  backup,
  errand,
  fails,
  gap,
  inThePast,
  killed,
  mute,
  pager,
  rota,
  stall,
  step,
  type Timelines,
} from "./parts.ts";

export const EXCUSED: Timelines = {
  mute: ["a muted failure is not sent", story({}, [], [{ type: "mute", id: "web", length: HOUR }, fails], ...idle(3))],
  maintenance: [
    "a failure from before maintenance is not sent in it",
    story(
      {},
      [fails, answers("chat", "503")],
      [{ type: "maintenance", id: "web", length: HOUR }, answers("chat", "accepts")],
      ...idle(3),
    ),
  ],
  escalation: [
    "a channel with after is not told before then",
    story({ channels: [webhook("chat", { after: HOUR })] }, [fails], ...idle(3)),
  ],
  rota: ["the channel that is off duty is not told", story(rota(HOUR), [fails], ...idle(3))],
  "a handover": ["a channel that comes on duty again is reminded", story(rota(2 * MINUTE), [fails], ...idle(4))],
  "an ack ran out": [
    "the end of an acknowledgement is told within the cooldown",
    story({}, [fails], [{ type: "ack", id: "web", length: 2 * MINUTE }], ...idle(3)),
  ],
  "quiet hours": ["a failure in quiet hours waits", story({ quietHours: true }, ...idle(9), [fails], ...idle(3))],
  dependency: [
    "a failure behind a failed dependency waits",
    story(
      { services: [check("web"), check("nas", { dependsOn: "web" })] },
      [fails, becomes("nas", "failed")],
      ...idle(3),
    ),
  ],
  "a call is tried again": [
    "a reminder waits out its grace for an agent that fails",
    story(errand({}), [{ type: "agent", name: "local", becomes: "fails" }], ...idle(8)),
  ],
  "a schedule that no run has noted": [
    "a briefing whose time passed before the first run waits for the next day",
    story(errand({ due: START, repeats: true }), ...idle(4)),
  ],
  "worse again": [
    "a check that swings between degraded and failed is told once a cooldown",
    story(
      {},
      ...["degraded", "failed", "ok", "degraded", "failed"].map((status) => [becomes("web", status)]),
      ...idle(3),
    ),
  ],
  "a job fails again": [
    "a job that fails between any two runs is reported once a cooldown",
    story({ services: [job("backup")] }, [], [becomes("backup", "flaky")], ...idle(4)),
  ],
  "back-off": [
    "a channel that answered 404 is left alone for a while",
    story({}, [fails, answers("chat", "404")], ...idle(8), [answers("chat", "accepts")], ...idle(3)),
  ],
  "grace after a gap": [
    "a job gets time to run after the host has slept",
    story({ services: [job("backup")] }, [], [becomes("backup", "silent"), { type: "gap", length: HOUR }], ...idle(3)),
  ],
  "the channel is down": [
    "a channel that answers 503 hears nothing",
    story({}, [fails, answers("chat", "503")], ...idle(3)),
  ],
  "the run was cut short": [
    "runs that are killed at once send nothing",
    story({}, [fails, answers("chat", "503")], [answers("chat", "accepts"), ...killed], killed, killed),
  ],
  "delivery is in doubt": [
    "an alert that got no answer is sent again",
    story({}, [fails, answers("chat", "arrives unanswered")], []),
  ],
  "nothing can be saved": [
    "a run that can save nowhere escalates at once",
    story({ channels: [webhook("chat", { after: HOUR })] }, [fails, { type: "disk", becomes: "all full" }], []),
  ],
  "it failed anew": [
    "a failure after a recovery that got no answer is sent",
    story({}, [fails], [becomes("web", "ok"), answers("chat", "times out")], [fails, answers("chat", "accepts")]),
  ],
  "its own trouble changed": [
    "a second channel that keeps refusing is news",
    story(
      { channels: ["chat", "phone", "tablet"].map((name) => webhook(name)) },
      [fails, answers("phone", "503")],
      ...idle(4),
      [answers("tablet", "503"), becomes("web", "ok")],
      ...idle(4),
    ),
  ],
  "a failed job stopped": [
    "a failed job that stops running is told within the cooldown",
    story({ services: [job("backup")] }, [becomes("backup", "failed")], [becomes("backup", "silent")], ...idle(24)),
  ],
  "on_fail gave up": [
    "the last attempt of on_fail is told within the cooldown",
    story({ services: [check("web", { onFail: { count: 2, span: HOUR } })] }, [fails], ...idle(4)),
  ],
  "its runs stall again": [
    "runs that stop finishing again, hours later, are paged again",
    story(
      { channels: [pager], tick: 5 * MINUTE },
      [{ type: "status page", becomes: "unwritable" }],
      [],
      ...stall,
      ...idle(24),
      ...stall,
    ),
  ],
  "a page failed anew": [
    "a failure after an easing that got no answer is paged",
    story(
      { channels: [{ ...pager, minStatus: "failed" }] },
      [fails],
      [becomes("web", "degraded"), answers("pager", "times out")],
      [fails, answers("pager", "accepts")],
      [],
    ),
  ],
  "a page lost its ack": [
    "a pager is triggered again when an acknowledgement ends",
    story({ channels: [pager] }, [fails], [{ type: "ack", id: "web", length: 2 * MINUTE }], ...idle(4)),
  ],
  "a late trigger": [
    "a pager that was down gets the trigger of a job's failure that is over",
    story(
      { services: [job("backup")], channels: [pager] },
      [becomes("backup", "flaky"), answers("pager", "503")],
      [becomes("backup", "ok")],
      [answers("pager", "accepts")],
    ),
  ],
  "trouble that returns": [
    "a moment of calm does not start the wait for a channel with after anew",
    story(
      { channels: [webhook("chat", { after: 10 * MINUTE })] },
      [fails],
      ...idle(7),
      [becomes("web", "ok")],
      [],
      [fails],
      ...idle(5),
    ),
  ],
  "a trigger's cooldown": [
    "the values in a cooldown are told when it ends",
    story(
      { services: [check("inbox", { kind: "trigger", cooldown: 5 * MINUTE })] },
      [],
      [becomes("inbox", "changing")],
      ...idle(8),
    ),
  ],
  "a rota under a wrong clock": [
    "a turn that began in a gap waits while the clock is wrong",
    story(
      { ...rota(HOUR), services: [job("backup")] },
      ...idle(2),
      [becomes("backup", "failed"), gap(HOUR), inThePast],
      ...Array(4).fill([inThePast]),
    ),
  ],
  "a hold under a wrong clock": [
    "a mute that ended in a gap lasts while the clock is wrong",
    story(
      { services: [job("backup")] },
      ...idle(2),
      [{ ...mute(HOUR / 2), id: "backup" }, becomes("backup", "failed")],
      [gap(HOUR), inThePast],
      ...Array(4).fill([inThePast]),
    ),
  ],
  "a hold keeps its length": [
    "a mute that is set while the clock is a little behind lasts for its length",
    story({}, [], [step(-10)], [mute(9 * MINUTE), fails], [step(10)], ...idle(12)),
  ],
  "the ping came first": [
    "a refused message about the dead-man comes too late for that run's ping",
    story({}, [{ type: "dead-man", becomes: "refuses" }, answers("chat", "503")], ...idle(4)),
  ],
  "a recipient is not reached": [
    "heartbeat's page stays open until a message has reached everyone",
    story(
      { channels: [webhook("chat", { minStatus: "failed" }), pager] },
      [fails, answers("chat", "refuses a recipient")],
      [answers("chat", "accepts"), { type: "calm" }],
      ...idle(4),
    ),
  ],
  "a report from the future": [
    "a step back before the first run leaves a report that cannot be placed",
    story(backup(), [step(-10)], ...idle(2)),
  ],
  "time shown twice": [
    "an outage through a step back is in the log once",
    story({}, ...idle(3), [fails], ...idle(8), [step(-10)], ...idle(8)),
  ],
  "a fix was asked for": [
    "on_fail runs in a mute if a person asks for it",
    story(
      { services: [check("web", { onFail: { count: 2, span: HOUR } })] },
      [],
      [mute(HOUR), fails],
      [{ type: "fix", id: "web" }],
      [],
    ),
  ],
};
