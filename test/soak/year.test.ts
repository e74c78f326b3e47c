// Ticks of one minute through heartbeat, each held against an independent model of who must be told what.
import { stringify } from "smol-toml";
import { expect, test } from "vitest";
import { addMaintenance } from "../../src/core/incidents/ad-hoc-maintenance.ts";
import { dice, IS_LONG } from "../support/seeded.ts";
import { check, world } from "../support/world.ts";
import { CHANNELS, CHECKS, QUIET_HOURS, ZONE } from "./model/setup.ts";
import { DAY, MINUTE } from "./model/time.ts";
import { model } from "./model.ts";

/** In minutes: under and over the tolerance for a time that lies ahead, and a host that was off. */
const CLOCK_STEPS = [-2, -7, -60, -1440, 3, 60, 1440];
const TARGETS = [undefined, "last", "last", "last", "none", "mail", "phone", "pager"];
/** The model routes and holds a piece of news for all channels alike. */
const NEWS_MAKERS = Object.keys(CHECKS).filter((name) => ![name, CHECKS[name].dependsOn].includes("uplink"));
const CHANNEL_KEYS = {
  people: { type: "console" },
  pager: { type: "pagerduty", routing_key: "0".repeat(32), url: "http://127.0.0.1:9" },
  mirror: { type: "alertmanager", urls: ["http://127.0.0.1:9"] },
};

const keysOf = (rules) =>
  stringify({
    interval_minutes: rules.every,
    schedule: rules.dailyAt && `${rules.dailyAt % 60} ${Math.floor(rules.dailyAt / 60)} * * *`,
    active_hours: rules.active?.text,
    maintenance: rules.maintenance?.text,
    cooldown_minutes: rules.cooldown,
    fail_after: rules.among ? `${rules.failAfter} of ${rules.among}` : rules.failAfter,
    recover_after: rules.recoverAfter,
    depends_on: rules.dependsOn,
    urgent: rules.urgent,
    on_fail: rules.onFail && "restart",
    on_fail_limit: rules.onFail && `${rules.onFail.count} in ${rules.onFail.minutes}m`,
    channels: rules.channels,
  });
const configOf = ({ quietSummary }) =>
  [
    stringify({ settings: { timezone: ZONE, tick: "1m", quiet_hours: QUIET_HOURS, quiet_summary: quietSummary } }),
    ...Object.entries(CHECKS).map(([name, rules]) => check(name, keysOf(rules))),
    stringify({
      channels: Object.entries(CHANNELS).map(([name, { style, least, after, quiet }]) => ({
        name,
        min_status: least,
        after: after && `${after}m`,
        quiet_hours: quiet?.text,
        ...CHANNEL_KEYS[style],
      })),
    }),
  ].join("");

/** Spells of trouble and of calm that last from a minute to days, so that every cooldown is both cut short and outlasted. */
function weather(roll, troubles, calm) {
  let [present, left] = [calm, 0];
  return () => {
    if (left-- > 0) return present;
    present = roll.chance(0.55) ? calm : roll.pick(troubles);
    left = Math.floor(roll.fraction() * roll.pick([3, 3, 15, 15, 15, 60, 60, 60, 300, 300, roll.pick([600, 5000])]));
    return present;
  };
}

async function simulate({ seed, start, days, ...settings }) {
  const roll = dice(seed);
  const [core, follow] = [world(configOf(settings), start), model(settings)];
  const health = Object.keys(CHECKS).map((name) => [name, weather(roll, ["failed", "failed", "degraded"], "ok")]);
  const tasks = CHECKS.tasks.items.map((key) => [key, weather(roll, ["failed", "degraded"], "ok")]);
  const reach = Object.keys(CHANNELS).map((name) => [name, weather(roll, [false, true], true)]);
  const mutes = new Map();
  let periods = [];
  let latest = core.now;
  const counts = { ticks: 0 };
  const count = (what) => {
    counts[what] = (counts[what] ?? 0) + 1;
  };
  const end = core.now + days * 1440 * MINUTE;

  for (let minute = core.now; minute < end; minute += MINUTE, counts.ticks++) {
    if (roll.chance(1 / 1000)) {
      // A period that has been over for a day may be forgotten, so none such is left for the clock to go back into.
      latest = Math.max(latest, minute);
      const isRecent = ({ until }) => until > latest - DAY * MINUTE;
      periods = periods.filter(isRecent);
      core.state.maintenance &&= core.state.maintenance.filter(isRecent);
      minute += roll.pick(CLOCK_STEPS) * MINUTE;
      count("clock steps");
    }
    core.now = minute + Math.floor(roll.fraction() * 3000);
    const statuses = new Map(health.map(([name, next]) => [name, next()]));
    for (const [name, status] of statuses) core.set(status, name);
    const found = tasks.map(([key, next]) => ({ key, status: next(), message: key }));
    const worst = ["failed", "degraded", "ok"].find((one) => found.some(({ status }) => status === one));
    statuses.set("tasks", worst);
    core.set({ status: worst, message: worst, items: found }, "tasks");
    const items = new Map([["tasks", Object.fromEntries(found.map(({ key, status }) => [key, status]))]]);
    core.down = new Set(reach.filter(([, next]) => !next()).map(([name]) => name));
    if (roll.chance(1 / 30)) core.hangs = !core.hangs;
    if (counts.ticks > 0 && roll.chance(1 / 700)) {
      const [name, until] = [roll.pick(Object.keys(CHECKS)), core.now + roll.pick([10, 120, 1440]) * MINUTE];
      mutes.set(name, { since: core.now, until });
      core.state.services.get(name).mute = { since: core.now, until };
      count("mutes");
    }
    if (counts.ticks > 0 && roll.chance(1 / 300)) {
      const name = roll.pick([undefined, ...Object.keys(CHECKS)]);
      const since = minute + roll.pick([0, 0, 30]) * MINUTE;
      const period = { since, until: since + roll.pick([2, 20, 180]) * MINUTE };
      periods = [...periods.slice(-200), { name, ...period }];
      core.transact((tx) => addMaintenance(tx, [name], { ...period, planned: true }));
      count("one-offs");
    }
    const acks = roll.chance(1 / 15) ? [{ name: roll.pick(Object.keys(CHECKS)), undo: roll.chance(0.3) }] : [];
    for (const { name, undo } of acks) {
      const incident = core.state.services.get(name)?.incident;
      if (undo && incident) incident.ack = undefined;
      else if (incident) {
        // The model knows the plainest kind: it has no end, and is not announced.
        core.transact((tx) => (tx.state.services.get(name).incident.ack = { at: tx.now }));
        count("acks");
      }
    }
    const news = [];
    // The model does not know that a dead channel keeps only 100 pieces of news.
    if (counts.ticks > 0 && roll.chance(1 / 20) && core.state.news.length < 100)
      news.push({ name: roll.pick(NEWS_MAKERS), text: `news ${counts.ticks}`, target: roll.pick(TARGETS) });
    for (const { name, text, target } of news) core.news(name, text, target);

    const { now, down } = core;
    await core.run();
    const [accepted, refused] = [core.accepted.splice(0), core.refused.splice(0)];
    const names = core.probes.splice(0).map((line) => line.split(" ")[1]);
    const probed = new Map(names.map((name) => [name, statuses.get(name)]));
    const attempts = core.attempts
      .splice(0)
      .map((line) => line.split(" "))
      .map(([, name, number]) => ({ name, number }));
    const faults = follow({
      attempts,
      now,
      probed,
      tried: [...accepted, ...refused],
      down,
      hangs: core.hangs,
      mutes,
      periods,
      acks,
      news,
      items,
    });
    if (faults.length > 0) expect.fail(faults.join("\n"));
    for (const { name, kind, channel } of accepted)
      if (name !== "heartbeat") count(`${CHANNELS[channel].style} ${kind}`);
    for (const { kind, channel } of accepted)
      if (CHANNELS[channel].after && kind === "failing") count(`escalated to ${channel}`);
    for (const { message } of accepted) if (message.startsWith("new: ")) count("new items");
    for (const _ of attempts) count("attempts");
    for (const { action } of accepted) if (action?.gaveUpAt) count("givings up");
    for (const { channel } of refused) count(`${CHANNELS[channel].style} ${core.hangs ? "unanswered" : "refused"}`);
  }
  return counts;
}

const STRETCHES = IS_LONG
  ? [
      { days: 365, start: "2031-01-01 00:00", seed: 1, quietSummary: undefined },
      { days: 90, start: "2031-08-15 00:00", seed: 2, quietSummary: true },
    ]
  : [
      { days: 2.5, start: "2031-03-28 06:00", seed: 1, quietSummary: undefined },
      { days: 2.5, start: "2031-10-24 06:00", seed: 3, quietSummary: true },
    ];

/** A stretch that meets none of one of these proves too little. */
const MUST_MEET = [
  ...["failing", "reminder", "flapping", "recovered", "missed", "news"].map((kind) => `people ${kind}`),
  ...["pager failing", "pager recovered", "mirror failing", "mirror reminder", "mirror recovered"],
  ...Object.keys(CHANNEL_KEYS).flatMap((style) => [`${style} refused`, `${style} unanswered`]),
  ...["boss", "oncall", "hq"].map((channel) => `escalated to ${channel}`),
  ...["mutes", "one-offs", "acks", "clock steps", "new items", "attempts", "givings up"],
];

test.each(STRETCHES)(
  "$days days from $start go as the model says (seed $seed, quiet_summary $quietSummary)",
  { timeout: 7_200_000 },
  async (stretch) => {
    const counts = await simulate(stretch);
    console.log(JSON.stringify(counts));
    for (const met of MUST_MEET) expect(counts[met] ?? 0, met).toBeGreaterThan(0);
  },
);
