import { defineCommand } from "./command.ts";

export const rpc = defineCommand({
  name: "rpc",
  group: "Assistant (agents, calendars, mail)",
  summary: "serve JSON-RPC 2.0 on stdin and stdout, one message a line",
  examples: [`echo '{"jsonrpc":"2.0","id":1,"method":"heartbeat.list"}' | heartbeat rpc`],

  async run({ paths }) {
    const { serveRpc } = await import("../servers/rpc.ts");
    await serveRpc(paths);
    return 0;
  },
});
