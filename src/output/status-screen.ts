/** `heartbeat status` in a terminal: a headline, a line a service with the reason under each problem, and the notes. */

import { byHost, isHostRow } from "../core/hosts/rows.ts";
import { type ServiceStatus, troubleSince } from "../core/report/health.ts";
import type { Overview } from "../core/report/overview.ts";
import { formatShare, type History, RECENT_DAYS, recentShare } from "../core/report/uptime.ts";
import { CLASSES, type Class, isWell, statusOfClass } from "../core/services/classify.ts";
import { formatAge, formatLasted } from "../time/duration.ts";
import { describeLastResult, statusWord, tallyClasses } from "./classes.ts";
import { renderNotes } from "./status-notes.ts";
import { paint, type Style } from "./style.ts";
import { alignColumns, type Column, column, GAP, widthTaken } from "./table.ts";
import { formatTime } from "./times.ts";
import { clip, clipAtWord, shown, widthOf, wrap } from "./width.ts";

const MARKS = { ok: "✓", degraded: "!", failed: "✗" };
/** By a result's initial. The taller, the worse, so that the strip reads without colour. */
const BARS: Record<string, [bar: string, status: Class]> = {
  o: ["▁", "ok"],
  d: ["▄", "degraded"],
  f: ["▇", "failed"],
};
const MARK_WIDTH = 2;
const INDENT = "    ";
const NARROWEST = { screen: 40, name: 16, detail: 12 };
/** A detail that would be cut shorter than this goes under its row. */
const SHORTEST_CUT = 24;
const USUAL_SCREEN = 80;
const REASON_LINES = 3;
const MOST_REMOTE_ROWS = 50;

export async function renderScreen(
  overview: Overview,
  history: History,
  style: Style,
  terminalWidth: number,
): Promise<string> {
  const width = Math.max(NARROWEST.screen, terminalWidth);
  const entries = worstFirst(folded(overview));
  const parts = [
    headline(overview, style, width),
    entries.length > 0 ? await table({ ...overview, entries }, history, style, width) : [],
    renderNotes(overview, style, width),
  ];
  return parts.flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n");
}

/** Where hosts have more services than a screen has lines, each host's row stands for those with nothing to say. */
function folded({ entries, narrowed }: Overview): ServiceStatus[] {
  if (narrowed || entries.filter(({ row }) => row.host !== undefined).length <= MOST_REMOTE_ROWS) return entries;
  return entries.filter(
    ({ row, shown }) => !row.host || isHostRow(row) || !((isWell(row) && isWell(shown)) || row.isUnknown),
  );
}

/** They come in the order of their last results. */
function worstFirst(entries: ServiceStatus[]): ServiceStatus[] {
  if (entries.every(({ row, shown }) => row === shown)) return entries;
  const byRow = new Map(entries.map((entry) => [entry.shown, entry]));
  const rows = CLASSES.flatMap((found) => [...byRow.keys()].filter((row) => row.class === found));
  return byHost(rows).flatMap((row) => byRow.get(row) ?? []);
}

function headline({ snapshot, entries, lastRun }: Overview, style: Style, width: number): string[] {
  const rows = entries.filter(({ health }) => health !== "maintenance").map(({ shown }) => shown);
  const ran = lastRun === undefined ? "no run yet" : `last run ${formatAge(snapshot.now - lastRun)}`;
  const tally = tallyClasses(rows, (found, text) => paint(style, found, text));
  if (rows.length < entries.length) tally.push(`${entries.length - rows.length} in maintenance`);
  const parts = [style.bold(clip(shown(snapshot.config.host), width)), tally.join(", "), style.dim(ran)].filter(
    Boolean,
  );
  const line = parts.join(style.dim(" · "));
  return widthOf(line) <= width ? [line] : parts;
}

async function table(overview: Overview, history: History, style: Style, width: number): Promise<string[]> {
  const { entries, narrowed } = overview;
  const names = entries.map(({ row }) => shown(row.name));
  const { columns, tooLong } = fitColumns(overview, names, history, style, width);
  const room = width - MARK_WIDTH - widthTaken(columns);
  const detailWidth = room >= NARROWEST.detail ? room : 0;
  const [head, ...aligned] = await alignColumns(columns);

  const lines = [style.dim(`  ${head}${detailWidth > 0 ? "DETAIL" : ""}`.trimEnd())];
  const isBare = entries.every(({ shown }) => !shown.host || isHostRow(shown) || !isWell(shown));
  entries.forEach((entry, index) => {
    const [row, name = ""] = [entry.shown, names[index]];
    if (index > 0 && row.host !== entries[index - 1]?.row.host && !isBare) lines.push("");
    const isAside = row.isAwaited || entry.health === "maintenance";
    const mark = isAside ? style.dim("·") : paint(style, row.class, MARKS[statusOfClass(row.class)]);
    if (tooLong.has(name)) lines.push(`${mark} ${wrap(name, width - MARK_WIDTH).join("\n  ")}`);
    const line = `${tooLong.has(name) ? " " : mark} ${aligned[index]}`;
    const { beside, under } = wordsOn(overview, entry, detailWidth, width - INDENT.length);
    lines.push(beside ? line + style.dim(beside) : line.trimEnd());
    for (const words of under)
      lines.push(INDENT + (entry.row.class === "ok" && !narrowed && row === entry.row ? style.dim(words) : words));
  });
  return lines;
}

/**
 * The columns before the details. The last are left out where the screen is narrow. A name that is too long gets lines
 * of its own: cut short, it could pass for another.
 */
function fitColumns(
  { snapshot, entries }: Overview,
  names: string[],
  history: History,
  style: Style,
  width: number,
): { columns: Column[]; tooLong: Set<string> } {
  const each = (title: string, cell: (entry: ServiceStatus) => string, isRight?: boolean): Column =>
    column([title, ...entries.map(cell)], isRight);
  const results = entries.reduce((most, { service }) => Math.max(most, service?.recent.length ?? 0), 0);
  const mostBars = Math.floor((width - 20) / 5);
  const recent = (bars: number): Column =>
    each("RECENT", ({ service }) => strip(service?.recent ?? "", Math.max("RECENT".length, bars), style));
  const uptime = ({ service }: ServiceStatus): string => {
    const share = recentShare(history, service, snapshot.now);
    return share === undefined ? "-" : formatShare(share);
  };
  const widest = Math.min(results, mostBars);
  const all = [each("STATE", (entry) => stateCell(entry, style)), each("LAST RUN", ageOf, true)];
  if (results > 0) all.push(recent(widest), each(`UP ${RECENT_DAYS}D`, uptime, true));
  const roomBeside = (others: Column[]): number => width - MARK_WIDTH - widthTaken(others);
  const others = all.filter((_, index) => roomBeside(all.slice(0, index + 1)) >= NARROWEST.name);

  const room = roomBeside(others);
  const tooLong = new Set(names.filter((name) => widthOf(name) > room));
  const named = column(["SERVICE", ...names.map((name) => (tooLong.has(name) ? "" : name))]);
  // The strip of recent results is shortened to make room for the details.
  const longest = entries.reduce((most, { row }) => (row.class === "ok" ? Math.max(most, row.reason.length) : most), 0);
  const lacking = width < USUAL_SCREEN ? 0 : Math.max(0, longest - (room - named.width - GAP.length));
  const bars = Math.max(widest - lacking, mostBars >> 1);
  if (bars < widest && others.length > 2) others[2] = recent(bars);
  return { columns: [named, ...others], tooLong };
}

function stateCell(entry: ServiceStatus, style: Style): string {
  const { health, shown } = entry;
  const isAside = health === "maintenance" || shown.isAwaited || shown.isUnknown;
  return isAside ? style.dim(statusWord(entry)) : paint(style, shown.class, statusWord(entry));
}

/** Another writer's clock may be a little ahead, but no last run is still to come. */
function ageOf({ row: { age } }: ServiceStatus): string {
  return age === undefined ? "-" : formatAge(Math.max(0, age));
}

/** The newest result is at the right. */
function strip(recent: string, width: number, style: Style): string {
  return recent
    .slice(-width)
    .padStart(width)
    .replace(/o+|d+|f+/g, (alike) => {
      const [bar, status] = BARS[alike.charAt(0)] ?? ["?", "ok"];
      return paint(style, status, bar.repeat(alike.length));
    });
}

/**
 * What is said beside a row, where there is `room`, and under it. A problem always gets its reason and its start, and
 * a service that was asked for by name gets the whole of its message.
 */
function wordsOn(
  { snapshot, narrowed }: Overview,
  entry: ServiceStatus,
  room: number,
  width: number,
): { beside?: string; under: string[] } {
  const reason = shown(entry.shown.reason);
  const last = describeLastResult(entry);
  if (entry.row.isUnknown) return { under: narrowed ? [reason] : [] };
  if (entry.shown.class === "ok" && !last && !narrowed) {
    const goesUnder = widthOf(reason) > room && room < SHORTEST_CUT && width + INDENT.length >= USUAL_SCREEN;
    if (goesUnder) return { under: [clipAtWord(reason, width)] };
    return { beside: room > 0 ? clipAtWord(reason, room) : undefined, under: [] };
  }
  const under = [reason, last].flatMap((words) =>
    words ? wrap(shown(words), width, narrowed ? Infinity : REASON_LINES) : [],
  );
  const since = entry.shown.class === "ok" ? undefined : troubleSince(entry);
  if (since === undefined) return { under };
  const when = `since ${formatTime(snapshot, since)} (${formatLasted(snapshot.now - since, 1)})`;
  return when.length <= room ? { beside: when, under } : { under: [...under, when] };
}
