import { defineCommand } from "./command.ts";

export const mcp = defineCommand({
  name: "mcp",
  group: "Assistant (agents, calendars, mail)",
  summary: "serve the Model Context Protocol on stdin and stdout",
  examples: ["heartbeat mcp", "heartbeat mcp --allow-write"],
  flags: {
    allowWrite: { usage: "--allow-write", help: "let the client change checks, and so run any command" },
  },

  async run({ flags: { allowWrite = false }, paths }) {
    const { serveMcp } = await import("../servers/mcp.ts");
    await serveMcp(paths, allowWrite);
    return 0;
  },
});
