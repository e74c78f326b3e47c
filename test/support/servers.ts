import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { connect, createServer as createTcpServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";

/** An HTTP server on loopback for the length of the test. The handler finds the text of the body in `request.body`. */
export async function serve(handle) {
  const requests = [];
  const server = createServer(async (request, response) => {
    request.body = Buffer.concat(await request.toArray().catch(() => [])).toString();
    requests.push(request);
    handle(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address();
  return { url: `http://127.0.0.1:${port}`, port, requests };
}

/** The far end of a webhook. Set `status` to make it refuse. `take()` gives "kind name" for each new notice. */
export async function receiver() {
  let taken = 0;
  const hook = {
    status: 200,
    bodies: [],
    notices: () => hook.bodies.flatMap((body) => body.notices),
    take() {
      const fresh = hook.notices().slice(taken);
      taken += fresh.length;
      return fresh.map(({ kind, name }) => `${kind} ${name}`);
    },
  };
  const server = await serve((request, response) => {
    if (hook.status === 200) hook.bodies.push(JSON.parse(request.body));
    response.writeHead(hook.status).end();
  });
  const toml = (name = "hook") => `\n[[channels]]\nname = "${name}"\ntype = "webhook"\nurl = "${server.url}/hook"\n`;
  return Object.assign(hook, server, { toml });
}

export async function freePort() {
  const server = createTcpServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Polls until `look` gives something truthy, and returns that. */
export async function eventually(look, { seconds = 30, what = `${look}` } = {}) {
  const deadline = performance.now() + seconds * 1000;
  let lastError = "";
  while (performance.now() < deadline) {
    try {
      const found = await look();
      if (found) return found;
    } catch (error) {
      lastError = `: ${error}`;
    }
    await sleep(50);
  }
  throw new Error(`waited ${seconds} s for ${what}${lastError}`);
}

/** Runs a real server in the foreground until `stop()` or the end of the test, and waits for its TCP `port`. */
export async function daemon(program: string, args: string[], { port, ...options }: Record<string, unknown> = {}) {
  const env = { PATH: `${process.env.PATH}:/usr/sbin:/sbin`, ...options.env };
  const child = spawn(program, args, { ...options, env, stdio: ["ignore", "pipe", "pipe"] });
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (log += text));
  await once(child, "spawn");
  const exited = once(child, "exit");
  const stop = async () => {
    child.kill();
    await exited;
  };
  onTestFinished(stop);
  if (port !== undefined) {
    const died = exited.then(() => Promise.reject(new Error(`${program} ended early:\n${log}`)));
    await Promise.race([eventually(() => isListening(port), { what: `${program} to listen` }), died]);
  }
  return { stop, pid: child.pid, log: () => log };
}

async function isListening(port) {
  const socket = connect(port, "127.0.0.1");
  await once(socket, "connect").finally(() => socket.destroy());
  return true;
}
