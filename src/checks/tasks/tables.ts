/** The rows of a table or a spreadsheet with a column for deadlines, as the lines of a list that says the same. */
import type { MarkdownLine } from "../../text/markdown.ts";
import { oneLine } from "../../text/text.ts";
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
const DELIMITERS = ["\t", ",", ";"];
/** A title, or Excel's `sep=;`, may stand above the header. */
const MOST_LINES_TO_HEADER = 10;

/** The prose of a task file. The header of such a table is left out, and all other lines stay as they are. */
export function* withRowsAsTasks(lines: Iterable<MarkdownLine>): Generator<MarkdownLine> {
  let header: string[] | undefined;
  let rows: MarkdownLine[] = [];
  const endTable = (): MarkdownLine[] => {
    const cells = rows.map(({ text }) => cellsOf(text));
    const tasks = asTasks(cells, header ?? []);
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
function headerIn(cells: string[]): string[] | undefined {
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

function asTasks(rows: string[][], header: string[]): string[] {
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

/** A spreadsheet as a list of tasks, each on the line where its row begins. Any other text stays as it is. */
export async function withSpreadsheetAsList(text: string, path: string): Promise<string> {
  const isNamedSo = /\.[ct]sv$/i.test(path);
  for (const [index, line] of text.split("\n", isNamedSo ? MOST_LINES_TO_HEADER : 1).entries()) {
    const delimiter = DELIMITERS.find((mark) => headerIn(line.replaceAll('"', "").split(mark)));
    if (delimiter && (isNamedSo || !/^\s*[-*+#|]/.test(line))) return asList(text, delimiter, index + 1);
  }
  if (isNamedSo && text.trim() !== "" && !hasMarker(text))
    throw new Error('it has no column named "Due" or "Deadline"');
  return text;
}

async function asList(text: string, delimiter: string, headerLine: number): Promise<string> {
  const { parse } = await import("csv-parse/sync");
  const options = { delimiter, from_line: headerLine, ltrim: true, relax_quotes: true, relax_column_count: true };
  const [names = [], ...rows] = parse(text, options);
  const breaksIn = (cells: string[]): string => cells.join().replace(/[^\n]+/g, "");
  const flat = rows.map((cells) => cells.map(oneLine));
  const tasks = asTasks(flat, headerIn(names) ?? []).map((task, row) => task + breaksIn(rows[row] ?? []));
  return "\n".repeat(headerLine) + breaksIn(names) + tasks.join("\n");
}
