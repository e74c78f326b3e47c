import type { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { formatEndpoint } from "../../schema/host.ts";
import { prepareNet } from "../../system/net.ts";
import { askingFor, type Tls } from "../../system/tls.ts";
import { describeError, errorCode } from "../../text/errors.ts";
import type { ProbeContext } from "../check-type.ts";
import { askForTls, type StartTls } from "./starttls.ts";

interface TlsServer {
  host: string;
  port: number;
  family?: 4 | 6;
  /** The name to ask for. */
  name: string;
  starttls?: StartTls;
}

interface Chain {
  /** The server's own certificate, then each one's issuer. */
  links: X509Certificate[];
  /** Whether it ends at a trusted certificate. */
  isAnchored: boolean;
}

interface Handshake extends Chain {
  /** Why a client would refuse the certificate, as OpenSSL or Node codes or words it. */
  distrust: string | undefined;
}

/** How a TLS 1.2 server ends the handshake, after it has shown its certificate, if the client shows none. */
const WANTS_A_CERTIFICATE = /ALERT_(HANDSHAKE_FAILURE|BAD_CERTIFICATE|CERTIFICATE_REQUIRED)$/;

/** Reads a server's certificates, good or bad, and hangs up. */
export async function shakeHands(server: TlsServer, tls: Tls, context: ProbeContext): Promise<Handshake> {
  const handshake = await attempt(server, tls, context, false);
  if (handshake.distrust !== "UNSPECIFIED" || context.trust.insecure) return handshake;
  // Node has no code for the newer of OpenSSL's reasons, and gives their words only when it refuses a server itself.
  const distrust = await attempt(server, tls, context, true).then(() => handshake.distrust, describeError);
  return { ...handshake, distrust };
}

async function attempt(
  { host, port, family, name, starttls }: TlsServer,
  tls: Tls,
  { signal, excerpt, trust, waitingFor, reached }: ProbeContext,
  rejectUnauthorized: boolean,
): Promise<Handshake> {
  const [net, { connect }, asked] = await Promise.all([prepareNet(), import("node:tls"), askingFor(name, tls)]);
  const authorities = await authoritiesOf(tls);
  const endpoint = formatEndpoint(host, port);
  waitingFor(() => `a connection to ${endpoint}`);
  const plain = net.connect({ host, port, family, signal }).on("error", () => {});
  await once(plain, "connect");
  reached?.();
  if (starttls) {
    waitingFor(() => `${endpoint} to answer in ${starttls}; a port that starts with TLS needs no "starttls"`);
    await askForTls(starttls, plain, excerpt);
  }
  waitingFor(() => `the TLS handshake with ${endpoint}`);
  const socket = connect({ ...tls.options, ...asked, socket: plain, rejectUnauthorized });

  const inspect = (isWhole: boolean): Handshake => {
    const wrongName = asked.checkServerIdentity(name, socket.getPeerCertificate(true));
    const sent: X509Certificate[] = [];
    for (let link = socket.getPeerX509Certificate(); link; link = link.issuerCertificate) sent.push(link);
    const [own, ...issuers] = sent;
    if (!own) throw new Error("it showed no certificate");
    const chain = bestChain(own, issuers, authorities);
    if (isWhole) return { ...chain, distrust: socket.authorized ? undefined : `${socket.authorizationError}` };
    return { ...chain, distrust: chain.isAnchored ? errorCode(wrongName) : "UNABLE_TO_VERIFY_LEAF_SIGNATURE" };
  };
  try {
    return await new Promise((resolve, reject) => {
      // The certificates are gone once the event is over, so they are read within it.
      const conclude = (isWhole: boolean): void => resolve((async () => inspect(isWhole))());
      socket.once("secureConnect", () => conclude(true));
      socket.on("error", (error) => {
        const wantsOurs = !trust.certFile && WANTS_A_CERTIFICATE.test(errorCode(error) ?? "");
        if (wantsOurs && socket.getPeerCertificate()?.raw) conclude(false);
        else reject(error);
      });
    });
  } finally {
    socket.destroy();
  }
}

const parsed = new WeakMap<Tls, X509Certificate[]>();

export async function authoritiesOf(tls: Tls): Promise<X509Certificate[]> {
  const { X509Certificate } = await import("node:crypto");
  const parse = (pem: string): X509Certificate[] => {
    try {
      return [new X509Certificate(pem)];
    } catch {
      // OpenSSL passes over a damaged certificate in a store too.
      return [];
    }
  };
  const authorities = parsed.get(tls) ?? tls.authorities.flatMap(parse);
  parsed.set(tls, authorities);
  return authorities;
}

/**
 * The chain that a client can use for longest. A server may send more than that, such as a cross-signature of a root
 * that is trusted by itself. If no chain ends at a trusted certificate, it is the one that lasts as far as it goes.
 */
function bestChain(own: X509Certificate, sent: X509Certificate[], authorities: X509Certificate[]): Chain {
  const lastsUntil = (links: X509Certificate[]): number => Math.min(...links.map(expiryOf));
  const trusted = new Set(authorities.map(({ fingerprint256 }) => fingerprint256));
  const tried = new Set<string>();
  const open = [{ links: [own], last: own }];
  let deadEnd: X509Certificate[] | undefined;
  for (let next = open.shift(); next; next = open.shift()) {
    const { links, last } = next;
    if (trusted.has(last.fingerprint256)) return { links, isAnchored: true };
    if (tried.has(last.fingerprint256)) continue;
    tried.add(last.fingerprint256);
    const issuers = [...authorities, ...sent].filter(
      (issuer) => !tried.has(issuer.fingerprint256) && isIssuer(issuer, last),
    );
    if (issuers.length === 0) deadEnd ??= links;
    open.push(...issuers.map((issuer) => ({ links: [...links, issuer], last: issuer })));
    open.sort((a, b) => lastsUntil(b.links) - lastsUntil(a.links));
  }
  return { links: deadEnd ?? [own], isAnchored: false };
}

export function expiryOf({ validTo }: X509Certificate): number {
  return Date.parse(validTo);
}

function isIssuer(issuer: X509Certificate, certificate: X509Certificate): boolean {
  return certificate.checkIssued(issuer) && certificate.verify(issuer.publicKey);
}
