/** From a seed to a config, and to what befalls it before each run. */
import { DAY, HOUR, MINUTE, SECOND } from "../../../src/time/duration.ts";
import { dice } from "../../support/seeded.ts";
import { absence, edit, rename } from "./edits.ts";
import type { Event, Manner, Scenario } from "./events.ts";
import type { OperatorEvent } from "./operator.ts";
import type { ChannelSetup, ServiceSetup, Setup } from "./setup.ts";
import { withTimedWork } from "./timed-work.ts";

const TROUBLED_RUNS = 16;

const CONDITIONS = {
  check: ["ok", "ok", "ok", "failed", "failed", "failed", "degraded", "degraded", "hangs"],
  trigger: ["ok", "changing", "changing", "failed"],
  job: ["ok", "ok", "failed", "silent", "flaky", "garbled"],
};

const BAD_RECORDS = [
  "",
  "{ half",
  "[]",
  '{"status":"ok","schedule":"0 3 * * *","running":[{"owner":"x","since":"9999-12-31T12:00:00Z"}]}',
  '{"status":{},"last_run":1e400,"max_age_seconds":-1,"runs":"many"}',
  '{"status":"failed","kind":"check","last_run":"2031-04-07T09:00:00Z"}',
];

/** Each kind of fault, as a function that makes one. A new kind is a line here, and a case in host.ts. */
const FAULTS: Record<string, (roll, setup: Setup) => Event | undefined> = {
  channel: ({ pick }, { channels }) => ({
    type: "channel",
    name: pick(channels).name,
    becomes: pick([
      "accepts",
      "accepts",
      "accepts",
      "404",
      "503",
      "times out",
      "arrives unanswered",
      "takes one notice",
    ]),
  }),
  agent: ({ pick }) => ({ type: "agent", name: "main", becomes: pick(["answers", "fails"]) }),
  disk: ({ pick }) => ({ type: "disk", becomes: pick(["sound", "sound", "full", "full", "all full"]) }),
  page: ({ pick }) => ({ type: "status page", becomes: pick(["writable", "unwritable"]) }),
  record: ({ pick }) => ({ type: "bad record", text: pick(BAD_RECORDS) }),
  edit,
  rename,
  absence,
  mute: ({ pick }, { services }) => ({ type: "mute", id: pick(services).id, length: pick([3, 12]) * MINUTE }),
  kill: ({ fraction }) => ({ type: "kill", call: Math.floor(fraction() * 30) }),
  gap: ({ pick }) => ({ type: "gap", length: pick([30 * MINUTE, 9 * HOUR]) }),
  clock: ({ pick }) =>
    pick([
      { type: "clock step", by: -10 * MINUTE },
      { type: "clock step", by: 10 * MINUTE },
      { type: "wrong clock", by: 730 * DAY },
      { type: "wrong clock", by: -4000 * DAY },
    ]),
};

/** What people do on purpose. */
const OPERATIONS: ((roll, id: string, setup: Setup) => OperatorEvent)[] = [
  (_, id) => ({ type: "ack", id }),
  ({ pick }, id, { tick }) => ({ type: "maintenance", id, length: pick([1, 4]) * tick }),
  ({ pick }, id) => ({ type: "deploy", id, ending: pick(["exits", "is killed"]) }),
];

/** What those on a rota do. */
const ANSWERS: typeof OPERATIONS = [
  ({ pick }, id, { tick }) => ({ type: "ack", id, length: pick([2, 5]) * tick }),
  (_, id) => ({ type: "fix", id }),
];

/** Faults on the way out that lose no message. */
const HALF_REACHED: ((roll, setup: Setup) => Event)[] = [
  ({ pick }) => ({ type: "dead-man", becomes: pick(["accepts", "refuses", "refuses"]) }),
  ({ pick }, { channels }) => ({
    type: "channel",
    name: pick(channels).name,
    becomes: pick(["accepts", "refuses a recipient"]),
  }),
];

/** Each part has dice of its own, so that a new part leaves the other seeds their stories. */
export function scenario(seed: number): Scenario {
  const timed = dice(Math.imul(seed, 0x27d4eb2f));
  return timed.chance(0.2) ? withTimedWork(timed, untimedScenario(seed), TROUBLED_RUNS) : untimedScenario(seed);
}

function untimedScenario(seed: number): Scenario {
  const roll = dice(Math.imul(seed, 0x2c1b3c6d));
  const team = dice(Math.imul(seed, 0x297a2d39));
  const crew = dice(Math.imul(seed, 0x3c6ef372));
  const first = withRota(crew, withEscalation(team, withActions(dice(seed), randomSetup(roll))));
  const habits = OPERATIONS.filter(() => team.chance(0.2));
  // Each scenario has only some kinds of fault. With all at once, there would always be an excuse for silence.
  const kinds = Object.values(FAULTS).filter(() => roll.chance(0.3));
  const outside = dice(Math.imul(seed, 0x1b873593));
  const halfReached = HALF_REACHED.filter(() => outside.chance(0.12));
  const rare = dice(Math.imul(seed, 0x165667b1));
  const emptiedIn = rare.chance(0.2) ? Math.floor(rare.fraction() * TROUBLED_RUNS) : undefined;
  const easing = rare.chance(0.3) ? easedFailure(first, Math.floor(rare.fraction() * 4)) : [];
  let setup = first;
  let undo: (setup: Setup) => Event;
  const steps = Array.from({ length: TROUBLED_RUNS }, (_, number) => {
    const events: Event[] = setup.services
      .filter(() => roll.chance(0.2))
      .map(({ id, kind }) => ({ type: "service", id, becomes: roll.pick(CONDITIONS[kind]) }));
    const happen = (event?: Event) => {
      if (event) events.push(event);
      if (event?.type === "edit") ({ setup, undo } = event);
    };
    happen(undo?.(setup));
    for (const make of kinds) if (roll.chance(0.2)) happen(make(roll, setup));
    return [
      ...habits.filter(() => team.chance(0.25)).map((make) => make(team, team.pick(setup.services).id, setup)),
      ...ANSWERS.filter(() => first.rota && crew.chance(0.08)).map((make) =>
        make(crew, crew.pick(setup.services).id, setup),
      ),
      ...halfReached.filter(() => outside.chance(0.2)).map((make) => make(outside, setup)),
      ...events,
      ...(easing[number] ?? []),
      ...(number === emptiedIn ? [{ type: "emptied state" } as const] : []),
    ];
  });
  // In the last two, what is wrong stays so: a recovery would settle every debt.
  const ending = roll.pick([
    () => calm(setup, setup.services),
    () => calm(setup, setup.services),
    () => calm(setup, []),
    () => Array.from({ length: 6 }, () => []),
  ]);
  return { setup: first, steps: [...steps, ...ending()] };
}

/** Chance seldom lines these up: a check fails while a channel for failures is down, and eases before that is back. */
function easedFailure({ channels }: Setup, start: number): Event[][] {
  const { name } = channels.find(({ type, minStatus }) => type === "webhook" && minStatus === "failed") ?? {};
  if (!name) return [];
  const step = (web: string, channel: Manner): Event[] => [
    { type: "service", id: "web", becomes: web },
    { type: "channel", name, becomes: channel },
  ];
  const times = (count: number, events: Event[]) => Array<Event[]>(count).fill(events);
  return [
    ...times(start, []),
    ...times(5, step("failed", "503")),
    ...times(3, step("degraded", "503")),
    ...times(4, step("degraded", "accepts")),
  ];
}

/** The host's faults end, these services recover, and every cooldown and back-off runs out. */
function calm(setup: Setup, recovering: ServiceSetup[]): Event[][] {
  const channels = setup.channels.map((channel) => ({ ...channel, lostAddress: false }));
  const needsMending = setup.broken || setup.channels.some(({ lostAddress }) => lostAddress);
  const mended: Event[] = [
    { type: "calm" },
    { type: "deploy", ending: "exits" },
    ...recovering.map(({ id }): Event => ({ type: "service", id, becomes: "ok" })),
    ...channels.map(({ name }): Event => ({ type: "channel", name, becomes: "accepts" })),
    { type: "disk", becomes: "sound" },
    { type: "status page", becomes: "writable" },
    { type: "dead-man", becomes: "accepts" },
  ];
  if (needsMending) mended.push({ type: "edit", what: "mend", setup: { ...setup, channels, broken: false } });
  const longestShare = Math.max(...setup.services.map(({ failAmong = 0 }) => failAmong));
  return [
    mended,
    [{ type: "gap", length: 2 * HOUR }],
    ...Array.from({ length: Math.max(3, longestShare + 1) }, () => []),
  ];
}

function randomSetup({ pick, chance }): Setup {
  const tick = pick([1, 5]) * MINUTE;
  const minStatus = () => pick(["degraded", "failed"]);
  const channels: ChannelSetup[] = [{ name: "chat", type: "webhook", minStatus: "degraded" }];
  if (chance(0.3)) channels.push({ name: "phone", type: "webhook", minStatus: minStatus() });
  if (chance(0.5)) channels.push({ name: "pager", type: "pagerduty", minStatus: minStatus() });
  if (chance(0.15)) channels.push({ name: "mirror", type: "alertmanager", minStatus: "degraded" });

  const service = (id: string, kind: ServiceSetup["kind"], more = {}): ServiceSetup => ({
    id,
    name: id,
    hidesId: chance(0.5),
    kind,
    failAfter: pick([1, 1, 2, 3]),
    recoverAfter: pick([1, 1, 2]),
    every: pick([1, 1, 3]) * tick,
    cooldown: pick([undefined, 10 * MINUTE]),
    urgent: chance(0.3),
    maintenance: chance(0.1),
    channels: chance(0.25) ? [pick(channels).name] : undefined,
    ...more,
  });
  const services = [service("web", "check")];
  if (chance(0.4)) services.push(service("nas", "check", { dependsOn: pick(["web", "web", undefined]) }));
  if (chance(0.5)) services.push(service("backup", "job"));
  if (chance(0.35)) services.push(service("inbox", "trigger", { every: tick }));
  const statesTick = channels.some(({ type }) => type === "alertmanager") || chance(0.7);
  const scheduler = { timeLimit: pick([10, 40]) * SECOND, signal: pick(["SIGTERM", "SIGKILL"]) };
  return {
    host: "one",
    tick,
    statesTick,
    scheduler,
    quietHours: chance(0.15),
    callsPerDay: pick([1, 3]),
    services,
    channels,
  };
}

function withActions({ chance, pick }, setup: Setup): Setup {
  const limit = () => {
    const count = pick([1, 2, 3]);
    return {
      count,
      span: pick([4, 60]) * setup.tick,
      wait: count === 2 ? 3 * setup.tick : undefined,
      goesBlind: count === 3,
    };
  };
  return { ...setup, services: setup.services.map((one) => (chance(0.3) ? { ...one, onFail: limit() } : one)) };
}

function withRota({ chance, pick }, setup: Setup): Setup {
  if (!chance(0.12)) return setup;
  const members = ["ann", "ben"].map((name): ChannelSetup => ({ name, type: "webhook", minStatus: "degraded" }));
  const rota = { channels: ["ann", "ben"], every: pick([7, 1000]) * setup.tick, escalateAfter: 3 * setup.tick };
  return { ...setup, rota, channels: [...setup.channels, ...members] };
}

/** The first channel stays an ordinary one. */
function withEscalation({ chance, pick }, setup: Setup): Setup {
  const [first, ...others] = setup.channels;
  const channels = others.map((channel) => ({
    ...channel,
    after: chance(0.35) ? pick([2, 5]) * setup.tick : undefined,
    quietHours: chance(0.2) ? chance(0.5) : undefined,
  }));
  const services = setup.services.map((one) =>
    chance(0.15) ? { ...one, failAmong: pick([4, 5]), every: setup.tick } : one,
  );
  return { ...setup, services, channels: [first, ...channels] };
}
