/** A task file in CSV or TSV. */
import { oneLine } from "../../text/text.ts";
import { hasMarker } from "./due-markers.ts";
import { asTasks, headerIn } from "./table-rows.ts";

const DELIMITERS = ["\t", ",", ";"];
/** A title, or Excel's `sep=;`, may stand above the header. */
const MOST_LINES_TO_HEADER = 10;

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
  const [names = [], ...rows] = parse(text, {
    delimiter,
    from_line: headerLine,
    ltrim: true,
    relax_quotes: true,
    relax_column_count: true,
  });
  const header = headerIn(names) ?? [];
  const breaksIn = (cells: string[]): string => cells.join().replace(/[^\n]+/g, "");
  const tasks = asTasks(
    rows.map((cells) => cells.map(oneLine)),
    header,
  ).map((task, row) => task + breaksIn(rows[row] ?? []));
  return "\n".repeat(headerLine) + breaksIn(names) + tasks.join("\n");
}
