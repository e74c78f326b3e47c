import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { scratchHome } from "../support/home.ts";
import { receiver, serve } from "../support/servers.ts";

const KEY = "0123456789abcdef0123";
const SHARED = `
[[checks]]
name = "nginx"
type = "shell-command"
command = "echo password is $DB_PASSWORD; exit 1"
hosts = ["web*"]

[[checks]]
name = "redis"
type = "tcp"
host = "127.0.0.1"
port = "\${REDIS_PORT:-6379}"
hosts = ["db1"]
enabled = false

[[services]]
name = "dump-{item}"
for_each = ["shop", "wiki"]
max_age = "1d"
hosts = ["db*"]
`;

/** A hub behind a stand-in for a web server, and the host web1, which has reported once. */
async function pair() {
  const hook = await receiver();
  const hub = scratchHome(`[settings]\nhost = "mon"\ntick = "1m"\n${hook.toml()}`);
  const env = { HEARTBEAT_PING_KEY: KEY };
  const cgi = async (path, query, input, at?) => {
    const request = { ...env, REQUEST_METHOD: "POST", PATH_INFO: path, QUERY_STRING: query };
    const { stdout } = await hub.cli(["receive"], { env: request, input, at });
    return { status: Number(stdout.slice(8, 11)), text: stdout.split("\r\n\r\n")[1] };
  };
  const bodies = [];
  const server = await serve(async ({ url, body }, response) => {
    bodies.push(`${body}`);
    const { status, text } = await cgi(...url.split("?"), body);
    response.writeHead(status).end(text);
  });
  const key = (await hub.cli(["receive", "--key-for", "web1"], { env })).stdout.trim();
  const host = scratchHome(`[settings]\nhost = "web1"\nreport_to = "${server.url}/${key}"\n${SHARED}`);
  await hub.cli(["run"]);
  expect(await host.cli(["run"], { env: { DB_PASSWORD: "hunter2-hunter2" } })).toMatchObject({ code: 0, stderr: "" });
  await hub.cli(["run"]);
  return { hub, hook, cgi, key, body: bodies[0] };
}

test("a host's services are on the hub like any other, until the host is deleted", async () => {
  const { hub, hook, body } = await pair();
  expect(body).toContain("password is");
  expect(body).not.toContain("hunter2");
  expect(hook.take()).toEqual(["failing web1/nginx"]);
  const { services } = await hub.json(["status"]);
  expect(services.map(({ service }) => service)).toEqual(["web1", "web1/nginx", "web1/heartbeat", "heartbeat"]);
  expect(readdirSync(hub.dir).filter((file) => file.endsWith(".json"))).toEqual(["heartbeat.json"]);
  for (const words of [
    ["explain", "web*/nginx"],
    ["log", "web1"],
    ["report"],
    ["status", "--format", "prometheus"],
    ["status", "--format", "html"],
    ["ack", "web1/nginx"],
    ["mute", "web*/nginx", "--for", "1h"],
    ["maintenance", "web1", "--for", "1h"],
  ])
    expect(await hub.cli(words), words.join(" ")).toMatchObject({
      stdout: expect.stringContaining("web1/nginx"),
      stderr: "",
    });
  expect(await hub.cli(["mute", "db*", "--for", "1h"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('matches "db*"'),
  });
  expect((await hub.cli(["check", "web1/nginx"])).stderr).toContain("on that host");
  expect((await hub.cli(["report", "web1/nginx", "--trend"])).stdout).toContain("is kept on web1");

  expect((await hub.cli(["delete", "web1"])).code).toBe(0);
  await hub.cli(["run"]);
  expect((await hub.json(["status"])).services).toMatchObject([{ service: "heartbeat" }]);
});

test("receive refuses what is not this host's report, and all reports once the hub's runs have stopped", async () => {
  const { cgi, key, body } = await pair();
  const status = async (...request) => (await cgi(...request)).status;
  const asOther = body.replace('"host":"web1"', '"host":"db1"');
  expect(await status(`/${key}`, "report=web1", body)).toBe(200);
  expect(await status(`/${key}`, "report=db1", asOther)).toBe(404);
  expect(await status(`/${key}`, "report=web1", asOther)).toBe(400);
  expect(await status(`/${key}/backup`, "", "")).toBe(404);
  expect(await cgi(`/${key}`, "report=web1", body.slice(0, -9))).toEqual({
    status: 400,
    text: expect.stringContaining("not JSON"),
  });
  expect(await status(`/${key}`, "report=web1", " ".repeat(1 << 20) + body)).toBe(413);
  expect(await status(`/${key}`, "report=web1", body, Date.now() + 600_000)).toBe(503);
});

test("validate --host shows another host's part of a shared config", async () => {
  const { json } = scratchHome(SHARED);
  expect(await json(["validate", "--host", "web2.example.org"])).toMatchObject({ names: ["nginx"] });
  const db = await json(["validate", "--host", "db1.example.org"]);
  expect(db.names).toEqual(["redis", "dump-shop", "dump-wiki"]);
});

test("a variable that is unset or empty gives its default, and commands on checks take globs", async () => {
  const { json } = scratchHome(`[[checks]]\nname = "port-\${PORT:-80}"\ntype = "shell-command"\ncommand = "true"`);
  const toggled = (env) => json(["toggle", "port-*", "--on"], { env });
  expect(await toggled({})).toEqual([{ task_id: "port-80", enabled: true }]);
  expect(await toggled({ PORT: "" })).toMatchObject([{ task_id: "port-80" }]);
  expect(await toggled({ PORT: "81" })).toMatchObject([{ task_id: "port-81" }]);
});

test("a glob wakes all of its checks or none, and deletes both checks and jobs", async () => {
  const { cli, json } = scratchHome("# empty");
  for (const name of ["app-b", "app-d"]) await json(["create", name, "--type", "load"]);
  for (const name of ["app-a", "app-c", "app-e", "other"]) await cli(["beat", name]);
  await json(["toggle", "app-d", "--off"]);
  expect(await cli(["wake", "app-*"])).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("app-d") });
  expect((await cli(["explain", "app-b"])).stdout).not.toContain("woken");
  await json(["toggle", "app-*", "--on"]);
  expect(await json(["wake", "app-*"])).toMatchObject([{ triggered: "app-b" }, { triggered: "app-d" }]);
  expect((await cli(["explain", "app-*"])).stdout.match(/woken/g)).toHaveLength(2);
  expect(await json(["delete", "app-*"])).toEqual([..."abcde"].map((letter) => ({ deleted: `app-${letter}` })));
  expect((await json(["status"])).services.map(({ service }) => service)).toEqual(["other"]);
});

test("check and fix take a glob, and exit with 1 if any match is not ok", async () => {
  const check = (name, more) => `[[checks]]\nname = "${name}"\ntype = "shell-command"\n${more}\n`;
  const { cli } = scratchHome(
    check("app-a", 'command = "test -e up"\non_fail = "touch up"') + check("app-b", 'command = "true"'),
  );
  const ran = async (...words) => {
    const { code, stdout } = await cli([...words, "--json"]);
    return [code, ...JSON.parse(stdout).map(({ name, status }) => `${name} ${status}`)];
  };
  expect(await ran("check", "app-*")).toEqual([1, "app-a failed", "app-b ok"]);
  expect(await ran("fix", "app-*")).toEqual([0, "app-a ok"]);
  expect(await cli(["fix", "*-b"])).toMatchObject({ code: 2, stderr: expect.stringContaining("has an on_fail") });
});
