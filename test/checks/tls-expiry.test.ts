import { once } from "node:events";
import { TLSSocket } from "node:tls";
import { expect, test } from "vitest";
import { tlsExpiry } from "../../src/checks/tls-expiry.ts";
import { DAY, HOUR } from "../../src/time/duration.ts";
import { authority, serveTls } from "../support/authority.ts";
import { probe } from "../support/probe.ts";
import { eventually, freePort, serve } from "../support/servers.ts";
import { serveTcp } from "../support/sockets.ts";

const look = (keys, context = {}) => probe(tlsExpiry, { host: "127.0.0.1", ...keys }, context);

test.each([
  [60, 90, {}, "ok", "29", "expires in 29 d 23 h ("],
  [68, 90, {}, "ok", "21", "expires in 21 d 23 h ("],
  [69, 90, {}, "degraded", "20", "expires in 20 d 23 h ("],
  [82, 90, {}, "degraded", "7", "expires in 7 d 23 h ("],
  [83, 90, {}, "failed", "6", "expires in 6 d 23 h ("],
  [340, 365, {}, "ok", "24", "expires in"],
  [0, 6, {}, "ok", "5", "expires in"],
  [4, 6, {}, "ok", "1", "expires in"],
  [5, 6, {}, "degraded", "0", "expires in"],
  [5.6, 6, {}, "failed", "0", "expires in"],
  [0, 30, { warn_days: 45 }, "degraded", "29", "expires in"],
  [0, 30, { fail_days: 45 }, "failed", "29", "expires in"],
  [32, 30, { warn_days: 0, fail_days: 0, insecure: true }, "failed", "-3", "expired 2 d ago ("],
])("%d days into a certificate's %d, with %o, it is %s", async (days, lifetime, keys, status, value, words) => {
  const ca = await authority();
  const { port } = await serveTls(await ca.issue({ days: lifetime }));
  expect(await look({ port, ca_file: ca.file, ...keys }, { now: Date.now() + days * DAY + HOUR / 2 })).toMatchObject({
    status,
    value,
    message: expect.stringContaining(`the certificate of 127.0.0.1:${port} ${words}`),
    details: { subject: "Test server", issuer: "Test root", days_left: Number(value) },
  });
});

test("an intermediate that expires first is the one that counts", async () => {
  const ca = await authority();
  const intermediate = await ca.intermediate({ from: Date.now() - 362 * DAY, days: 365 });
  const { cert, key } = await intermediate.issue({ days: 90 });
  const { port } = await serveTls({ cert: cert + intermediate.cert, key });
  expect(await look({ port, ca_file: ca.file })).toMatchObject({
    status: "failed",
    message: expect.stringContaining(`"Test intermediate" in the chain of 127.0.0.1:${port} expires in 2 d`),
  });
});

test.each([3, -3])("a cross-signature with %d days left counts only where clients need it", async (left) => {
  const [old, root] = [await authority({ name: "Old root" }), await authority({ name: "New root" })];
  const cross = await old.crossSign(root, { from: Date.now() + (left - 1000) * DAY, days: 1000 });
  const intermediate = await root.intermediate({ days: 1000 });
  const { cert, key } = await intermediate.issue();
  const { port } = await serveTls({ cert: cert + cross.cert + intermediate.cert, key });
  expect(await look({ port, ca_file: root.file }, { trust: { ca_file: old.file } })).toMatchObject({
    status: "ok",
    value: "89",
  });
  expect(await look({ port, ca_file: old.file })).toMatchObject({
    status: "failed",
    message: expect.stringContaining('"New root" in the chain'),
  });
});

test.each(["bücher.test", "BÜCHER.test.", "xn--bcher-kva.test"])("%s fits its certificate", async (servername) => {
  const ca = await authority();
  const { port } = await serveTls(await ca.issue({ hosts: ["xn--bcher-kva.test"] }));
  expect((await look({ port, servername, ca_file: ca.file })).status).toBe("ok");
});

/** Sends the first text as its greeting and each of the others as a reply, and then starts TLS. */
async function serveStartTls(certificate, [greeting, ...replies]) {
  return serveTcp(async (socket) => {
    socket.write(greeting);
    for (const reply of replies) {
      await once(socket, "data");
      socket.write(reply);
    }
    if (certificate) new TLSSocket(socket, { isServer: true, ...certificate }).on("error", () => {});
    else socket.end();
  });
}

test.each([
  ["smtp", ["220-mail\r\n220 ready\r\n", "250-mail\r\n250 STARTTLS\r\n", "220 go\r\n"]],
  ["imap", ["* OK ready\r\n", "* OK still here\r\na OK go\r\n"]],
  ["postgres", ["", "S"]],
])("starttls = %s gets to the certificate", async (starttls, script) => {
  const ca = await authority();
  const { port } = await serveStartTls(await ca.issue(), script);
  expect(await look({ port, starttls, ca_file: ca.file })).toMatchObject({ status: "ok", value: "89" });
});

test.each([
  ["smtp", ["220 ready\r\n", "250 mail\r\n", "502 what?\r\n"], 'does not offer STARTTLS: it said "502 what?"'],
  ["smtp", ["* OK ready\r\n"], "the greeting is not SMTP's 220"],
  ["imap", ["* OK ready\r\n", "a BAD what?\r\n"], "does not offer STARTTLS"],
  ["imap", ["* OK"], "hung up before TLS was started"],
  ["postgres", ["", "N"], "does not offer PostgreSQL's TLS"],
])("starttls = %s names the cause when it gets %j", async (starttls, script, words) => {
  const { port } = await serveStartTls(undefined, script);
  expect(await look({ port, starttls })).toMatchObject({ status: "failed", message: expect.stringContaining(words) });
});

test("a certificate that clients would refuse fails, unless only the expiry matters", async () => {
  const ca = await authority();
  const { port } = await serveTls(await ca.issue({ hosts: ["shop.test"] }));
  const faultWith = async (keys) => {
    const { status, message } = await look({ port, ...keys });
    return status === "ok" ? "none" : message;
  };
  expect(await faultWith({ servername: "shop.test" })).toContain("a private CA that needs ca_file; it expires in 89 d");
  expect(await faultWith({ ca_file: ca.file })).toContain("is not for 127.0.0.1");
  expect(await faultWith({ ca_file: ca.file, servername: "blog.test" })).toContain("is not for blog.test");
  expect(await faultWith({ ca_file: ca.file, servername: "shop.test" })).toBe("none");
  expect(await faultWith({ insecure: true })).toBe("none");
});

test("a self-signed certificate is called that", async () => {
  const { port } = await serveTls(await authority());
  expect((await look({ port })).message).toContain("is signed by nobody known");
});

test("a port that is closed, or speaks no TLS, fails with the cause", async () => {
  const closed = await freePort();
  expect((await look({ port: closed })).message).toBe(`127.0.0.1:${closed}: connection refused (ECONNREFUSED)`);
  const { port } = await serve((_, response) => response.end());
  expect((await look({ port })).message).toMatch(/^127.0.0.1:\d+: the answer is not TLS/);
});

test("a handshake that never ends is cut off", async () => {
  const { port, sockets } = await serveTcp();
  expect(await look({ port }, { timeout: 500 })).toEqual({
    status: "failed",
    message: expect.stringMatching(/^timed out after 500 ms waiting for the TLS handshake with \S+:\d+$/),
  });
  expect((await look({ port, starttls: "smtp" }, { timeout: 500 })).message).toContain('needs no "starttls"');
  await eventually(() => sockets[0].closed);
});

test("a reason that Node has no code for is given in words", async () => {
  const ca = await authority();
  const { port } = await serveTls({ ...(await ca.issue({ hash: "SHA-1" })), ciphers: "DEFAULT@SECLEVEL=0" });
  expect((await look({ port, ca_file: ca.file })).message).toContain("is signed with SHA-1 or another weak digest");
});
