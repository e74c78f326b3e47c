/** Tables without borders. `alignColumns` lays out every table, and each adds its own last column to those lines. */
import { terminalWidth } from "../system/terminal.ts";
import { oneLine } from "../text/text.ts";
import type { Style } from "./style.ts";
import { clip, widthOf } from "./width.ts";

/** A text, or a text and how to colour it once it has been cleaned and cut. */
export type Cell = string | [text: string, colour: (text: string) => string];

export interface Column {
  /** One line each, ready for the terminal. The title is the first. */
  cells: string[];
  width: number;
  isRight?: boolean;
}

export const GAP = "  ";
/** cli-table3's time grows with the square of the rows, to seconds for a few thousand. Longer tables are only padded. */
const MOST_ROWS_FOR_THE_LIBRARY = 200;
const WIDEST_COLUMN = 40;
const NARROWEST_LAST_COLUMN = 20;
const BORDERS =
  "top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid";

/** With one line a cell. The last column gets the width that the others leave. */
export async function renderTable(head: string[], rows: Cell[][], style: Style): Promise<string> {
  const all = [head.map((title): Cell => [title, style.dim]), ...rows];
  const columns = head.slice(0, -1).map((_, index) => column(all.map((row) => renderCell(row[index], WIDEST_COLUMN))));
  const room = Math.max(NARROWEST_LAST_COLUMN, terminalWidth() - widthTaken(columns));
  const lines = await alignColumns(columns);
  return lines.map((line, index) => (line + renderCell(all[index]?.at(-1), room)).trimEnd()).join("\n");
}

function renderCell(cell: Cell | undefined, width: number): string {
  const [text, colour] = Array.isArray(cell) ? cell : [cell ?? "", String];
  return colour(clip(oneLine(text), width));
}

export function column(cells: string[], isRight = false): Column {
  return { cells, isRight, width: [...new Set(cells)].reduce((most, cell) => Math.max(most, widthOf(cell)), 0) };
}

/** That of each line of `alignColumns`. */
export function widthTaken(columns: Column[]): number {
  return columns.reduce((sum, { width }) => sum + width + GAP.length, 0);
}

/** A line for each row, up to where a further column begins. */
export async function alignColumns(columns: Column[]): Promise<string[]> {
  const rowsOf = (cells: string[][]): string[][] => cells[0]?.map((_, row) => cells.map((own) => own[row] ?? "")) ?? [];
  if (columns.some(({ cells }) => cells.length > MOST_ROWS_FOR_THE_LIBRARY))
    return rowsOf(columns.map(padded)).map((row) => row.join(GAP) + GAP);

  const { default: Table } = await import("cli-table3");
  const table = new Table({
    chars: { ...Object.fromEntries(BORDERS.split(" ").map((border) => [border, ""])), middle: GAP },
    style: { "padding-left": 0, "padding-right": 0, border: [], compact: true },
    colAligns: columns.map(({ isRight }) => (isRight ? "right" : "left")),
  });
  table.push(...rowsOf(columns.map(({ cells }) => cells)));
  return `${table}`.split("\n").map((line) => line + GAP);
}

/** A line of `alignColumns` with a last cell of several lines, which stand under its first. */
export function hanging(lead: string | undefined, text: string): string {
  return `${lead}${text.replaceAll("\n", () => `\n${" ".repeat(widthOf(lead ?? ""))}`)}`.trimEnd();
}

/** Most cells of a column are alike, so each is measured once. */
function padded({ cells, width, isRight }: Column): string[] {
  const known = new Map<string, string>();
  for (const cell of new Set(cells)) {
    const room = " ".repeat(width - widthOf(cell));
    known.set(cell, isRight ? room + cell : cell + room);
  }
  return cells.map((cell) => known.get(cell) ?? cell);
}
