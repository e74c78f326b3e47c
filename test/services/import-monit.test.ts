import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { chmodSync, mkdirSync, rmSync, utimesSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { scratchHome } from "../support/home.ts";

/** A server on loopback or on a socket file, which can be stopped and started again in the same place. */
async function listening(server, path?: string) {
  let port = 0;
  const start = () => once(path ? server.listen(path) : server.listen(port, "127.0.0.1"), "listening");
  await start();
  port = server.address().port;
  onTestFinished(() => void server.close());
  return { port, start, stop: () => void server.close() };
}

function started(program, args) {
  const child = spawn(program, args, { stdio: "ignore" });
  onTestFinished(() => void child.kill());
  return child;
}

test("Monit and its import agree on what is failing, through 20 faults", { timeout: 180_000 }, async () => {
  const { write, path, cli, json } = scratchHome("");
  const healthy = { status: 200, body: "state:\nready 7", teapot: 418, banner: "SSH-2.0-x\r\n", pong: "PONG\r\n" };
  const world = { ...healthy };
  const talking = (key) =>
    createServer((socket) =>
      socket
        .on("error", () => {})
        .resume()
        .end(world[key]),
    );
  const web = await listening(
    createHttpServer(({ url }, response) =>
      response.writeHead(url === "/tea" ? world.teapot : world.status, { connection: "close" }).end(world.body),
    ),
  );
  const [ssh, echo, plain] = await Promise.all(["banner", "pong", "pong"].map((key) => listening(talking(key))));
  const socket = await listening(talking("pong"), path("app.sock"));
  const spare = await listening(createServer());
  spare.stop();

  const sleepers = { daemon: "7771", worker: "7772" };
  const children = {};
  const run = (name) => {
    children[name] = started("sleep", [`${sleepers[name]}.${process.pid}`]);
    write(`${name}.pid`, `${children[name].pid}\n`);
  };
  const end = (name) => children[name].kill() && once(children[name], "exit");
  const files = () => {
    for (const [name, text] of Object.entries({ data: "12345678", pinned: "pinned", code: "0" })) write(name, text);
    chmodSync(path("data"), 0o600);
    mkdirSync(path("spool"), { recursive: true });
    rmSync(path("lock"), { force: true });
  };
  write("probe", `#!/bin/sh\nexit $(cat ${path("code")})\n`, 0o700);
  files();
  Object.keys(sleepers).forEach(run);

  write(
    "conf.d/files",
    `
    check file data with path ${path("data")}
      if mtime is older than 1 hour then alert
      if size > 1 KB then alert
      if size < 4 B then alert
      if failed permission 600 then alert
    check file pinned path ${path("pinned")}
      if failed checksum expect ${createHash("md5").update("pinned").digest("hex")} then alert
    check file lock path ${path("lock")}
      if exists then alert
    check directory spool path ${path("spool")}`,
  );
  const monitrc = write(
    "monitrc",
    `
    set daemon 1
    ${["idfile", "statefile", "pidfile"].map((name) => `set ${name} ${path(name)}`).join("\n")}
    set httpd port ${spare.port} use address 127.0.0.1 allow 127.0.0.1
    CHECK PROCESS daemon WITH PIDFILE ${path("daemon.pid")}
      if failed unixsocket ${path("app.sock")} then alert
    check process worker matching "^sleep 7772[.]${process.pid}$"
    check host web with address 127.0.0.1
      if failed port ${web.port} protocol http request "/health" and content = "state.*ready [[:digit:]]" then alert
      if failed port ${web.port} protocol http content != "panic" then alert
    check host tea with address 127.0.0.1
      if failed port ${web.port} protocol http request "/tea" status = 418 then alert
    check host ssh with address 127.0.0.1
      if failed port ${ssh.port} protocol ssh with timeout 1 seconds then alert
    check host echo with address 127.0.0.1
      if failed port ${echo.port} send "PING\\r\\n" expect "^PONG" timeout 1 second then alert
    check host plain with address 127.0.0.1
      if failed port ${plain.port} then alert
    check program strict with path "${path("probe")}"
      if status != 0 then alert
    check program lenient with path "${path("probe")}"
      if status > 1 then alert
    include ${path("conf.d")}/*`,
  );
  const { left } = await json(["import", "monit", monitrc, "--write"]);
  expect(left.filter(({ carried, text }) => !carried && !text.startsWith("set "))).toEqual([]);
  expect((await cli(["validate"])).code).toBe(0);

  const monit = started("monit", ["-I", "-c", monitrc]);
  const failingInMonit = async () => {
    const xml = await (await fetch(`http://127.0.0.1:${spare.port}/_status?format=xml`)).text();
    const services = [...xml.matchAll(/<service [^>]*><name>([^<]+)<\/name>.*?<status>(\d+)<\/status>/gs)];
    return services.flatMap(([, name, status]) => (status === "0" ? [] : name)).sort();
  };
  let minute = 0;
  const failingHere = async () => {
    await cli(["run"], { at: Date.now() + ++minute * 1100 });
    const { services } = await json(["status"], { at: Date.now() + minute * 1100 });
    return [
      ...new Set(services.flatMap(({ service, status }) => (status === "ok" ? [] : service.split("-")[0]))),
    ].sort();
  };
  const agreeOn = async (names, message) => {
    await expect.poll(failingInMonit, { timeout: 20_000, interval: 150, message }).toEqual(names);
    expect(await failingHere(), message).toEqual(names);
  };

  const set = (change) => [() => Object.assign(world, change), () => Object.assign(world, healthy)];
  // Each differs from the one before in what fails, so Monit's last answer cannot pass for the next.
  const faults = [
    ["a dead process", ["daemon"], () => end("daemon"), () => run("daemon")],
    ["status 500", ["web"], ...set({ status: 500 })],
    ["a missing file", ["data"], () => rmSync(path("data"))],
    [
      "a process that left no pid file",
      ["daemon"],
      () => end("daemon").then(() => rmSync(path("daemon.pid"))),
      () => run("daemon"),
    ],
    ["status 404", ["web"], ...set({ status: 404 })],
    ["an old file", ["data"], () => utimesSync(path("data"), 1e9, 1e9)],
    ["no process that matches", ["worker"], () => end("worker"), () => run("worker")],
    ["a body without the text", ["web"], ...set({ body: "state: starting" })],
    ["a large file", ["data"], () => write("data", "x".repeat(2000))],
    ["a closed socket", ["daemon"], socket.stop, socket.start],
    ["a body with a forbidden text", ["web"], ...set({ body: "state ready 1\npanic" })],
    ["a small file", ["data"], () => write("data", "x")],
    ["200 for another status", ["tea"], ...set({ teapot: 200 })],
    ["a wrong mode", ["data"], () => chmodSync(path("data"), 0o644)],
    ["a wrong greeting and a wrong answer", ["echo", "ssh"], ...set({ banner: "hello\r\n", pong: "ERR\r\n" })],
    ["a closed port", ["plain"], plain.stop, plain.start],
    ["a changed file", ["pinned"], () => write("pinned", "changed")],
    ["a lock and no folder", ["lock", "spool"], () => write("lock", "") && rmSync(path("spool"), { recursive: true })],
    ["exit 1", ["strict"], () => write("code", "1")],
    ["exit 2", ["lenient", "strict"], () => write("code", "2")],
  ];
  await agreeOn([], "at the start");
  for (const [name, failing, stage, mend = files] of faults) {
    await stage();
    monit.kill("SIGUSR1");
    await agreeOn(failing, name);
    await mend();
  }
  await agreeOn([], "at the end");
});
