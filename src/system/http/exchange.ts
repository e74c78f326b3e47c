/** One request and its answer, on a connection of their own. */

import type { OutgoingHttpHeaders } from "node:http";
import type { RequestOptions } from "node:https";
import type { Socket } from "node:net";
import type { Method, PlainResponse } from "got";
import { isAddress, withoutBrackets } from "../../schema/host.ts";
import { errorCodes } from "../../text/errors.ts";
import { LIMITS } from "../../text/limits.ts";
import { loginIn } from "../../text/url.ts";
import { prepareNet } from "../net.ts";
import { describeNetworkError, networkFailure, OwnError } from "../network-errors.ts";
import { agentFor, proxyFor } from "../proxy.ts";
import { askingFor, loadTls } from "../tls.ts";
import { readAll, readStart } from "./body.ts";
import { ACCEPT_ENCODING } from "./encodings.ts";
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
  const client = got.extend({
    allowGetBody: true,
    decompress: false,
    followRedirect: false,
    throwHttpErrors: false,
    headers: { "user-agent": undefined },
  });
  return { got: client, http, https, tls, net };
}

export async function exchange(sent: HttpRequest): Promise<HttpResponse> {
  const { got, http, https } = await loadClient();
  const { signal, body, read = LIMITS.body } = sent;
  const url = new URL(sent.url);
  const proxy = sent.proxy ?? proxyFor(url, sent.env);
  const names = tlsNamesFor(sent, url);
  const connection = await connectionFor(sent, url, proxy, names);
  const raw: RawAnswer = { start: "", hasHungUp: false, latency: 0 };

  // Without the login, which goes into a header: got fails on a password with a bare "%".
  const stream = got(url.origin, {
    isStream: true,
    method: (sent.method ?? "GET") as Method,
    headers: sent.headers,
    body,
    signal,
    request(_, { method, headers }) {
      const options = { method, headers: headersFor(sent, url, headers), ...connection, ...LENIENT };
      const request = (url.protocol === "https:" ? https : http).request(options);
      // The agent would replay the proxy's refusal as if the site had said it.
      request.once("proxyConnect", ({ statusCode }: { statusCode: number }) => {
        if (statusCode !== 200) fail(new Error(`the tunnel was refused with HTTP ${statusCode}`));
      });
      return watchAnswer(request, raw, fail);
    },
  });
  const fail = (error: Error): void => void stream.destroy(error);
  if (body === undefined) stream.end();

  const readBody = async ({ statusCode, headers }: PlainResponse): Promise<Buffer> => {
    if (statusCode === 101 || (isRedirect(sent, statusCode) && headers.location)) return NO_BODY;
    if (read === "start" || sent.isError?.(statusCode)) return readStart(stream, headers);
    return read === "skip" ? NO_BODY : readAll(stream, headers, read);
  };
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
    return { url: sent.url, status, statusText, headers, body: await readBody(response), latency: raw.latency };
  } catch (error) {
    const status = statusDespite(error, raw);
    const statusIsEnough =
      status !== undefined &&
      !isRedirect(sent, status) &&
      (read === "skip" || read === "start" || sent.isError?.(status));
    if (statusIsEnough)
      return { url: sent.url, status, statusText: "", headers: {}, body: NO_BODY, latency: raw.latency };
    const route = proxy === undefined ? "" : ` through the proxy ${new URL(proxy).host}`;
    const words = describeParseError(error, raw) ?? describeNetworkError(error, { ...sent, name: names.checked });
    const message = `${url.host}${route}: ${words}`;
    // A connection that is refused was one to the proxy.
    if (proxy !== undefined && errorCodes(error).some((code) => PROXY_FAULTS.includes(code)))
      throw new OwnError(message, { cause: error });
    throw networkFailure(message, error, sent.trust);
  } finally {
    stream.destroy();
  }
}

function headersFor(sent: HttpRequest, url: URL, own: RequestOptions["headers"]): OutgoingHttpHeaders {
  const { user, password } = loginIn(url);
  return {
    Host: (sent.servername ? siteUrl(sent) : url).host,
    "User-Agent": "heartbeat",
    Accept: "*/*",
    "Accept-Encoding": ACCEPT_ENCODING,
    ...withUsualCapitals(own),
    ...((user || password) && { Authorization: basicAuth(user, password) }),
  };
}

/** No connection is kept: one that the server has just closed would look like an outage. So only a proxy needs an agent. */
async function connectionFor(
  sent: HttpRequest,
  url: URL,
  proxy: string | undefined,
  names: TlsNames,
): Promise<RequestOptions> {
  const { net, tls } = await loadClient();
  const { family } = sent;
  const host = withoutBrackets(url.hostname);
  const secure = url.protocol === "https:" ? await tlsOptionsFor(sent, names) : undefined;
  const port = Number(url.port) || (secure ? 443 : 80);
  const path = url.pathname + url.search;
  const options = { host, port, family, ...secure };
  if (proxy !== undefined) {
    // Given only a path, the agent would ask the proxy for the host in the Host header.
    const target = { protocol: url.protocol, path: secure ? path : url.origin + path };
    return { ...options, ...target, agent: await agentFor(url, proxy, sent) };
  }
  // With Nagle's delay, the request would wait for the server to acknowledge the end of the handshake.
  return { path, createConnection: () => (secure ? tls.connect(options) : net.connect(options)).setNoDelay() };
}

/** The name that the server is asked for, and the one that its certificate must have. */
type TlsNames = { asked: string; checked: string };

function tlsNamesFor({ servername, headers }: HttpRequest, url: URL): TlsNames {
  if (servername) return { asked: servername, checked: servername };
  const host = withoutBrackets(url.hostname);
  const [, hostHeader] = findHeader(headers, "host") ?? [];
  if (hostHeader === undefined) return { asked: host, checked: host };
  const asked = withoutBrackets(hostHeader.replace(/:\d+$/, ""));
  // A Host header picks the site, but stands in for the URL's host only where both are names.
  return { asked, checked: isAddress(host) || isAddress(asked) ? host : asked };
}

async function tlsOptionsFor({ trust }: HttpRequest, { asked, checked }: TlsNames) {
  const tls = await loadTls(trust);
  const [{ servername }, { checkServerIdentity }] = [askingFor(asked, tls), askingFor(checked, tls)];
  return { ALPNProtocols: ["http/1.1"], ...tls.options, servername, checkServerIdentity };
}
