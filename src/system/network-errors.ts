/** Plain words for the errors of sockets, name lookups and TLS. */
import { describeError, errorCode, errorCodes, ServiceError } from "../text/errors.ts";
import { readCommonFiles } from "./certificates.ts";
import { TLS_GAPS } from "./runtime.ts";
import type { Trust } from "./trust.ts";

/** How a connection was made, as far as that bears on its errors. */
interface Circumstances {
  trust?: Trust;
  family?: number;
  /** The name that the certificate had to have. */
  name?: string;
}

const SOCKET_ERRORS = new Map([
  ["ECONNREFUSED", "connection refused"],
  ["ECONNRESET", "connection reset"],
  ["ENOTFOUND", "no such host"],
  ["EAI_AGAIN", "the name server did not answer"],
  ["EHOSTUNREACH", "no route to host"],
  ["ENETUNREACH", "network unreachable"],
  ["ETIMEDOUT", "connection timed out"],
]);

/** Each with the keys that would help. OpenSSL's reason is often only in the message: its code is EPROTO, or a library's. */
const HANDSHAKE_FAULTS: [reason: RegExp, words: string, keys?: string[], more?: string][] = [
  [/wrong version number|packet length too long/, "the answer is not TLS", ["starttls"]],
  [/alert protocol version|unsupported protocol/, "the server offers only TLS older than 1.2", ["insecure"]],
  [/unsafe legacy renegotiation/, "the server's TLS lacks secure renegotiation", ["insecure"]],
  [/key too small|wrong signature type|legacy sigalg/, "the server's TLS is too weak", ["insecure"]],
  [/alert certificate required/, "the server wants a client certificate", ["cert_file"]],
  [
    /alert (unknown ca|(bad|unsupported) certificate|certificate \w+|access denied)/,
    "the server refused the client certificate, or wants one",
    ["cert_file"],
  ],
  [
    /alert handshake failure/,
    "the server refused the TLS handshake: it may want a client certificate, or have only outdated ciphers",
    ["cert_file", "insecure"],
    TLS_GAPS,
  ],
  [
    /unrecognized name|alert internal error/,
    "the server refused the TLS handshake: it may have no certificate for this name",
    ["servername"],
  ],
  [
    /(?<!alert )decode error/,
    "the server's certificate or handshake cannot be read: its key may have explicit curve parameters, which clients refuse",
  ],
  [/no application protocol/, "the server does not offer HTTP/1.1, and HTTP/2 is not supported"],
];

export function describeNetworkError(error: unknown, circumstances: Circumstances = {}): string {
  const { trust, family } = circumstances;
  const code = errorCode(error) ?? "";
  if (code === "ENOTFOUND" && family) return `no IPv${family} address is known for it (${code})`;
  const words = SOCKET_ERRORS.get(code);
  if (words) return `${words} (${code})`;

  const said = describeError(error);
  const distrust = describeDistrust(`${code} ${said}`, circumstances);
  if (distrust) return `the certificate ${distrust}`;
  const spelt = inWords(said);
  const [, fault, keys = [], more = ""] = HANDSHAKE_FAULTS.find(([reason]) => reason.test(spelt)) ?? [];
  if (fault) return `${fault}${suggest(keys, trust)}${more}`;
  const reason = /ssl routines:[^:]*:([^:]+)/.exec(spelt)?.[1];
  return reason ? `the TLS handshake failed: ${reason}` : said;
}

/** This host has no network, no name server or no descriptors, or may not connect. */
const OWN_FAULTS = ["EAI_AGAIN", "ENETUNREACH", "ENETDOWN", "EADDRNOTAVAIL", "EMFILE", "ENFILE", "EACCES", "EPERM"];

export function isOwnFault(error: unknown): boolean {
  return errorCodes(error).some((code) => OWN_FAULTS.includes(code));
}

/** For a connection to the service that failed. A certificate cannot be judged without the files that say whom to trust. */
export function networkFailure(words: string, cause: unknown, trust?: Trust): Error {
  const lacksTrust =
    describeDistrust(`${errorCode(cause)} ${describeError(cause)}`, {}) !== undefined &&
    readCommonFiles(trust?.common ?? {}).faults.length > 0;
  return new (lacksTrust || isOwnFault(cause) ? OwnError : ServiceError)(words, { cause });
}

/** The service was not reached, and is not to blame for that. */
export class OwnError extends Error {}

export function isPeersFault(error: unknown): boolean {
  if (error instanceof OwnError || isOwnFault(error)) return false;
  return error instanceof ServiceError || errorCodes(error).some((code) => SOCKET_ERRORS.has(code));
}

/** The peer said something, if only a certificate, a refusal or garbage. */
export function hasAnswered(error: unknown): boolean {
  return error instanceof ServiceError && !errorCodes(error).some((code) => SOCKET_ERRORS.has(code));
}

/** Whether TLS could not be set up, so that nothing was sent. Node's code for that is EPROTO, and Bun's names the reason. */
export function failedInHandshake(error: unknown): boolean {
  return errorCodes(error).some(
    (code) => code === "EPROTO" || HANDSHAKE_FAULTS.some(([reason]) => reason.test(inWords(code))),
  );
}

/** OpenSSL writes "wrong version number", and BoringSSL "WRONG_VERSION_NUMBER". */
function inWords(reason: string): string {
  return reason.toLowerCase().replaceAll("_", " ");
}

/** Why a client refuses a certificate, from OpenSSL's or Node's code or words for it. */
export function describeDistrust(reason: string, { trust, name = "this host" }: Circumstances): string | undefined {
  // A file that could not be read may be the one that holds the CA.
  const unknown = (words: string): string => [words, ...readCommonFiles(trust?.common ?? {}).faults].join("; ");
  if (/ALTNAME_INVALID|does not match certificate's/.test(reason))
    return `is not for ${name}${suggest(["servername"], trust)}`;
  if (/CERT_HAS_EXPIRED|certificate has expired/.test(reason)) return "has expired";
  if (/CERT_NOT_YET_VALID|certificate is not yet valid/.test(reason)) return "is not valid yet";
  if (/DIGEST_TOO_WEAK|digest algorithm too weak/.test(reason))
    return `is signed with SHA-1 or another weak digest${suggest(["insecure"], trust)}`;
  if (/(EE|CA)_KEY_TOO_SMALL|certificate key too weak/.test(reason))
    return `has a key that is too weak, or its CA has${suggest(["insecure"], trust)}`;
  if (/explicit ECC parameters/.test(reason))
    return "has a key with explicit curve parameters, which clients refuse: issue it again with a named curve";
  if (/CERT_SIGNATURE_FAILURE|certificate signature failure/.test(reason))
    return `has a signature that is wrong or cannot be verified${TLS_GAPS}`;
  if (/SELF_SIGNED|self.signed certificate/.test(reason))
    return unknown("is signed by nobody known (a private CA needs ca_file)");
  if (/UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)|unable to (get local issuer|verify the first)/.test(reason))
    return unknown("lacks part of its chain, or comes from a private CA that needs ca_file");
  return undefined;
}

function suggest(keys: string[], trust: Trust | undefined): string {
  const open = keys.filter((key) => trust?.keys?.includes(key) && !(key === "insecure" && trust.insecure));
  return open.length > 0 ? ` (see ${open.map((key) => `"${key}"`).join(" and ")})` : "";
}
