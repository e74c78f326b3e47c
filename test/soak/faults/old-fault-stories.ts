/** The shortest scenarios that show some of the old faults. They need no search, so `npm test` plays them. */
import { DAY, HOUR } from "../../../src/time/duration.ts";
import { edited, withChannel, withService } from "./edits.ts";
import type { Event } from "./events.ts";
import { answers, becomes, check, idle, job, story, webhook } from "./story.ts";

const fails = becomes("web", "failed");
const mute: Event = { type: "mute", id: "web", length: HOUR };
const inThePast: Event = { type: "wrong clock", by: -4000 * DAY };
const longGap: Event = { type: "gap", length: 20 * HOUR };
const outage = [[fails], ...idle(5), [becomes("web", "ok")]];
const onFail = { count: 1, span: HOUR };

const { setup } = story({ services: [check("web", { onFail, hidesId: true })] });
const absence = [[edited("remove web", withService(setup, "web", { removed: true }))], [edited("restore web", setup)]];
const rename = edited("rename web", withService(setup, "web", { name: "web-2" }));

export const STORIES = {
  eased: story(
    { channels: [webhook("phone", { minStatus: "failed" })] },
    [fails, answers("phone", "503")],
    [becomes("web", "degraded")],
    [answers("phone", "accepts")],
    ...idle(3),
  ),
  earlySend: story(
    { services: [check("web"), { ...job("backup"), onFail }] },
    [fails],
    [becomes("web", "ok"), answers("chat", "times out")],
    [fails, becomes("backup", "failed"), answers("chat", "accepts")],
  ),
  hang: story({ services: [check("web"), check("nas")] }, [fails, becomes("nas", "hangs")], ...idle(3)),
  absentInMute: story(setup, [], [mute, fails], ...absence, []),
  absentAfterOutage: story(setup, ...outage, ...absence),
  deletedAfterOutage: story(setup, ...outage, absence[0], ...idle(2)),
  emptiedAfterOutage: story(setup, ...outage, [{ type: "emptied state" }], []),
  twoGaps: story({ statesTick: false }, [], [longGap], [longGap], []),
  lasting: story({}, [fails], ...idle(3)),
  emptiedInMute: story(setup, [], [mute, fails], [{ type: "emptied state" }], []),
  absentAtLimit: story(setup, [fails], ...absence),
  pastAtLimit: story(setup, [fails], [inThePast], ...idle(2)),
  pastInMaintenance: story(
    setup,
    [],
    [{ type: "maintenance", id: "web", length: HOUR }, fails],
    [inThePast],
    ...idle(3),
  ),
  renamedInMute: story(setup, [], [mute, fails], [rename], []),
  renamedInBackOff: story(
    setup,
    [fails, answers("chat", "404")],
    ...idle(4),
    [edited("rename chat", withChannel(setup, "chat", { isRenamed: true }))],
    [],
  ),
};
