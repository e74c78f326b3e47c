/** One TLS context for each set of trust options. Making one takes longer than most requests, so all are kept. */
import { statSync } from "node:fs";
import type { ConnectionOptions, SecureContext, SecureContextOptions } from "node:tls";
import { isAddress } from "../schema/host.ts";
import { describeError, errorCode } from "../text/errors.ts";
import { distinct, readCertificates, readCommonFiles, readPrivateKey, withSystemStore } from "./certificates.ts";
import { ALL_CIPHERS } from "./runtime.ts";
import type { Trust } from "./trust.ts";

export interface Tls {
  options: { secureContext: SecureContext; rejectUnauthorized: boolean };
  /** The certificates that it trusts, each in PEM. */
  authorities: string[];
}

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
    ciphers: ALL_CIPHERS,
    secureOptions: constants.SSL_OP_LEGACY_SERVER_CONNECT,
  };
  try {
    const secureContext = tls.createSecureContext({
      ca: insecure ? [] : authorities,
      // As in curl, a trusted certificate need not be a root.
      allowPartialTrustChain: true,
      cert,
      key,
      ...(insecure && outdated),
    });
    const loaded = { options: { secureContext, rejectUnauthorized: !insecure }, authorities };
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
export function askingFor(name: string): Required<Pick<ConnectionOptions, "servername" | "checkServerIdentity">> {
  const { checkServerIdentity } = loadNodeTls();
  // Certificates spell an umlaut in Punycode, and have no dot at the end.
  const ascii = URL.canParse(`https://${name}`) ? new URL(`https://${name}`).hostname : name;
  const servername = isAddress(name) ? "" : ascii.replace(/\.$/, "");
  return {
    servername,
    checkServerIdentity(_, certificate) {
      // Without alternative names the common name counts. Node lets it for a name only, and curl for an address too.
      const isCommonName = !certificate.subjectaltname && certificate.subject?.CN === name;
      return isCommonName ? undefined : checkServerIdentity(servername || name, certificate);
    },
  };
}

function versionOf(path: string | undefined): unknown {
  try {
    return path && [path, statSync(path).ctimeMs];
  } catch {
    return path;
  }
}
