import { expect, test } from "vitest";
import { mcpClient, rpcClient } from "../support/clients.ts";
import { minute, shell } from "../support/configs.ts";
import { scratchHome } from "../support/home.ts";
import { receiver } from "../support/servers.ts";

test("ack stops an escalation, shows in the reports, and --undo lets it go on", async () => {
  const [chat, boss] = [await receiver(), await receiver()];
  const home = scratchHome(`${shell("web", "exit 1")}${chat.toml("chat")}${boss.toml("boss")}after = "30m"\n`);
  const says = async (at, ...args) => (await home.cli(args, minute(at))).stdout;
  await home.cli(["run"], minute(0));
  expect(await says(1, "status")).toMatch(/Escalates +web to boss at 09:30/);

  expect(await home.cli(["ack", "web", "--note", "on it", "--by", "bob"], minute(5))).toMatchObject({ code: 0 });
  await home.cli(["run"], minute(90));
  expect([chat.take(), boss.take()]).toEqual([["failing web", "acknowledged web"], []]);
  expect(await says(91, "status")).toMatch(/Acknowledged +web at 09:05 \(on it\)/);
  expect(await says(91, "explain", "web")).toContain("It was acknowledged at 09:05 (on it) by bob, until Tue 09:05.");
  expect(await home.json(["explain", "web"], minute(91))).toMatchObject({
    ack: { note: "on it" },
    channels: [{ pending: [{ kind: "reminder", held: "ack" }] }, { pending: [{ kind: "failing", held: "ack" }] }],
  });

  expect(await home.json(["ack", "web", "--undo"], minute(92))).toMatchObject({ acknowledged: false });
  await home.cli(["run"], minute(93));
  expect([chat.take(), boss.take()]).toEqual([["reminder web"], ["failing web"]]);
});

test.each([
  [["web"], 1, /"web" has no open incident/],
  [["wbe"], 2, /Did you mean "web"/],
  [["web", "--undo", "--note", "x"], 2, /--undo takes no --note/],
])("ack %j exits %i", async (args, code, why) => {
  const result = await scratchHome(shell("web", "true")).cli(["ack", ...args]);
  expect(result).toMatchObject({ code, stderr: expect.stringMatching(why) });
});

test("programs can acknowledge over JSON-RPC, and over MCP where it may write", async () => {
  const home = scratchHome(shell("web", "exit 1") + shell("db", "true"));
  await home.cli(["run"]);
  const rpc = rpcClient(home);
  expect(await rpc("ack", { task_id: "web", note: "on it" })).toMatchObject({ acknowledged: true });
  await expect(rpc("ack", { task_id: "db" })).rejects.toThrow("no open incident");

  const reader = await mcpClient(home);
  await expect(reader.call("ack", { task_id: "web", undo: true })).rejects.toThrow("--allow-write");
  expect((await reader.call("status")).services[0].ack).toMatchObject({ note: "on it" });
  await (await mcpClient(home, "--allow-write")).call("ack", { task_id: "web", undo: true });
  expect((await reader.call("explain", { name: "web" })).ack).toBeNull();
});
