/** The keys of the check for one of Uptime Kuma's monitors. */

import { refuse } from "../../../schema/fields.ts";
import { isTable, parseJson, type Table } from "../../../text/json.ts";
import { type Differs, loginOf, statusesWhere } from "../draft.ts";
import type { Tables } from "./tables.ts";

/** A list, or one that is stored as JSON. */
export function listIn(value: unknown): unknown[] {
  const list = typeof value === "string" ? parseJson(value) : value;
  return Array.isArray(list) ? list : [];
}

export function probeOf(monitor: Table, tables: Tables, differs: Differs): Table {
  const { type, hostname: host, port } = monitor;
  if (listIn(monitor.conditions).length > 0) differs("its conditions are not checked");
  switch (type) {
    case "http":
    case "keyword":
    case "json-query":
      return { ...requestOf(monitor, tables, differs), ...bodyTestOf(monitor, differs) };
    case "port":
      if (monitor.expectedtlsalert && monitor.expectedtlsalert !== "none") differs("its TLS alert is not checked");
      return { type: "tcp", host, port };
    case "smtp":
      differs("only the server's greeting or TLS handshake is checked");
      return monitor.smtpsecurity === "secure"
        ? { type: "tls-expiry", host, port }
        : { type: "tcp", host, port, expect: "220" };
    case "ping":
      if (Number(monitor.packetsize ?? 56) !== 56) differs("its packet size is not kept");
      return { type: "ping", host };
    case "dns": {
      const [server, ...others] = String(monitor.dnsresolveserver).split(/\s*,\s*/);
      if (others.length > 0) differs("only its first resolver is asked");
      const at = port && port !== 53 ? `${server}:${port}` : server;
      return { type: "dns", host, record: monitor.dnsresolvetype, server: at };
    }
    case "docker":
      differs("the container is looked for on the host that runs heartbeat");
      return { type: "container", container: monitor.dockercontainer };
    case "system-service":
      return { type: "systemd", unit: monitor.systemservicename };
    case "redis":
    case "postgres":
    case "mysql":
    case "mongodb": {
      const address = String(monitor.databaseconnectionstring);
      const url = URL.canParse(address) ? new URL(address) : refuse("its connection string is not a URL");
      differs("it checks that the port is open, and does not log in or run a query");
      const usual = { redis: 6379, postgres: 5432, mysql: 3306, mongodb: 27017 }[type];
      return { type: "tcp", host: url.hostname, port: Number(url.port || usual) };
    }
    default:
      return refuse(`heartbeat has no ${type} check. Use a command or a Nagios plugin`);
  }
}

function requestOf(monitor: Table, tables: Tables, differs: Differs): Table {
  const accepted = listIn(monitor.acceptedstatuscodes ?? monitor.acceptedstatuscodesjson ?? ["200-299"]);
  const ranges = accepted.map((range) => String(range).split("-").map(Number));
  const written = monitor.headers ? parseJson(String(monitor.headers)) : {};
  const headers = isTable(written) ? written : refuse("its headers are not JSON");
  const method = monitor.authmethod ?? (monitor.basicauthuser ? "basic" : "");
  if (method === "basic")
    headers.Authorization = `Basic ${Buffer.from(`${monitor.basicauthuser}:${monitor.basicauthpass ?? ""}`).toString("base64")}`;
  else if (method === "bearer") headers.Authorization = `Bearer ${monitor.bearertoken}`;
  else if (method) differs(`it does not log in by ${method}`);
  if (monitor.body && !Object.keys(headers).some((name) => /^content-type$/i.test(name))) {
    const types: Table = { xml: "text/xml", form: "application/x-www-form-urlencoded" };
    headers["Content-Type"] = types[String(monitor.httpbodyencoding)] ?? "application/json";
  }
  const redirects = Number(monitor.maxredirects ?? 10);
  if (redirects !== 0 && redirects !== 10) differs("up to 10 redirects are followed");
  const proxy = tables.proxy?.find(({ values }) => values.id === monitor.proxyid && values.active)?.values;
  const login = proxy?.auth ? loginOf(proxy.username, proxy.password) : "";
  if (monitor.proxyid && !proxy) differs("its proxy is not in the file, or is off. Set proxy");
  return {
    type: "url-health",
    url: monitor.url,
    method: monitor.method === "GET" ? undefined : monitor.method,
    body: monitor.body,
    expected_status: statusesWhere((code) => ranges.some(([from = 0, to = from]) => code >= from && code <= to)),
    follow_redirects: redirects > 0,
    insecure: monitor.ignoretls ? true : undefined,
    proxy: proxy && `${proxy.protocol}://${login}${proxy.host}:${proxy.port}`,
    timeout: Number(monitor.timeout) || Math.round(Number(monitor.interval ?? 60) * 0.8),
    headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, String(value)])),
  };
}

function bodyTestOf(monitor: Table, differs: Differs): Table {
  if (monitor.type === "keyword")
    return { condition: `${monitor.invertkeyword ? "not-" : ""}contains:${monitor.keyword}` };
  if (monitor.type !== "json-query") return {};
  const path = String(monitor.jsonpath).replace(/^\$\.?/, "");
  if (!/^(\.?\w+|\[\d+\])*$/.test(path)) {
    differs("its JSONata query is not a plain path, so the body is not checked");
    return {};
  }
  const operator = monitor.jsonpathoperator ?? "==";
  return { json_path: path, condition: `${operator}${operator === "contains" ? ":" : " "}${monitor.expectedvalue}` };
}
