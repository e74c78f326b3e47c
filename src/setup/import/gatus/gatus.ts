/** A Gatus config: its endpoints, alerts and maintenance. */
import { InputError } from "../../../text/errors.ts";
import type { Table } from "../../../text/json.ts";
import { MINUTE, parseDuration } from "../../../time/duration.ts";
import { addBlock, attempt, type Block, cannot, type Draft, differs, hoursFrom, interval, leave } from "../draft.ts";
import { readConditions } from "./conditions.ts";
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
    url: `${at("port") === "465" ? "smtps" : "smtp"}://${at("host")}:${at("port") ?? 587}`,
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
    const block = table ? addBlock(draft, "channels", type, { type, ...table }, item.from) : undefined;
    shared.channels.set(type, { block, defaults });
    // These are known even if no endpoint uses them.
    for (const key of ["enabled", "description", "send-on-resolved", "failure-threshold", "success-threshold"])
      get(defaults, key);
    if (table) continue;
    leave(draft, { ...item.from, text: type }, "heartbeat has no such channel. Use a command channel, such as Apprise");
    skip(item);
  }
  for (const item of [...endpoints, ...external]) {
    item.from.text = `name: ${textAt(item, "name")}`;
    if (!attempt(draft, item.from, () => addEndpoint(draft, item, shared, external.includes(item)))) skip(item);
  }
  leaveUnused(draft, root);
}

function addEndpoint(draft: Draft, item: Item, shared: Shared, isExternal: boolean): Block[] {
  const [title = "", group] = [textAt(item, "name"), textAt(item, "group")];
  const alerts = (get(item, "alerts")?.list ?? []).flatMap((alert) => {
    const { block, defaults } = shared.channels.get(textAt(alert, "type")?.toLowerCase() ?? "") ?? {};
    const at: Read = (key) => [textAt(alert, key), textAt(defaults, key)].find((one) => one !== undefined);
    const read = { block, note: at("description"), reminder: at("minimum-reminder-interval") };
    if (at("send-on-resolved") === "false") differs(draft, alert.from, "heartbeat tells of the recovery too");
    const counts = { fail: Number(at("failure-threshold") ?? 3), recover: Number(at("success-threshold") ?? 2) };
    return at("enabled") === "false" ? [] : { ...read, ...counts };
  });
  const [{ note, reminder } = { note: undefined, reminder: undefined }] = alerts;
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
  const add = (kind: Block["kind"], suffix: string, table: Table): Block => {
    const block = addBlock(draft, kind, name + suffix, { ...table, ...policy }, item.from);
    if (!suffix && block.name !== title) block.table.title = title;
    return Object.assign(block, { group, channels: alerts.map(({ block }) => block) });
  };
  const enabled = textAt(item, "enabled") === "false" ? false : undefined;
  if (isExternal) {
    if (enabled === false) cannot("it is not enabled");
    differs(draft, item.from, 'it is a job now, which must report to "heartbeat receive", with a new URL and key');
    return [add("services", "", { max_age: textAt(get(item, "heartbeat"), "interval") })];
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
  const main = add("checks", "", { ...probe, ...(probe.type === "tls-expiry" && expiry), ...keys, ...common });
  if (days === undefined || probe.type === "tls-expiry") return [main];
  const [, host, port = 443] = /^https:\/\/(?:[^/]*@)?(\[.*?\]|[^/:?]+)(?::(\d+))?/.exec(String(probe.url)) ?? [];
  if (!host) {
    leave(draft, item.from, "its [CERTIFICATE_EXPIRATION] needs an https URL");
    return [main];
  }
  const certificate = { type: "tls-expiry", host, port: Number(port), insecure: probe.insecure, ...expiry, ...common };
  return [main, Object.assign(add("checks", "-certificate", certificate), { dependsOn: [main], group: undefined })];
}

function probeOf(item: Item): Table {
  const url = textAt(item, "url") ?? cannot('it has no "url"');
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
    cannot("the kind of its URL cannot be told. Write its scheme in the file, and import again");
  if (scheme && !/^https?$/.test(scheme)) cannot(`heartbeat has no ${scheme} check. Use a command`);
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
