import type { IncomingHttpHeaders } from "node:http";
import type { SizeLimit } from "../../text/limits.ts";
import type { Env } from "../command.ts";
import type { Trust } from "../trust.ts";

export interface HttpRequest {
  url: string;
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  /** The one deadline, for all redirects and the body. It must also fire in the end, as that of `withDeadline` does. */
  signal: AbortSignal;
  /** Where the proxy variables are read. */
  env: Env;
  /** In place of what those say. */
  proxy?: string;
  trust: Trust;
  /** The name to ask the server for, in TLS and in the Host header. Default: the URL's. */
  servername?: string;
  family?: 4 | 6;
  /** Default: true. */
  followRedirects?: boolean;
  /**
   * The most to read, decoded. Default: the limit for a response body. `"skip"` hangs up after the headers. `"start"`
   * takes what comes at once, and a body that stalls or breaks off is no error.
   */
  read?: SizeLimit | "skip" | "start";
  /** Of an answer with such a status only the start is read. */
  isError?(status: number): boolean;
  /** Called when the server accepts a connection, whatever follows. A proxy's own acceptance does not count. */
  onConnect?(): void;
}

export interface HttpResponse {
  /** Where the redirects ended. */
  url: string;
  status: number;
  statusText: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
  /** Milliseconds spent on the network, with all redirects. Loading libraries and certificates is left out. */
  latency: number;
}

export function isRedirect({ followRedirects }: HttpRequest, status: number): boolean {
  return followRedirects !== false && [301, 302, 303, 307, 308].includes(status);
}

/** The URL as the server knows it: with `servername` in place of the host that we connect to. */
export function siteUrl({ url, servername }: HttpRequest): URL {
  return Object.assign(new URL(url), servername && { hostname: servername });
}

/** A header's name as it is written, and its value. */
export function findHeader(headers: HttpRequest["headers"], name: string): [string, string] | undefined {
  return headers && Object.entries(headers).find(([written]) => written.toLowerCase() === name);
}

export function basicAuth(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
}
