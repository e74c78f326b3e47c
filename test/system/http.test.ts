import { connect } from "node:net";
import { expect, test } from "vitest";
import { basicAuth } from "../../src/system/http.ts";
import { authority, serveTls } from "../support/authority.ts";
import { call } from "../support/bun.ts";
import { eventually, freePort, serve } from "../support/servers.ts";
import { serveTcp } from "../support/sockets.ts";

const ask = (url, more = {}) => call("ask", url, more);
const redirect = (status, location) => (request, response) =>
  request.url === "/" ? response.writeHead(status, { location }).end() : response.end("there");

/** A proxy that leads every CONNECT to one port of loopback. */
async function tunnelTo(port) {
  const asked = [];
  const proxy = await serveTcp((socket) =>
    socket.once("data", (head) => {
      asked.push(`${head}`);
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket.pipe(connect(port, "127.0.0.1").on("error", () => {})).pipe(socket);
    }),
  );
  return { asked, env: { https_proxy: `http://user:p%40ss@127.0.0.1:${proxy.port}` } };
}

test.each([
  [301, "POST", "GET", ""],
  [302, "PUT", "PUT", "data"],
  [303, "PUT", "GET", ""],
  [307, "POST", "POST", "data"],
  [308, "POST", "POST", "data"],
])("a %d turns %s into %s", async (status, method, becomes, body) => {
  const { url, requests } = await serve(redirect(status, "/next"));
  const response = await ask(url, { method, body: "data" });
  expect([response.url, `${response.body}`]).toEqual([`${url}/next`, "there"]);
  expect(requests[1]).toMatchObject({ method: becomes, body });
});

test("headers and the URL's password follow a redirect within the origin", async () => {
  const { port, requests } = await serve(redirect(302, "/next"));
  await ask(`http://me:p%40ss%3A@127.0.0.1:${port}`, { headers: { "X-Api-Key": "key", "User-Agent": "mine" } });
  const expected = { "x-api-key": "key", "user-agent": "mine", authorization: basicAuth("me", "p@ss:") };
  expect(requests.map(({ headers }) => headers)).toMatchObject([expected, expected]);
});

test("neither follows it to another origin", async () => {
  const other = await serve((_, response) => response.end());
  const { port } = await serve(redirect(307, other.url));
  await ask(`http://me:secret@127.0.0.1:${port}`, { headers: { "x-api-key": "key", cookie: "a=b" } });
  expect(Object.keys(other.requests[0].headers).sort()).toEqual([
    "accept",
    "accept-encoding",
    "connection",
    "host",
    "user-agent",
  ]);
});

test("a redirect to the servername stays on the URL's host, with the headers and the site's cookies", async () => {
  const { url, port, requests } = await serve(({ url, headers }, response) => {
    const moved = { location: `http://${headers.host}/next`, "set-cookie": "seen=1; Domain=shop.localhost" };
    response.writeHead(url === "/" ? 301 : 500, moved).end();
  });
  const response = await ask(url, { servername: "Shop.localhost", headers: { "x-api-key": "key" } });
  expect(response).toMatchObject({ url: `${url}/next`, status: 500 });
  expect(requests[1].headers).toMatchObject({ host: `shop.localhost:${port}`, "x-api-key": "key", cookie: "seen=1" });
});

test("so does one to another port, by way of another host", async () => {
  const end = await serve((_, response) => response.end());
  const login = await serve(redirect(302, `http://shop.localhost:${end.port}/`));
  const { url } = await serve(redirect(302, `http://localhost:${login.port}/`));
  expect((await ask(url, { servername: "shop.localhost" })).url).toBe(`${end.url}/`);
  expect([login, end].map(({ requests }) => requests[0].headers.host)).toEqual([
    `localhost:${login.port}`,
    `shop.localhost:${end.port}`,
  ]);
});

test.each([
  ["latin1", "/caf%E9"],
  ["utf8", "/caf%C3%A9"],
])("a Location in %s is followed byte for byte", async (charset, path) => {
  const { url, requests } = await serve(redirect(302, Buffer.from("/café", charset).toString("latin1")));
  await ask(url);
  expect(requests[1].url).toBe(path);
});

test.each([
  ["/", "more than 10 redirects"],
  ["ftp://127.0.0.1/", "redirected to something that is no web address"],
  ["http://", "redirected to something that is no web address"],
])("a redirect to %s is an error", async (location, words) => {
  const { url, port } = await serve(redirect(302, location));
  await expect(ask(url)).rejects.toThrow(`127.0.0.1:${port}: ${words}`);
});

test.each(["GET", "HEAD", "POST", "DELETE", "OPTIONS", "PROPFIND"])("%s with no body is sent once", async (method) => {
  const { url, requests } = await serve((_, response) => response.writeHead(503).end());
  expect((await ask(url, { method })).status).toBe(503);
  expect(requests).toMatchObject([{ method }]);
});

test("an error names the host, and neither password nor query", async () => {
  const port = await freePort();
  await expect(ask(`http://me:secret@localhost:${port}/?token=secret`)).rejects.toThrow(
    new Error(`localhost:${port}: connection refused (ECONNREFUSED)`),
  );
});

test.each([
  ["hangs up", "", "connection reset"],
  ["speaks another protocol", "SSH-2.0-OpenSSH\r\n", "the answer is not HTTP"],
  ["cuts the body short", "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf", /hung up before the end of its body$/],
  ["sends broken gzip", "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\nplain text", /header check/],
])("a server that %s is an error, with no second try", async (_, answer, words) => {
  const { port, sockets } = await serveTcp((socket) => socket.once("data", () => socket.end(answer)));
  await expect(ask(`http://127.0.0.1:${port}`)).rejects.toThrow(words);
  expect(sockets).toHaveLength(1);
});

test("plain HTTP goes to the proxy, unless the host is exempt", async () => {
  const proxy = await serve((_, response) => response.end("proxied"));
  const site = await serve((_, response) => response.end("direct"));
  const env = { HTTP_PROXY: proxy.url };
  expect(`${(await ask(`${site.url}/a?b`, { env, method: "POST", body: "data" })).body}`).toBe("proxied");
  expect(proxy.requests).toMatchObject([{ url: `${site.url}/a?b`, body: "data" }]);
  expect(`${(await ask(site.url, { env: { ...env, NO_PROXY: "127.0.0.1" } })).body}`).toBe("direct");
});

test.each([
  ["/", { servername: "shop.test" }, "shop.test:81"],
  ["/", { headers: { Host: "shop.test" } }, "shop.test"],
  ["//shop.test/", {}, "127.0.0.1:81"],
])("the proxy is asked for the URL's own host, with the path %s and %o", async (path, more, host) => {
  const proxy = await serve((_, response) => response.end());
  await ask(`http://me:secret@127.0.0.1:81${path}`, { env: { http_proxy: proxy.url }, ...more });
  expect(proxy.requests).toMatchObject([{ url: `http://127.0.0.1:81${path}`, headers: { host } }]);
});

test("HTTPS goes through a tunnel, and the certificate must still fit the host", async () => {
  const ca = await authority();
  const trust = { common: {}, caFile: ca.file };
  const site = await serveTls(await ca.issue({ hosts: ["127.0.0.1"] }));
  const { env, asked } = await tunnelTo(site.port);
  expect(`${(await ask(site.url, { env, trust })).body}`).toBe("up");
  expect(asked[0]).toContain(`CONNECT 127.0.0.1:${site.port} `);
  expect(asked[0]).toContain(basicAuth("user", "p@ss"));

  const other = await serveTls(await ca.issue({ hosts: ["localhost"] }));
  const tunnel = await tunnelTo(other.port);
  await expect(ask(other.url, { env: tunnel.env, trust })).rejects.toThrow("is not for 127.0.0.1");
});

test("a proxy that speaks TLS is trusted by the settings", async () => {
  const ca = await authority();
  const env = { http_proxy: (await serveTls(await ca.issue())).url };
  const { url } = await serve((_, response) => response.end("direct"));
  expect(`${(await ask(url, { env, trust: { common: { ca_file: ca.file } } })).body}`).toBe("up");
  await expect(ask(url, { env })).rejects.toThrow("needs ca_file");
});

test("a proxy's refusal is not taken for the site's answer", async () => {
  const { port } = await serveTcp((socket) => socket.resume().end("HTTP/1.1 403 Forbidden\r\n\r\n"));
  await expect(ask(`https://localhost:${port}`, { env: { https_proxy: `127.0.0.1:${port}` } })).rejects.toThrow(
    `localhost:${port} through the proxy 127.0.0.1:${port}: the tunnel was refused with HTTP 403`,
  );
});

test("a proxy that is down is named", async () => {
  const { url, port } = await serve((_, response) => response.end());
  const proxy = `127.0.0.1:${await freePort()}`;
  await expect(ask(url, { env: { http_proxy: `http://me:secret@${proxy}` } })).rejects.toThrow(
    new Error(`127.0.0.1:${port} through the proxy ${proxy}: connection refused (ECONNREFUSED)`),
  );
});

test.each([
  ["server", "http", false],
  ["TLS server", "https", false],
  ["proxy", "http", true],
  ["tunnel", "https", true],
])("the deadline closes the connection to a silent %s", async (_, scheme, proxied) => {
  const { port, sockets } = await serveTcp();
  const env = proxied ? { all_proxy: `127.0.0.1:${port}` } : {};
  await expect(ask(`${scheme}://127.0.0.1:${port}`, { env, timeout: 700 })).rejects.toThrow("timed out");
  await eventually(() => sockets[0].closed, { seconds: 5 });
});
