/** One request and its answer, on a connection of their own: a kept one that has just been closed looks like an outage. */
import type { OutgoingHttpHeaders } from "node:http";
import type { RequestOptions } from "node:https";
import type { Socket } from "node:net";
import type { ConnectionOptions } from "node:tls";
import type { Method, PlainResponse } from "got";
import { isAddress, withoutBrackets } from "../../schema/host.ts";
import { errorCodes } from "../../text/errors.ts";
import { LIMITS } from "../../text/limits.ts";
import { loginIn } from "../../text/url.ts";
import { prepareNet } from "../net.ts";
import { describeNetworkError, networkFailure, OwnError } from "../network-errors.ts";
import { proxyFor } from "../proxy.ts";
import { askingFor, loadTls } from "../tls.ts";
import { ACCEPT_ENCODING, readAll, readStart } from "./body.ts";
import { basicAuth, findHeader, type HttpRequest, type HttpResponse, isRedirect, siteUrl } from "./message.ts";
import {
  describeParseError,
  LENIENT,
  type RawAnswer,
  statusDespite,
  watchAnswer,
  withUsualCapitals,
} from "./odd-answers.ts";

const PROXY_FAULTS = ["ECONNREFUSED", "ENOTFOUND", "EHOSTUNREACH", "ETIMEDOUT"];
const NO_BODY = Buffer.alloc(0);

let client: ReturnType<typeof importClient> | undefined;

export function loadClient(): ReturnType<typeof importClient> {
  client ??= importClient();
  return client;
}

async function importClient() {
  const [{ got }, http, https, tls, net] = await Promise.all([
    import("got"),
    import("node:http"),
    import("node:https"),
    import("node:tls"),
    prepareNet(),
  ]);
  const open = got.extend({
    isStream: true,
    allowGetBody: true,
    decompress: false,
    followRedirect: false,
    throwHttpErrors: false,
    headers: { "user-agent": undefined },
  }) as unknown as typeof got.stream;
  return { open, http, https, tls, net };
}

export async function exchange(sent: HttpRequest): Promise<HttpResponse> {
  const { open, http, https } = await loadClient();
  const { signal, headers, body, read = LIMITS.body } = sent;
  const url = new URL(sent.url);
  const via = sent.proxy ?? proxyFor(url, sent.env);
  const proxy = via === undefined ? undefined : new URL(via);
  const route = await routeTo(url, proxy, sent);
  const raw: RawAnswer = { start: "", hasHungUp: false, latency: 0 };

  // Without the login, which goes into a header: got fails on a password with a bare "%".
  const stream = open(url.origin, {
    method: sent.method as Method | undefined,
    headers,
    body,
    signal,
    request(_, made) {
      const all = { ...headersFor(sent, url, made.headers), ...route.headers };
      const request = (route.agent ? https : http).request({ ...route, ...LENIENT, method: made.method, headers: all });
      // The agent would replay the proxy's refusal as if the site had said it.
      request.once("proxyConnect", ({ statusCode }: { statusCode: number }) => {
        if (statusCode === 200) sent.onConnect?.();
        else fail(new Error(`the tunnel was refused with HTTP ${statusCode}`));
      });
      return watchAnswer(request, raw, fail);
    },
  });
  const fail = (error: Error): void => void stream.destroy(error);
  if (body === undefined) stream.end();

  const toRead = (status: number): typeof read => (sent.isError?.(status) ? "start" : read);
  try {
    const response = await new Promise<PlainResponse>((resolve, reject) => {
      stream.once("response", resolve).on("error", reject);
      // Node tells of a 101 by an event of its own, and leaves the connection to us.
      stream.once("upgrade", (response: PlainResponse, socket: Socket) => {
        socket.destroy();
        resolve(response);
      });
    });
    const { statusCode: status, statusMessage: statusText = "", headers } = response;
    const part = status === 101 || (isRedirect(sent, status) && headers.location) ? "skip" : toRead(status);
    const body =
      part === "skip"
        ? NO_BODY
        : await (part === "start" ? readStart(stream, headers) : readAll(stream, headers, part));
    return { url: sent.url, status, statusText, headers, body, latency: raw.latency };
  } catch (error) {
    const status = statusDespite(error, raw);
    if (status !== undefined && !isRedirect(sent, status) && typeof toRead(status) === "string")
      return { url: sent.url, status, statusText: "", headers: {}, body: NO_BODY, latency: raw.latency };
    const [, name] = tlsNames(url, sent);
    const words = describeParseError(error, raw) ?? describeNetworkError(error, { ...sent, name });
    const message = `${url.host}${proxy ? ` through the proxy ${proxy.host}` : ""}: ${words}`;
    // A connection that is refused was one to the proxy.
    if (proxy && errorCodes(error).some((code) => PROXY_FAULTS.includes(code)))
      throw new OwnError(message, { cause: error });
    throw networkFailure(message, error, sent.trust);
  } finally {
    stream.destroy();
  }
}

function headersFor(sent: HttpRequest, url: URL, own: RequestOptions["headers"]): OutgoingHttpHeaders {
  return {
    Host: (sent.servername ? siteUrl(sent) : url).host,
    "User-Agent": "heartbeat",
    Accept: "*/*",
    "Accept-Encoding": ACCEPT_ENCODING,
    ...withUsualCapitals(own),
    ...loginHeader("Authorization", url),
  };
}

function loginHeader(name: string, url: URL): OutgoingHttpHeaders | undefined {
  if (!url.username && !url.password) return undefined;
  const { user, password } = loginIn(url);
  return { [name]: basicAuth(user, password) };
}

/** A proxy is asked for a plain URL as a whole, and for a tunnel to a secure one. */
async function routeTo(url: URL, proxy: URL | undefined, sent: HttpRequest): Promise<RequestOptions> {
  const { net, tls } = await loadClient();
  const path = url.pathname + url.search;
  const site = await endpointOf(url, sent);
  // With Nagle's delay, the request would wait for the server to acknowledge the end of the handshake.
  const connect = (to: Endpoint): Socket => (to.secureContext ? tls.connect(to) : net.connect(to)).setNoDelay();
  if (!proxy) return { path, createConnection: () => connect(site).once("connect", () => sent.onConnect?.()) };

  // A check's own keys are about the site, not about the proxy.
  const relay = await endpointOf(proxy, { family: sent.family, trust: { common: sent.trust.common } });
  const headers = loginHeader("Proxy-Authorization", proxy);
  if (!site.secureContext) return { path: url.origin + path, headers, createConnection: () => connect(relay) };
  const { HttpsProxyAgent } = await import("https-proxy-agent");
  // The signal closes a connection to the proxy that the request does not have yet.
  const agent = new HttpsProxyAgent(proxy.origin, { ...relay, headers, signal: sent.signal });
  return { ...site, protocol: url.protocol, path, agent };
}

type Endpoint = ConnectionOptions & { host: string; port: number; family?: number };
type Site = Pick<HttpRequest, "family" | "trust" | "servername" | "headers">;

async function endpointOf(url: URL, site: Site): Promise<Endpoint> {
  const plain = { host: withoutBrackets(url.hostname), port: Number(url.port || 80), family: site.family };
  if (url.protocol !== "https:") return plain;
  const tls = await loadTls(site.trust);
  const [asked, checked] = tlsNames(url, site);
  const port = Number(url.port || 443);
  return { ...plain, port, ALPNProtocols: ["http/1.1"], ...tls.options, ...askingFor(asked, tls, checked) };
}

/** The name that the server is asked for, and the one that its certificate must have. */
function tlsNames(url: URL, { servername, headers }: Site): [asked: string, checked: string] {
  if (servername) return [servername, servername];
  const host = withoutBrackets(url.hostname);
  const asked = withoutBrackets(findHeader(headers, "host")?.[1].replace(/:\d+$/, "") ?? host);
  // A Host header picks the site, but stands in for the URL's host only where both are names.
  return [asked, isAddress(host) || isAddress(asked) ? host : asked];
}
