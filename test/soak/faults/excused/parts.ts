/** What the timelines of the excuses are made of. */
import { DAY, HOUR, MINUTE } from "../../../../src/time/duration.ts";
import type { Scenario } from "../events.ts";
import type { Excuse } from "../excuses.ts";
import { START } from "../setup.ts";
import { becomes, check, idle, job, webhook } from "../story.ts";

/** Several scenarios stand for a kill at each of a run's calls. One of them must need the excuse. */
export type Timelines = Partial<Record<Excuse, [name: string, ...Scenario[]]>>;

export const fails = becomes("web", "failed");
export const rota = (every: number) => ({
  channels: [webhook("ann"), webhook("ben")],
  rota: { channels: ["ann", "ben"], every, escalateAfter: HOUR },
});
export const killed = [{ type: "kill", call: 0 }];
export const pager = webhook("pager", { type: "pagerduty" });
export const step = (minutes: number) => ({ type: "clock step", by: minutes * MINUTE });
export const inThePast = { type: "wrong clock", by: -4000 * DAY };
export const gap = (length: number) => ({ type: "gap", length });
export const mute = (length: number) => ({ type: "mute", id: "web", length });
export const errand = (more) => ({
  timed: {
    errands: [{ name: "bank", due: START + 2 * MINUTE, grace: 5 * MINUTE, agents: ["local"], ...more }],
    localCallsPerDay: 9,
  },
});
export const stall = [[becomes("web", "hangs")], ...idle(2), [becomes("web", "ok")]];

export const recovers = becomes("web", "ok");
export const hangs = becomes("web", "hangs");
export const calm = { type: "calm" };
export const disk = (condition: string) => ({ type: "disk", becomes: condition });
export const web = (more) => ({ services: [check("web", more)] });
export const backup = (more = {}) => ({ services: [{ ...job("backup"), ...more }] });
export const atEachCall = (make: (kill) => Scenario) =>
  Array.from({ length: 25 }, (_, call) => make({ type: "kill", call }));
