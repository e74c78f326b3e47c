import type { Command } from "./command.ts";

/** In the order of the help. */
const LOADERS = new Map<string, () => Promise<Command>>([
  ["run", async () => (await import("./run.ts")).run],
  ["status", async () => (await import("./status.ts")).status],
  ["report", async () => (await import("./report.ts")).report],
  ["log", async () => (await import("./log.ts")).log],
  ["check", async () => (await import("./check.ts")).check],
  ["exec", async () => (await import("./exec.ts")).exec],
  ["beat", async () => (await import("./beat.ts")).beat],
  ["receive", async () => (await import("./receive.ts")).receive],
  ["import", async () => (await import("./import.ts")).importCommand],
  ["init", async () => (await import("./init.ts")).init],
  ["validate", async () => (await import("./validate.ts")).validate],
  ["install", async () => (await import("./install.ts")).install],
  ["uninstall", async () => (await import("./uninstall.ts")).uninstall],
  ["test-alert", async () => (await import("./test-alert.ts")).testAlert],
  ["doctor", async () => (await import("./doctor.ts")).doctor],
  ["completion", async () => (await import("./completion.ts")).completion(loadCommands)],
  ["explain", async () => (await import("./explain.ts")).explain],
  ["simulate", async () => (await import("./simulate.ts")).simulate],
  ["notifications", async () => (await import("./notifications.ts")).notifications],
  ["ack", async () => (await import("./ack.ts")).ack],
  ["fix", async () => (await import("./fix.ts")).fix],
  ["oncall", async () => (await import("./oncall.ts")).oncall],
  ["maintenance", async () => (await import("./maintenance.ts")).maintenance],
  ["mute", async () => (await import("./mute.ts")).mute],
  ["unmute", async () => (await import("./mute.ts")).unmute],
  ["list", async () => (await import("./list.ts")).list],
  ["get", async () => (await import("./get.ts")).get],
  ["create", async () => (await import("./create.ts")).create],
  ["update", async () => (await import("./update.ts")).update],
  ["delete", async () => (await import("./delete.ts")).remove],
  ["toggle", async () => (await import("./toggle.ts")).toggle],
  ["wake", async () => (await import("./wake.ts")).wake],
  ["runs", async () => (await import("./runs.ts")).runs],
  ["rpc", async () => (await import("./rpc.ts")).rpc],
  ["mcp", async () => (await import("./mcp.ts")).mcp],
  ["schema", async () => (await import("./schema.ts")).schema],
]);

/** Just the named command, since loading takes time. Without a name, or with one that is no command's, all. */
export async function loadCommands(name = ""): Promise<Command[]> {
  if (name === "--version") return [];
  const named = LOADERS.get(name);
  return Promise.all((named ? [named] : [...LOADERS.values()]).map((load) => load()));
}
