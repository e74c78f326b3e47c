import { describe, expect, test } from "vitest";
import { readRuns } from "../../src/store/logs.ts";
import { checkIn, standInAgent, standInClaude } from "../support/agents.ts";
import { scratchHome } from "../support/home.ts";
import { serve } from "../support/servers.ts";

const result = (home) => home.json(["check", "check-in"]);

describe("claude", () => {
  // Named by its path, so that no test can reach a real one.
  const withClaude = (keys = "", settings = "") =>
    scratchHome(`${settings}${checkIn()}[agents.main]\ncommand = "../../bin/claude"\n${keys}`);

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
      "-p|--output-format|json|--no-session-persistence|--strict-mcp-config|--safe-mode|--tools||--model|haiku",
    );
    expect([env.GRANTED, env.WITHHELD]).toEqual(["yes", undefined]);
    expect(readRuns(home.dir, "check-in", 1)).toMatchObject([{ l2_status: "Silent", tokens: 215, cost_usd: 0.012 }]);
    expect((await home.cli(["explain", "check-in"])).stdout).toContain("1 time today (215 tokens, $0.01)");
  });

  test("gets the tools that it is granted, and one that is refused is degraded", async () => {
    const home = withClaude('tools = ["Read", "Bash(git log:*)"]\nargs = ["--max-turns", 3]');
    const called = standInClaude(home, { permission_denials: [{ tool_name: "WebFetch" }] });
    expect(await result(home)).toMatchObject({
      status: "degraded",
      message: expect.stringMatching(/refused WebFetch/),
    });
    expect(called().args.join("|")).toContain("--tools|Read,Bash|--allowedTools|Read,Bash(git log:*)|--max-turns|3");
  });

  test.each([
    [{ is_error: true, result: "API Error: 529 Overloaded" }, 0, /529 Overloaded/],
    [{ is_error: true, result: "Not logged in" }, 1, /Not logged in/],
    [{ subtype: "error_max_turns", result: undefined }, 1, /error_max_turns/],
    [{ result: "" }, 0, /empty reply/],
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
    expect(readRuns(home.dir, "check-in", 1)[0].tokens).toBe(42);
  });

  test.each([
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
