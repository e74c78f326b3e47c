import { existsSync } from "node:fs";

/** A `command` agent that logs each prompt, and then runs `reply`. */
export const standInAgent = (reply = "cat reply 2>/dev/null || echo HEARTBEAT_OK", keys = "") =>
  `\n[agents.main]\ntype = "command"\ncommand = '''cat >> prompts; printf '\\0' >> prompts; ${reply} '''\n${keys}\n`;

export const promptsOf = (home) =>
  existsSync(home.path("prompts")) ? home.read("prompts").split("\0").slice(0, -1) : [];

export const checkIn = (keys = "") => `\n[[checks]]\nname = "check-in"\ntype = "agent"\n${keys}\n`;

/** A `claude` on the scratch PATH that notes how it was called, and prints `result` as print mode does. */
export function standInClaude(home, result = {}, exitCode = 0) {
  const output = {
    type: "result",
    subtype: "success",
    is_error: false,
    result: "HEARTBEAT_OK",
    num_turns: 1,
    permission_denials: [],
    ...result,
  };
  const script = `#!/usr/bin/env node
const fs = require("node:fs");
const [args, prompt] = [process.argv.slice(2), fs.readFileSync(0, "utf8")];
if (!args.includes("-p") || args[args.indexOf("--output-format") + 1] !== "json" || !prompt.trim()) process.exit(64);
fs.writeFileSync("call.json", JSON.stringify({ args, prompt, env: process.env }));
console.log(${JSON.stringify(JSON.stringify(output))});
process.exitCode = ${exitCode};`;
  home.write(`${home.home}/bin/claude`, script, 0o700);
  return () => JSON.parse(home.read("call.json"));
}
