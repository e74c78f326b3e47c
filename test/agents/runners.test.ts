import { describe, expect, test } from "vitest";
import { readRuns } from "../../src/store/runs.ts";
import { checkIn, standInAgent, standInClaude } from "../support/agents.ts";
import { scratchHome } from "../support/home.ts";
import { serve } from "../support/servers.ts";

const result = (home) => home.json(["check", "check-in"]);

describe("claude", () => {
  // Named by its path, so that no test can reach a real one.
  const withClaude = (keys = "", settings = "") =>
    scratchHome(`${settings}${checkIn()}[agents.main]\ncommand = "~/bin/claude"\nsandbox = false\n${keys}`);

  test("gets no tools, hooks, MCP servers or secrets, and its cost is kept", async () => {
    const home = withClaude('model = "haiku"\nenv = ["GRANTED"]', '[settings]\nenv_file = "secrets.env"');
    home.write("secrets.env", "GRANTED=yes\nWITHHELD=no");
    const usage = {
      input_tokens: 10,
      cache_creation_input_tokens: 200,
      cache_read_input_tokens: null,
      output_tokens: 5,
    };
    const called = standInClaude(home, { usage, total_cost_usd: 0.012 });
    await home.cli(["run"]);
    const { args, env } = called();
    expect(args.join("|")).toBe(
      "-p|--output-format|json|--no-session-persistence|--strict-mcp-config|--safe-mode|--setting-sources||--permission-mode|dontAsk|--tools||--model|haiku",
    );
    expect([env.GRANTED, env.WITHHELD]).toEqual(["yes", undefined]);
    expect(env.CLAUDE_CODE_DISABLE_ATTACHMENTS).toBe("1");
    expect(readRuns(home.dir, "check-in", 1)).toMatchObject([{ call: { tokens: 215, cost: 0.012 } }]);
    expect((await home.cli(["explain", "check-in"])).stdout).toContain("1 time today (215 tokens, $0.01)");
  });

  test("gets the tools that it is granted, and one that is refused is degraded", async () => {
    const home = withClaude('tools = ["Read", "Bash(git log:*)"]\nargs = ["--max-turns", 3]');
    const called = standInClaude(home, { permission_denials: [{ tool_name: "WebFetch" }] });
    expect(await result(home)).toMatchObject({
      status: "degraded",
      message: expect.stringMatching(/refused WebFetch/),
    });
    expect(called().args.join("|")).toMatch(
      /--tools\|Read,Bash\|--allowedTools\|Read,Bash\(git log:\*\)\|--disallowedTools\|Bash\(cat:\*\),[^|]+\|--max-turns\|3$/,
    );
  });

  test("a reading command that is granted is not denied, and args may choose the mode", async () => {
    const home = withClaude('tools = ["Bash(ls:*)"]\nargs = ["--permission-mode=plan"]');
    const called = standInClaude(home);
    await result(home);
    expect(called().args.join("|")).toMatch(/--disallowedTools\|.*Bash\(find:\*\),Bash\(wc:/);
    expect(called().args).not.toContain("dontAsk");
  });

  test("its command may hold a variable, and it runs in its workspace, which has the checklist", async () => {
    const home = scratchHome(`${checkIn()}[agents.main]\ncommand = "\${HOME}/bin/claude"\nworkspace = "~/desk"`);
    standInClaude(home);
    expect((await result(home)).message).toMatch(/its workspace .*desk does not exist/);
    home.write(`${home.home}/desk/HEARTBEAT.md`, "- Tidy the desk");
    await result(home);
    expect(JSON.parse(home.read(`${home.home}/desk/call.json`)).prompt).toContain("Tidy the desk");
  });

  test("an MCP tool needs a server", async () => {
    const tools = 'tools = ["mcp__mail__read"]';
    expect(await withClaude(tools).cli(["validate"])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/toml:\d+: .*"mcp__mail__read" needs an MCP server/),
    });
    expect((await withClaude(`${tools}\nargs = ["--mcp-config", "a.json"]`).cli(["validate"])).code).toBe(0);
  });

  test.each([
    [{ is_error: true, result: "API Error: 529 Overloaded" }, 0, /529 Overloaded/],
    [{ is_error: true, result: "Not logged in" }, 1, /Not logged in/],
    [{ subtype: "error_max_turns", result: undefined }, 1, /error_max_turns/],
    [{ result: "" }, 0, /empty reply/],
    [{ stop_reason: "refusal", result: "Not that" }, 0, /refused.*Not that/],
    [{ stop_reason: "refusal", result: "" }, 0, /refused/],
    [{ stop_reason: "max_tokens", result: "HEARTBEAT_OK" }, 0, /cut off/],
    [{ type: "system" }, 0, /not a JSON result/],
  ])("%j is a failure, and no news", async (output, exitCode, why) => {
    const home = withClaude();
    standInClaude(home, output, exitCode);
    const { status, message, news } = await result(home);
    expect([status, message, news]).toEqual(["failed", expect.stringMatching(why), undefined]);
  });
});

test("a command gets the check's model, and its args as words", async () => {
  const home = scratchHome(
    checkIn('model = "big"') +
      standInAgent("printf '%s|' $HEARTBEAT_MODEL", 'model = "small"\nargs = ["a b", "$HOME"]'),
  );
  expect((await result(home)).news).toBe("big|a b|$HOME|");
});

describe("openai", () => {
  async function withEndpoint(status, answer) {
    const { url } = await serve(({ url, headers, body }, response) => {
      const { model, messages } = JSON.parse(body);
      const isValid =
        url === "/v1/chat/completions" &&
        headers.authorization === "Bearer sk-test-key" &&
        model === "m" &&
        messages[0].content;
      response.writeHead(isValid ? status : 400).end(JSON.stringify(answer));
    });
    return scratchHome(
      `${checkIn()}[agents.main]\ntype = "openai"\nurl = "${url}/v1/"\napi_key = "sk-test-key"\nmodel = "m"`,
    );
  }

  test("its reply is read, and its tokens counted", async () => {
    const home = await withEndpoint(200, {
      choices: [{ message: { content: "<think>Hm.</think>\nWater the plants" } }],
      usage: { total_tokens: 42 },
    });
    expect((await home.cli(["run"])).stdout).toMatch(/check-in: Water the plants\n$/);
    expect(readRuns(home.dir, "check-in", 1)[0].call.tokens).toBe(42);
  });

  const chunks = [
    { type: "thinking", thinking: [{ type: "text", text: "Hm" }] },
    { type: "text", text: "Water " },
    { type: "text", text: "them" },
  ];
  test.each([["HEARTBEAT_OK?</think> No.</think>\nWater them"], [chunks]])(
    "of %j only the answer counts",
    async (content) => {
      expect((await result(await withEndpoint(200, { choices: [{ message: { content } }] }))).news).toBe("Water them");
    },
  );

  test.each([
    [2050, "failed"],
    [5200, "ok"],
    [0, "ok"],
  ])("a prompt of 5,000 words that is counted as %i tokens is %s", async (prompt_tokens, status) => {
    const home = await withEndpoint(200, {
      choices: [{ message: { content: "HEARTBEAT_OK" } }],
      usage: { prompt_tokens },
    });
    home.write("HEARTBEAT.md", "- water the plants now please\n".repeat(1000));
    expect((await result(home)).status).toBe(status);
  });

  test("validate warns where neither the check nor the agent names a model", async () => {
    const warnings = async (keys) =>
      (await scratchHome(`${checkIn(keys)}[agents.main]\ntype = "openai"`).json(["validate"])).warnings.join();
    expect(await warnings("")).toContain('has a "model"');
    expect(await warnings('model = "m"')).not.toContain('has a "model"');
  });

  test.each([
    [200, { choices: [{ message: { content: "HEARTBEAT_OK, but" }, finish_reason: "length" }] }, /cut off/],
    [200, { choices: [{ message: { content: "HEARTBEAT_OK" }, finish_reason: "model_length" }] }, /cut off/],
    [200, { choices: [{ message: { content: "HEARTBEAT_OK" }, finish_reason: "error" }] }, /broke off/],
    [200, { choices: [{ message: { content: "HEARTBEAT_OK" }, finish_reason: "abort" }] }, /cut off.*"abort"/],
    [
      200,
      { choices: [{ message: { content: null, refusal: "Not that" }, finish_reason: "stop" }] },
      /refused.*Not that/,
    ],
    [200, { choices: [{ message: { content: "<think>Maybe HEARTBEAT_OK" } }] }, /empty reply/],
    [401, { error: { message: "Incorrect API key: sk-test-key" } }, /HTTP 401: Incorrect API key: \[redacted\]/],
    [200, { choices: [{ message: { content: null } }] }, /empty reply/],
  ])("%i %j is a failure", async (status, answer, why) => {
    expect(await result(await withEndpoint(status, answer))).toMatchObject({
      status: "failed",
      message: expect.stringMatching(why),
    });
  });
});

test("a sandboxed agent is never run without bwrap", async () => {
  const home = scratchHome(checkIn() + standInAgent("echo ran", 'sandbox = true\nenv = { PATH = "/nowhere" }'));
  expect(await result(home)).toMatchObject({
    status: "failed",
    message: expect.stringMatching(/bwrap is not on PATH/),
  });
});
