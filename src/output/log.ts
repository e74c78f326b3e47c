/** The timeline, as a table, Markdown or JSON. */
import { SELF } from "../core/model/config.ts";
import type { Snapshot } from "../core/model/snapshot.ts";
import type { TimelineEvent } from "../core/report/timeline.ts";
import type { Table } from "../text/json.ts";
import { oneLine, printable } from "../text/text.ts";
import { formatLasted } from "../time/duration.ts";
import type { Stretch } from "../time/window.ts";
import { formatNear, formatUtc, toWall, type Zone, zoneName } from "../time/zone.ts";
import type { Style } from "./style.ts";
import { alignColumns, column, hanging } from "./table.ts";
import { describeUnsent } from "./waits.ts";

interface LogRow {
  at: number;
  /** `*` for all services. */
  name: string;
  kind: TimelineEvent["kind"];
  text: string;
}

const HOLD_WORDS = {
  ack: ["acknowledged", "acknowledgement withdrawn"],
  mute: ["muted", "unmuted"],
  maintenance: ["in maintenance", "maintenance ended"],
};

export function logRows(snapshot: Snapshot, events: TimelineEvent[]): LogRow[] {
  return events.map((event) => ({
    at: event.at,
    name: event.kind === "gap" ? SELF : (event.name ?? "*"),
    kind: event.kind,
    text: describeEvent(snapshot, event),
  }));
}

function describeEvent(snapshot: Snapshot, event: TimelineEvent): string {
  const near = (time: number): string => formatNear(time, event.at, snapshot.config.zone);
  const withDetail = (words: string, detail?: string): string => (detail ? `${words}: ${detail}` : words);
  switch (event.kind) {
    case "failed":
    case "degraded":
    case "reply":
      return event.message;
    case "recovered":
      return withDetail(`after ${formatLasted(event.at - event.since)}`, event.message);
    case "attempt":
      return event.output ? `${event.message}\n${event.output}` : event.message;
    case "oncall":
      return `${event.channel} is on duty until ${near(event.until)}${event.swap ? ", by a swap" : ""}`;
    case "gap":
      return `no run for ${formatLasted(event.until - event.at)}, until ${near(event.until)}`;
    case "notice": {
      const { notice, sentTo, unsent } = event;
      const fate = unsent ? describeUnsent(snapshot, unsent) : sentTo ? `sent to ${sentTo}` : "not sent to any channel";
      return `"${notice.kind}" ${fate}${notice.kind === "news" ? `\n${notice.message}` : ""}`;
    }
    default: {
      const { kind, at, lifted, since = at, until, note, by } = event;
      const times = [
        by && `by ${by}`,
        since !== at && `from ${near(since)}`,
        until !== undefined && `until ${near(until)}`,
      ];
      return withDetail([HOLD_WORDS[kind][lifted ? 1 : 0], ...times].filter(Boolean).join(" "), note);
    }
  }
}

export function logJson(rows: LogRow[], { since, until }: Stretch): Table {
  return {
    since: formatUtc(since),
    until: formatUtc(until),
    events: rows.map((row) => ({ ...row, at: formatUtc(row.at) })),
  };
}

const toTheSecond = (at: number, zone: Zone): string =>
  new Date(toWall(at, zone)).toISOString().slice(0, 19).replace("T", " ");

/** No text is cut, and the further lines of one stand under its first. */
export async function renderLog(rows: LogRow[], zone: Zone, style: Style): Promise<string> {
  const colours: Record<string, Style["red"]> = { failed: style.red, degraded: style.yellow, recovered: style.green };
  const columns = [
    column(["TIME", ...rows.map(({ at }) => toTheSecond(at, zone))]),
    column(["SERVICE", ...rows.map(({ name }) => oneLine(name))]),
    column(["EVENT", ...rows.map(({ kind }) => (colours[kind] ?? String)(kind))]),
  ];
  const [head, ...leads] = await alignColumns(columns);
  const lines = rows.map(({ text }, index) => hanging(leads[index], printable(text)));
  return [style.dim(`${head}DETAIL`), ...lines].join("\n");
}

export function logMarkdown(rows: LogRow[], zone: Zone): string {
  const cell = (text: string): string =>
    printable(text)
      .replace(/[\\`*_[\]<>|~&$]/g, "\\$&")
      .replaceAll("\n", "<br>");
  return [
    [`Time (${zoneName(zone)})`, "Service", "Event", "Detail"],
    ["---", "---", "---", "---"],
    ...rows.map(({ at, name, kind, text }) => [toTheSecond(at, zone), cell(name), kind, cell(text)]),
  ]
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");
}
