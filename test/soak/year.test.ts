// Ticks of one minute through the pure core, each held against an independent model of who must be told what.
import { stringify } from "smol-toml";
import { expect, test } from "vitest";
import { dice, IS_LONG } from "../support/seeded.ts";
import { channel, check, world } from "../support/world.ts";
import { CHANNELS, CHECKS, model, QUIET_HOURS, ZONE } from "./model.ts";

const MINUTE = 60_000;
/** In minutes: under and over the tolerance for a time that lies ahead, and a host that was off. */
const CLOCK_STEPS = [-2, -7, -60, -1440, 3, 60, 1440];

const keysOf = (rules) =>
  stringify({
    interval_minutes: rules.every,
    schedule: rules.dailyAt && `${rules.dailyAt % 60} ${Math.floor(rules.dailyAt / 60)} * * *`,
    active_hours: rules.active?.text,
    maintenance: rules.maintenance?.text,
    cooldown_minutes: rules.cooldown,
    fail_after: rules.failAfter,
    recover_after: rules.recoverAfter,
    depends_on: rules.dependsOn,
    urgent: rules.urgent,
  });
const CONFIG = [
  stringify({ settings: { timezone: ZONE, tick: "1m", quiet_hours: QUIET_HOURS } }),
  ...Object.entries(CHECKS).map(([name, rules]) => check(name, keysOf(rules))),
  ...Object.entries(CHANNELS).map(([name, least]) => channel(name, `min_status = "${least}"`)),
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

function simulate(seed, start, days) {
  const roll = dice(seed);
  const [core, follow] = [world(CONFIG, start), model()];
  const health = Object.keys(CHECKS).map((name) => [name, weather(roll, ["failed", "failed", "degraded"], "ok")]);
  const reach = Object.keys(CHANNELS).map((name) => [name, weather(roll, [false, true], true)]);
  const mutes = new Map();
  const counts = { ticks: 0, "clock steps": 0, mutes: 0, refused: 0 };
  const end = core.now + days * 1440 * MINUTE;

  for (let minute = core.now; minute < end; minute += MINUTE, counts.ticks++) {
    if (roll.chance(1 / 2500)) {
      minute += roll.pick(CLOCK_STEPS) * MINUTE;
      counts["clock steps"]++;
    }
    core.now = minute + Math.floor(roll.fraction() * 3000);
    const statuses = new Map(health.map(([name, next]) => [name, next()]));
    for (const [name, status] of statuses) core.set(status, name);
    core.down = new Set(reach.filter(([, next]) => !next()).map(([name]) => name));
    if (counts.ticks > 0 && roll.chance(1 / 700)) {
      const [name, until] = [roll.pick(Object.keys(CHECKS)), core.now + roll.pick([10, 120, 1440]) * MINUTE];
      mutes.set(name, { since: core.now, until });
      core.state.services.get(name).mute = { since: core.now, until };
      counts.mutes++;
    }

    core.run();
    const [accepted, refused] = [core.accepted.splice(0), core.refused.splice(0)];
    const names = core.probes.splice(0).map((line) => line.split(" ")[1]);
    const probed = new Map(names.map((name) => [name, statuses.get(name)]));
    const faults = follow({ now: core.now, probed, tried: [...accepted, ...refused], down: core.down, mutes });
    if (faults.length > 0) expect.fail(faults.join("\n"));
    for (const { kind } of accepted) counts[kind] = (counts[kind] ?? 0) + 1;
    counts.refused += refused.length;
  }
  return counts;
}

const STRETCHES = IS_LONG
  ? [[365, "2031-01-01 00:00", 1]]
  : [
      [5, "2031-03-27 00:00", 1],
      [5, "2031-10-23 00:00", 3],
    ];

test.each(STRETCHES)("%i days from %s go as the model says (seed %i)", { timeout: 1_800_000 }, (days, start, seed) => {
  const counts = simulate(seed, start, days);
  console.log(JSON.stringify(counts));
  for (const met of ["failing", "reminder", "flapping", "recovered", "missed", "refused", "mutes", "clock steps"])
    expect(counts[met], met).toBeGreaterThan(0);
});
