// Overlapping runs of the built command, killed at random, while checks break and mend and channels fail.

import { readdirSync, rmSync, watch } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { parseState } from "../../src/store/state-format.ts";
import { shell } from "../support/configs.ts";
import { scratchHome } from "../support/home.ts";
import { dice, IS_LONG } from "../support/seeded.ts";
import { serve } from "../support/servers.ts";

const CHECKS = ["a", "b", "c", "d", "e", "f"];
const CHANNELS = ["one", "two"];
const [AT_ONCE, RUNS_EACH] = [3, 4];
/** Longer than any cooldown, so that each round's story starts afresh. */
const BETWEEN_ROUNDS = 25 * 3_600_000;

/** Webhooks that, while `unsteady`, refuse some messages, and take others without an answer. */
async function channels(roll, outcomes) {
  const hooks = { unsteady: false, heard: [], refused: 0, unanswered: 0 };
  const { url } = await serve(async ({ url, body }, response) => {
    const outcome = hooks.unsteady ? roll.pick(outcomes) : "taken";
    if (outcome !== "taken") hooks[outcome]++;
    // A request that its sender's death cut short has no body.
    if (outcome === "refused" || body === "") return response.writeHead(503).end();
    hooks.heard.push({ channel: url.slice(1), notices: JSON.parse(body).notices });
    await sleep(roll.fraction() * 20);
    return outcome === "unanswered" ? response.destroy() : response.end();
  });
  const toml = CHANNELS.map((name) => `[[channels]]\nname = "${name}"\ntype = "webhook"\nurl = "${url}/${name}"\n`);
  return Object.assign(hooks, { toml: toml.join("") });
}

async function rig(seed, outcomes) {
  const roll = dice(seed);
  const hooks = await channels(roll, outcomes);
  const watched = CHECKS.map((name) => `[[checks]]\nname = "${name}"\ntype = "file-watch"\npath = "${name}.up"\n`);
  const home = scratchHome(watched.join("") + shell("edition", "cat edition.txt", 'trigger = "changed"') + hooks.toml);
  const inState = (name = "") => join(home.dir, ".state", name);
  const counts = { runs: 0, kills: 0, "in the lock": 0, "with a claim": 0, "while sending": 0, notices: 0, repeats: 0 };
  let shift = 0;
  let workingTime = 200;
  const start = () => {
    counts.runs++;
    return home.start(["run"], { at: Date.now() + shift });
  };

  for (const name of CHECKS) home.write(`${name}.up`, "up");
  home.write("edition.txt", "0");
  await start().done;
  hooks.heard.length = 0;

  // The lock's file is named for its holder, which shows from outside when a run is at work.
  const onLock = new Map();
  const watcher = watch(inState("lock"), (_, name) => onLock.get(name?.split(".")[1])?.());
  onTestFinished(() => watcher.close());

  /** A doomed run is killed at some moment of its working time, or just as it takes or releases the lock. */
  async function run(isDoomed) {
    const { child, done } = start();
    const kill = (after) => setTimeout(() => mustBeSpared(child.pid) || child.kill("SIGKILL"), after);
    const fatalMove = roll.chance(0.5) ? Math.ceil(roll.fraction() * 8) : undefined;
    let [moves, began] = [0, performance.now()];
    onLock.set(`${child.pid}`, () => {
      if (++moves === 1) began = performance.now();
      if (isDoomed && moves === (fatalMove ?? 1)) kill(roll.fraction() * (fatalMove ? 5 : workingTime));
    });
    const { code, signal, stderr } = await done;
    if (!isDoomed) workingTime += (performance.now() - began - workingTime) / 4;
    if (signal) countKill(`.${child.pid}.`);
    else expect(code).toBeLessThan(2);
    expect(stderr.replace(/^.*cannot deliver to .*\n/gm, "")).toBe("");
  }

  /** A check that three runs in a row leave without a result has failed, which would be a second story in its round. */
  function mustBeSpared(pid) {
    return readState().services.some(({ check: { abandoned = 0, claim } = {} }) => {
      const isAnothers = claim && !claim.owner.includes(`.${pid}.`);
      return abandoned + (isAnothers ? 1 : 0) >= 2;
    });
  }

  function countKill(pid) {
    const { services, channels } = readEveryFile();
    counts.kills++;
    if (readdirSync(inState("lock")).join().includes(pid)) counts["in the lock"]++;
    if (services.some(({ check }) => check?.claim?.owner.includes(pid))) counts["with a claim"]++;
    if (channels.some(([, { claim }]) => claim?.owner.includes(pid))) counts["while sending"]++;
  }

  /** Throws for a file that is torn or missing. Returns the state. */
  function readEveryFile() {
    for (const name of [...CHECKS, "edition", "heartbeat"]) expect(home.record(name).service).toBe(name);
    expect(readdirSync(home.dir)).toHaveLength(CHECKS.length + 3);
    return readState();
  }

  function readState() {
    const { state, lost } = parseState(home.read(inState("state.json")));
    expect(lost).toBe(0);
    return { services: [...state.services.values()], channels: [...state.channels] };
  }

  /** One run with nothing against it must leave nothing held, and nothing owed. */
  async function runInPeace() {
    expect(await start().done).toMatchObject({ code: 0, stderr: "" });
    expect(readdirSync(inState("lock"))).toEqual(["free"]);
    expect(JSON.stringify(readEveryFile())).not.toMatch(/"(claim|refusal)"/);
  }

  /** Each check breaks at most once in a round, so what a channel must hear of it is known. */
  async function round(odds) {
    shift += BETWEEN_ROUNDS;
    const [broken, mended, seen] = [new Set(), new Set(), new Set()];
    const mend = (name) => mended.add(name) && home.write(`${name}.up`, "up");
    const stir = () => {
      for (const { name, incident } of readEveryFile().services) if (incident) seen.add(name);
      const name = roll.pick(CHECKS);
      if (broken.has(name)) return mended.has(name) || mend(name);
      broken.add(name);
      rmSync(home.path(`${name}.up`));
    };
    const edition = `round ${shift / BETWEEN_ROUNDS}`;
    home.write("edition.txt", edition);

    hooks.unsteady = true;
    const keepRunning = async () => {
      for (let runs = 0; runs < RUNS_EACH; runs++) {
        stir();
        await sleep(roll.fraction() * 100);
        await run(roll.chance(odds));
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, keepRunning));
    hooks.unsteady = false;

    await runInPeace();
    const lasting = [...broken].filter((name) => !mended.has(name));
    for (const name of lasting) mend(name);
    await runInPeace();

    for (const channel of CHANNELS) {
      const all = hooks.heard.filter((message) => message.channel === channel).flatMap(({ notices }) => notices);
      const told = [...new Map(all.map((notice) => [notice.id, notice])).values()];
      const about = (name) => told.filter((notice) => notice.name === name);
      for (const name of CHECKS) {
        const stories = lasting.includes(name)
          ? ["failing,recovered"]
          : ["failing,recovered", "failing,missed", "missed"];
        const allowed = !broken.has(name)
          ? [""]
          : seen.has(name) || lasting.includes(name)
            ? stories
            : [...stories, ""];
        const messages = about(name).map(({ message }) => message);
        expect(allowed, `${edition}, ${name}, ${channel}: ${messages.join("; ")}`).toContain(
          `${about(name).map(({ kind }) => kind)}`,
        );
      }
      expect(about("edition")).toMatchObject([{ kind: "news", message: edition }]);
      for (const { message } of about("heartbeat")) expect(message).toMatch(/keeps refusing|in order again/);
      counts.notices += told.length;
      counts.repeats += all.length - told.length;
    }
    hooks.heard.length = 0;
  }

  async function finish() {
    shift += BETWEEN_ROUNDS;
    await runInPeace();
    expect(readdirSync(inState()).filter((name) => /draft|corrupt/.test(name))).toEqual([]);
    console.log(JSON.stringify({ ...counts, refused: hooks.refused, unanswered: hooks.unanswered }));
  }
  return { counts, round, finish };
}

test("runs that are killed tear no file, leave nothing stuck and lose no notice", { timeout: 3_600_000 }, async () => {
  const { counts, round, finish } = await rig(1, ["taken", "taken", "taken", "refused", "refused", "unanswered"]);
  while (counts.kills < (IS_LONG ? 1000 : 12)) await round(0.8);
  await finish();
});

test("with no kill and no answer lost, overlapping runs repeat nothing", { timeout: 900_000 }, async () => {
  const { counts, round, finish } = await rig(2, ["taken", "taken", "refused"]);
  while (counts.runs < (IS_LONG ? 150 : 10)) await round(0);
  await finish();
  expect(counts.repeats).toBe(0);
});
