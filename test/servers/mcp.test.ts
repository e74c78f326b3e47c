import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { checkIn, promptsOf, standInAgent } from "../support/agents.ts";
import { exchange, mcpClient } from "../support/clients.ts";
import { scratchHome } from "../support/home.ts";

const CONFIG = '[[checks]]\nname = "down"\ntype = "shell-command"\ncommand = "exit 1"\n';
const READING = ["status", "explain", "notifications", "list", "get", "runs"].map((name) => `heartbeat_${name}`);

test("without --allow-write there are only tools that read", async () => {
  const home = scratchHome(CONFIG);
  const { client, call } = await mcpClient(home);
  const { tools } = await client.listTools();
  expect(tools).toMatchObject(READING.map((name) => ({ name, annotations: { readOnlyHint: true } })));
  await expect(call("toggle", { task_id: "down" })).rejects.toThrow("--allow-write");
  expect((await call("get", { task_id: "down" })).task.enabled).toBe(true);
  expect(existsSync(home.dir)).toBe(false);
});

test("with it, the tools that write say so", async () => {
  const { tools } = await (await mcpClient(scratchHome(""), "--allow-write")).client.listTools();
  const writing = tools.filter(({ annotations }) => annotations.readOnlyHint === false);
  expect(writing.map(({ name }) => name.slice(10))).toEqual([
    "create",
    "update",
    "delete",
    "toggle",
    "wake",
    "ack",
    "check",
    "mute",
    "unmute",
  ]);
  expect(writing[0].inputSchema).toMatchObject({ required: ["name"], properties: { probe: { type: "object" } } });
});

test("the reports are those of the commands, and leave the unread mark alone", async () => {
  const home = scratchHome(CONFIG);
  await home.cli(["run"]);
  const { call } = await mcpClient(home);
  const { summary, stale_services } = await home.json(["status"]);
  expect(await call("status")).toMatchObject({ summary, stale_services });
  expect(await call("explain", { name: "down" })).toMatchObject({ classification: "failed" });
  const unread = await call("notifications", { unread: true });
  expect(unread.notifications).toMatchObject([{ kind: "failing", name: "down" }]);
  expect(await home.json(["notifications", "--unread"])).toEqual(unread);
});

test("another folder is judged without the server's config", async () => {
  const home = scratchHome(CONFIG);
  await home.cli(["beat", "backup", "--dir", "~/other"]);
  const { services } = await (await mcpClient(home)).call("status", { heartbeat_dir: "~/other" });
  expect(services).toMatchObject([{ service: "backup", classification: "ok" }]);
});

test("bad arguments are a tool's error", async () => {
  const { call } = await mcpClient(scratchHome(CONFIG), "--allow-write");
  await expect(call("get", { task_id: 1 })).rejects.toThrow('"task_id" must be text');
  await expect(call("delete", { task_id: "dwon" })).rejects.toThrow('Did you mean "down"?');
  await expect(call("create", { name: "../x", interval: "1m", tool_name: "disk" })).rejects.toThrow("must not have /");
});

test("a broken, an invalid and an oversized message are answered, and the server goes on", async () => {
  const lines = ["{", { id: 1 }, `"${"x".repeat(11 << 20)}"`, { jsonrpc: "2.0", id: 2, method: "ping" }];
  expect(await exchange(scratchHome(""), "mcp", lines)).toMatchObject([
    { error: { code: -32700 } },
    { id: 1, error: { code: -32600 } },
    { error: { code: -32600, message: expect.stringContaining("1 MB") } },
    { id: 2, result: {} },
  ]);
});

test("each tool takes a name or a task_id, and only both together rename", async () => {
  const { call, client } = await mcpClient(scratchHome(""), "--allow-write");
  const { id } = (await call("create", { name: "root", interval: "1m", tool_name: "disk", tool_params: { path: "/" } }))
    .task;
  expect((await call("get", { name: "root" })).task.id).toBe(id);
  expect((await call("update", { name: id, interval: "5m" })).task).toMatchObject({ name: "root" });
  expect((await call("update", { task_id: id, name: "slash" })).task).toMatchObject({ name: "slash" });
  expect(await call("explain", { task_id: id })).toMatchObject({ name: "slash" });
  await expect(call("delete", { task_id: id, name: "other" })).rejects.toThrow("not both");
  for (const { inputSchema } of (await client.listTools()).tools.filter(
    ({ inputSchema }) => inputSchema.properties.task_id,
  ))
    expect([inputSchema.properties.name.type, inputSchema.required.includes("task_id")]).toEqual(["string", false]);
});

test("a check is probed now, with no trace and no call to an agent", async () => {
  const home = scratchHome(CONFIG + checkIn() + standInAgent());
  const { call } = await mcpClient(home, "--allow-write");
  expect(await call("check", { name: "down" })).toMatchObject({ name: "down", status: "failed" });
  expect((await call("check", { name: "check-in" })).prompt).toContain("HEARTBEAT_OK");
  expect([existsSync(home.dir), promptsOf(home)]).toEqual([false, []]);
});

test("a mute needs an end, and holds the alert until it is lifted", async () => {
  const home = scratchHome(CONFIG);
  const { call } = await mcpClient(home, "--allow-write");
  await expect(call("mute", { name: "down" })).rejects.toThrow('"for" is missing');
  const { muted_until } = await call("mute", { name: "down", for: "2h", reason: "moving" });
  expect(Date.parse(muted_until) - Date.now()).toBeGreaterThan(7_000_000);
  expect((await home.cli(["run"])).stdout).toBe("");
  await call("unmute", { name: "down" });
  expect((await home.cli(["run"])).stdout).toContain("down");
});

const request = (id, method, params?) => ({ jsonrpc: "2.0", id, method, params });
const greeting = (protocolVersion) =>
  request(0, "initialize", { protocolVersion, capabilities: {}, clientInfo: { name: "test", version: "1" } });

test("batches are answered under the version that has them, and only there", async () => {
  const notice = { jsonrpc: "2.0", method: "notifications/initialized" };
  const batch = [request(1, "ping"), notice, 7, request("b", "tools/call", { name: "heartbeat_list" })];
  const answers = async (version) =>
    (await exchange(scratchHome(""), "mcp", [greeting(version), [notice], batch, []])).slice(1);
  const refusal = { id: null, error: { code: -32600 } };
  expect(await answers("2025-03-26")).toMatchObject([
    [{ id: 1, result: {} }, refusal, { id: "b", result: { structuredContent: { tasks: [] } } }],
    refusal,
  ]);
  expect(await answers("2025-06-18")).toMatchObject([refusal, refusal, refusal]);
});

test("a slow probe holds up no other request, and is answered after stdin has ended", async () => {
  const home = scratchHome(CONFIG.replace("exit 1", "sleep 0.3"));
  const lines = [
    request(1, "tools/call", { name: "heartbeat_check", arguments: { name: "down" } }),
    request(2, "ping"),
  ];
  const { stdout } = await home.cli(["mcp", "--allow-write"], {
    input: lines.map((line) => JSON.stringify(line)).join("\n"),
  });
  expect(
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).id),
  ).toEqual([2, 1]);
});

test.each(["rpc", "mcp"])("%s gives back an id above 2^53 as it was written", async (command) => {
  const ping = (id) => `{"jsonrpc":"2.0","method":"ping","params":{"id":1,"a\\"1":"2"},"id":${id}}`;
  const input = [
    JSON.stringify(greeting("2025-03-26")),
    ping("9007199254740993"),
    `[${ping(5)},${ping("-18446744073709551615")}]`,
  ];
  const { stdout } = await scratchHome("").cli([command], { input: input.join("\n") });
  expect(stdout.match(/(?<="id":)[^,}]+/g)).toEqual(["0", "9007199254740993", "5", "-18446744073709551615"]);
});

test("create calls an agent only if the request or the type asks for one", async () => {
  const { call } = await mcpClient(scratchHome(""), "--allow-write");
  const disk = { tool_name: "disk", tool_params: { path: "/" } };
  const cases = [
    [disk, null, undefined],
    [{ probe: disk }, null, undefined],
    [{ ...disk, trigger_condition: "Changed" }, null, "Changed"],
    [{ probe: disk, agent_id: "main" }, "main", "Always"],
    [{ ...disk, options: { prompt: "Is it filling up?" } }, "main", "Always"],
    [{ tool_name: "agent" }, "main", undefined],
  ];
  for (const [index, [params, ...expected]] of cases.entries()) {
    const { task } = await call("create", { name: `c${index}`, interval: "1h", ...params });
    expect([task.agent_id, task.probe.trigger_condition?.type]).toEqual(expected);
  }
});
