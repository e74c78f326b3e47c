/** Uptime Kuma's monitors with their notifications, maintenance and groups. */

import { refuse } from "../../../schema/fields.ts";
import { groupBy } from "../../../text/group.ts";
import { isTable, parseJson, type Table } from "../../../text/json.ts";
import { SECOND } from "../../../time/duration.ts";
import {
  addBlock,
  addCertificateCheck,
  addTitled,
  attempt,
  type Block,
  type Differs,
  type Draft,
  differs,
  duration,
  hoursFrom,
  interval,
  loginOf,
  smtpUrl,
  WEEKDAYS,
} from "../draft.ts";
import { listIn, probeOf } from "./monitor.ts";
import { type Row, readTables, type Tables } from "./tables.ts";

export function importKuma(draft: Draft, file: string): void {
  const tables = readTables(file);
  const { monitor: monitors = [] } = tables;
  const channels = byId(tables.notification, (row) => attempt(draft, row.from, () => addChannel(draft, row)));
  const windows = byId(tables.maintenance, (row) => attempt(draft, row.from, () => windowsOf(draft, row)));
  const headings = byId(tables.group, ({ values }) => values.name);
  const parents = byId(monitors, ({ values }) => values);
  const links = new Map(
    Object.entries(tables).map(([name, rows]) => [name, groupBy(rows, ({ values }) => `${values.monitorid}`)]),
  );
  const [page, ...otherPages] = tables.status_page ?? [];
  if (page) draft.pageTitle = String(page.values.title);
  for (const { from } of otherPages) differs(draft, from, "its groups are on the one status page");

  for (const { values: monitor, from } of monitors) {
    const lineage = [monitor];
    for (let up = parents.get(`${monitor.parent}`); up && !lineage.includes(up); up = parents.get(`${up.parent}`))
      lineage.push(up);
    const linked = (table: keyof Tables, key: string, among = lineage): string[] =>
      among.flatMap(({ id }) => links.get(table)?.get(`${id}`) ?? []).map(({ values }) => String(values[key]));
    const notified = [
      ...linked("monitor_notification", "notificationid"),
      ...lineage.flatMap(({ notificationidlist: ids }) =>
        isTable(ids) ? Object.keys(ids).filter((id) => ids[id]) : [],
      ),
    ];
    if (monitor.type === "group") {
      differs(draft, from, "a group is a heading on the status page. Its members alert its channels");
      continue;
    }
    if (listIn(monitor.tags).length + linked("monitor_tag", "id", [monitor]).length > 0)
      differs(draft, from, "its tags are not kept");
    const heading = headings.get(linked("monitor_group", "groupid")[0] ?? "") ?? (page ? undefined : lineage[1]?.name);
    const maintenance = linked("monitor_maintenance", "maintenanceid").flatMap((id) => windows.get(id) ?? []);
    const isPaused = lineage.some(({ active }) => active === 0 || active === false);
    const outline = {
      name: from.text,
      table: { note: monitor.description, maintenance, enabled: isPaused ? false : undefined },
      from,
      group: heading ? String(heading) : undefined,
      channels: notified.map((id) => channels.get(id)),
    };
    attempt(draft, from, () => addMonitor(draft, monitor, tables, outline));
  }
}

function byId<T>(rows: Row[] = [], read: (row: Row) => T): Map<string, T> {
  return new Map(rows.map((row) => [String(row.values.id), read(row)]));
}

function addMonitor(draft: Draft, monitor: Table, tables: Tables, outline: Omit<Block, "kind">): void {
  const { from, table: shared } = outline;
  const note: Differs = (reason) => differs(draft, from, reason);
  const seconds = Number(monitor.interval) || 60;
  const [retries, retrySeconds] = [Number(monitor.maxretries ?? 0), Number(monitor.retryinterval) || seconds];
  const cooldown_minutes = Math.ceil((Number(monitor.resendinterval ?? 0) * seconds) / 60) || undefined;
  if (monitor.type === "push") {
    if (shared.enabled === false || monitor.upsidedown) refuse("a job cannot be paused or upside down");
    note('it is a job now, which must report to "heartbeat receive", with a new URL');
    const max_age = duration((seconds + retries * retrySeconds) * SECOND);
    addTitled(draft, { ...outline, kind: "services", table: { max_age, cooldown_minutes, ...shared } });
    return;
  }
  const probe = probeOf(monitor, tables, note);
  if (retries > 0 && retrySeconds !== 60) note("its retries come once a minute");
  if (monitor.domainexpirynotification) note("its domain's expiry is not checked");
  if (monitor.upsidedown && (probe.type === "url-health" || monitor.type === "smtp"))
    note("upside down, it now fails on any answer, even one with a wrong status or text");
  const pace = { every: interval(draft, from, seconds * SECOND), fail_after: retries > 0 ? retries + 1 : undefined };
  const table = { ...probe, ...pace, invert: monitor.upsidedown ? true : undefined, cooldown_minutes, ...shared };
  const main = addTitled(draft, { ...outline, kind: "checks", table });
  if (monitor.expirynotification && !monitor.ignoretls) addCertificateCheck(draft, main, { every: "1h", ...shared });
}

function addChannel(draft: Draft, { values, from }: Row): Block {
  const config = typeof values.config === "string" ? parseJson(values.config) : values.config;
  if (!isTable(config)) refuse("its config is not JSON");
  if (config.type === "webhook") differs(draft, from, "the webhook gets heartbeat's JSON, which is not Kuma's");
  return addBlock(draft, { kind: "channels", name: from.text, table: channelOf(config), from });
}

function channelOf(config: Table): Table {
  const { type } = config;
  switch (type) {
    case "slack":
      return { type, url: config.slackwebhookURL };
    case "mattermost":
      return { type: "slack", url: config.mattermostWebhookUrl };
    case "discord":
      return { type, url: config.discordWebhookUrl };
    case "telegram":
      return {
        type,
        token: config.telegramBotToken,
        chat_id: config.telegramChatID,
        thread_id: config.telegramMessageThreadID,
        api_url: config.telegramServerUrl,
      };
    case "PagerDuty":
      return { type: "pagerduty", routing_key: config.pagerdutyIntegrationKey };
    case "webhook":
      return { type, url: config.webhookURL, headers: parseJson(String(config.webhookAdditionalHeaders)) };
    case "ntfy": {
      const usesLogin = (config.ntfyAuthenticationMethod ?? "usernamePassword") === "usernamePassword";
      const login = usesLogin ? loginOf(config.ntfyusername, config.ntfypassword) : "";
      const url = String(config.ntfyserverurl ?? "").replace("://", `://${login}`);
      return { type, url, topic: config.ntfytopic, token: login ? undefined : config.ntfyaccesstoken };
    }
    case "smtp":
      return {
        type: "email",
        url: smtpUrl(config.smtpHost, config.smtpPort ?? 25, Boolean(config.smtpSecure)),
        user: config.smtpUsername,
        password: config.smtpPassword,
        from: String(config.smtpFrom).replace(/.*<|>.*/g, ""),
        to: [config.smtpTo, config.smtpCC, config.smtpBCC].join(",").match(/[^\s,<]+@[^\s,>]+/g),
        insecure: config.smtpIgnoreTLSError ? true : undefined,
      };
    default:
      return refuse(`heartbeat has no ${type} channel. Use a command channel, such as Apprise`);
  }
}

function windowsOf(draft: Draft, { values, from }: Row): string[] {
  if (!values.active) refuse("it is paused");
  const { strategy, starttime, endtime, startdate, enddate } = values;
  const windows = (): string[] => {
    if (strategy === "single") {
      const [start, end] = [startdate, enddate].map((date) => String(date).replace(" ", "T"));
      const length = Date.parse(`${end}Z`) - Date.parse(`${start}Z`);
      if (!start || !(length > 0)) refuse("its dates are not understood");
      return [`${start.slice(0, 10)} ${hoursFrom(start.slice(11), length)}`];
    }
    const hours = `${String(starttime).slice(0, 5)}-${String(endtime).slice(0, 5)}`;
    if (strategy === "recurring-interval" && values.intervalday === 1) return [hours];
    if (strategy === "recurring-weekday")
      return listIn(values.weekdays).map((day) => `${WEEKDAYS[Number(day) % 7]} ${hours}`);
    const days = listIn(values.daysofmonth).map(String);
    if (strategy !== "recurring-day-of-month" || days.some((day) => !/^\d+$/.test(day)))
      refuse("heartbeat has no such window. Use heartbeat maintenance");
    const ending = (day: string): string => (/^1\d$/.test(day) ? "th" : (["th", "st", "nd", "rd"][+day % 10] ?? "th"));
    return days.map((day) => `${day}${ending(day)} ${hours}`);
  };
  const found = windows();
  const range = strategy !== "single" && (startdate || enddate) ? ", and has no first or last date" : "";
  differs(draft, from, `it is now in the timezone of [settings]${range}`);
  return found;
}
