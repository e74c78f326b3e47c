import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { checkIn, standInAgent } from "../support/agents.ts";
import { shell } from "../support/configs.ts";
import { live, range } from "../support/live.ts";

const eager = (name, keys = "", command = "echo same") =>
  shell(name, command, `trigger = "always"\nagent = "main"\n${keys}`);
const eagerOnes = (count, prefix = "c") =>
  range(1, count)
    .map((number) => eager(`${prefix}${number}`))
    .join("");

test.each([
  ["max_cost_per_day = 0.8", /cap of \$0.80 a day/],
  ["max_tokens_per_day = 8000", /cap of 8000 tokens a day/],
])("with %s no call starts once that is reached, until midnight", async (cap, words) => {
  const w = live(`${checkIn('every = "1m"')}[agents.main]\n${cap}`);
  w.agent = () => ({ text: "HEARTBEAT_OK", tokens: 1000, cost: 0.1 });
  await w.runs(...range(0, 12));
  expect(w.prompts).toHaveLength(8);
  expect(w.news()).toEqual([expect.stringMatching(words)]);
  expect((await w.home.cli(["explain", "check-in"], w.clock())).stdout).toMatch(words);
  expect((await w.home.cli(["status", "--format", "prometheus"], w.clock())).stdout).toMatch(
    /calls_today\{agent="main"\} 8\n.*tokens_today\{agent="main"\} 8000\n.*cost_usd_today\{agent="main"\} 0\.[78].*capped\{agent="main"\} 1/s,
  );
  await w.runs(900);
  expect(w.prompts).toHaveLength(9);
});

test("within one run, the cap in money is passed by one call at most", async () => {
  const w = live(`${eagerOnes(12)}[agents.main]\nmax_cost_per_day = 1`);
  w.agent = () => ({ text: "HEARTBEAT_OK", cost: 0.4 });
  await w.runs(0);
  expect(w.prompts).toHaveLength(3);
});

test("a check's own cap leaves calls for the others, and its unchanged value is no news", async () => {
  const w = live(
    `${eager("greedy", "max_calls_per_day = 2", "cat value")}${checkIn()}[agents.main]\nmax_calls_per_day = 6`,
  );
  w.home.write("value", "healthy");
  await w.runs(...range(0, 60, 5));
  expect(w.prompts.filter((prompt) => prompt.includes("healthy"))).toHaveLength(2);
  expect(w.prompts).toHaveLength(5);
  expect(w.news()).toEqual([expect.stringMatching(/"greedy" has reached its own cap of 2/)]);
  w.home.write("value", "on fire");
  await w.runs(65, 70, 75);
  expect(w.news().slice(1)).toEqual([expect.stringMatching(/not read by the agent.*\non fire$/)]);
});

const checkIns = (count) =>
  range(1, count)
    .map((number) => checkIn('timeout = "1s"').replace("check-in", `d${number}`))
    .join("");

test.each([
  ["triggered calls", eagerOnes(2, "d")],
  ["check-ins, whose timeout does not run while they wait", checkIns(2)],
])("at most three calls are under way, also where another run has %s", async (_what, more) => {
  const w = live(eagerOnes(7));
  let [underWay, most, second] = [0, 0, undefined];
  w.agent = async (prompt) => {
    most = Math.max(most, ++underWay);
    if (underWay === 3 && !second) {
      w.home.write("heartbeat.d/more.toml", more);
      second = w.runs(0);
    }
    if (prompt.includes('"c')) await sleep(700);
    underWay--;
    return "HEARTBEAT_OK";
  };
  await w.runs(0);
  await second;
  expect([most, w.prompts.length, w.accepted]).toEqual([3, 9, []]);
});

test("a check that waits long for its turn does not pass for stuck", async () => {
  const w = live(eagerOnes(7).replaceAll("trigger", 'every = "1d"\ntrigger'));
  const ends = [];
  w.agent = () => new Promise((resolve) => (ends ? ends.push(resolve) : resolve("HEARTBEAT_OK")));
  const first = w.runs(0);
  for (const [round, started] of [3, 6, 7].entries()) {
    await expect.poll(() => w.prompts.length, { timeout: 20_000 }).toBe(started);
    await w.runs(4 * (round + 1));
    for (const end of ends.splice(0)) end("HEARTBEAT_OK");
  }
  await first;
  expect(w.accepted).toEqual([]);
});

test("a muted check makes no call; what lasts reaches the agent afterwards, and what does not is held", async () => {
  const watch = (name, trigger) => shell(name, "cat value", `trigger = "${trigger}"\nagent = "main"`);
  const w = live(checkIn('every = "1m"') + watch("state", "> 5") + watch("events", "changed"));
  await w.home.cli(["mute", "--all", "--for", "10m"], w.clock());
  for (const minute of [6, 7]) {
    w.home.write("value", `${minute}`);
    expect(await w.runs(minute)).toEqual([]);
  }
  expect(w.prompts).toEqual([]);
  await w.runs(11);
  expect(w.prompts).toHaveLength(2);
  expect(w.news()).toEqual([expect.stringMatching(/muted\)\n6$/), expect.stringMatching(/muted\)\n7$/)]);
});

test("validate says which caps the runner cannot report on", async () => {
  const caps = "max_cost_per_day = 1\nmax_tokens_per_day = 9";
  const { home } = live("");
  const warningsWith = async (agent) => {
    home.write("heartbeat.toml", checkIn() + agent);
    return (await home.json(["validate"])).warnings.filter((warning) => warning.includes("never reached"));
  };
  expect(await warningsWith(standInAgent("true", caps))).toEqual(
    Array(2).fill(expect.stringMatching(/neither tokens nor cost/)),
  );
  expect(await warningsWith(`[agents.main]\ntype = "openai"\nurl = "http://127.0.0.1:9"\n${caps}`)).toEqual([
    expect.stringMatching(/max_cost_per_day.*no cost/),
  ]);
  expect(await warningsWith(`[agents.main]\n${caps}`)).toEqual([]);
});

test("create returns the warning that validate has", async () => {
  const { home } = live("");
  const params = { name: "site", interval: "5m", tool_name: "shell-command", tool_params: { command: "true" } };
  const input = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "heartbeat.create", params })}\n`;
  const { warning } = JSON.parse((await home.cli(["rpc"], { input })).stdout).result;
  expect(warning).toMatch(/288 times a day/);
  expect((await home.json(["validate"])).warnings).toContain(warning);
});
