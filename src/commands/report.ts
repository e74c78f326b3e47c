import { figuresOf } from "../core/report/figures.ts";
import { historyOf } from "../core/report/uptime.ts";
import { takeLenientSnapshot } from "../engine/report/lenient-snapshot.ts";
import { findPastServices } from "../engine/report/log.ts";
import { describeGapsInRuns, renderReport, reportCsv, reportJson } from "../output/report.ts";
import { terminalStyle } from "../output/style.ts";
import { readPast } from "../store/log/read.ts";
import { print, printError } from "../system/terminal.ts";
import { InputError } from "../text/errors.ts";
import { DAY } from "../time/duration.ts";
import { parsePeriod } from "../time/period.ts";
import { chooseFormat, complain, defineCommand, printJson } from "./command.ts";
import { formatFlag, periodFlags, valued } from "./flags.ts";

export const report = defineCommand({
  name: "report",
  args: "[names...]",
  group: "Watch",
  summary: "show uptime and incidents for the last 7 days, or another period",
  examples: [
    "heartbeat report",
    "heartbeat report --month last --format csv",
    'heartbeat report shop --since "2031-04-05 22:00" --until 2031-04-07',
    "heartbeat report root-disk --trend --since 30d",
  ],
  reports: true,
  flags: {
    month: valued("--month <month>", "a calendar month in the config's time zone, such as 2031-04, or last"),
    ...periodFlags("7d"),
    trend: { usage: "--trend", help: "draw the numbers of the named checks or jobs over time" },
    format: formatFlag(["table", "json", "csv"]),
  },

  async run({ args: names, flags, paths, json }) {
    const format = chooseFormat(flags.format, json);
    const { snapshot, warning } = takeLenientSnapshot(paths);
    const { zone } = snapshot.config;
    if (flags.until !== undefined && (flags.since ?? flags.month) === undefined)
      throw new InputError("--until needs --since");
    const period = parsePeriod(flags, zone, snapshot.now, 7 * DAY);
    if (flags.trend) {
      if (warning) complain(warning);
      (await import("./report-trend.ts")).printTrends(snapshot, names, period, format);
      return 0;
    }
    const history = historyOf(
      snapshot,
      readPast(snapshot.dir, period.since, (since, until) => since < period.until && until > period.since),
    );
    const figures = figuresOf(history, period, findPastServices(snapshot, history.services, names));
    if (warning) complain(warning);
    if (format === "json") printJson(reportJson(figures));
    else print(format === "csv" ? reportCsv(figures) : await renderReport(figures, zone, terminalStyle()));
    if (format === "csv" && figures.gaps.length > 0) printError(describeGapsInRuns(figures, zone));
    return 0;
  },
});
