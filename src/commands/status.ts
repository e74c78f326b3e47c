import type { Paths } from "../config/load.ts";
import { isWell } from "../core/services/classify.ts";
import { readHistory, readStatus, type StatusReading } from "../engine/report/status.ts";
import { nagiosUnknown, renderNagios } from "../output/nagios.ts";
import { overviewJson } from "../output/status-json.ts";
import { plainStyle, terminalStyle } from "../output/style.ts";
import { writeReport } from "../store/replace.ts";
import { describeFileError, resolvePath } from "../system/files.ts";
import { print, terminalWidth } from "../system/terminal.ts";
import { describeError } from "../text/errors.ts";
import { chooseFormat, complain, defineCommand } from "./command.ts";
import { formatFlag, valued } from "./flags.ts";

const FORMATS = ["table", "json", "prometheus", "nagios", "html"] as const;

/** Followed as a link, /dev/stdout may be someone's log, which must not be replaced. */
const STDOUT = ["-", "/dev/stdout", "/dev/fd/1"];

interface Options {
  format: (typeof FORMATS)[number];
  output?: string;
  details?: boolean;
}

export const status = defineCommand({
  name: "status",
  args: "[names...]",
  group: "Watch",
  summary: "show the status of every service",
  examples: [
    "heartbeat status",
    "heartbeat status nightly-backup",
    "heartbeat status --json",
    "heartbeat status --format html --output status.html",
  ],
  reports: true,
  flags: {
    format: formatFlag(FORMATS),
    output: valued("--output <file>", "replace this file with the report, in one step (default: stdout)"),
    details: { usage: "--details", help: "put messages on the HTML page, not just names and states" },
  },

  async run({ args: names, flags, paths, json }) {
    const { output } = flags;
    const format = chooseFormat(flags.format, json);
    if (format === "nagios") return asPlugin(paths, names, output);

    const reading = readAndWarn(paths, names);
    const { overview } = reading;
    const rows = overview.entries.map(({ shown }) => shown);
    const { faults = [] } = reading.snapshot;
    const known = faults.length;
    const isEmpty = rows.length + overview.off.length + overview.notYetDue.length === 0;
    emit(isEmpty && format === "table" ? firstSteps(reading) : await render(reading, { ...flags, format }), output);
    // Some formats read the history, and may find more that is wrong.
    for (const fault of faults.slice(known)) complain(fault);
    return rows.length > 0 && rows.every(isWell) ? 0 : 1;
  },
});

function readAndWarn(paths: Paths, names: string[]): StatusReading {
  const reading = readStatus(paths, names);
  if (reading.warning) complain(reading.warning);
  return reading;
}

async function render({ snapshot, overview }: StatusReading, { format, output, details }: Options): Promise<string> {
  if (format === "json") return JSON.stringify(overviewJson(overview, readHistory(snapshot)), undefined, 2);
  if (format === "prometheus")
    return (await import("../output/prometheus.ts")).renderMetrics(overview, snapshot.config.labels);
  if (format === "html") {
    const { buildPage, readRecentHistory } = await import("../engine/report/status-page.ts");
    const page = { details: details ?? snapshot.config.statusPageDetails };
    return buildPage(snapshot, overview, readRecentHistory(snapshot), page);
  }
  const { renderScreen } = await import("../output/status-screen.ts");
  const style = output === undefined ? terminalStyle() : plainStyle();
  return renderScreen(overview, readHistory(snapshot), style, terminalWidth());
}

/** A plugin has its own code for trouble of its own: our 1 and 2 would read as WARNING and CRITICAL. */
function asPlugin(paths: Paths, names: string[], output: string | undefined): number {
  try {
    const { text, code } = renderNagios(readAndWarn(paths, names).overview.entries.map(({ shown }) => shown));
    emit(text, output);
    return code;
  } catch (error) {
    const { text, code } = nagiosUnknown(describeError(error));
    print(text);
    return code;
  }
}

function emit(report: string, output: string | undefined): void {
  try {
    if (output === undefined || STDOUT.includes(output)) print(report);
    else writeReport(resolvePath(output, "."), report);
  } catch (error) {
    throw new Error(`cannot write ${output}: ${describeFileError(error)}`);
  }
}

function firstSteps({ snapshot: { dir, config }, warning }: StatusReading): string {
  const hasConfig = !config.suspended || warning !== undefined;
  return [
    `Nothing is watched yet: there is no record in ${dir}.`,
    "",
    hasConfig ? `  Add a check to:        ${config.path}` : "  Write a first config:  heartbeat init",
    "  Or watch a job:        heartbeat exec backup --max-age 26h -- ./backup.sh",
  ].join("\n");
}
