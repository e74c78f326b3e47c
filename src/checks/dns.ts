import type { Resolver } from "node:dns/promises";
import { conditions, optional, parsed, text } from "../schema/fields.ts";
import { formatEndpoint, host, isAddress, withoutBrackets } from "../schema/host.ts";
import { stopwatch } from "../system/clock.ts";
import { describeNetworkError, isOwnFault } from "../system/network-errors.ts";
import { errorCode, InputError } from "../text/errors.ts";
import { SECOND } from "../time/duration.ts";
import { defineCheck } from "./check-type.ts";
import { judgeValue } from "./verdicts.ts";

interface NameServer {
  host: string;
  port: number;
}

/** Each kind of record, with its fields in the order of a zone file. */
const QUERIES = {
  A: (resolver, name) => resolver.resolve4(name),
  AAAA: (resolver, name) => resolver.resolve6(name),
  CAA: async (resolver, name) =>
    (await resolver.resolveCaa(name)).map(({ critical, ...tags }) => {
      const [tag = []] = Object.entries(tags).filter(([key]) => key !== "type");
      return [critical, ...tag].join(" ");
    }),
  CNAME: (resolver, name) => resolver.resolveCname(name),
  MX: async (resolver, name) => (await resolver.resolveMx(name)).map((mx) => `${mx.priority} ${mx.exchange || "."}`),
  NS: (resolver, name) => resolver.resolveNs(name),
  // `reverse` reports every failure as "no such name".
  PTR: (resolver, name) => resolver.resolvePtr(isAddress(name) ? reverseName(name) : name),
  SOA: async (resolver, name) => {
    const { nsname, hostmaster, serial, refresh, retry, expire, minttl } = await resolver.resolveSoa(name);
    return [[nsname, hostmaster, serial, refresh, retry, expire, minttl].join(" ")];
  },
  SRV: async (resolver, name) =>
    (await resolver.resolveSrv(name)).map((srv) => `${srv.priority} ${srv.weight} ${srv.port} ${srv.name}`),
  // Node gives each byte as a character.
  TXT: async (resolver, name) =>
    (await resolver.resolveTxt(name)).map((pieces) => Buffer.from(pieces.join(""), "latin1").toString()),
} satisfies Record<string, (resolver: Resolver, name: string) => Promise<string[]>>;

type RecordType = keyof typeof QUERIES;

const DNS_ERRORS = new Map([
  ["ENOTFOUND", "no such name (NXDOMAIN)"],
  ["ENODATA", "no record of that type"],
  ["ESERVFAIL", "the name server failed (SERVFAIL)"],
  ["EREFUSED", "the name server refused to answer (REFUSED)"],
  ["ECONNREFUSED", "the name server cannot be reached"],
  ["ETIMEOUT", "the name server did not answer"],
  ["EBADRESP", "the answer is malformed, or has no record of that type"],
  ["EBADNAME", "that is no valid name"],
]);

export const dns = defineCheck({
  type: "dns",
  summary: "A DNS name resolves to the expected answer",
  pool: "network",
  timeout: 10 * SECOND,
  keys: {
    host: host("The name to look up. For PTR, an address will do."),
    record: optional(parsed(text(`One of ${Object.keys(QUERIES).join(", ")}.`), parseRecordType), "A"),
    server: optional(parsed(text("The name server to ask, with a port if not 53. Default: the host's."), parseServer)),
    condition: optional(conditions('What the answers, sorted and joined by ", ", must be.')),
    warn_condition: optional(conditions("Like condition, but a value that does not meet it is degraded.")),
  },

  async probe({ host, record, server, ...wanted }, context) {
    const { signal, excerpt, waitingFor } = context;
    const question = `${record} of ${host}${server ? ` at ${formatEndpoint(server.host, server.port)}` : ""}`;
    waitingFor(() => `the name server to answer: ${question}`);
    const resolver = await resolverFor(server, signal);
    const elapsed = stopwatch();
    let answers: string[];
    try {
      // Servers rotate their answers, which must not look like a change.
      answers = (await QUERIES[record](resolver, host)).sort();
    } catch (error) {
      const cause = DNS_ERRORS.get(errorCode(error) ?? "") ?? describeNetworkError(error);
      return { status: "failed", message: `${question}: ${cause}`, ...(isOwnFault(error) && { proves: "nothing" }) };
    }
    const latency = elapsed();
    // An alias that leads to no record of this type is an answer without an error.
    if (answers.length === 0) return { status: "failed", message: `${question}: ${DNS_ERRORS.get("ENODATA")}` };

    const value = answers.join(", ");
    const miss = judgeValue(value, wanted, context);
    const message = `${question}: ${miss?.message ?? excerpt(value)}`;
    return { status: miss?.status ?? "ok", message, value, latency, details: { answers } };
  },
});

async function resolverFor(server: NameServer | undefined, signal: AbortSignal): Promise<Resolver> {
  const { Resolver, lookup } = await import("node:dns/promises");
  // Each try has a port of its own, so it must wait for its answer. Node allows it 5 s at most, as long as libc waits.
  const resolver = new Resolver({ timeout: 5 * SECOND, tries: 12 });
  if (server) {
    const addresses = await lookup(server.host, { all: true }).catch((error) => {
      throw new Error(`the name server ${server.host}: ${describeNetworkError(error)}`);
    });
    resolver.setServers(addresses.map(({ address }) => formatEndpoint(address, server.port)));
  }
  signal.throwIfAborted();
  signal.addEventListener("abort", () => resolver.cancel());
  return resolver;
}

/** The name under which an address has its PTR record. */
function reverseName(address: string): string {
  if (!address.includes(":")) return `${address.split(".").reverse().join(".")}.in-addr.arpa`;
  const canonical = withoutBrackets(new URL(`dns://[${address}]`).hostname);
  const [head = "", end = ""] = canonical
    .split("::")
    .map((half) => half.replace(/(\w+):?/g, (_, group) => group.padStart(4, "0")));
  return `${[...head.padEnd(32 - end.length, "0"), ...end].reverse().join(".")}.ip6.arpa`;
}

function parseRecordType(written: string): RecordType {
  const type = written.trim().toUpperCase();
  if (!Object.hasOwn(QUERIES, type)) throw new InputError(`must be one of ${Object.keys(QUERIES).join(", ")}`);
  return type as RecordType;
}

function parseServer(written: string): NameServer {
  const server = written.trim();
  const bracketed = /^[^[]*:.*:/.test(server) ? `[${server}]` : server;
  const url = /^[^/@?#]+$/.test(server) && URL.canParse(`dns://${bracketed}`) && new URL(`dns://${bracketed}`);
  if (!url || url.port === "0") throw new InputError('must be a name server, such as "192.0.2.1" or "192.0.2.1:5353"');
  return { host: withoutBrackets(url.hostname), port: Number(url.port || 53) };
}
