import "reflect-metadata";
import { KeyObject } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { isIP } from "node:net";
import { join } from "node:path";
import * as x509 from "@peculiar/x509";
import { onTestFinished } from "vitest";
import { DAY } from "../../src/time/duration.ts";
import { scratchFolder } from "./home.ts";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

/**
 * A private certificate authority. `file` is what to give as `ca_file`. It can `issue` a certificate, make an
 * `intermediate` authority, and `crossSign` another one. Each takes the options of `certify`.
 */
export async function authority(options = {}) {
  return asAuthority(await certify({ name: "Test root", days: 3650, isAuthority: true, ...options }));
}

function asAuthority(issuer) {
  const intermediate = async (options = {}) =>
    asAuthority(await certify({ name: "Test intermediate", isAuthority: true, issuer, ...options }));
  return {
    ...issuer,
    issue: (options = {}) => certify({ name: "Test server", hosts: ["127.0.0.1", "localhost"], issuer, ...options }),
    intermediate,
    crossSign: ({ name, keys }, options = {}) => intermediate({ name, keys, ...options }),
  };
}

/** Valid for `days`, which may be a fraction, after `from`. `usages` limits it, as in `["clientAuth"]`. It also takes `namedCurve` and `hash`. */
async function certify({
  name,
  from = Date.now(),
  days = 90,
  hosts = [],
  usages = [],
  isAuthority,
  issuer,
  keys,
  ...algorithm
}) {
  keys ??= await crypto.subtle.generateKey({ ...ALGORITHM, ...algorithm }, true, ["sign", "verify"]);
  const signer = issuer ?? { name, keys };
  const certificate = await x509.X509CertificateGenerator.create({
    subject: [{ CN: [name] }],
    issuer: [{ CN: [signer.name] }],
    notBefore: new Date(from),
    notAfter: new Date(from + days * DAY),
    publicKey: keys.publicKey,
    signingKey: signer.keys.privateKey,
    signingAlgorithm: { ...ALGORITHM, hash: algorithm.hash ?? ALGORITHM.hash },
    extensions: [
      new x509.BasicConstraintsExtension(Boolean(isAuthority), undefined, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
      await x509.AuthorityKeyIdentifierExtension.create(signer.keys.publicKey),
      hosts.length > 0 &&
        new x509.SubjectAlternativeNameExtension(hosts.map((value) => ({ type: isIP(value) ? "ip" : "dns", value }))),
      usages.length > 0 && new x509.ExtendedKeyUsageExtension(usages.map((usage) => x509.ExtendedKeyUsage[usage])),
    ].filter(Boolean),
  });
  const cert = `${certificate.toString("pem")}\n`;
  const key = KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" });
  const folder = scratchFolder();
  const [file, keyFile] = [join(folder, "cert.pem"), join(folder, "key.pem")];
  writeFileSync(file, cert);
  writeFileSync(keyFile, key, { mode: 0o600 });
  return { name, keys, cert, key, file, keyFile };
}

/** An HTTPS server on loopback for the length of the test. It takes a certificate, and any other TLS options. */
export async function serveTls(options, handle = (_request, response) => response.end("up")) {
  const server = createServer(options, handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address();
  return { url: `https://127.0.0.1:${port}`, port };
}
