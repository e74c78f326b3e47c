import { homedir } from "node:os";
import { join } from "node:path";
import { holding } from "../schema/content.ts";
import { optional, parsed, text } from "../schema/fields.ts";
import { describeExit, lastWords } from "../system/command.ts";
import { resolvePath } from "../system/files.ts";
import { isTable, parseJson, type Table } from "../text/json.ts";
import { type Allowance, launch } from "./launch.ts";
import { type Agent, type Call, CUT_OFF, defineRunner, REFUSED, sumOf } from "./runner.ts";

/** Once Bash is offered at all, Claude Code runs these without asking for a rule. */
const READERS = ["cat", "head", "tail", "grep", "rg", "find", "ls", "wc", "diff", "stat", "du"];

const withHome = (command: string): string => (command.startsWith("~/") ? resolvePath(command, "/") : command);
const isMcp = (tool: string): boolean => tool.startsWith("mcp__");

export const claude = defineRunner({
  type: "claude",
  summary: "The Claude Code CLI in print mode",
  reports: ["tokens", "cost"],
  keys: {
    command: holding(
      "program",
      optional(parsed(text("The program's path, if it is not on the scheduler's PATH."), withHome), "claude"),
    ),
  },
  program: ({ command }) => command,
  hasTools: (agent) => agent.tools.length > 0 || hasFlag(agent, "--tools", "--mcp-config"),

  conflict(agent) {
    const tool = agent.tools.find(isMcp);
    if (tool === undefined || hasFlag(agent, "--mcp-config")) return undefined;
    const message = `"${tool}" needs an MCP server, and your own are not loaded: add args = ["--mcp-config", "servers.json"]`;
    return { key: "tools", message };
  },

  async call({ command }, call) {
    const finished = await launch(command, argumentsFor(call), call, allowanceFor(call.agent));
    const result = findResult(finished.stdout);
    if (!result) {
      const words = lastWords(finished) || "no output";
      return {
        text: "",
        error: `${finished.exitCode === 0 ? "its output is not a JSON result" : describeExit(finished)}: ${words}`,
      };
    }
    const usage = isTable(result.usage) ? result.usage : {};
    const reply = typeof result.result === "string" ? result.result : "";
    // A failure of the API comes as `subtype: "success"` with `is_error: true`.
    const failed = result.is_error === true || result.subtype !== "success" || finished.exitCode !== 0;
    const denials = Array.isArray(result.permission_denials) ? result.permission_denials : [];
    const failure = reply || [result.errors ?? []].flat().join("; ") || `${result.subtype}, ${describeExit(finished)}`;
    const refusal = result.stop_reason === "refusal" ? [REFUSED, reply].filter(Boolean).join(": ") : undefined;
    return {
      text: reply,
      error: refusal ?? (failed ? failure : result.stop_reason === "max_tokens" ? CUT_OFF : undefined),
      tokens: sumOf(
        usage.input_tokens,
        usage.cache_creation_input_tokens,
        usage.cache_read_input_tokens,
        usage.output_tokens,
      ),
      cost: sumOf(result.total_cost_usd),
      refusedTools: denials.map((denial) => `${isTable(denial) ? denial.tool_name : denial}`),
    };
  },
});

/**
 * Plain `-p` would run the working directory's hooks and MCP servers, for a model that reads text from strangers. Even
 * with `--safe-mode` it would have the user's own allow rules and permission mode.
 */
function argumentsFor({ agent, model }: Call): string[] {
  const { tools, args } = agent;
  const has = (...flags: string[]): boolean => hasFlag(agent, ...flags);
  const builtIn = new Set(tools.filter((tool) => !isMcp(tool)).map((tool) => tool.replace(/\(.*/s, "")));
  const denied = builtIn.has("Bash") ? READERS.filter((reader) => !grantsCommand(tools, reader)) : [];
  return [
    ["-p", "--output-format", "json", "--no-session-persistence", "--strict-mcp-config"],
    has("--mcp-config", "--settings", "--setting-sources", "--bare") ? [] : ["--safe-mode"],
    has("--setting-sources") ? [] : ["--setting-sources", ""],
    has("--permission-mode", "--dangerously-skip-permissions") ? [] : ["--permission-mode", "dontAsk"],
    has("--tools") ? [] : ["--tools", [...builtIn].join(",")],
    tools.length > 0 ? ["--allowedTools", tools.join(",")] : [],
    denied.length > 0 ? ["--disallowedTools", denied.map((reader) => `Bash(${reader}:*)`).join(",")] : [],
    model === undefined ? [] : ["--model", model],
    args,
  ].flat();
}

function hasFlag({ args }: Agent, ...flags: string[]): boolean {
  return args.some((arg) => flags.includes(arg.replace(/=.*/s, "")));
}

/** A rule that denies would outrank one that allows. */
function grantsCommand(tools: string[], command: string): boolean {
  return tools.some((tool) => new RegExp(`^Bash($|\\(\\*\\)|\\(${command}\\b)`).test(tool));
}

/**
 * It must be able to renew its login. Its other files name hooks and servers that the user's next session would start,
 * so in the sandbox it keeps those in a folder that is thrown away.
 */
function allowanceFor({ env }: Agent): Allowance {
  const login = join(env.CLAUDE_CONFIG_DIR ?? join(env.HOME ?? homedir(), ".claude"), ".credentials.json");
  const folder = "/tmp/claude-config";
  return {
    writable: [login, join(folder, ".credentials.json")].map((at) => [login, at]),
    env: { CLAUDE_CONFIG_DIR: folder },
  };
}

/** One object as a rule; a list of messages with `--verbose`; the last line where a wrapper prints before it. */
function findResult(stdout: string): Table | undefined {
  const output = parseJson(stdout) ?? parseJson(stdout.trim().split("\n").at(-1) ?? "");
  return [output].flat().findLast((message): message is Table => isTable(message) && message.type === "result");
}
