/** Prometheus's text format, as node_exporter's textfile collector reads it. One bad line would void the whole file. */

import { actionStatus } from "../core/incidents/actions.ts";
import { holdOn } from "../core/incidents/holds.ts";
import type { Snapshot } from "../core/model/snapshot.ts";
import { HEALTHS, type ServiceStatus } from "../core/report/health.ts";
import type { AgentUsage, Overview } from "../core/report/overview.ts";
import { CLASSES } from "../core/services/classify.ts";
import { SECOND } from "../time/duration.ts";

interface Gauge {
  name: string;
  help: string;
  /** A service with no value has no sample, since zero would read as a time in 1970. */
  value(entry: ServiceStatus, snapshot: Snapshot): number | boolean | undefined;
}

const GAUGES: Gauge[] = [
  { name: "service_up", help: "Whether the last result is ok.", value: ({ row }) => row.class === "ok" },
  {
    name: "service_excused",
    help: "Whether the service is muted, in maintenance, behind a failed dependency, or not yet due to report.",
    value: isExcused,
  },
  {
    name: "service_last_run_timestamp_seconds",
    help: "When the service last reported.",
    value: ({ row }) => seconds(row.record?.lastRun),
  },
  {
    name: "service_last_success_timestamp_seconds",
    help: "When the service was last ok.",
    value: ({ row }) => seconds(row.record?.lastSuccess),
  },
  {
    name: "service_threshold_seconds",
    help: "The age at which the last report becomes stale.",
    value: ({ row }) => seconds(row.threshold),
  },
  {
    name: "check_duration_seconds",
    help: "How long the last run of the check or wrapped job took.",
    value: ({ row }) => seconds(row.record?.duration),
  },
  {
    name: "check_value",
    help: "The number of the last result, as in its trend. Times are in milliseconds, and sizes in bytes.",
    value: ({ row, service }) => (row.record?.kind === "job" ? row.record.duration : service?.check?.last?.amount),
  },
  {
    name: "service_on_fail_attempts",
    help: "The attempts of on_fail that count toward its limit.",
    value: ({ service }, snapshot) => service && actionStatus(snapshot, service)?.attempts.length,
  },
  {
    name: "service_on_fail_max_attempts",
    help: "The number of attempts that on_fail_limit allows.",
    value: ({ service }, snapshot) => service && actionStatus(snapshot, service)?.limit.count,
  },
];

const AGENT_GAUGES: { name: string; help: string; key: Exclude<keyof AgentUsage, "id"> }[] = [
  { name: "agent_calls_today", help: "Calls to the agent in this local day.", key: "calls" },
  { name: "agent_tokens_today", help: "The tokens that they have reported.", key: "tokens" },
  { name: "agent_cost_usd_today", help: "The US dollars that they have reported.", key: "cost" },
  { name: "agent_capped", help: "Whether one of the agent's daily caps is reached.", key: "isCapped" },
];

export function renderMetrics(
  { snapshot, entries, undelivered, agents }: Overview,
  labels: Record<string, string>,
): string {
  const common = Object.entries(labels).map(([name, value]) => label(name, value));
  const series = entries.map((entry) => ({ entry, own: [label("service", entry.row.name), ...common].join(",") }));
  const lines: string[] = [];

  for (const { name, help, value } of GAUGES) {
    lines.push(heading(name, help));
    for (const { entry, own } of series) {
      const found = value(entry, snapshot);
      if (found !== undefined) lines.push(sample(name, own, found));
    }
  }
  lines.push(heading("service_state", "1 for the class that the service is in, and 0 for the others."));
  for (const { entry, own } of series) {
    for (const state of CLASSES)
      lines.push(sample("service_state", `${own},state="${state}"`, state === entry.row.class));
  }
  lines.push(heading("service_health", "1 for how the service stands by its incidents, and 0 for the other states."));
  for (const { entry, own } of series) {
    for (const state of HEALTHS)
      lines.push(sample("service_health", `${own},state="${state}"`, state === entry.health));
  }
  // A label of the user's by that name would be there twice.
  const besideAgent = common.filter((one) => !one.startsWith("agent="));
  for (const { name, help, key } of agents.length > 0 ? AGENT_GAUGES : []) {
    lines.push(heading(name, help));
    for (const usage of agents)
      lines.push(sample(name, [label("agent", usage.id), ...besideAgent].join(","), usage[key]));
  }
  const owed = undelivered.reduce((sum, { notices }) => sum + notices, 0);
  lines.push(heading("undelivered_notices", "Notices that a channel is owed and has not accepted."));
  lines.push(sample("undelivered_notices", common.join(","), owed));
  return lines.join("\n");
}

/** Quiet hours do not count: who is notified when is for Alertmanager to decide. */
function isExcused({ row, service }: ServiceStatus, snapshot: Snapshot): boolean {
  if (!service) return false;
  const hold = holdOn(snapshot, service);
  return (hold !== undefined && hold.reason !== "quiet hours") || (row.class === "never_seen" && !row.overdue);
}

function seconds(ms: number | undefined): number | undefined {
  return ms === undefined || !Number.isFinite(ms) ? undefined : ms / SECOND;
}

function heading(name: string, help: string): string {
  return `# HELP heartbeat_${name} ${help}\n# TYPE heartbeat_${name} gauge`;
}

function sample(name: string, labels: string, value: number | boolean): string {
  return `heartbeat_${name}${labels && `{${labels}}`} ${Number(value)}`;
}

/** The format has exactly three escapes. JSON's others are syntax errors in it. */
function label(name: string, value: string): string {
  return `${name}="${value.replace(/[\\"]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}
