/** The timeline, as a table, Markdown or JSON. */
import { SELF } from "../core/model/config.ts";
import type { Snapshot } from "../core/model/snapshot.ts";
import type { TimelineEvent } from "../core/report/timeline.ts";
import type { Table } from "../text/json.ts";
import { oneLine, printable } from "../text/text.ts";
import { formatDuration, SECOND } from "../time/duration.ts";
import type { Stretch } from "../time/window.ts";
import { formatNear, formatUtc, toWall, type Zone, zoneName } from "../time/zone.ts";
import { pad, widthOf } from "./columns.ts";
import type { Style } from "./style.ts";
import { describeUnsent } from "./unsent.ts";

export interface LogRow {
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
  const lasted = (since: number, until: number): string =>
    formatDuration(Math.round((until - since) / SECOND) * SECOND);
  const withDetail = (words: string, detail?: string): string => (detail ? `${words}: ${detail}` : words);
  switch (event.kind) {
    case "failed":
    case "degraded":
    case "reply":
      return event.message;
    case "recovered":
      return withDetail(`after ${lasted(event.since, event.at)}`, event.message);
    case "attempt":
      return event.output ? `${event.message}\n${event.output}` : event.message;
    case "oncall":
      return `${event.channel} is on duty until ${near(event.until)}${event.swap ? ", by a swap" : ""}`;
    case "gap":
      return `no run for ${lasted(event.at, event.until)}, until ${near(event.until)}`;
    case "notice": {
      const { notice, sentTo, unsent } = event;
      const fate = unsent
        ? `not ${unsent.planned ? "yet " : ""}sent to ${unsent.channel}: ${describeUnsent(snapshot, unsent)}`
        : sentTo
          ? `sent to ${sentTo}`
          : "not sent to any channel";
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
export function renderLog(rows: LogRow[], zone: Zone, style: Style): string {
  const width = rows.reduce((most, { name }) => Math.max(most, widthOf(oneLine(name))), "SERVICE".length);
  const colours: Record<string, Style["red"]> = { failed: style.red, degraded: style.yellow, recovered: style.green };
  const lead = (time: string, name: string, kind: string): string =>
    `${pad(time, 19)}  ${pad(name, width)}  ${(colours[kind] ?? String)(pad(kind, "maintenance".length))}  `;
  const lines = rows.map(({ at, name, kind, text }) =>
    (
      lead(toTheSecond(at, zone), oneLine(name), kind) + printable(text).replaceAll("\n", `\n${lead("", "", "")}`)
    ).trimEnd(),
  );
  return [style.dim(`${lead("TIME", "SERVICE", "EVENT")}DETAIL`), ...lines].join("\n");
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
