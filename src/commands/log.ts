import { takeLenientSnapshot } from "../engine/report/lenient-snapshot.ts";
import { readTimeline } from "../engine/report/log.ts";
import { logJson, logMarkdown, logRows, renderLog } from "../output/log.ts";
import { terminalStyle } from "../output/style.ts";
import { print } from "../system/terminal.ts";
import { DAY } from "../time/duration.ts";
import { parsePeriod } from "../time/period.ts";
import { formatLocal } from "../time/zone.ts";
import { chooseFormat, complain, defineCommand, printJson } from "./command.ts";
import { formatFlag, periodFlags } from "./flags.ts";

export const log = defineCommand({
  name: "log",
  args: "[names...]",
  group: "Watch",
  summary: "show what happened in the last 24 hours, or another period",
  examples: [
    "heartbeat log",
    "heartbeat log 'shop-*' --since 7d",
    'heartbeat log db --since "2031-04-05 22:00" --until 2031-04-07 --format md',
  ],
  reports: true,
  flags: { ...periodFlags("24h"), format: formatFlag(["table", "md", "json"]) },

  async run({ args: names, flags, paths, json }) {
    const format = chooseFormat(flags.format, json);
    const { snapshot, warning } = takeLenientSnapshot(paths);
    const { zone } = snapshot.config;
    const period = parsePeriod(flags, zone, snapshot.now, DAY);
    const rows = logRows(snapshot, readTimeline(snapshot, names, period));
    if (warning) complain(warning);
    if (format === "json") printJson(logJson(rows, period));
    else if (rows.length === 0)
      print(`Nothing happened from ${formatLocal(period.since, zone)} to ${formatLocal(period.until, zone)}.`);
    else print(format === "md" ? logMarkdown(rows, zone) : await renderLog(rows, zone, terminalStyle()));
    return 0;
  },
});
