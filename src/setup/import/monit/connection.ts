/** Monit's `if failed port …`, `unixsocket` and `url`. */

import { refuse } from "../../../schema/fields.ts";
import type { Table } from "../../../text/json.ts";
import { compare, type Differs, loginOf, statusesWhere } from "../draft.ts";
import { patternOf, textOf } from "./statements.ts";

/** The first step of each protocol that is spoken in text. */
const GREETINGS: Record<string, Table> = {
  default: {},
  ssh: { expect: "SSH-" },
  smtp: { expect: "220" },
  lmtp: { expect: "220" },
  ftp: { expect: "220" },
  pop: { expect: "+OK" },
  imap: { expect: "* OK" },
  sieve: { expect: "OK" },
  nntp: { expect: "200" },
  rsync: { expect: "@RSYNCD:" },
  redis: { send: "PING" },
  memcache: { send: "version", expect: "VERSION" },
  clamav: { send: "PING", expect: "PONG" },
  spamassassin: { send: "PING SPAMC/1.2", expect: "PONG" },
};

export function connectionChecks(words: string, address: string, differs: Differs): Table[] {
  let rest = ` ${words} `;
  const take = (pattern: string): string[] | undefined => {
    const match = new RegExp(` ${pattern}(?= )`, "i").exec(rest);
    if (match) rest = rest.replace(match[0], "");
    return match?.slice(1);
  };
  const value = (key: string): string | undefined => take(`${key} (\\S+)`)?.map(textOf)[0];
  const protocol = value("proto(?:col)?")?.toLowerCase() ?? "default";
  const headers = take('(?:http )?headers ("\\S*)')?.map(textOf)[0]?.split(",") ?? [];
  const [host = address, port, socket, url] = ["host", "port(?:number)?", "unix(?:socket)?", "url"].map(value);
  const type = value("type")?.toLowerCase();
  const tlsOptions = take('(?:ssl|tls)(?: ("\\S*))?');
  const verifies = /verify\W+enable/i.test(textOf(tlsOptions?.[0]));
  if (textOf(tlsOptions?.[0]).replace(/verify\W+\w+|\s/gi, "")) differs("of its TLS options, only verify is kept");
  const isTls = !!tlsOptions || type === "tcpssl" || /^(http|smtp|imap|pop)s$/.test(protocol);
  const days = take("certificate valid (?:> )?(\\d+)(?: days?)?")?.[0];
  const [latency, unit = ""] = take("responsetime <=? ([\\d.]+) ?(\\w+)") ?? [];
  const common = {
    family: take("ipv([46])")?.map(Number)[0],
    timeout: Number(take("timeout (\\d+)(?: ?seconds?| ?s)?")?.[0] ?? 5),
  };
  const slow = { fail_latency: latency && `${latency}${/^m/i.test(unit) ? "ms" : "s"}` };
  if (take("retry \\d+")) differs("it tries once in each run. To allow for more, raise fail_after");
  const expiry = (least: number): Table => {
    const where = url && URL.canParse(url) ? new URL(url) : { hostname: host, port };
    const limits = { warn_days: least, fail_days: least, insecure: !verifies };
    return { type: "tls-expiry", host: where.hostname, port: Number(where.port || 443), ...limits, ...common };
  };

  const main = (): Table => {
    if (type === "udp" && protocol !== "dns") refuse("heartbeat has no UDP check. Use a command or a Nagios plugin");
    if (protocol === "dns") {
      differs('it asks for the address of "localhost". Set host to a name that this server answers for');
      return { type: "dns", host: "localhost", server: `${host}:${port}`, timeout: common.timeout };
    }
    if (url || (/^https?$/.test(protocol) && !socket)) {
      const [operator = "=", code] = take("status (?:([<>=!]+) )?(\\d+)") ?? ["<", "400"];
      const [sign, content] = take("content ([=!]+) (\\S+)") ?? [];
      const [path = "/", hostHeader, user, password] = ["request", "hostheader", "username", "password"].map(value);
      const origin = `${isTls ? "https" : "http"}://${loginOf(user, password)}${host.includes(":") ? `[${host}]` : host}:${port ?? 80}`;
      const pairs = [...headers, ...(hostHeader ? [`Host:${hostHeader}`] : [])].map((one) => one.split(/:(.*)/s, 2));
      return {
        type: "url-health",
        url: url ?? origin + path.replace(/^\/?/, "/"),
        method: value("method")?.toUpperCase(),
        expected_status: statusesWhere((status) => compare(status, operator, Number(code))),
        follow_redirects: false,
        condition:
          content &&
          (sign === "=" ? `matches:${patternOf(content)}` : `matches:^(?![\\s\\S]*(?:${patternOf(content)}))`),
        insecure: ((isTls || url?.startsWith("https")) && !verifies) || undefined,
        ...slow,
        ...common,
        headers: Object.fromEntries(pairs.map((pair) => pair.map((part) => part.trim()))),
      };
    }
    if (isTls && !socket) {
      differs("only the TLS handshake and the certificate's expiry are checked");
      return expiry(Number(days ?? 0));
    }
    if (!GREETINGS[protocol]) differs(`it checks that the connection is accepted, and does not speak ${protocol}`);
    else if (protocol !== "default" && protocol !== "ssh") differs(`only the first answer of ${protocol} is checked`);
    const send = value("send")?.replace(/\\r/g, "\r").replace(/\\n/g, "\n");
    const pattern = value("expect");
    const expect = pattern?.replace(/^\^/, "").replace(/.?[*?{].*|[.[(\\+$|].*/s, "");
    if (pattern !== expect) differs(`the answer must only contain "${expect}", since expect is not a pattern`);
    const where = socket ? { socket, timeout: common.timeout } : { host, port: Number(port), ...common };
    return { type: "tcp", ...where, ...GREETINGS[protocol], ...(send && { send }), ...(expect && { expect }), ...slow };
  };

  const check = main();
  const unknown = rest.split(" ").filter((word) => /^[a-z-]+$/i.test(word));
  if (rest.trim())
    differs(`these parts are not checked: ${/password|secret/i.test(rest) ? "its login" : unknown.join(" ") || rest}`);
  return days && check.type !== "tls-expiry" ? [check, expiry(Number(days))] : [check];
}
