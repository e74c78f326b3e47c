import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { exchange, rpcClient } from "../support/clients.ts";
import { scratchHome } from "../support/home.ts";

const probe = { tool_name: "shell-command", tool_params: { command: "true" } };
const good = { name: "a", interval: "5m", probe };
const request = (id, method, params?) => ({ jsonrpc: "2.0", id, method: `heartbeat.${method}`, params });

test("each bad message gets its error, changes nothing, and the server goes on", async () => {
  const home = scratchHome("");
  const create = (params) => request(1, "create", { ...good, ...params });
  const withParams = (tool_params) => create({ probe: { ...probe, tool_params } });
  const cases = [
    ['{"jsonrpc": "2.0", "id": 1,', -32700, "Parse error"],
    ["7", -32600, "Invalid Request"],
    ["[]", -32600, "Invalid Request"],
    [{ id: 1, method: "heartbeat.list" }, -32600, "Invalid Request"],
    [request({}, "list"), -32600, "Invalid Request"],
    [create({ name: "x".repeat(3 << 20) }), -32600, "limit of 1 MB"],
    [request(1, "constructor"), -32601, "Method not found"],
    [request(1, "get", ["a"]), -32602, "by name"],
    [request(1, "get"), -32602, '"task_id" is missing'],
    [request(1, "get", { task_id: 7 }), -32602, '"task_id" must be text'],
    [request(1, "runs", { task_id: "a", limit: -1 }), -32602, '"limit" must be a whole number'],
    [create({ name: "../x" }), -32602, "must not have /"],
    [create({ name: "${HOME}" }), -32602, "must not hold a variable"],
    [create({ enabled: "yes" }), -32602, "true or false"],
    [create({ intervall: "1m" }), -32602, 'Did you mean "interval"'],
    [create({ interval_ms: 5000 }), -32602, "not both"],
    [create({ interval: "soon" }), -32602, "must be a duration"],
    [create({ interval: undefined }), -32602, '"interval" is missing'],
    [create({ probe: undefined }), -32602, '"probe" is missing'],
    [create({ tool_name: "tcp" }), -32602, "not both"],
    [create({ agent_id: "mian" }), -32602, 'Did you mean "main"'],
    [create({ probe: { ...probe, trigger_condition: { type: "GreaterThan" } } }), -32602, "must have a number"],
    [withParams([]), -32602, "must be an object"],
    [withParams({ command: [null] }), -32602, "cannot be written as TOML"],
    [withParams({ command: "true", name: "b" }), -32602, "belongs to the task"],
    [withParams({ comand: "true" }), -32602, 'Did you mean "command"'],
    ...["get", "update", "delete", "toggle", "wake", "runs"].map((method) => [
      request(1, method, { task_id: "../x" }),
      -32603,
      "Task not found: ../x",
    ]),
  ];
  const answers = await exchange(home, "rpc", [...cases.map(([line]) => line), request("last", "list")]);
  expect(answers.pop()).toEqual({ jsonrpc: "2.0", id: "last", result: { tasks: [] } });
  expect(answers.map(({ error }) => error)).toMatchObject(
    cases.map(([, code, words]) => ({ code, message: expect.stringContaining(words) })),
  );
  expect(existsSync(home.path("heartbeat.d"))).toBe(false);
});

test("a batch is answered in one line, and a notification is carried out in silence", async () => {
  const answers = await exchange(scratchHome(""), "rpc", [
    request(undefined, "create", good),
    [request(undefined, "toggle", { task_id: "a" }), request(undefined, "nothing")],
    "\r",
    `\ufeff${JSON.stringify([request(0, "get", { task_id: "a" }), 1, request(null, "delete", { task_id: "b" })])}\r`,
  ]);
  expect(answers).toMatchObject([
    [
      { id: 0, result: { task: { enabled: false } } },
      { id: null, error: { code: -32600 } },
      { id: null, result: { deleted: "b" } },
    ],
  ]);
});

test("what get gives, update takes, and it means the same afterwards", async () => {
  const home = scratchHome('[defaults]\nschedule = "0 4 * * *"\n');
  const call = rpcClient(home);
  const flags = [[], ["--every", "0m"], ["--set", "interval_minutes=0"], ["--schedule", "0 3 * * *", "--disabled"]];
  for (const [index, more] of [...flags, ["--every", "90s", "--trigger", "< 5", "--set", "fail_after=3"]].entries()) {
    const { task } = await home.json(["create", `c${index}`, "--type", "disk", "--set", "path=/", ...more]);
    const before = home.read(`heartbeat.d/c${index}.toml`);
    const after = await call("update", { task_id: task.id, ...task });
    expect({ ...after.task, state: null }).toEqual({ ...task, state: null });
    expect(home.read(`heartbeat.d/c${index}.toml`)).toBe(before);
  }
});

test("every form of interval and trigger is understood", async () => {
  const call = rpcClient(scratchHome(""));
  await call("create", { name: "a", interval: "90500", ...probe, agent_id: null, enabled: false });
  const update = async (params) => (await call("update", { task_id: "a", ...params })).task;
  expect(await update({})).toMatchObject({ interval_ms: 90_500, agent_id: null, enabled: false });
  expect(await update({ interval_ms: 0, enabled: true })).toMatchObject({ interval_ms: 0, enabled: true });
  expect(await update({ options: { schedule: "0 3 * * *" } })).toMatchObject({ interval_ms: null });
  expect((await update({ interval: "1h" })).options).toEqual({});
  await call("toggle", { task_id: "a" });
  expect((await update({ enabled: true })).enabled).toBe(true);

  const typed = [{ type: "Changed" }, { type: "GreaterThan", value: 5 }, { type: "Contains", value: "x y" }];
  const forms = [...[...typed, "failed", "<= 2", null].map((form) => [form, form]), ["NonEmpty", { type: "NonEmpty" }]];
  for (const [given, shown] of forms)
    expect((await update({ trigger_condition: given })).probe).toEqual({ ...probe, trigger_condition: shown });
});

test("a probe is replaced whole, and the options stay", async () => {
  const call = rpcClient(scratchHome(""));
  const first = { ...probe, tool_params: { command: "true", timeout: 3 }, trigger_condition: "Changed" };
  await call("create", { ...good, probe: first, options: { fail_after: 2, urgent: true } });
  const second = { tool_name: "disk", tool_params: { path: "/" } };
  const { task } = await call("update", { task_id: "a", probe: second, options: { urgent: null } });
  expect(task.probe).toEqual({ ...second, trigger_condition: { type: "Always" } });
  expect(task.options).toEqual({ fail_after: 2 });
});

test("variables stay unexpanded, secrets are redacted, and the mark is never stored", async () => {
  const home = scratchHome('[settings]\nenv_file = "env"\n');
  home.write("env", "TOKEN=from-the-env-file\n");
  const call = rpcClient(home);
  const headers = { Authorization: "Bearer ${TOKEN}", "X-Api-Key": "abc", Accept: "text/plain" };
  const tool_params = { url: "http://me:hunter22@${UNSET}/", headers };
  const { task } = await call("create", { ...good, probe: { tool_name: "url-health", tool_params } });
  expect(task.probe.tool_params).toEqual({
    url: "http://me:[redacted]@${UNSET}/",
    headers: { ...headers, "X-Api-Key": "[redacted]" },
  });
  await expect(call("update", { task_id: "a", probe: task.probe })).rejects.toMatchObject({ code: -32602 });
  await call("update", { task_id: "a", interval: "1h" });
  expect(home.read("heartbeat.d/a.toml")).toMatch(/hunter22.*\$\{TOKEN\}/s);
});

test("errors in a row are counted, of the probe and of the agent", async () => {
  const home = scratchHome('[agents.main]\ntype = "command"\ncommand = "echo no credit >&2; exit 1"\n');
  const call = rpcClient(home);
  await call("create", { name: "asks", interval_ms: 0, probe });
  await call("create", { name: "fails", interval_ms: 0, ...probe, tool_params: { command: "exit 3" } });
  for (const _ of [1, 2]) await home.cli(["run", "--force"]);
  expect((await call("list")).tasks.map(({ state }) => state)).toMatchObject([
    { consecutive_errors: 2, last_error: expect.stringContaining("no credit") },
    { consecutive_errors: 2, last_error: expect.stringContaining("exit 3") },
  ]);
});
