import { randomBytes } from "node:crypto";
import { once } from "node:events";
import * as http2 from "node:http2";
import * as zlib from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { calendarConflicts } from "../../src/checks/calendar-conflicts.ts";
import { urlHealth } from "../../src/checks/url-health.ts";
import { basicAuth } from "../../src/system/http.ts";
import { authority } from "../support/authority.ts";
import { ON_BUN } from "../support/bun.ts";
import { ODD_SERVERS, serveOdd } from "../support/odd-servers.ts";
import { probe } from "../support/probe.ts";
import { notice, send } from "../support/send.ts";
import { eventually, freePort, serve } from "../support/servers.ts";
import { serveTcp } from "../support/sockets.ts";

test.each(ODD_SERVERS)("a server that $does", async (server) => {
  const { refused, statusIsRead = !refused } = server;
  const url = await serveOdd(server);
  expect(await probe(urlHealth, { url, condition: "contains:up" })).toMatchObject(
    refused ? { status: "failed", message: expect.stringContaining(refused) } : { status: "ok" },
  );
  expect((await probe(urlHealth, { url })).status).toBe(statusIsRead ? "ok" : "failed");
});

test.each(ODD_SERVERS.filter(({ does, refused, statusIsRead }) => (!refused || statusIsRead) && !/cookie/.test(does)))(
  "a webhook that $does has taken the alert",
  async (server) => {
    expect(await send("webhook", { url: await serveOdd(server) }, [notice()])).toEqual({ accepted: [notice()] });
  },
);

test.each([
  ["503 Busy", "answered HTTP 503; expected 200"],
  ["302 Found\r\nLocation: /next", "the answer breaks HTTP's rules"],
])("headers that cannot be read do not make a %j healthy", async (head, words) => {
  const url = await serveOdd({ answer: `HTTP/1.1 ${head}\r\nServer : box\r\n\r\n` });
  expect(await probe(urlHealth, { url })).toMatchObject({ status: "failed", message: expect.stringContaining(words) });
});

test.each(["", "Server: box\r\n"])(
  "a server that hangs up after the status and %j has given its status",
  async (rest) => {
    const url = await serveOdd({ answer: `HTTP/1.0 200 OK\r\n${rest}` });
    expect((await probe(urlHealth, { url })).status).toBe("ok");
    expect((await probe(urlHealth, { url, expected_status: 204 })).message).toContain("answered HTTP 200");
    expect((await probe(urlHealth, { url, condition: "not-contains:x" })).message).toContain(
      "before the end of its headers",
    );
    expect(await send("webhook", { url }, [notice()])).toEqual({ accepted: [notice()] });
  },
);

test("a reset within the headers is still a failure", async () => {
  const { port } = await serveTcp((socket) =>
    socket.once("data", () => {
      socket.write("HTTP/1.1 200 OK\r\n");
      setTimeout(() => socket.resetAndDestroy(), 200);
    }),
  );
  expect((await probe(urlHealth, { url: `http://127.0.0.1:${port}` })).message).toContain("connection reset");
});

test("a 101 is an answer like any other, and its connection is closed", async () => {
  const answer = "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\n";
  const { port, sockets } = await serveTcp((socket) => socket.once("data", () => socket.write(answer)));
  const url = `http://127.0.0.1:${port}`;
  expect((await probe(urlHealth, { url })).message).toBe(`127.0.0.1:${port} answered HTTP 101; expected 200`);
  expect((await probe(urlHealth, { url, expected_status: 101 })).status).toBe("ok");
  await eventually(() => sockets.every(({ closed }) => closed));
});

test.each([
  [200, "the body's charset is ISO-2022-KR"],
  [500, "answered HTTP 500"],
])("a %d in a charset that cannot be read names the cause", async (status, words) => {
  const headers = { "content-type": "text/html; charset=iso-2022-kr" };
  const { url } = await serve((_, response) => response.writeHead(status, headers).end("up"));
  expect((await probe(urlHealth, { url, condition: "contains:up" })).message).toContain(words);
});

const PAGE = `<html><title>Fatal error</title>${randomBytes(50_000).toString("hex")}`;
/** A frame with one block that is stored as it is. */
const ZSTD = Buffer.concat([Buffer.from("28b52ffd200b590000", "hex"), Buffer.from("Fatal error")]);

test.each([
  ["compress", PAGE, 'the body\'s encoding "compress" is not supported'],
  ["gzip", zlib.gzipSync(PAGE).subarray(0, 2000), "the body cannot be decoded as gzip: unexpected end of file"],
  [
    "gzip",
    zlib.gzipSync(PAGE).fill(0, zlib.gzipSync(PAGE).length - 8),
    "cannot be decoded as gzip: incorrect data check",
  ],
  ["br", zlib.brotliCompressSync(PAGE).subarray(0, 2000), "cannot be decoded as br"],
  ["gzip,".repeat(6), PAGE, "more than 5 encodings"],
  ["zstd", ZSTD, ON_BUN || zlib.zstdCompressSync ? "found" : '"zstd" is not supported'],
  ["UTF-8", PAGE, 'found "Fatal error"'],
  ["none", PAGE, 'found "Fatal error"'],
])("a body in %s is judged only if all of it is decoded (%#)", async (encoding, body, words) => {
  const { url } = await serve((_, response) => response.writeHead(200, { "content-encoding": encoding }).end(body));
  expect((await probe(urlHealth, { url, condition: "not-contains:Fatal error" })).message).toContain(words);
  expect((await probe(urlHealth, { url })).status).toBe("ok");
});

test("gzip as a transfer encoding is decoded too", async () => {
  const headers = { "transfer-encoding": "gzip, chunked" };
  const { url } = await serve((_, response) => response.writeHead(200, headers).end(zlib.gzipSync("up")));
  expect((await probe(urlHealth, { url, condition: "== up" })).status).toBe("ok");
});

test.each([
  ["gzip", zlib.gzipSync],
  ["br", zlib.brotliCompressSync],
])("the start of a long error page in %s is quoted", async (encoding, compress) => {
  const headers = { "content-encoding": encoding };
  const { url } = await serve((_, response) => {
    response.writeHead(500, headers).write(compress(PAGE).subarray(0, 20_000));
  });
  expect((await probe(urlHealth, { url })).message).toContain('it said "Fatal error"');
});

test("the limit on a body holds for raw deflate", async () => {
  const bomb = zlib.deflateRawSync(Buffer.alloc(11 << 20));
  const { url } = await serve((_, response) => response.writeHead(200, { "content-encoding": "deflate" }).end(bomb));
  expect((await probe(urlHealth, { url, condition: "contains:x" })).message).toContain("over the limit of 10 MB");
});

test.each([
  ['<meta charset="iso-8859-1">Störung', "text/html", "latin1"],
  [`Störung${" ".repeat(2000)}<meta charset="iso-8859-1">`, "text/html", "latin1"],
  ['<meta http-equiv="Content-Type" content="text/html; charset=windows-1252">Störung', "", "latin1"],
  ['<meta charset="iso-8859-1">Störung', "text/html; charset=utf-8", "utf8"],
  ["\ufeffStörung", "text/html", "utf16le"],
  ["<p>Störung", "text/html", "utf8"],
])("the page %j, sent as %j, is read", async (page, type, encoding) => {
  const { url } = await serve((_, response) =>
    response.writeHead(200, { "content-type": type }).end(Buffer.from(page, encoding)),
  );
  expect((await probe(urlHealth, { url, condition: "not-contains:Störung" })).status).toBe("failed");
});

test("a password with a bare % is sent as it is, also to a proxy", async () => {
  const { port, requests } = await serve((_, response) => response.end());
  const url = `http://me:100%sure@127.0.0.1:${port}`;
  expect((await probe(urlHealth, { url }, { env: { http_proxy: url } })).status).toBe("ok");
  const login = basicAuth("me", "100%sure");
  expect(requests[0].headers).toMatchObject({ authorization: login, "proxy-authorization": login });
});

test("a cookie joins the check's own, stays with its host, and ends with the probe", async () => {
  const { url, port, requests } = await serve((request, response) => {
    const location = { "/": "/next", "/next": `http://localhost:${port}/end` }[request.url];
    response.writeHead(location ? 302 : 200, location && { location, "set-cookie": "seen=1" }).end();
  });
  for (const _ of [1, 2]) await probe(urlHealth, { url, headers: { Cookie: "own=1" } });
  const once = ["own=1", "own=1; seen=1", undefined];
  expect(requests.map(({ headers }) => headers.cookie)).toEqual([...once, ...once]);
});

test("the result says where redirects ended, without the query", async () => {
  const closed = await freePort();
  const { url, port } = await serve((request, response) => {
    const location = { "/": "/login;jsessionid=7?token=secret", "/away": `http://127.0.0.1:${closed}` }[request.url];
    response.writeHead(location ? 302 : 200, location && { location }).end("Log in");
  });
  for (const keys of [{}, { expected_status: 204 }, { condition: "== up" }]) {
    const { message, details } = await probe(urlHealth, { url, ...keys });
    expect(message).toMatch(new RegExp(`, after redirects to ${url}/login(; expected 204|$)`));
    expect(details.final_url).toBe(`${url}/login`);
  }
  expect((await probe(urlHealth, { url: `${url}/away` })).message).toBe(
    `127.0.0.1:${port} redirected to 127.0.0.1:${closed}: connection refused (ECONNREFUSED)`,
  );
});

test.each([
  ["2xx", 204, "ok"],
  ["2XX", 404, "failed"],
  [["2xx", 401], 401, "ok"],
  ["3xx", 302, "ok"],
])("expected_status %j finds a %d %s", async (expected_status, code, status) => {
  const { url } = await serve((_, response) => response.writeHead(code, { location: "/" }).end());
  expect((await probe(urlHealth, { url, expected_status })).status).toBe(status);
});

test.each([
  ['Digest realm="Basic area", nonce="1"', true],
  [['Digest realm="box", nonce="1"', 'Basic realm="box"'], false],
])("a 401 that offers %j names Digest as the cause: %s", async (offer, isNamed) => {
  const { url } = await serve((_, response) => response.writeHead(401, { "www-authenticate": offer }).end());
  const said = [
    (await probe(urlHealth, { url })).message,
    (await probe(calendarConflicts, { source: url })).message,
    (await probe(calendarConflicts, { caldav_url: url, user: "me", password: "secret" })).message,
    (await send("webhook", { url }, [notice()])).error,
  ];
  expect(said.map((words) => words.includes("only a Digest login"))).toEqual(Array(4).fill(isNamed));
});

test.each(["http", "https"])("a server that speaks only HTTP/2 over %s is named as that", async (scheme) => {
  const ca = await authority();
  const server = scheme === "http" ? http2.createServer() : http2.createSecureServer(await ca.issue());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const url = `${scheme}://127.0.0.1:${server.address().port}`;
  expect((await probe(urlHealth, { url, ca_file: ca.file })).message).toMatch(/HTTP\/2.* is not supported/);
});
