// The network code as it is shipped. The other network tests run the source, which is neither compiled nor trimmed.
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { connect } from "node:net";
import { TLSSocket } from "node:tls";
import { stringify } from "smol-toml";
import { expect, onTestFinished, test } from "vitest";
import { authority, serveTls } from "../support/authority.ts";
import { scratchHome } from "../support/home.ts";
import { ODD_SERVERS, serveOdd } from "../support/odd-servers.ts";
import { freePort, serve } from "../support/servers.ts";
import { serveTcp } from "../support/sockets.ts";

/** Runs the checks at once. Each comes with "ok", or with words of its failure. */
async function expectRun(cases, env = {}) {
  const checks = cases.map(([keys], index) => ({ name: `c${index}`, type: "url-health", ...keys }));
  const run = await scratchHome(stringify({ checks })).json(["run", "--dry-run"], { env });
  const verdicts = run.checks.map(({ name, status, message }) => [
    name,
    status === "ok" ? "ok" : `${status}: ${message}`,
  ]);
  const wanted = cases.map(([, words], index) => [`c${index}`, words === "ok" ? "ok" : expect.stringContaining(words)]);
  expect(Object.fromEntries(verdicts)).toEqual(Object.fromEntries(wanted));
}

test("odd servers", async () => {
  const cases = [];
  for (const server of ODD_SERVERS) {
    const url = await serveOdd(server);
    const { refused, statusIsRead = !refused } = server;
    cases.push([{ url, condition: "contains:up" }, refused ?? "ok"], [{ url }, statusIsRead ? "ok" : refused]);
  }
  await expectRun(cases);
});

test("redirects, charsets and broken connections", async () => {
  const other = await serve((_, response) =>
    response.writeHead(200, { "content-type": "text/plain; charset=latin1" }).end("Störung", "latin1"),
  );
  const { url } = await serve((_, response) => response.writeHead(302, { location: other.url }).end());
  const [silent, rude] = [
    await serveTcp(),
    await serveTcp((socket) => socket.once("data", () => socket.resetAndDestroy())),
  ];
  await expectRun([
    [{ url, headers: { "X-Api-Key": "key" }, condition: "contains:Störung" }, "ok"],
    [{ url: `http://localhost:${await freePort()}` }, "connection refused (ECONNREFUSED)"],
    [{ url: `http://127.0.0.1:${rude.port}` }, "connection reset (ECONNRESET)"],
    [{ url: `http://127.0.0.1:${silent.port}`, timeout: "1s" }, "timed out after 1 s"],
    [{ url: `https://127.0.0.1:${other.port}` }, "the answer is not TLS"],
  ]);
  expect(other.requests[0].headers).not.toHaveProperty("x-api-key");
});

test.each(["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"])("certificates, with a CA in %s", async (variable) => {
  const [ca, other] = [await authority(), await authority()];
  const [intermediate, client] = [await other.intermediate(), await ca.issue({ usages: ["clientAuth"] })];
  const site = await serveTls(await ca.issue());
  const partial = await serveTls(await intermediate.issue());
  const mutual = await serveTls({ ...(await ca.issue()), ca: ca.cert, requestCert: true });
  const outdated = { minVersion: "TLSv1", maxVersion: "TLSv1", ciphers: "DEFAULT@SECLEVEL=0" };
  const old = await serveTls({ ...(await ca.issue()), ...outdated });
  const expiry = ({ port }, keys = {}) => ({ type: "tls-expiry", host: "127.0.0.1", port, ...keys });
  const { cert, key } = await ca.issue();
  const postgres = await serveTcp((socket) =>
    socket.once("data", () =>
      socket.write("S", () => new TLSSocket(socket, { isServer: true, cert, key }).on("error", () => {})),
    ),
  );
  await expectRun(
    [
      [{ url: site.url }, "ok"],
      [{ url: site.url, ca_file: other.file }, "needs ca_file"],
      [{ url: site.url, servername: "shop.test" }, "is not for shop.test"],
      [{ url: partial.url }, "needs ca_file"],
      [{ url: partial.url, ca_file: intermediate.file }, "ok"],
      [{ url: mutual.url }, "wants a client certificate"],
      [{ url: mutual.url, cert_file: client.file, key_file: client.keyFile }, "ok"],
      [{ url: old.url }, "only TLS older than 1.2"],
      [{ url: old.url, insecure: true }, "ok"],
      [expiry(site), "ok"],
      [expiry(site, { fail_days: 100 }), "expires in 89 d"],
      [expiry(partial), "needs ca_file"],
      [expiry(postgres, { starttls: "postgres" }), "ok"],
    ],
    // The runtime must not heed a variable that turns verification off.
    { [variable]: ca.file, NODE_TLS_REJECT_UNAUTHORIZED: "0" },
  );
});

test("each probe has a connection and a full handshake of its own", async () => {
  const ca = await authority();
  const sockets = new Map();
  const { url } = await serveTls(await ca.issue(), ({ socket }, response) => {
    sockets.set(socket, socket.isSessionReused());
    response.end();
  });
  await expectRun(Array(80).fill([{ url, ca_file: ca.file }, "ok"]));
  expect([...sockets.values()]).toEqual(Array(80).fill(false));
});

test("proxies", async () => {
  const ca = await authority();
  const [site, exempt] = [await serveTls(await ca.issue()), await serve((_, response) => response.end("direct"))];
  const proxy = await serve((_, response) => response.end("proxied"));
  const tunnel = await serveTcp((socket) =>
    socket.once("data", () => {
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket.pipe(connect(site.port, "127.0.0.1").on("error", () => {})).pipe(socket);
    }),
  );
  const closed = await freePort();
  await expectRun(
    [
      [{ url: `http://127.0.0.1:${closed}`, condition: "== proxied" }, "ok"],
      [{ url: exempt.url, condition: "== direct" }, "ok"],
      [{ url: `https://127.0.0.1:${closed}`, ca_file: ca.file, condition: "== up" }, "ok"],
      [{ url: `https://127.0.0.1:${closed}` }, "needs ca_file"],
    ],
    { http_proxy: proxy.url, https_proxy: `127.0.0.1:${tunnel.port}`, no_proxy: `127.0.0.1:${exempt.port}` },
  );
});

test("tcp and dns", async () => {
  const { port } = await serveTcp((socket) => socket.pipe(socket));
  const address = Buffer.from("c00c000100010000003c0004c0000207", "hex");
  const names = createSocket("udp4").on("message", (question, from) => {
    const isKnown = question.includes("shop");
    const answer = Buffer.concat([question.subarray(0, question.indexOf(0, 12) + 5), ...(isKnown ? [address] : [])]);
    answer.write(isKnown ? "81800001000100000000" : "81830001000000000000", 2, "hex");
    names.send(answer, from.port, from.address);
  });
  await once(names.bind(0, "127.0.0.1"), "listening");
  onTestFinished(() => void names.close());
  const server = `127.0.0.1:${names.address().port}`;
  await expectRun([
    [{ type: "tcp", host: "localhost", port, send: "ping", expect: "ping" }, "ok"],
    [{ type: "tcp", host: "localhost", port: await freePort() }, "connection refused"],
    [{ type: "dns", host: "shop.test", server, condition: "== 192.0.2.7" }, "ok"],
    [{ type: "dns", host: "gone.test", server }, "no such name (NXDOMAIN)"],
  ]);
});
