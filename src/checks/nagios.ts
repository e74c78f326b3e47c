import { parseNumber } from "../schema/condition.ts";
import { holding } from "../schema/content.ts";
import { text } from "../schema/fields.ts";
import { describeExit, describeOutput, loadExeca } from "../system/command.ts";
import { SECOND } from "../time/duration.ts";
import { defineCheck } from "./check-type.ts";
import { runCommand } from "./pipeline.ts";

export const nagios = defineCheck({
  type: "nagios",
  summary: "A monitoring plugin says OK",
  pool: "local",
  timeout: 30 * SECOND,
  keys: {
    command: holding(
      "shell",
      text("The plugin and its arguments, run by /bin/sh. Exit 0 is ok, 1 degraded, all else failed."),
    ),
  },

  prepare: loadExeca,

  async probe({ command }, context) {
    const { excerpt } = context;
    const finished = await runCommand(command, context);
    const { exitCode } = finished;
    const { summary, longText, perfdata } = parsePluginOutput(finished.stdout);
    const [first] = perfdata;
    const stderr = finished.stderr.trim();

    // OK, WARNING and CRITICAL are verdicts. Anything else is about the plugin, so its exit is told too.
    const isVerdict = exitCode !== undefined && exitCode <= 2 && summary !== "";
    const output = { stdout: summary || longText, stderr: exitCode === 0 && summary ? "" : stderr };
    const words = describeOutput(output, excerpt);
    const evidence = { stdout: finished.stdout, stderr };
    // The last stage's 0 must not hide the plugin's own verdict.
    if (exitCode === 0 && finished.stageFault) {
      const message = [finished.stageFault, words].filter(Boolean).join(": ");
      return { status: "failed", message, value: summary, evidence };
    }
    return {
      status: exitCode === 0 ? "ok" : exitCode === 1 ? "degraded" : "failed",
      message: isVerdict ? words : `${describeExit(finished)}: ${words || "the plugin printed nothing"}`,
      value: summary,
      measure:
        typeof first?.value === "number"
          ? { amount: first.value, unit: first.unit && excerpt(first.unit, 12) }
          : undefined,
      // UNKNOWN is how a plugin says that it could not look.
      ...(exitCode === 3 && { proves: "nothing" }),
      ...(exitCode !== 0 && { evidence }),
      details: {
        exit_code: exitCode ?? null,
        perfdata,
        ...(longText && { long_output: longText }),
        ...(stderr && { stderr }),
      },
    };
  },
});

/** One item of performance data: `'label'=value[unit];warn;crit;min;max`. */
interface Measurement {
  label: string;
  /** Null where the plugin wrote `U`, for unknown. */
  value: number | null;
  unit?: string;
  /** Ranges such as `10:20`, as written. */
  warn?: string;
  crit?: string;
  min?: number;
  max?: number;
}

/** Performance data follows a `|` on the first line, and runs from the first `|` on a later line to the end. */
export function parsePluginOutput(stdout: string): { summary: string; longText: string; perfdata: Measurement[] } {
  const [firstLine, laterLines] = splitAt(stdout.trim(), "\n");
  const [summary, firstData] = splitAt(firstLine, "|");
  const [longText, laterData] = splitAt(laterLines, "|");
  return { summary, longText, perfdata: parsePerfdata(`${firstData} ${laterData}`) };
}

function splitAt(text: string, mark: string): [string, string] {
  const index = text.indexOf(mark);
  return index === -1 ? [text.trim(), ""] : [text.slice(0, index).trim(), text.slice(index + 1)];
}

/** What is not a measurement is passed over: the exit code alone decides the status. */
function parsePerfdata(data: string): Measurement[] {
  const items = data.matchAll(/(?<!\S)(?:'((?:[^']|''){1,200})'|([^\s'=]+))=(\S+)/g);
  return [...items].flatMap(([, quoted, bare = "", fields = ""]) => {
    // A plugin that heeds the locale writes decimal commas.
    const [reading = "", warn, crit, min = "", max = ""] = fields.replace(/,(?=\d)/g, ".").split(";");
    const [, amount = "", unit] = /^(U$|[-+]?[\d.]+(?:[eE][-+]?\d+)?)(.*)/.exec(reading) ?? [];
    const value = amount === "U" ? null : parseNumber(amount);
    if (value === undefined) return [];
    const label = quoted?.replaceAll("''", "'") ?? bare;
    const extras = Object.entries({ unit, warn, crit, min: parseNumber(min), max: parseNumber(max) });
    return { label, value, ...Object.fromEntries(extras.filter(([, field]) => field !== undefined && field !== "")) };
  });
}
