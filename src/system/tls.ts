/** One TLS context for each set of trust options. Making one takes longer than most requests, so all are kept. */
import { statSync } from "node:fs";
import type {
  ConnectionOptions,
  DetailedPeerCertificate,
  PeerCertificate,
  SecureContext,
  SecureContextOptions,
} from "node:tls";
import { isAddress } from "../schema/host.ts";
import { describeError, errorCode } from "../text/errors.ts";
import { distinct, readCertificates, readCommonFiles, readPrivateKey, withSystemStore } from "./certificates.ts";
import { TLS_OFFER } from "./runtime.ts";
import type { Trust } from "./trust.ts";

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

const made = new Map<string, Tls>();

const loadNodeTls = (): typeof import("node:tls") => require("node:tls");

/** A file that has changed gives a new context, so a long-running `rpc` or `mcp` sees a renewed certificate. */
export async function loadTls({ common, caFile, certFile, keyFile, insecure = false }: Trust): Promise<Tls> {
  const own = caFile ? await readCertificates("ca_file", caFile) : undefined;
  const cert = certFile && (await readCertificates("cert_file", certFile)).join("\n");
  const key = certFile && (await readPrivateKey(keyFile ? "key_file" : "cert_file", keyFile ?? certFile));
  const shared = own ? { ca_file: common.ca_file } : withSystemStore(common);

  const id = JSON.stringify([Object.values(shared).map(versionOf), own, cert, key, insecure]);
  const known = made.get(id);
  if (known) return known;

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
    const loaded = { options: { secureContext, rejectUnauthorized: !insecure, checkServerIdentity }, authorities };
    made.set(id, loaded);
    return loaded;
  } catch (error) {
    if (!certFile) throw error;
    const isMismatch = errorCode(error) === "ERR_OSSL_X509_KEY_VALUES_MISMATCH";
    const cause = isMismatch ? "the private key belongs to another certificate" : describeError(error);
    throw new Error(`cannot use cert_file ${certFile}: ${cause}`);
  }
}

/** The options that ask a server for `name`, and hold its certificate to that name. It may be an address. */
export function askingFor(name: string, { options }: Tls): Asking {
  // Certificates spell an umlaut in Punycode, and have no dot at the end.
  const ascii = URL.canParse(`https://${name}`) ? new URL(`https://${name}`).hostname : name;
  const servername = isAddress(name) ? "" : ascii.replace(/\.$/, "");
  return { servername, checkServerIdentity: (_, own) => options.checkServerIdentity(servername || name, own) };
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

function versionOf(path: string | undefined): unknown {
  try {
    return path && [path, statSync(path).ctimeMs];
  } catch {
    return path;
  }
}
