import { figuresOf } from "../core/report/figures.ts";
import { takeLenientSnapshot } from "../engine/report/lenient-snapshot.ts";
import { readHistory } from "../engine/report/status.ts";
import { findServices } from "../engine/store-access/lookup.ts";
import { describeGapsInRuns, renderReport, reportCsv, reportJson } from "../output/report.ts";
import { terminalStyle } from "../output/style.ts";
import { choice, text } from "../schema/fields.ts";
import { print, printError } from "../system/terminal.ts";
import { parsePeriod } from "../time/period.ts";
import { chooseFormat, complain, defineCommand, printJson } from "./command.ts";

const FORMATS = ["table", "json", "csv"] as const;

export const report = defineCommand({
  name: "report",
  args: "[names...]",
  group: "Watch",
  summary: "show uptime and incidents for the last 7 days, or another period",
  examples: [
    "heartbeat report",
    "heartbeat report --month 2031-04 --format csv",
    'heartbeat report shop --since "2031-04-05 22:00" --until 2031-04-07',
  ],
  reports: true,
  flags: {
    month: { usage: "--month <month>", help: "a calendar month, such as 2031-04", field: text("") },
    since: { usage: "--since <time>", help: "from this time on", field: text("") },
    until: { usage: "--until <time>", help: "up to this time (default: now)", field: text("") },
    format: {
      usage: "--format <format>",
      help: `${FORMATS.join(", ")} (default: table)`,
      field: choice(FORMATS, ""),
      choices: FORMATS,
    },
  },

  async run({ args: names, flags, paths, json }) {
    const format = chooseFormat(flags.format, json);
    const { snapshot, warning } = takeLenientSnapshot(paths);
    const { zone } = snapshot.config;
    const period = parsePeriod(flags, zone, snapshot.now);
    const figures = figuresOf(snapshot, readHistory(snapshot), period, findServices(snapshot, names));
    // Figures from a part of the history would flatter.
    if (snapshot.faults?.length) throw new Error(snapshot.faults.join("\n"));
    if (warning) complain(warning);
    if (format === "json") printJson(reportJson(figures));
    else print(format === "csv" ? reportCsv(figures) : await renderReport(figures, zone, terminalStyle()));
    if (format === "csv" && figures.gaps.length > 0) printError(describeGapsInRuns(figures, zone));
    return 0;
  },
});
