/** One TLS context for each set of trust options. Making one takes longer than most requests, so all are kept. */
import { promises, statSync } from "node:fs";
import type {
  ConnectionOptions,
  DetailedPeerCertificate,
  PeerCertificate,
  SecureContext,
  SecureContextOptions,
} from "node:tls";
import { isAddress } from "../schema/host.ts";
import { attempt, describeError, errorCode } from "../text/errors.ts";
import { distinct, readCertificates, readCommonFiles, readPrivateKey, withSystemStore } from "./certificates.ts";
import { TLS_OFFER } from "./runtime.ts";
import type { CommonTrust, Trust } from "./trust.ts";

type Asking = Required<Pick<ConnectionOptions, "servername" | "checkServerIdentity">>;

export interface Tls {
  options: { secureContext: SecureContext; rejectUnauthorized: boolean } & Pick<Asking, "checkServerIdentity">;
  /** The certificates that it trusts, each in PEM. */
  authorities: string[];
}

/** The identifiers of SHA-1 with RSA and with ECDSA, in DER. */
const SHA1_SIGNATURES = ["06092a864886f70d010105", "06072a8648ce3d0401"];
/** Only the version and the serial number come before it. */
const SIGNATURE_NAMED_WITHIN = 60;

const made = new Map<string, Promise<Tls>>();

const loadNodeTls = (): typeof import("node:tls") => require("node:tls");

/** A file that has changed gives a new context, so a long-running `rpc` or `mcp` sees a renewed certificate. */
export async function loadTls(trust: Trust): Promise<Tls> {
  const { common, caFile, certFile, keyFile, insecure = false } = trust;
  const shared = caFile ? { ca_file: common.ca_file } : withSystemStore(common);
  const versions: unknown[] = Object.values(shared).map(
    (path) => path && [path, attempt(() => statSync(path).ctimeMs)],
  );
  // A check's own files may lie on a dead mount, which must not hold up the others.
  for (const path of [caFile, certFile, keyFile])
    versions.push(path && [path, (await promises.stat(path).catch(() => undefined))?.ctimeMs]);
  const id = JSON.stringify([versions, insecure]);
  const tls = made.get(id) ?? makeTls(trust, shared);
  made.set(id, tls);
  return tls.catch((error) => {
    made.delete(id);
    // Each caller gets an error of its own, since some add to the message.
    throw new Error(describeError(error), { cause: error });
  });
}

async function makeTls({ caFile, certFile, keyFile, insecure }: Trust, shared: CommonTrust): Promise<Tls> {
  const own = caFile ? await readCertificates("ca_file", caFile) : undefined;
  const cert = certFile && (await readCertificates("cert_file", certFile)).join("\n");
  const key = certFile && (await readPrivateKey(keyFile ? "key_file" : "cert_file", keyFile ?? certFile));
  const tls = loadNodeTls();
  const { constants }: typeof import("node:crypto") = require("node:crypto");
  // Node's store and the system's are mostly the same, and parsing is what takes the time.
  const authorities = distinct([...(own ?? tls.rootCertificates), ...readCommonFiles(shared).certificates]);
  const outdated: SecureContextOptions = {
    minVersion: "TLSv1",
    ...TLS_OFFER.outdated,
    secureOptions: constants.SSL_OP_LEGACY_SERVER_CONNECT,
  };
  try {
    const secureContext = tls.createSecureContext({
      ca: insecure ? [] : authorities,
      // As in curl, a trusted certificate need not be a root.
      allowPartialTrustChain: true,
      cert,
      key,
      ...TLS_OFFER.usual,
      ...(insecure && outdated),
    });
    const checkServerIdentity = (name: string, own: PeerCertificate) => checkCertificate(name, own, authorities);
    return { options: { secureContext, rejectUnauthorized: !insecure, checkServerIdentity }, authorities };
  } catch (error) {
    if (!certFile) throw error;
    const isMismatch = errorCode(error) === "ERR_OSSL_X509_KEY_VALUES_MISMATCH";
    const cause = isMismatch ? "the private key belongs to another certificate" : describeError(error);
    throw new Error(`cannot use cert_file ${certFile}: ${cause}`);
  }
}

/** The options that ask a server for one name, and hold its certificate to `checked`. Each may be an address. */
export function askingFor(name: string, { options }: Tls, checked = name): Asking {
  const servername = isAddress(name) ? "" : asInCertificates(name);
  const wanted = isAddress(checked) ? checked : asInCertificates(checked);
  return { servername, checkServerIdentity: (_, own) => options.checkServerIdentity(wanted, own) };
}

/** Certificates spell an umlaut in Punycode, and have no dot at the end. */
function asInCertificates(name: string): string {
  return (URL.canParse(`https://${name}`) ? new URL(`https://${name}`).hostname : name).replace(/\.$/, "");
}

/** What is left to check once the chain is verified. */
function checkCertificate(name: string, certificate: PeerCertificate, authorities: string[]): Error | undefined {
  if (restsOnSha1(certificate, authorities))
    return Object.assign(new Error("signature digest algorithm too weak"), { code: "CERT_DIGEST_TOO_WEAK" });
  // Without alternative names the common name counts. Node lets it for a name only, and curl for an address too.
  const isCommonName = !certificate.subjectaltname && certificate.subject?.CN === name;
  return isCommonName ? undefined : loadNodeTls().checkServerIdentity(name, certificate);
}

/**
 * Browsers and OpenSSL refuse that, but BoringSSL does not. No signature counts from the first trusted key on, since
 * servers still send old cross-signatures of roots that are trusted by themselves.
 */
function restsOnSha1(own: Partial<DetailedPeerCertificate>, authorities: string[]): boolean {
  const signed: Buffer[] = [];
  for (let link = own; link.raw && link.issuerCertificate?.raw; link = link.issuerCertificate) {
    if ([...signed, link.issuerCertificate.raw].some((raw) => link.raw?.equals(raw))) break;
    signed.push(link.raw);
  }
  const weak = signed.findIndex((raw) =>
    SHA1_SIGNATURES.some((id) => raw.subarray(0, SIGNATURE_NAMED_WITHIN).includes(id, 0, "hex")),
  );
  return weak >= 0 && !signed.slice(1, weak + 1).some((raw) => hasTrustedKey(raw, authorities));
}

function hasTrustedKey(certificate: Buffer, authorities: string[]): boolean {
  const { X509Certificate }: typeof import("node:crypto") = require("node:crypto");
  const key = new X509Certificate(certificate).publicKey.export({ type: "spki", format: "der" });
  return authorities.some((pem) => Buffer.from(pem.replace(/-----.*?-----/g, ""), "base64").includes(key));
}
