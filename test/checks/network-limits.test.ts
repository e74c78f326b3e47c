import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { expect, onTestFinished, test } from "vitest";
import { tcp } from "../../src/checks/tcp.ts";
import { urlHealth } from "../../src/checks/url-health.ts";
import { scratchFolder, scratchHome } from "../support/home.ts";
import { probe } from "../support/probe.ts";
import { freePort, serve } from "../support/servers.ts";

test("tcp talks to a Unix socket, and judges how long the answer took", async () => {
  const socket = join(scratchFolder(), "s");
  const keys = { socket, send: "PING", expect: "PONG" };
  expect(await probe(tcp, keys)).toMatchObject({ status: "failed", message: `there is no socket at ${socket}` });
  const server = createServer((client) =>
    client.on("error", () => {}).on("data", () => setTimeout(() => client.end("PONG"), 50)),
  );
  await once(server.listen(socket), "listening");
  onTestFinished(() => void server.close());
  expect((await probe(tcp, keys)).status).toBe("ok");
  expect((await probe(tcp, { ...keys, max_latency: "10ms" })).status).toBe("degraded");
  expect((await probe(tcp, { ...keys, max_latency: "5ms", fail_latency: "10ms" })).status).toBe("failed");
});

test("url-health tells every condition that one answer misses", async () => {
  const { url } = await serve((_, response) => response.end('{"db":{"state":"up"},"queue":[7],"error":null}'));
  const met = { "db.state": "== up", "queue[0]": ["> 1", "< 9"], db: true, gone: false };
  expect((await probe(urlHealth, { url, json: met })).status).toBe("ok");
  expect(await probe(urlHealth, { url, json: { ...met, "queue[0]": "< 5", gone: true, error: false } })).toMatchObject({
    status: "failed",
    message:
      "queue.0: got 7; expected < 5. the body has nothing at gone. the body has something at error; expected nothing",
  });
});

test("a body that is no JSON does not pass for one that lacks a path", async () => {
  const { url } = await serve((_, response) => response.end("oops"));
  expect((await probe(urlHealth, { url, json: { error: false } })).message).toBe('the body is not JSON: "oops"');
});

test("a check's own proxy is asked, and a slow answer fails even beside a warning", async () => {
  const proxy = await serve((_, response) => setTimeout(() => response.end("9"), 50));
  const url = `http://127.0.0.1:${await freePort()}/`;
  const result = await probe(urlHealth, { url, proxy: proxy.url, warn_condition: "< 5", fail_latency: "10ms" });
  expect(result).toMatchObject({ status: "failed", message: expect.stringContaining("expected within 10 ms") });
  expect(proxy.requests.map((request) => request.url)).toEqual([url]);
});

test("invert passes what is unreachable, and never what answers or could not be tried", async () => {
  const [{ port }, closed] = [await serve(() => {}), await freePort()];
  const broken = await serve((_, response) => response.writeHead(500).end());
  const moved = await serve((_, response) => response.writeHead(302, { location: `http://127.0.0.1:${closed}` }).end());
  const mute = createServer((socket) => socket.on("error", () => {}).resume()).listen(0, "127.0.0.1");
  onTestFinished(() => void mute.close());
  await once(mute, "listening");
  const checks = {
    open: [{ type: "tcp", host: "127.0.0.1", port }, "failed"],
    closed: [{ type: "tcp", host: "127.0.0.1", port: closed }, "ok"],
    refused: [{ type: "url-health", url: `http://127.0.0.1:${closed}` }, "ok"],
    silent: [{ type: "url-health", url: `http://127.0.0.1:${port}`, timeout: 2 }, "failed"],
    "silent-tls": [{ type: "url-health", url: `https://127.0.0.1:${mute.address().port}`, timeout: 2 }, "failed"],
    unshaken: [{ type: "tls-expiry", host: "127.0.0.1", port: mute.address().port, timeout: 2 }, "failed"],
    redirecting: [{ type: "url-health", url: moved.url }, "failed"],
    erring: [{ type: "url-health", url: broken.url }, "failed"],
    plain: [{ type: "url-health", url: `https://127.0.0.1:${broken.port}` }, "failed"],
    slow: [{ type: "tcp", host: "127.0.0.1", port, expect: "SSH", timeout: 2 }, "failed"],
    other: [{ type: "tcp", host: "127.0.0.1", port, send: "?\r\n\r\n", expect: "SSH" }, "failed"],
    uncertified: [{ type: "tls-expiry", host: "127.0.0.1", port: closed }, "ok"],
    absent: [{ type: "file-watch", path: "nologin" }, "ok"],
    mistyped: [{ type: "shell-command", command: "no-such-program" }, "failed"],
    unset: [{ type: "url-health", url: `http://127.0.0.1:${closed}/\${UNSET}` }, "failed"],
  };
  const entries = Object.entries(checks);
  const { cli, record } = scratchHome(
    stringify({ checks: entries.map(([name, [keys]]) => ({ name, invert: true, ...keys })) }),
  );
  await cli(["run"]);
  expect(entries.map(([name]) => [name, record(name).status])).toEqual(
    entries.map(([name, [, status]]) => [name, status]),
  );
});
