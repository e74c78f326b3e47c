import { expect, test } from "vitest";
import { checkIn, promptsOf, standInAgent } from "../support/agents.ts";
import { minute } from "../support/configs.ts";
import { scratchHome } from "../support/home.ts";

const selfCheck = (keys = "") => `[[checks]]\nname = "self"\ntype = "self-check"\n${keys}\n`;
const echoing = standInAgent("tr '\\0' '\\n' < prompts | tail -1");

test("a live call is made once in execution_every, and always by check", async () => {
  const home = scratchHome(selfCheck('execution_every = "6h"') + echoing);
  for (const at of [0, 30, 330, 361]) await home.cli(["run"], minute(at));
  expect(promptsOf(home)).toHaveLength(2);
  const { status, details } = await home.json(["check", "self"], minute(362));
  expect([status, details.steps.map(({ step }) => step)]).toEqual([
    "ok",
    ["program", "store", "failure rate", "execution"],
  ]);
  expect(new Set(promptsOf(home)).size).toBe(3);
});

test.each([
  ["no program", '[agents.main]\ncommand = "no-such-agent"', /no-such-agent is not on PATH/],
  [
    "no bwrap",
    '[agents.main]\ntype = "command"\ncommand = "/bin/cat"\nsandbox = true\nenv = { PATH = "/nowhere" }',
    /^bwrap is not on PATH/,
  ],
  ["no echo", standInAgent("echo Hello"), /did not echo the word, but said: Hello/],
])("%s fails it", async (_, agent, why) => {
  expect(await scratchHome(selfCheck() + agent).json(["check", "self"])).toMatchObject({
    status: "failed",
    message: expect.stringMatching(why),
  });
});

test("a store that cannot be written fails it, even with no agent", async () => {
  const home = scratchHome(selfCheck("agent = false"));
  expect((await home.json(["check", "self"])).details.steps).toMatchObject([{ step: "store", ok: true }]);
  expect((await home.json(["check", "self", "--dir", home.path("heartbeat.toml")])).message).toMatch(
    /^cannot write in/,
  );
});

test("calls that failed in the last hour fail it", async () => {
  const home = scratchHome(selfCheck("execution_test = false") + checkIn() + standInAgent("exit 1"));
  await home.cli(["run", "check-in"], minute(0));
  expect((await home.json(["check", "self"], minute(59))).message).toMatch(/1 failed, 0 succeeded/);
  expect((await home.json(["check", "self"], minute(61))).status).toBe("ok");
  expect(promptsOf(home)).toHaveLength(1);
});
