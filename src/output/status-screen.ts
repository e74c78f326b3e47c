/**
 * `heartbeat status` in a terminal: a headline, a line a service with the reason under each problem, and the notes.
 * The table is laid out here because cli-table3 takes seconds over thousands of rows.
 */

import { isHostRow } from "../core/hosts/rows.ts";
import { type Overview, type OverviewEntry, troubleSince } from "../core/report/overview.ts";
import { formatShare, type History, RECENT_DAYS, recentShare } from "../core/report/uptime.ts";
import { type Class, isWell, statusOfClass } from "../core/services/classify.ts";
import { formatAge, formatDuration, SECOND } from "../time/duration.ts";
import { byClass, CLASS_WORDS, stateWords, tallyClasses } from "./classes.ts";
import { clip, clipAtWord, pad, shown, widthOf, wrap } from "./columns.ts";
import { renderNotes } from "./status-notes.ts";
import { paint, type Style } from "./style.ts";
import { formatTime } from "./times.ts";

const MARKS = { ok: "✓", degraded: "!", failed: "✗" };
/** By a result's initial. The taller, the worse, so that the strip reads without colour. */
const BARS: Record<string, [bar: string, status: Class]> = {
  o: ["▁", "ok"],
  d: ["▄", "degraded"],
  f: ["▇", "failed"],
};
const GAP = "  ";
const INDENT = "    ";
const NARROWEST = { screen: 40, name: 16, detail: 12 };
/** A detail that would be cut shorter than this goes under its row. */
const SHORTEST_CUT = 24;
const USUAL_SCREEN = 80;
const REASON_LINES = 3;
const MOST_REMOTE_ROWS = 50;

interface Column {
  title: string;
  width: number;
  /** As wide as the column. */
  cell(entry: OverviewEntry): string;
}

export function renderScreen(overview: Overview, history: History, style: Style, terminalWidth: number): string {
  const width = Math.max(NARROWEST.screen, terminalWidth);
  const parts = [
    headline(overview, style, width),
    overview.entries.length > 0 ? table(folded(overview), history, style, width) : [],
    renderNotes(overview, style, width),
  ];
  return parts.flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n");
}

/** Where hosts have more services than a screen has lines, each host's row stands for those with nothing to say. */
function folded(overview: Overview): Overview {
  const { entries, narrowed } = overview;
  if (narrowed || entries.filter(({ row }) => row.host !== undefined).length <= MOST_REMOTE_ROWS) return overview;
  const isShown = ({ row }: OverviewEntry): boolean => !row.host || isHostRow(row) || !(isWell(row) || row.isUnknown);
  return { ...overview, entries: entries.filter(isShown) };
}

function headline({ snapshot, host, entries, lastRun }: Overview, style: Style, width: number): string[] {
  const rows = entries.map(({ row }) => row);
  const ran = lastRun === undefined ? "no run yet" : `last run ${formatAge(snapshot.now - lastRun)}`;
  const tally = tallyClasses(rows, (found, text) => paint(style, found, text));
  const parts = [style.bold(clip(shown(host), width)), tally, style.dim(ran)].filter((part) => part !== "");
  const line = parts.join(style.dim(" · "));
  return widthOf(line) <= width ? [line] : parts;
}

function table(overview: Overview, history: History, style: Style, width: number): string[] {
  const { entries } = overview;
  const results = entries.reduce((most, { service }) => Math.max(most, service?.recent.length ?? 0), 0);
  const columnsWith = (bars: number): Column[] => columnsOf(overview, history, style, width, Math.min(results, bars));
  const roomBeside = (columns: Column[]): number =>
    width - columns.reduce((sum, column) => sum + GAP.length + column.width, GAP.length);
  const mostBars = Math.floor((width - 20) / 5);
  const widest = columnsWith(mostBars);
  const room = roomBeside(widest);
  const fitting = entries.map(({ row }) => widthOf(shown(row.name))).filter((length) => length <= room);
  const nameWidth = fitting.reduce((most, length) => Math.max(most, length), "SERVICE".length);
  // The strip of recent results is shortened to make room for the details.
  const longest = entries.reduce((most, { row }) => (row.class === "ok" ? Math.max(most, row.reason.length) : most), 0);
  const lacking = width < USUAL_SCREEN ? 0 : Math.max(0, longest - (room - nameWidth - GAP.length));
  const bars = Math.max(Math.min(mostBars, results) - lacking, mostBars >> 1);
  const columns = bars < results ? columnsWith(bars) : widest;
  const detailWidth = roomBeside(columns) - nameWidth - GAP.length;
  const hasDetail = detailWidth >= NARROWEST.detail;
  const marks = byClass((found) => paint(style, found, MARKS[statusOfClass(found)]));

  const titles = [pad("SERVICE", nameWidth), ...columns.map(({ title, width }) => pad(title, width))];
  const lines = [style.dim(`  ${[...titles, hasDetail ? "DETAIL" : ""].join(GAP).trimEnd()}`)];
  const isBare = entries.every(({ row }) => !row.host || isHostRow(row) || !isWell(row));
  let host: string | undefined;
  for (const entry of entries) {
    const { row } = entry;
    if (row.host !== host && lines.length > 1 && !isBare) lines.push("");
    host = row.host;
    const name = shown(row.name);
    const mark = row.isAwaited ? style.dim("·") : marks[row.class];
    const fits = widthOf(name) <= nameWidth;
    // A name that is too long gets lines of its own: cut short, it could pass for another.
    if (!fits) lines.push(`${mark} ${wrap(name, width - 2).join("\n  ")}`);
    let line = fits ? `${mark} ${pad(name, nameWidth)}` : " ".repeat(2 + nameWidth);
    for (const { cell } of columns) line += GAP + cell(entry);
    const { beside, under } = wordsOn(overview, entry, hasDetail ? detailWidth : 0, width - INDENT.length);
    lines.push(beside ? line + GAP + style.dim(beside) : line.trimEnd());
    for (const words of under)
      lines.push(INDENT + (row.class === "ok" && !overview.narrowed ? style.dim(words) : words));
  }
  return lines;
}

/** Those after the name. One with nothing to show is left out, as are the last where the screen is narrow. */
function columnsOf(
  { snapshot, entries }: Overview,
  history: History,
  style: Style,
  width: number,
  bars: number,
): Column[] {
  const stateWidth = entries.reduce((most, { row }) => Math.max(most, stateWords(row).length), "STATE".length);
  const states = byClass((found) => paint(style, found, CLASS_WORDS[found].padEnd(stateWidth)));
  const ageWidth = entries.reduce((most, entry) => Math.max(most, ageOf(entry).length), "LAST RUN".length);
  const stripWidth = Math.max("RECENT".length, bars);
  const uptimeTitle = `UP ${RECENT_DAYS}D`;

  const columns: Column[] = [
    {
      title: "STATE",
      width: stateWidth,
      cell: ({ row }) =>
        row.isAwaited || row.isUnknown ? style.dim(stateWords(row).padEnd(stateWidth)) : states[row.class],
    },
    { title: "LAST RUN".padStart(ageWidth), width: ageWidth, cell: (entry) => ageOf(entry).padStart(ageWidth) },
  ];
  if (bars > 0) {
    columns.push(
      { title: "RECENT", width: stripWidth, cell: ({ service }) => strip(service?.recent ?? "", stripWidth, style) },
      {
        title: uptimeTitle,
        width: uptimeTitle.length,
        cell({ service }) {
          const share = recentShare(history, service, snapshot.now);
          return (share === undefined ? "-" : formatShare(share)).padStart(uptimeTitle.length);
        },
      },
    );
  }
  let room = width - 2 - NARROWEST.name;
  return columns.filter((column) => {
    room -= GAP.length + column.width;
    return room >= 0;
  });
}

/** Another writer's clock may be a little ahead, but no last run is still to come. */
function ageOf({ row: { age } }: OverviewEntry): string {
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
  entry: OverviewEntry,
  room: number,
  width: number,
): { beside?: string; under: string[] } {
  const reason = shown(entry.row.reason);
  if (entry.row.isUnknown) return { under: narrowed ? [reason] : [] };
  if (entry.row.class === "ok" && !narrowed) {
    const goesUnder = widthOf(reason) > room && room < SHORTEST_CUT && width + INDENT.length >= USUAL_SCREEN;
    if (goesUnder) return { under: [clipAtWord(reason, width)] };
    return { beside: room > 0 ? clipAtWord(reason, room) : undefined, under: [] };
  }
  const under = reason === "" ? [] : wrap(reason, width, narrowed ? Infinity : REASON_LINES);
  const since = troubleSince(entry);
  if (since === undefined) return { under };
  const lasted = formatDuration(Math.max(SECOND, snapshot.now - since), 1);
  const when = `since ${formatTime(snapshot, since)} (${lasted})`;
  return when.length <= room ? { beside: when, under } : { under: [...under, when] };
}
