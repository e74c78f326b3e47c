/** A row of a table with a column for deadlines, as the line of a list that says the same. */
import type { MarkdownLine } from "../../text/markdown.ts";
import { inOrderOfColumn } from "./due-date.ts";
import { hasMarker } from "./due-markers.ts";

/** An emoji may stand before it, and a note such as "(UTC)" after it. */
const DUE_COLUMN = /^[^\p{L}\p{N}]*(?:date )?(?:due|deadline)(?:[ -]?(?:date|time|by|on|at))?(?: \(\D*\))?$/iu;
const DONE_COLUMN = /^(?:date )?(?:done|completed?|completion|closed|resolved)(?: on| at| ?date)?$/i;
const PROGRESS_COLUMN = /^(?:(?:%|percent) ?(?:completed?|done)|(?:progress|completed?|done)(?: ?\(?%\)?)?)$/i;
const STATUS_COLUMN = /^(?:status|state|done\??|completed?|✅|✓|)$/i;
const TITLE_COLUMN = /^(?:task|title|name|item|what|to-?do|subject|summary|task name|description)$/i;
/** A tick, or a word that may follow a green dot or the like. */
const CLOSED =
  /^(?:\[?[x✓✔✅☑]|(?:[🟢🟩🎉] ?)?(?:y|yes|true|done|closed|completed?|finished|resolved|paid|cancell?ed))(?![\p{L}\p{N}])/iu;
const NO_DEADLINE = /^(?:[-–—?]*|n\/a|none|tbd|0\/0\/00|~~.*~~)$/i;
/** Outlook and others write 0/0/00 for no date. */
const WHOLE_DATE = /^(?:0?[1-9]\d*[-/. ]+\w+|[a-z]{3,9}\.? \d\d?)[-/., ]+\d/i;
const RULE = /^[-:+ ]+$/;

/** The prose of a task file. The header of such a table is left out, and all other lines stay as they are. */
export function* withRowsAsTasks(lines: Iterable<MarkdownLine>): Generator<MarkdownLine> {
  let header: string[] | undefined;
  let rows: MarkdownLine[] = [];
  const endTable = (): MarkdownLine[] => {
    const tasks = asTasks(
      rows.map(({ text }) => cellsOf(text)),
      header ?? [],
    );
    const ended = rows.map((row, at) => ({ ...row, text: tasks[at] ?? "" }));
    [header, rows] = [undefined, []];
    return ended;
  };
  for (const line of lines) {
    if (line.kind !== "prose") continue;
    const cells = cellsOf(line.text);
    if (header && cells.length < 2) yield* endTable();
    if (header) rows.push(line);
    else {
      header = headerIn(cells);
      if (!header) yield line;
    }
  }
  yield* endTable();
}

/** The names of the columns, if one of them is for deadlines. */
export function headerIn(cells: string[]): string[] | undefined {
  const names = cells.map(unstyled);
  return names.length > 1 && names.some((name) => DUE_COLUMN.test(name)) ? names : undefined;
}

function cellsOf(text: string): string[] {
  if (!text.includes("|") || /^\s*[-*+] \[/.test(text)) return [];
  const cells = text
    .trim()
    .replace(/^\||\|$/g, "")
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim());
  // Org-mode's rule has no bar between its columns.
  return cells.every((cell) => RULE.test(cell)) ? ["", ""] : cells;
}

function unstyled(cell: string): string {
  return cell.replace(/[*_`:]/g, "").trim();
}

export function asTasks(rows: string[][], header: string[]): string[] {
  const column = header.findIndex((name) => DUE_COLUMN.test(name));
  const dates = inOrderOfColumn(rows.map((cells) => cells[column] ?? ""));
  return rows.map((cells, row) => asTask(column in cells ? cells.with(column, dates[row] ?? "") : cells, header));
}

function asTask(cells: string[], header: string[]): string {
  const under = (column: RegExp): string[] => cells.filter((_, at) => column.test(header[at] ?? "other"));
  const [due = ""] = under(DUE_COLUMN);
  const isClosed =
    under(STATUS_COLUMN).some((cell) => CLOSED.test(unstyled(cell))) ||
    under(DONE_COLUMN).some((cell) => WHOLE_DATE.test(cell)) ||
    under(PROGRESS_COLUMN).some((cell) => /^100(?:[.,]0+)?\s?%?$/.test(cell));
  const others = cells.filter((cell) => cell !== due && /\p{L}/u.test(cell));
  const title = under(TITLE_COLUMN)[0] ?? others[0] ?? "";
  if (isClosed || (title.startsWith("~~") && !under(STATUS_COLUMN).includes("[ ]"))) return "";
  const markers = NO_DEADLINE.test(due)
    ? cells.filter((cell) => cell !== title && hasMarker(cell))
    : [hasMarker(due) ? due : `due: ${due}`];
  if (markers.length === 0 && !hasMarker(title)) return "";
  // An empty box keeps the row open whatever its title or heading says, and keeps a capital word from being a keyword.
  const needsBox = under(STATUS_COLUMN).some(Boolean) || /^(?:$|[A-Z]{3,}\s)/.test(title);
  return `- ${needsBox && !/^\[.?\]/.test(title) ? "[ ] " : ""}${[title, ...markers].join(" ")}`;
}
