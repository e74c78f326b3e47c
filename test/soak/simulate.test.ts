// `simulate` against the real thing: the built CLI, run tick by tick with real probes, records and webhooks.
import { expect, test } from "vitest";
import { shell } from "../support/configs.ts";
import { BUILDS, scratchHome } from "../support/home.ts";
import { dice, IS_LONG } from "../support/seeded.ts";
import { receiver } from "../support/servers.ts";

const MINUTE = 60_000;
const FROM = Date.parse("2031-04-07T09:00:00Z");
const TICKS = 18;
const CHECKS = ["router", "nas", "web"];
const CHANNELS = ["phone", "chat", "mail"];
const WORDS = { ok: "simulated success", degraded: "simulated warning", failed: "simulated failure" };
const seeds = Array.from({ length: IS_LONG ? 100 : 2 }, (_, index) => index + 1);

test.each(seeds)("scenario %i: simulate gives the messages that real runs send", async (seed) => {
  const hooks = new Map(await Promise.all(CHANNELS.map(async (name) => [name, await receiver()])));
  const scenario = randomScenario(seed, hooks);
  const home = scratchHome(scenario.config);
  const flags = flagsOf(scenario);
  const { messages } = await home.json(["simulate", ...flags]);

  await liveThrough(scenario, home, hooks);

  const sent = CHANNELS.flatMap((channel) =>
    hooks.get(channel).bodies.map(({ sent_at, text, notices }) => ({ at: sent_at, channel, text, notices })),
  );
  const simulated = CHANNELS.flatMap((name) => messages.filter(({ channel }) => channel === name));
  expect(sent).not.toEqual([]);
  expect(comparable(simulated), `${scenario.config}\n${flags.join(" ")}`).toEqual(comparable(sent));
});

test.each(Array.from({ length: IS_LONG ? 100 : 10 }, (_, index) => index + 1))(
  "scenario %i: both builds give the same messages",
  async (seed) => {
    const hook = await receiver();
    const scenario = randomScenario(seed, new Map(CHANNELS.map((name) => [name, hook])));
    const home = scratchHome(scenario.config);
    const [executable, node] = await Promise.all(
      Object.keys(BUILDS).map((build) => home.json(["simulate", ...flagsOf(scenario)], { build })),
    );
    expect(node.messages).not.toEqual([]);
    expect(comparable(executable.messages)).toEqual(comparable(node.messages));
  },
);

function flagsOf(scenario) {
  const flags = Object.entries(scenario.periods).flatMap(([flag, periods]) =>
    periods.flatMap(({ name, since, minutes }) => [
      `--${flag}`,
      `${name}@${new Date(since).toISOString()}+${minutes}m`,
    ]),
  );
  return ["--from", new Date(FROM).toISOString(), "--for", `${TICKS * scenario.tick}m`, ...flags];
}

function randomScenario(seed, hooks) {
  const { chance, pick, fraction } = dice(seed);
  const tick = pick([1, 5, 10, 15, 30]);
  const upTo = (most) => Math.floor(fraction() * most);
  const sometimes = (line, odds = 0.3) => (chance(odds) ? `${line}\n` : "");
  const someTime = () => FROM + upTo((TICKS - 4) * tick) * MINUTE;
  const period = (name) => ({ name, since: someTime(), minutes: 1 + upTo(8 * tick) });
  const window = () => {
    const { since, minutes } = period("");
    const zone = { timeZone: "Europe/Berlin", hour: "2-digit", minute: "2-digit" };
    return [since, since + minutes * MINUTE].map((at) => new Date(at).toLocaleTimeString("en-GB", zone)).join("-");
  };
  const policy = () =>
    sometimes(`fail_after = ${pick([2, 3])}`) +
    sometimes("recover_after = 2") +
    sometimes(`cooldown_minutes = ${pick([0, 2, 5]) * tick}`, 0.5) +
    sometimes(`on_fail = "true"\non_fail_limit = "2 in ${6 * tick}m"`) +
    sometimes("urgent = true") +
    sometimes(`channels = ["${pick(CHANNELS)}"]`, 0.2) +
    sometimes(`maintenance = "${window()}"`, 0.15);
  const pace = () =>
    chance(0.3) ? `schedule = "*/${pick([2, 10, 20])} * * * *"` : `every = "${pick([1, 2, 3]) * tick}m"`;
  const check = (name, keys) =>
    shell(name, `cat ${name}.txt`, `condition = "== ${WORDS.ok}"\nmessage = "{value}"\n${keys}`);
  const jobEvery = Math.min(60, tick * pick([2, 4, 6]));
  const config = [
    `[settings]\ntimezone = "Europe/Berlin"\ntick = "${tick}m"\n`,
    sometimes(`quiet_hours = "${window()}"`, 0.6),
    sometimes("quiet_summary = true", 0.5),
    sometimes("recovery_notices = false", 0.15),
    // Its failure is always told, so that no scenario compares nothing with nothing.
    check("canary", `every = "${tick}m"\nurgent = true`),
    ...CHECKS.map((name, index) => {
      const dependency = index === 0 ? "" : sometimes(`depends_on = ["${CHECKS[upTo(index)]}"]`, 0.6);
      return check(name, `${pace()}\n${dependency}${policy()}`);
    }),
    `\n[[services]]\nname = "backup"\nschedule = "${jobEvery === 60 ? 0 : `*/${jobEvery}`} * * * *"\n${policy()}`,
    ...CHANNELS.map((name) => hooks.get(name).toml(name) + sometimes('min_status = "failed"')),
  ].join("");
  const periods = {
    fail: [
      { name: "canary", since: someTime(), minutes: tick },
      ...Array.from({ length: 3 + upTo(4) }, () => period(pick([...CHECKS, "backup"]))),
    ],
    degrade: Array.from({ length: upTo(3) }, () => period("backup")),
    cut: Array.from({ length: upTo(4) }, () => period(pick(CHANNELS.slice(1)))),
  };
  return { config, tick, jobEvery, periods };
}

async function liveThrough({ tick, jobEvery, periods }, home, hooks) {
  const isIn = (flag, wanted, at) =>
    periods[flag].some(({ name, since, minutes }) => name === wanted && since <= at && at < since + minutes * MINUTE);
  const statusOf = (name, at) => (isIn("fail", name, at) ? "failed" : isIn("degrade", name, at) ? "degraded" : "ok");
  const cli = (args, at) => home.cli(args, { at, env: { HEARTBEAT_TEST_CLOCK_STOPPED: "1" } });

  await cli(["beat", "backup"], FROM - 1);
  for (let at = FROM; at < FROM + TICKS * tick * MINUTE; at += tick * MINUTE) {
    for (const name of ["canary", ...CHECKS]) home.write(`${name}.txt`, WORDS[statusOf(name, at)]);
    for (const [name, hook] of hooks) hook.status = isIn("cut", name, at) ? 503 : 200;
    const status = statusOf("backup", at);
    if (new Date(at).getUTCMinutes() % jobEvery === 0)
      await cli(["beat", "backup", "--status", status, "--detail", WORDS[status]], at);
    await cli(["run"], at);
  }
}

/** These must differ: the random part of ids, and the words for a refusal and for the end of an attempt. */
function comparable(messages) {
  const origin = messages[0]?.notices[0].incident.split("-")[0];
  return JSON.parse(
    JSON.stringify(messages)
      .replaceAll(`"${origin}-`, '"')
      .replaceAll("exit 0", "simulated")
      .replaceAll("HTTP 503: Service Unavailable", "simulated cut"),
  );
}
