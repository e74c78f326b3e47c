/** One request and its answer, on a connection of their own. */
import type { RequestOptions } from "node:https";
import type { Socket } from "node:net";
import type { Method, PlainResponse } from "got";
import { isAddress, withoutBrackets } from "../../schema/host.ts";
import { LIMITS } from "../../text/limits.ts";
import { loginIn } from "../../text/url.ts";
import { prepareNet } from "../net.ts";
import { describeNetworkError } from "../network-errors.ts";
import { agentFor, proxyFor } from "../proxy.ts";
import { askingFor, loadTls } from "../tls.ts";
import { readAll, readStart } from "./body.ts";
import { ACCEPT_ENCODING } from "./encodings.ts";
import { basicAuth, type HttpRequest, type HttpResponse, isRedirect, siteUrl } from "./message.ts";
import {
  describeParseError,
  LENIENT,
  type RawAnswer,
  statusDespite,
  watchAnswer,
  withUsualCapitals,
} from "./odd-answers.ts";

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
  return { got, http, https, tls, net };
}

export async function exchange(sent: HttpRequest): Promise<HttpResponse> {
  const { got, http, https } = await loadClient();
  const { signal, body, read = LIMITS.body } = sent;
  const url = new URL(sent.url);
  const proxy = proxyFor(url, sent.env);
  const headers = headersFor(sent, url);
  const names = tlsNamesFor(sent, url, headers.host);
  const connection = await connectionFor(sent, url, proxy, names);
  const raw: RawAnswer = { start: "", hasHungUp: false, latency: 0 };
  signal.throwIfAborted();

  // The login has gone into a header: got fails on a password with a bare "%".
  if (url.username || url.password) [url.username, url.password] = ["", ""];
  const stream = got.stream(url, {
    method: (sent.method ?? "GET") as Method,
    headers,
    body,
    allowGetBody: body !== undefined,
    decompress: false,
    followRedirect: false,
    throwHttpErrors: false,
    request(address, { method, headers }) {
      const options = { method, headers: withUsualCapitals(headers), ...connection, ...LENIENT };
      const request = (url.protocol === "https:" ? https : http).request(address, options);
      // The agent would replay the proxy's refusal as if the site had said it.
      request.once("proxyConnect", ({ statusCode }: { statusCode: number }) => {
        if (statusCode !== 200) fail(new Error(`the tunnel was refused with HTTP ${statusCode}`));
      });
      return watchAnswer(request, raw, fail);
    },
  });
  const fail = (error: Error): void => void stream.destroy(error);
  const abort = (): void => fail(new Error("no answer in time"));
  if (body === undefined) stream.end();
  signal.addEventListener("abort", abort);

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
    throw new Error(`${url.host}${route}: ${words}`, { cause: error });
  } finally {
    signal.removeEventListener("abort", abort);
    stream.destroy();
  }
}

function headersFor(sent: HttpRequest, url: URL): Record<string, string> {
  const { headers = {} } = sent;
  const { user, password } = loginIn(url);
  return {
    host: siteUrl(sent).host,
    "user-agent": "heartbeat",
    accept: "*/*",
    "accept-encoding": ACCEPT_ENCODING,
    ...Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value])),
    ...((user || password) && { authorization: basicAuth(user, password) }),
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
  if (proxy !== undefined) {
    // Given only a path, the agent would ask the proxy for the host in the Host header.
    const target = secure ?? { path: url.origin + url.pathname + url.search };
    return { agent: await agentFor(url, proxy, sent), family, ...target };
  }
  const options = { host, port: Number(url.port) || (secure ? 443 : 80), family, ...secure };
  // With Nagle's delay, the request would wait for the server to acknowledge the end of the handshake.
  return { createConnection: () => (secure ? tls.connect(options) : net.connect(options)).setNoDelay() };
}

/** The name that the server is asked for, and the one that its certificate must have. */
type TlsNames = { asked: string; checked: string };

function tlsNamesFor({ servername }: HttpRequest, url: URL, hostHeader = url.host): TlsNames {
  if (servername) return { asked: servername, checked: servername };
  const host = withoutBrackets(url.hostname);
  const asked = withoutBrackets(hostHeader.replace(/:\d+$/, ""));
  // A Host header picks the site, but stands in for the URL's host only where both are names.
  return { asked, checked: isAddress(host) || isAddress(asked) ? host : asked };
}

async function tlsOptionsFor({ trust }: HttpRequest, { asked, checked }: TlsNames) {
  const { options } = await loadTls(trust);
  const [{ servername }, { checkServerIdentity }] = [askingFor(asked), askingFor(checked)];
  return { ALPNProtocols: ["http/1.1"], servername, checkServerIdentity, ...options };
}
