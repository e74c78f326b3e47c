/**
 * Tables without borders, one line a cell. cli-table3 measures and aligns the columns. Its time grows with the square
 * of the rows, to seconds for a few thousand, so a long list is padded here.
 */
import { terminalWidth } from "../system/terminal.ts";
import { oneLine } from "../text/text.ts";
import { clip, pad, widthOf } from "./columns.ts";
import type { Style } from "./style.ts";

/** A text, or a text and how to colour it once it has been cleaned and cut. */
export type Cell = string | [text: string, colour: (text: string) => string];

const MOST_ROWS_FOR_THE_LIBRARY = 200;
const WIDEST_COLUMN = 40;
const NARROWEST_LAST_COLUMN = 20;
const GAP = "  ";
const BORDERS =
  "top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid";

/** The last column gets the width that the others leave. */
export async function renderTable(head: string[], rows: Cell[][], style: Style): Promise<string> {
  const all = [head.map((title): Cell => [title, style.dim]), ...rows];
  const leading = all.map((row) => row.slice(0, -1).map((cell) => renderCell(cell, WIDEST_COLUMN)));
  const lines = rows.length > MOST_ROWS_FOR_THE_LIBRARY ? alignLongList(leading) : await align(leading);
  const room = Math.max(NARROWEST_LAST_COLUMN, terminalWidth() - widthOf(lines[0] + GAP));
  return all.map((row, index) => (lines[index] + GAP + renderCell(row.at(-1) ?? "", room)).trimEnd()).join("\n");
}

function renderCell(cell: Cell, width: number): string {
  const [text, colour] = typeof cell === "string" ? [cell, String] : cell;
  return colour(clip(oneLine(text), width));
}

async function align(rows: string[][]): Promise<string[]> {
  const { default: Table } = await import("cli-table3");
  const chars = { ...Object.fromEntries(BORDERS.split(" ").map((border) => [border, ""])), middle: GAP };
  const table = new Table({ chars, style: { "padding-left": 0, "padding-right": 0, border: [], compact: true } });
  table.push(...rows);
  return table.toString().split("\n");
}

function alignLongList(rows: string[][]): string[] {
  const widest = (column: number): number => rows.reduce((most, row) => Math.max(most, widthOf(row[column] ?? "")), 0);
  const widths = rows[0]?.map((_, column) => widest(column)) ?? [];
  return rows.map((row) => row.map((cell, column) => pad(cell, widths[column] ?? 0)).join(GAP));
}
