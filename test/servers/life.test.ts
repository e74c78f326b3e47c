import { existsSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { mcpClient, rpcClient } from "../support/clients.ts";
import { scratchHome } from "../support/home.ts";

const CONFIG = `
[agents.main]
type = "command"
command = "cat > prompt.txt; cat reply.txt"
`;

test.each([
  ["a JSON-RPC library", rpcClient, {}],
  ["the MCP SDK's client", async (home) => (await mcpClient(home, "--allow-write")).call, { agent_id: "main" }],
])("%s takes a check through its whole life", async (_, connect, askForAgent) => {
  const home = scratchHome(CONFIG);
  const call = await connect(home);
  const probe = { tool_name: "shell-command", tool_params: { command: "echo 7" } };

  const { task } = await call("create", { name: "queue", interval: "1h", probe, ...askForAgent });
  const task_id = task.id;
  expect(task).toMatchObject({ name: "queue", agent_id: "main", enabled: true, interval_ms: 3_600_000 });
  expect(task.probe).toEqual({ ...probe, trigger_condition: { type: "Always" } });
  expect(task.state).toMatchObject({ last_probe_at_ms: null, last_probe_result: null, consecutive_errors: 0 });

  home.write("reply.txt", "HEARTBEAT_OK");
  expect(await home.cli(["run"])).toMatchObject({ code: 0, stdout: "" });
  const { state } = (await call("get", { task_id })).task;
  expect(state).toMatchObject({ last_probe_result: "7", next_due_ms: state.last_probe_at_ms + 3_600_000 });

  home.write("reply.txt", "The queue is long.");
  const woken = await call("wake", { task_id, reason: "after the deploy" });
  expect(woken).toEqual({ triggered: task_id, status: "queued", reason: "after the deploy" });
  expect((await home.cli(["run"])).stdout).toContain("The queue is long.");
  expect(home.read("prompt.txt")).toContain("after the deploy");

  const renamed = (await call("update", { task_id: "queue", name: "backlog" })).task;
  expect(renamed).toMatchObject({ id: task_id, name: "backlog", state: { last_probe_result: "7" } });
  expect(readdirSync(home.path("heartbeat.d"))).toEqual(["backlog.toml"]);
  expect(home.record("backlog").status).toBe("ok");
  expect(existsSync(`${home.dir}/queue.json`)).toBe(false);

  expect(await call("toggle", { task_id })).toEqual({ task_id, enabled: false });
  await expect(call("wake", { task_id })).rejects.toThrow("is disabled");
  expect(await call("toggle", { task_id, enabled: true })).toEqual({ task_id, enabled: true });

  expect(await call("delete", { task_id })).toEqual({ deleted: task_id });
  expect(await call("delete", { task_id })).toEqual({ deleted: task_id });
  expect(await call("list")).toEqual({ tasks: [] });
  await expect(call("get", { task_id })).rejects.toThrow(task_id);

  const { runs } = await call("runs", { task_id });
  expect(runs).toMatchObject([
    { trigger_source: "Interval", reason: null, l2_status: "Silent", delivery_status: "NotRequested" },
    { trigger_source: "Wake", reason: "after the deploy", l2_status: "Delivered", delivery_status: "Delivered" },
  ]);
  expect((await call("runs", { task_id: "backlog", limit: 1 })).runs).toEqual([runs[1]]);
  expect(home.read("heartbeat.toml")).toBe(CONFIG);
});
