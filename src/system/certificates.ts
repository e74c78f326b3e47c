/** Reads certificates and keys from PEM files. */
import { existsSync } from "node:fs";
import { MB } from "../text/limits.ts";
import { describeFileError, readText, readTextSync } from "./files.ts";
import type { CommonTrust } from "./trust.ts";

const PEM_FILE = { of: "a PEM file", bytes: 5 * MB };
const CERTIFICATE = /-----BEGIN (?:\w+ )?CERTIFICATE-----[^-]+-----END (?:\w+ )?CERTIFICATE-----/g;

/** Debian and Alpine; Fedora; openSUSE; macOS and the BSDs. */
const SYSTEM_STORES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];

/** The certificates in the file that a key of a check or channel names, each in PEM. */
export async function readCertificates(key: string, path: string): Promise<string[]> {
  try {
    return certificatesIn(await readText(path, PEM_FILE));
  } catch (error) {
    throw new Error(describeUnreadable(key, path, error));
  }
}

export async function readPrivateKey(key: string, path: string): Promise<string> {
  try {
    const pem = await readText(path, PEM_FILE);
    if (!pem.includes("PRIVATE KEY-----")) throw new Error("it holds no PEM private key; name one with key_file");
    if (/BEGIN ENCRYPTED|Proc-Type: 4,ENCRYPTED/.test(pem)) throw new Error("the key must not have a passphrase");
    return pem;
  } catch (error) {
    throw new Error(describeUnreadable(key, path, error));
  }
}

let usualStore: string | undefined;

/** `SSL_CERT_FILE` says where the system's store is. Without it, the usual places are tried. */
export function withSystemStore(common: CommonTrust): CommonTrust {
  usualStore ??= SYSTEM_STORES.find((path) => existsSync(path));
  return { ...common, SSL_CERT_FILE: common.SSL_CERT_FILE ?? usualStore };
}

/** Reads the files that all connections share. A bad one is only reported, since most connections do not need it. */
export function readCommonFiles(common: CommonTrust): { certificates: string[]; faults: string[] } {
  const faults: string[] = [];
  const certificates = Object.entries(common).flatMap(([name, path]) => {
    try {
      return path ? certificatesIn(readTextSync(path, PEM_FILE)) : [];
    } catch (error) {
      faults.push(describeUnreadable(name, path, error));
      return [];
    }
  });
  return { certificates, faults };
}

/** Each certificate once, however its lines are wrapped. */
export function distinct(certificates: readonly string[]): string[] {
  return [...new Map(certificates.map((pem) => [pem.replace(/\s+/g, ""), pem])).values()];
}

function certificatesIn(text: string): string[] {
  const certificates = text.match(CERTIFICATE);
  if (!certificates) throw new Error("it holds no PEM certificate");
  return certificates;
}

function describeUnreadable(name: string, path: string, error: unknown): string {
  return `cannot read ${name} ${path}: ${describeFileError(error)}`;
}
