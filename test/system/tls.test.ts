import { X509Certificate } from "node:crypto";
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { rootCertificates } from "node:tls";
import { expect, test } from "vitest";
import { tcp } from "../../src/checks/tcp.ts";
import { tlsExpiry } from "../../src/checks/tls-expiry.ts";
import { urlHealth } from "../../src/checks/url-health.ts";
import { loadTls } from "../../src/system/tls.ts";
import { authority, serveTls } from "../support/authority.ts";
import { ON_BUN } from "../support/bun.ts";
import { scratchFolder } from "../support/home.ts";
import { probe } from "../support/probe.ts";
import { notice, send } from "../support/send.ts";
import { serve } from "../support/servers.ts";
import { serveTcp } from "../support/sockets.ts";

const verdict = async (keys, context) => {
  const { status, message } = await probe(urlHealth, keys, context);
  return status === "ok" ? "ok" : message.replace(/^127.0.0.1:\d+: /, "");
};

test.each(["ca_file", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"])("the common %s adds to Node's CAs", async (name) => {
  const ca = await authority();
  const { url } = await serveTls(await ca.issue());
  const trust = { [name]: ca.file };
  expect(await verdict({ url }, { trust })).toBe("ok");
  const subjects = (pems) => pems.map((pem) => new X509Certificate(pem).subject);
  expect(subjects((await loadTls({ common: trust })).authorities)).toEqual(
    expect.arrayContaining(subjects(rootCertificates)),
  );
});

test("a check's ca_file replaces the usual CAs, but not that of the settings", async () => {
  const [ca, other] = [await authority(), await authority()];
  const keys = { url: (await serveTls(await ca.issue())).url, ca_file: other.file };
  expect(await verdict(keys, { trust: { SSL_CERT_FILE: ca.file } })).toContain("needs ca_file");
  expect(await verdict(keys, { trust: { ca_file: ca.file } })).toBe("ok");
});

test("a common file that is missing harms only those who need it, and they are told", async () => {
  const ca = await authority();
  const { url } = await serveTls(await ca.issue());
  const ca_file = join(scratchFolder(), "gone.pem");
  expect(await verdict({ url }, { trust: { ca_file, SSL_CERT_FILE: ca.file } })).toBe("ok");
  expect(await verdict({ url }, { trust: { ca_file } })).toContain(`cannot read ca_file ${ca_file}: no such file`);
});

test("equal options share one context, until a file changes", async () => {
  const ca_file = join(scratchFolder(), "ca.pem");
  const load = (more = {}) => loadTls({ common: { ca_file }, ...more });
  const before = await load();
  expect(await load({ keys: ["insecure"] })).toBe(before);
  expect(await load({ insecure: true })).not.toBe(before);
  copyFileSync((await authority()).file, ca_file);
  expect((await load()).authorities).toHaveLength(before.authorities.length + 1);
});

test("a CA file may have a BOM, CRLF and remarks", async () => {
  const ca = await authority();
  const { url } = await serveTls(await ca.issue());
  const ca_file = join(scratchFolder(), "ca.pem");
  for (const encoding of ["utf8", "utf16le"]) {
    writeFileSync(ca_file, `\ufeff# Büro\n${ca.cert}`.replaceAll("\n", "\r\n"), encoding);
    expect(await verdict({ url, ca_file })).toBe("ok");
  }
});

test.each([
  ["webhook", (url) => ({ url })],
  ["ntfy", (url) => ({ url, topic: "ops" })],
  ["talk", (url) => ({ url, room: "a", secret: "b" })],
  ["slack", (url) => ({ url })],
  ["discord", (url) => ({ url })],
  ["telegram", (api_url) => ({ api_url, token: "a", chat_id: 1 })],
  ["pagerduty", (url) => ({ url, routing_key: "a" })],
  ["alertmanager", (urls) => ({ urls })],
])("%s reaches a private CA's server only with ca_file or insecure", async (type, keysFor) => {
  const ca = await authority();
  const { url } = await serveTls(await ca.issue(), (_, response) => response.writeHead(418).end());
  const tell = (more, options) => send(type, { ...keysFor(url), ...more }, [notice()], options);
  expect(await tell({})).toMatchObject({ error: expect.stringContaining("needs ca_file"), rejected: true });
  expect((await tell({ ca_file: ca.file })).error).toContain("HTTP 418");
  expect((await tell({ insecure: true })).error).toContain("HTTP 418");
  expect((await tell({}, { settings: { trust: { ca_file: ca.file } } })).error).toContain("HTTP 418");
});

test.each(["TLSv1.2", "TLSv1.3"])("a %s server that wants a client certificate gets it", async (maxVersion) => {
  const ca = await authority();
  const { url, port } = await serveTls({ ...(await ca.issue()), ca: ca.cert, requestCert: true, maxVersion });
  const [client, other] = [await ca.issue({ usages: ["clientAuth"] }), await ca.issue()];
  const both = join(scratchFolder(), "both.pem");
  writeFileSync(both, client.key + client.cert);
  const site = { url, ca_file: ca.file };
  expect(await verdict(site)).toMatch(/client certificate.*"cert_file"/);
  expect(await verdict({ ...site, cert_file: client.file, key_file: client.keyFile })).toBe("ok");
  expect(await verdict({ ...site, cert_file: both })).toBe("ok");
  expect(await verdict({ ...site, cert_file: client.file })).toContain("no PEM private key; name one with key_file");
  expect(await verdict({ ...site, cert_file: client.file, key_file: other.keyFile })).toContain("another certificate");

  const expiry = (keys) => probe(tlsExpiry, { host: "127.0.0.1", port, ...keys });
  expect(await expiry({ ca_file: ca.file })).toMatchObject({ status: "ok", value: "89" });
  expect((await expiry({ ca_file: ca.file, cert_file: both })).status).toBe("ok");
  expect((await expiry({ ca_file: ca.file, servername: "shop.test" })).message).toContain("is not for shop.test");
  expect((await expiry({})).message).toContain("needs ca_file");
});

test("servername is asked for in TLS and in Host, and the certificate must have it", async () => {
  const ca = await authority();
  const { url, port } = await serveTls(await ca.issue({ hosts: ["xn--bcher-kva.test"] }), (request, response) =>
    response.end(`${request.socket.servername} ${request.headers.host}`),
  );
  const site = { url, ca_file: ca.file, condition: `== xn--bcher-kva.test xn--bcher-kva.test:${port}` };
  expect(await verdict({ ...site, servername: "bücher.test" })).toBe("ok");
  expect(await verdict(site)).toBe('the certificate is not for 127.0.0.1 (see "servername")');
});

test.each([
  ["localhost", "shop.test", "shop.test"],
  ["localhost", "127.0.0.1", "localhost"],
  ["127.0.0.1", "shop.test", "127.0.0.1"],
])("%s with the Host header %s needs a certificate for %s, and the error says so", async (host, Host, checked) => {
  const ca = await authority();
  const verdictWith = async (hosts) => {
    const { port } = await serveTls(await ca.issue({ hosts }));
    return verdict({ url: `https://${host}:${port}`, headers: { Host }, ca_file: ca.file });
  };
  expect(await verdictWith([checked])).toBe("ok");
  expect(await verdictWith([host, Host].filter((name) => name !== checked))).toContain(`is not for ${checked} `);
});

test.each([
  ["127.0.0.1", [], "ok"],
  ["127.0.0.2", [], "failed"],
  ["127.0.0.1", ["shop.test"], "failed"],
])("a certificate with the common name %s and the alternative names %j is %s", async (name, hosts, status) => {
  const ca = await authority();
  const { url, port } = await serveTls(await ca.issue({ name, hosts }));
  expect((await probe(urlHealth, { url, ca_file: ca.file })).status).toBe(status);
  expect((await probe(tlsExpiry, { host: "127.0.0.1", port, ca_file: ca.file })).status).toBe(status);
});

test("insecure reaches TLS 1.0, and without it the error says so", async () => {
  const ca = await authority();
  const old = { minVersion: "TLSv1", maxVersion: "TLSv1", ciphers: "DEFAULT@SECLEVEL=0" };
  const { url, port } = await serveTls({ ...(await ca.issue()), ...old });
  expect(await verdict({ url })).toBe('the server offers only TLS older than 1.2 (see "insecure")');
  expect(await verdict({ url, insecure: true })).toBe("ok");
  expect((await probe(tlsExpiry, { host: "127.0.0.1", port, insecure: true })).status).toBe("ok");
});

test("a key on P-521 is taken in TLS 1.2", async () => {
  const ca = await authority();
  const { url } = await serveTls({ ...(await ca.issue({ namedCurve: "P-521" })), maxVersion: "TLSv1.2" });
  expect(await verdict({ url, ca_file: ca.file })).toBe("ok");
});

test.each([{ ecdhCurve: "P-521" }, { maxVersion: "TLSv1.2", ciphers: "ECDHE-ECDSA-AES128-SHA256" }])(
  "a server with only %o is reached",
  async (only) => {
    const ca = await authority();
    const { url } = await serveTls({ ...(await ca.issue()), ...only });
    expect(await verdict({ url, ca_file: ca.file })).toBe("ok");
  },
);

test("a cipher that only OpenSSL has works on Node, and the executable says so", async () => {
  const ca = await authority();
  const { url } = await serveTls({
    ...(await ca.issue()),
    maxVersion: "TLSv1.2",
    ciphers: "ECDHE-ECDSA-AES256-SHA384",
  });
  expect(await verdict({ url, ca_file: ca.file })).toMatch(ON_BUN ? /that the Node package has$/ : /^ok$/);
});

test("a signature with SHA-1 is refused, unless the certificate is trusted by itself", async () => {
  const weak = { ciphers: "DEFAULT@SECLEVEL=0" };
  const ca = await authority({ hash: "SHA-1", hosts: ["127.0.0.1"] });
  const { url, port } = await serveTls({ ...(await ca.issue({ hash: "SHA-1" })), ...weak });
  expect(await verdict({ url, ca_file: ca.file })).toContain(
    'signed with SHA-1 or another weak digest (see "insecure")',
  );
  expect((await probe(tlsExpiry, { host: "127.0.0.1", port, ca_file: ca.file })).status).toBe("failed");
  expect(await verdict({ url, insecure: true })).toBe("ok");
  for (const { cert, key } of [ca, await ca.issue()])
    expect(await verdict({ url: (await serveTls({ cert, key, ...weak })).url, ca_file: ca.file })).toBe("ok");
});

test("so is one on an intermediate certificate, unless a trusted key comes before it", async () => {
  const [old, root] = [await authority({ name: "Old root" }), await authority()];
  const verdicts = async (issuer, sent, trusted) => {
    const { cert, key } = await issuer.issue();
    const chain = [cert, ...sent.map((link) => link.cert)].join("");
    const { url, port } = await serveTls({ cert: chain, key, ciphers: "DEFAULT@SECLEVEL=0" });
    const expiry = await probe(tlsExpiry, { host: "127.0.0.1", port, ca_file: trusted.file });
    return [await verdict({ url, ca_file: trusted.file }), expiry.status];
  };
  const refused = [expect.stringContaining("signed with SHA-1"), "failed"];
  const weak = await root.intermediate({ hash: "SHA-1" });
  const below = await weak.intermediate({ name: "Lower intermediate" });
  expect(await verdicts(weak, [weak], root)).toEqual(refused);
  expect(await verdicts(below, [below, weak], root)).toEqual(refused);
  expect(await verdicts(weak, [weak, root], weak)).toEqual(["ok", "ok"]);
  const crossed = await old.crossSign(root, { hash: "SHA-1" });
  expect(await verdicts(root, [crossed, old], root)).toEqual(["ok", "ok"]);
  expect(await verdicts(root, [crossed, old], old)).toEqual(refused);
});

test("an error suggests no key that the type lacks", async () => {
  const ca = await authority();
  const { url } = await serveTls(await ca.issue({ hosts: ["shop.test"] }));
  expect((await send("webhook", { url, ca_file: ca.file }, [notice()])).error).toMatch(/is not for 127.0.0.1$/);
});

test("an alert to a port that speaks no TLS has surely not arrived", async () => {
  const { port } = await serve((_, response) => response.end());
  const delivery = await send("webhook", { url: `https://127.0.0.1:${port}` }, [notice()]);
  expect(delivery).toMatchObject({ error: expect.stringContaining("the answer is not TLS"), rejected: true });
});

test("family picks the version of IP", async () => {
  const ca = await authority();
  const [plain, { port }] = [await serve((_, response) => response.end()), await serveTls(await ca.issue())];
  const statuses = async (family) => [
    (await probe(urlHealth, { url: `http://localhost:${plain.port}`, family })).status,
    (await probe(urlHealth, { url: `https://localhost:${port}`, ca_file: ca.file, family })).status,
    (await probe(tlsExpiry, { host: "localhost", port, ca_file: ca.file, family })).status,
    (await probe(tcp, { host: "localhost", port, family })).status,
  ];
  expect(await statuses(4)).toEqual(Array(4).fill("ok"));
  expect(await statuses(6)).toEqual(Array(4).fill("failed"));
});

test("insecure goes on with a server that lacks secure renegotiation", async () => {
  // A ServerHello of TLS 1.2 with no extensions. Node cannot be such a server, so this one then hangs up.
  const hello = Buffer.from(`160303002a020000260303${"01".repeat(32)}00c02f00`, "hex");
  const { port } = await serveTcp((socket) => socket.once("data", () => socket.end(hello)));
  const url = `https://127.0.0.1:${port}`;
  // BoringSSL goes on with it in any case, as browsers do.
  expect(await verdict({ url })).toBe(
    ON_BUN ? "connection reset (ECONNRESET)" : 'the server\'s TLS lacks secure renegotiation (see "insecure")',
  );
  expect(await verdict({ url, insecure: true })).toBe("connection reset (ECONNRESET)");
});

test("email names the cause too", async () => {
  const ca = await authority();
  const { port } = await serveTls(await ca.issue());
  const keys = { url: `smtps://127.0.0.1:${port}`, from: "a@example.org", to: "b@example.org", insecure: false };
  expect((await send("email", keys, [notice()])).error).toContain("a private CA that needs ca_file");
});
