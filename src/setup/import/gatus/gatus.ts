/** A Gatus config: its endpoints with their conditions, its alerts and its maintenance. */
import { refuse } from "../../../schema/fields.ts";
import { InputError } from "../../../text/errors.ts";
import type { Table } from "../../../text/json.ts";
import { anyLiteral } from "../../../text/patterns.ts";
import { DAY, MINUTE, parseDuration } from "../../../time/duration.ts";
import {
  addBlock,
  addCertificateCheck,
  addTitled,
  attempt,
  type Block,
  compare,
  type Draft,
  differs,
  hoursFrom,
  interval,
  leave,
  smtpUrl,
  statusesWhere,
} from "../draft.ts";
import { get, type Item, leaveUnused, readGatus, skip, textAt } from "./document.ts";

type Read = (key: string) => string | undefined;

const CHANNELS: Record<string, (at: Read) => Table> = {
  slack: (at) => ({ url: at("webhook-url") }),
  discord: (at) => ({ url: at("webhook-url") }),
  mattermost: (at) => ({ type: "slack", url: at("webhook-url") }),
  ntfy: (at) => ({ url: at("url"), topic: at("topic"), token: at("token") }),
  telegram: (at) => ({ token: at("token"), chat_id: at("id"), thread_id: at("topic-id"), api_url: at("api-url") }),
  pagerduty: (at) => ({ routing_key: at("integration-key") }),
  email: (at) => ({
    url: smtpUrl(at("host"), at("port") ?? 587),
    user: at("password") && (at("username") ?? at("from")),
    password: at("password"),
    from: at("from"),
    to: at("to")?.split(/\s*,\s*/),
  }),
};

interface Shared {
  channels: Map<string, { block?: Block; defaults?: Item }>;
  maintenance: string[];
}

export function importGatus(draft: Draft, path: string): void {
  const root = readGatus(path);
  const endpoints = ["endpoints", "services"].flatMap((key) => get(root, key)?.list ?? []);
  const external = get(root, "external-endpoints")?.list ?? [];
  if (endpoints.length + external.length === 0)
    throw new InputError(`${path} has no "endpoints". Is it Gatus's config?`);
  draft.pageTitle = textAt(get(root, "ui"), "header") ?? textAt(get(root, "ui"), "title");

  const shared: Shared = { channels: new Map(), maintenance: windowOf(draft, get(root, "maintenance")) };
  const alerting = get(root, "alerting");
  for (const [type, item] of alerting?.keys ?? []) {
    const defaults = get(get(alerting, type), "default-alert");
    const table = Object.hasOwn(CHANNELS, type) && CHANNELS[type]?.((key) => textAt(item, key));
    const block = table
      ? addBlock(draft, { kind: "channels", name: type, table: { type, ...table }, from: item.from })
      : undefined;
    shared.channels.set(type, { block, defaults });
    // These are known even if no endpoint uses them.
    for (const key of ["enabled", "description", "send-on-resolved", "failure-threshold", "success-threshold"])
      get(defaults, key);
    if (table) continue;
    leave(draft, { ...item.from, text: type }, "heartbeat has no such channel. Use a command channel, such as Apprise");
    skip(item);
  }
  for (const [index, item] of [...endpoints, ...external].entries()) {
    item.from.text = `name: ${textAt(item, "name")}`;
    if (!attempt(draft, item.from, () => addEndpoint(draft, item, shared, index >= endpoints.length))) skip(item);
  }
  leaveUnused(draft, root);
}

function addEndpoint(draft: Draft, item: Item, shared: Shared, isExternal: boolean): Block {
  const [title = "", group] = [textAt(item, "name"), textAt(item, "group")];
  const alerts = (get(item, "alerts")?.list ?? []).flatMap((alert) => {
    const { block, defaults } = shared.channels.get(textAt(alert, "type")?.toLowerCase() ?? "") ?? {};
    const at: Read = (key) => [textAt(alert, key), textAt(defaults, key)].find((one) => one !== undefined);
    const read = { block, note: at("description"), reminder: at("minimum-reminder-interval") };
    if (at("send-on-resolved") === "false") differs(draft, alert.from, "heartbeat tells of the recovery too");
    const counts = { fail: Number(at("failure-threshold") ?? 3), recover: Number(at("success-threshold") ?? 2) };
    return at("enabled") === "false" ? [] : { ...read, ...counts };
  });
  const { note, reminder } = alerts[0] ?? {};
  const least = (key: "fail" | "recover", usual: number): number =>
    alerts.length > 0 ? Math.min(...alerts.map((alert) => alert[key])) : usual;
  if (new Set(alerts.map(({ fail }) => fail)).size > 1)
    differs(draft, item.from, "the lowest threshold applies to all");
  const windows = (get(item, "maintenance-windows")?.list ?? []).flatMap((window) => windowOf(draft, window));
  const policy = {
    note,
    cooldown_minutes: reminder && parseDuration(reminder) / MINUTE,
    maintenance: [...shared.maintenance, ...windows],
  };
  const name = group && draft.names.has(title.toLowerCase().replace(/\W+/g, "-")) ? `${group}-${title}` : title;
  const outline = { name, from: item.from, group, channels: alerts.map(({ block }) => block) };
  const add = (kind: Block["kind"], keys: Table): Block =>
    addTitled(draft, { ...outline, kind, table: { ...keys, ...policy } }, title);
  const enabled = textAt(item, "enabled") === "false" ? false : undefined;
  if (isExternal) {
    if (enabled === false) refuse("it is not enabled");
    differs(draft, item.from, 'it is a job now, which must report to "heartbeat receive", with a new URL and key');
    return add("services", { max_age: textAt(get(item, "heartbeat"), "interval") });
  }

  const probe = probeOf(item);
  const { keys, days } = readConditions(draft, get(item, "conditions")?.list ?? [], probe.type);
  const every = get(item, "interval");
  const common = {
    every: every?.text?.includes("${")
      ? every.text
      : interval(draft, every?.from ?? item.from, parseDuration(every?.text ?? "1m")),
    fail_after: least("fail", 3),
    recover_after: least("recover", 2),
    enabled,
  };
  const expiry = { warn_days: days ?? 0, fail_days: days ?? 0 };
  const main = add("checks", { ...probe, ...(probe.type === "tls-expiry" && expiry), ...keys, ...common });
  if (days === undefined || probe.type === "tls-expiry") return main;
  if (!addCertificateCheck(draft, main, { insecure: probe.insecure, ...expiry, ...common, ...policy }))
    leave(draft, item.from, "its [CERTIFICATE_EXPIRATION] needs an https URL");
  return main;
}

function probeOf(item: Item): Table {
  const url = textAt(item, "url") ?? refuse('it has no "url"');
  const client = get(item, "client");
  const timeout = textAt(client, "timeout");
  const dns = get(item, "dns");
  if (dns) {
    const host = textAt(dns, "query-name")?.replace(/\.$/, "");
    return { type: "dns", host, record: textAt(dns, "query-type"), server: url, timeout };
  }
  const [, scheme, host = "", digits] = /^(\w+):\/\/(.*?)(?::(\d+|\$\{\w+\}))?\/?$/.exec(url) ?? [];
  const port = Number(digits) || digits;
  const insecure = textAt(client, "insecure") === "true" || undefined;
  if (scheme === "icmp") return { type: "ping", host, count: 1, timeout };
  if (scheme === "tcp") return { type: "tcp", host, port, timeout };
  if (scheme === "tls" || scheme === "starttls")
    return { type: "tls-expiry", host, port, starttls: scheme === "tls" ? undefined : "smtp", insecure, timeout };
  const hasStatus = get(item, "conditions")?.list.some(({ text }) => text?.includes("[STATUS]"));
  if (!scheme && !hasStatus)
    refuse("the kind of its URL cannot be told. Write its scheme in the file, and import again");
  if (scheme && !/^https?$/.test(scheme)) refuse(`heartbeat has no ${scheme} check. Use a command`);
  const headers = get(item, "headers");
  const body = textAt(item, "body");
  const isGraphql = textAt(item, "graphql") === "true";
  return {
    type: "url-health",
    url,
    method: textAt(item, "method")?.toUpperCase(),
    body: isGraphql ? JSON.stringify({ query: body }) : body,
    follow_redirects: textAt(client, "ignore-redirect") !== "true",
    proxy: textAt(client, "proxy-url"),
    insecure,
    timeout,
    headers: {
      ...(isGraphql && { "Content-Type": "application/json" }),
      ...Object.fromEntries([...(headers?.keys.keys() ?? [])].map((key) => [key, textAt(headers, key) ?? ""])),
    },
  };
}

function windowOf(draft: Draft, item: Item | undefined): string[] {
  if (!item) return [];
  const [enabled, start = "", length = "", zone = "UTC"] = ["enabled", "start", "duration", "timezone"].map((key) =>
    textAt(item, key),
  );
  const days = (get(item, "every")?.list ?? []).map(({ text = "" }) => text.slice(0, 3)).join(",");
  const from = { ...item.from, text: `maintenance at ${start}` };
  const hours = enabled !== "false" && attempt(draft, from, () => hoursFrom(start, parseDuration(length)));
  if (!hours) return [];
  differs(draft, from, `it was in ${zone}, and is now in the timezone of [settings]`);
  return [`${days} ${hours}`.trim()];
}

const MIRRORED: Record<string, string> = { "<": ">", ">": "<", "<=": ">=", ">=": "<=" };

/** Returns the keys, and the days that the certificate must have left. */
function readConditions(draft: Draft, conditions: Item[], type: unknown): { keys: Table; days?: number } {
  const keys: Table = {};
  const statuses: ((code: number) => boolean)[] = [];
  const body: string[] = [];
  const paths = new Map<string, string[] | boolean>();
  let days: number | undefined;
  const isHttp = type === "url-health";

  for (const { text = "", from } of conditions) {
    attempt(draft, from, () => {
      if (/(&&|\|\|) *(\w+\()?\[/.test(text)) refuse("it joins two conditions. Write each on its own line");
      const [, a = "", sign = "", b = ""] =
        /^(.*?) (==|!=|<=|>=|<|>) (.*)$/s.exec(text) ?? refuse("it compares nothing");
      const isMirrored = !/\[[A-Z_]+\]/.test(a);
      const [subject, operator, value] = isMirrored
        ? [b.trim(), MIRRORED[sign] ?? sign, a.trim()]
        : [a.trim(), sign, b.trim()];
      if (/\[[A-Z_]{2,}\]/.test(value)) refuse("it compares two parts of the answer");
      const amount = (): number => (/^\d+$/.test(value) ? Number(value) : parseDuration(value));
      const [, call, path = ""] = /^(?:(has|len)\()?\[BODY\]\.?(.*?)\)?$/.exec(subject) ?? [];
      const test = `${subject} ${operator} ${value}`;

      if (subject === "[STATUS]" && isHttp) {
        if (/^\d+$/.test(value)) statuses.push((code) => compare(code, operator, Number(value)));
        else {
          const pattern = new RegExp(patternOf(value) ?? refuse("the status is not a number"));
          statuses.push((code) => pattern.test(`${code}`) === (operator === "=="));
        }
      } else if (/^\[CONNECTED\] (== false|!= true)$/.test(test)) keys.invert = true;
      else if (/^\[CONNECTED\] (== true|!= false)$|^\[DNS_RCODE\] == NOERROR$/.test(test)) return;
      else if (subject === "[RESPONSE_TIME]" && operator.startsWith("<")) {
        const key = isHttp || type === "tcp" ? "fail_latency" : type === "ping" ? "max_latency" : "timeout";
        if (key === "max_latency") differs(draft, from, "a slow ping is degraded, not failed");
        keys[key] = `${amount()}ms`;
      } else if (subject === "[CERTIFICATE_EXPIRATION]" && operator.startsWith(">")) days = Math.ceil(amount() / DAY);
      else if (!subject.includes("[BODY]") || (!isHttp && type !== "dns")) refuse("heartbeat has no such condition");
      else if (call === "has") paths.set(path, paths.get(path) ?? (value === "true") === (operator === "=="));
      else {
        const isNotEmpty = call === "len" && /^(> 0|>= 1|!= 0)$/.test(`${operator} ${value}`);
        if (call && !isNotEmpty) refuse("heartbeat cannot test a length");
        const condition = isNotEmpty ? "matches:^(?!(\\[\\]|\\{\\})?$)" : conditionOf(operator, value);
        const earlier = paths.get(path);
        if (path) paths.set(path, [...(Array.isArray(earlier) ? earlier : []), condition]);
        else body.push(condition);
      }
    });
  }
  if (isHttp) {
    keys.expected_status = statusesWhere((code) => statuses.every((passes) => passes(code)));
    if (conditions.some(({ text }) => text?.includes("[STATUS]")) && statuses.length === 0)
      keys.expected_status = "2xx";
  }
  return { keys: { ...keys, condition: body, json: Object.fromEntries(paths) }, days };
}

/** `any(…)` and `pat(…)` as a regular expression. */
function patternOf(value: string): string | undefined {
  const [, call, inner = ""] = /^(any|pat)\((.*)\)$/s.exec(value) ?? [];
  if (call === "any") return `^(?:${anyLiteral(inner.split(",").map((one) => one.trim()))})$`;
  const wild = (part: string): string => ({ "*": "[^]*", "?": "[^]" })[part] ?? anyLiteral([part]);
  return call && `^${inner.replace(/[*?]|[^*?]+/g, wild)}$`;
}

function conditionOf(operator: string, value: string): string {
  const inside = /^pat\(\*([^*?]+)\*\)$/.exec(value)?.[1];
  if (inside) return `${operator === "==" ? "" : "not-"}contains:${inside}`;
  const pattern = patternOf(value);
  if (pattern) return operator === "==" ? `matches:${pattern}` : `matches:^(?!${pattern})`;
  return `${operator} ${value}`;
}
