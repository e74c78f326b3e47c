import { holding } from "../schema/content.ts";
import { text } from "../schema/fields.ts";
import { describeExit, describeOutput, loadExeca } from "../system/command.ts";
import { SECOND } from "../time/duration.ts";
import { defineCheck } from "./check-type.ts";
import { runCommand } from "./pipeline.ts";
import { parsePluginOutput } from "./plugin-output.ts";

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
    const words = describeOutput(
      { stdout: summary || longText, stderr: exitCode === 0 && summary ? "" : stderr },
      excerpt,
    );
    // The last stage's 0 must not hide the plugin's own verdict.
    if (exitCode === 0 && finished.stageFault) {
      const message = [finished.stageFault, words].filter(Boolean).join(": ");
      return { status: "failed", message, value: summary, evidence: { stdout: finished.stdout, stderr } };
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
      ...(exitCode !== 0 && { evidence: { stdout: finished.stdout, stderr } }),
      details: {
        exit_code: exitCode ?? null,
        perfdata,
        ...(longText && { long_output: longText }),
        ...(stderr && { stderr }),
      },
    };
  },
});
