import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { JSONRPCClient } from "json-rpc-2.0";
import { onTestFinished } from "vitest";
import { BIN } from "./home.ts";

/** `heartbeat rpc` behind a client library that knows nothing of heartbeat. */
export function rpcClient({ env }) {
  const child = spawn(BIN, ["rpc"], { env });
  onTestFinished(() => void child.kill());
  const client = new JSONRPCClient((request) => void child.stdin.write(`${JSON.stringify(request)}\n`));
  createInterface(child.stdout).on("line", (line) => client.receive(JSON.parse(line)));
  child.on("close", () => client.rejectAllPendingRequests("the server has gone"));
  return async (method, params?) => client.request(`heartbeat.${method}`, params);
}

/** `heartbeat mcp` behind the SDK's client. `call` gives a tool's structured content, or throws its error. */
export async function mcpClient({ env }, ...flags) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: BIN, args: ["mcp", ...flags], env }));
  onTestFinished(() => client.close());
  const call = async (name, args = {}) => {
    const { isError, content, structuredContent } = await client.callTool({
      name: `heartbeat_${name}`,
      arguments: args,
    });
    if (isError) throw new Error(content[0].text);
    return structuredContent;
  };
  return { client, call };
}

/** Sends raw lines to a server, and gives what it has answered by the time it exits. */
export async function exchange(home, command, lines) {
  const input = lines.map((line) => (typeof line === "string" ? line : JSON.stringify(line))).join("\n");
  const { code, stdout, stderr } = await home.cli([command], { input });
  if (code !== 0 || stderr !== "") throw new Error(`exit ${code}: ${stderr}`);
  return stdout.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
}
