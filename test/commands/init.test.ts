import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { ROOT, scratchHome } from "../support/home.ts";
import { scheduledHome } from "../support/schedulers.ts";
import { serve } from "../support/servers.ts";

const SAMPLE = readFileSync(join(ROOT, "fixtures/openclaw/openclaw.json5"), "utf8");

async function initFrom(json5, { name = ".openclaw/openclaw.json", files = [], flags = [] } = {}) {
  const { home, write, read, cli, path } = scratchHome();
  for (const file of files) write(join(home, file), "- Look at the inbox\n");
  const result = await cli(["init", "--from", write(join(home, name), json5), ...flags]);
  const toml = existsSync(path("heartbeat.toml")) ? read("heartbeat.toml").replaceAll(home, "~") : undefined;
  return { ...result, toml, cli, ...(toml && parse(toml)) };
}

test("init, install and test-alert lead from nothing to a push", async () => {
  const { cli, json, read, write, path } = scheduledHome();
  const { stdout } = await cli(["init"]);
  expect(statSync(path("heartbeat.toml")).mode & 0o777).toBe(0o600);
  expect(await json(["validate"])).toMatchObject({ channels: ["console"], max_agent_calls_per_day: 0 });
  expect((await json(["run"])).checks).toContainEqual(
    expect.objectContaining({ name: "root-disk", message: expect.stringMatching(/% /) }),
  );

  const ntfy = await serve((request, response) => response.end(request.body));
  write("heartbeat.toml", read("heartbeat.toml").replace(/^# /gm, "").replace("https://ntfy.sh", ntfy.url));
  expect((await cli(["install"])).stdout).toContain('Next: run "heartbeat test-alert"');
  expect(await cli(["test-alert"])).toMatchObject({ code: 0 });
  expect(JSON.parse(ntfy.requests[0].body).topic).toBe(/topic (heartbeat-\w{16})/.exec(stdout)[1]);
});

test("it writes where --config says, in Markdown too, and its advice names that file", async () => {
  const { cli, json } = scratchHome();
  expect((await cli(["init", "--config", "my ops/ops.md"])).stdout).toContain("install --config 'my ops/ops.md'");
  expect(await json(["validate", "--config", "my ops/ops.md"])).toMatchObject({ valid: true });
});

test("it neither overwrites a config nor hides one", async () => {
  const first = scratchHome("# mine");
  expect(await first.cli(["init"])).toMatchObject({ code: 2, stderr: expect.stringContaining("exists already") });
  expect(first.read("heartbeat.toml")).toBe("# mine");

  const { write, cli, path } = scratchHome();
  write("HEARTBEAT.md", "```toml\n[settings]\n```\n");
  for (const flags of [[], ["--config", path("heartbeat.toml")]])
    expect(await cli(["init", ...flags])).toMatchObject({ code: 2, stderr: expect.stringContaining("would hide") });
  expect(existsSync(path("heartbeat.toml"))).toBe(false);
});

test("--checklist takes a checklist, also one in the config's own folder", async () => {
  const { write, cli } = scratchHome();
  expect((await cli(["init", "--checklist", "none.md"])).stderr).toContain("none.md: no such file");
  const { stdout } = await cli(["init", "--checklist", write("HEARTBEAT.md", "- Water the plants\n")]);
  expect(stdout).toContain("at most 48 calls a day");
  expect((await cli(["check", "check-in", "--dry-run"])).stdout).toContain("Water the plants");
});

test("--from carries the block over, names the rest, and shows no token", async () => {
  const { checks, settings, stdout, toml } = await initFrom(SAMPLE, { files: [".openclaw/workspace/HEARTBEAT.md"] });
  expect(settings.timezone).toBe("Europe/Berlin");
  expect(checks).toEqual([
    {
      name: "check-in",
      type: "agent",
      checklist: "~/.openclaw/workspace/HEARTBEAT.md",
      every: "45m",
      active_hours: "08:00-24:00",
      model: "claude-haiku-4-5",
      prompt: "Keep to the checklist. Grüße!",
      ack_max_chars: 120,
    },
  ]);
  expect(stdout).toMatch(/Not carried over:\n.*defaults.heartbeat.target: .*\n.*defaults.heartbeat.to: /);
  expect(stdout).toContain("Turn OpenClaw's own heartbeat off");
  expect(stdout + toml).not.toContain("made-up");
});

test.each([
  ["{heartbeat: {every: 15}}", "15m"],
  ["{agent: {heartbeat: {every: '15'}}}", "15m"],
  ["{agents: {list: [{id: 'a'}, {id: 'b', heartbeat: {every: '2h'}}]}}", "2h"],
  ["{agents: {defaults: {heartbeat: {every: '1h'}}, entries: {main: {heartbeat: {}}}}}", "1h"],
  ["{agents: {defaults: {heartbeat: {every: 0}}}}", "0m"],
  ["{gateway: {}}", "30m"],
])("%s is a check-in every %s", async (json5, every) => {
  expect((await initFrom(json5)).checks).toMatchObject([{ every }]);
});

test("each agent with a block gets a check, with the checklist of its own workspace", async () => {
  const window = (timezone) => ({ activeHours: { start: "08:00", end: "20:00", timezone } });
  const list = [
    { id: "ops", heartbeat: { model: "openai/gpt-5", ...window("Asia/Tokyo") } },
    { id: "home", default: true, heartbeat: window("Europe/Paris") },
    { id: "shop", workspace: "~/shop", heartbeat: { target: "none" } },
  ];
  const { checks, stdout } = await initFrom(JSON.stringify({ agents: { list } }));
  expect(checks.map(({ name, checklist }) => [name, checklist])).toEqual([
    ["check-in-ops", "~/.openclaw/workspace-ops/HEARTBEAT.md"],
    ["check-in-home", "~/.openclaw/workspace/HEARTBEAT.md"],
    ["check-in-shop", "~/shop/HEARTBEAT.md"],
  ]);
  for (const words of ["list[0].heartbeat.model", "one zone, here Asia/Tokyo", "does not exist", "reach no channel"])
    expect(stdout).toContain(words);
});

test("clawdbot's workspace is found, and a prompt stays text", async () => {
  const prompt = 'Say "${NOT_SET}" \\ """\n[[checks]]';
  const options = { name: ".clawdbot/clawdbot.json", files: ["clawd/HEARTBEAT.md"] };
  const { checks, cli } = await initFrom(JSON.stringify({ heartbeat: { prompt } }), options);
  expect(checks).toMatchObject([{ checklist: "~/clawd/HEARTBEAT.md" }]);
  expect((await cli(["check", "check-in", "--dry-run"])).stdout).toContain(prompt);
});

test.each([
  ["{\n token: 'made-up' oops }", "openclaw.json:2: not valid JSON5"],
  ["", "it ends too early"],
  ["[]", "is no OpenClaw config"],
  ["{heartbeat: 'made-up'}", "heartbeat must be an object"],
  ["{heartbeat: {every: 'made-up'}}", "heartbeat.every must be a duration"],
  ["{heartbeat: {activeHours: {start: '8', end: '22'}}}", "heartbeat.activeHours must be a window"],
  ["{agents: {defaults: {userTimezone: 'Europe/Berln'}}}", 'Did you mean "Europe/Berlin"'],
])("%j is refused by name, and nothing is written", async (json5, words) => {
  const { code, stderr, toml } = await initFrom(json5);
  expect({ code, stderr, toml }).toEqual({ code: 2, stderr: expect.stringContaining(words), toml: undefined });
  expect(stderr).not.toContain("made-up");
});

test("--from gives each agent its workspace and its primary model, or lists the model", async () => {
  const defaults = { model: { primary: "anthropic/claude-opus-4-5", fallbacks: ["x/y"] }, workspace: "~/main" };
  const list = [
    { id: "home", heartbeat: {} },
    { id: "shop", workspace: "~/shop", model: "openai/gpt-5", heartbeat: {} },
  ];
  const { agents, checks, stdout } = await initFrom(JSON.stringify({ agents: { defaults, list } }));
  expect(agents).toEqual({
    home: { type: "claude", model: "claude-opus-4-5", workspace: "~/main" },
    shop: { type: "claude", workspace: "~/shop" },
  });
  expect(checks.map(({ agent }) => agent)).toEqual(["home", "shop"]);
  expect(stdout).toMatch(/Not carried over:\n.*defaults.model.fallbacks: .*\n.*list\[1\].model: /);
});

test("--from offers Telegram where there was a bot, and the offer works once it is uncommented", async () => {
  const json5 = SAMPLE.replace("made-up-chat-id", "-100123");
  const { stdout, toml, agents } = await initFrom(json5, { files: [".openclaw/workspace/HEARTBEAT.md"] });
  expect(agents.main.workspace).toBe("~/.openclaw/workspace");
  expect(stdout).toContain("TELEGRAM_BOT_TOKEN");
  expect(stdout + toml).not.toContain("made-up");
  const home = scratchHome(toml.replace(/^# /gm, ""));
  home.write("secrets.env", "TELEGRAM_BOT_TOKEN=1:abc");
  const { channels, warnings } = await home.json(["validate"]);
  expect([channels, warnings.filter((warning) => warning.includes("will fail"))]).toEqual([["telegram", "ntfy"], []]);
  expect(toml).toContain('chat_id = "-100123"');
  expect((await initFrom("{channels: {telegram: {enabled: false}}}")).toml).not.toContain("telegram");
});

test("--from carries over the workspace's instructions and memory", async () => {
  const files = ["SOUL", "USER", "AGENTS", "MEMORY", "HEARTBEAT"].map((name) => `.openclaw/workspace/${name}.md`);
  const { agents, checks, cli } = await initFrom("{}", { files });
  expect([agents.main.instructions, checks[0].include]).toEqual([["SOUL.md", "USER.md", "AGENTS.md"], ["MEMORY.md"]]);
  expect((await cli(["check", "check-in", "--dry-run"])).stdout.match(/Look at the inbox/g)).toHaveLength(5);
});
