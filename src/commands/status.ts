import { formatAge } from "../core/duration.ts";
import { readStatus } from "../engine/status.ts";
import { statusJson } from "../output/status-json.ts";
import { paint, terminalStyle } from "../output/style.ts";
import { type Cell, renderTable } from "../output/table.ts";
import { print } from "../system/terminal.ts";
import { complain, defineCommand, printJson } from "./command.ts";

export const status = defineCommand({
  name: "status",
  args: "[names...]",
  group: "Watch",
  summary: "show how every service stands",
  examples: ["heartbeat status", "heartbeat status --json"],
  reports: true,

  async run({ args, place, json }) {
    const { view, rows, warning } = readStatus(place, args);
    if (warning) complain(warning);
    const style = terminalStyle();
    const cells = rows.map((row): Cell[] => [
      row.name,
      [row.class, (text) => paint(style, row.class, text)],
      row.age === undefined ? "" : formatAge(row.age),
      row.reason,
    ]);
    if (json) printJson(statusJson(rows, view.now));
    else print(await renderTable(["SERVICE", "STATE", "LAST RUN", "DETAIL"], cells, style));
    return rows.length > 0 && rows.every((row) => row.class === "ok") ? 0 : 1;
  },
});
