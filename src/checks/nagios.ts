import { holding } from "../schema/content.ts";
import { text } from "../schema/fields.ts";
import { describeExit, describeOutput, loadExeca, runShell } from "../system/command.ts";
import { SECOND } from "../time/duration.ts";
import { defineCheck } from "./check-type.ts";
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

  async probe({ command }, { workspace, env, signal, excerpt, watch }) {
    const finished = await runShell(command, { cwd: workspace, env, signal, watch });
    const { exitCode } = finished;
    const { summary, longText, perfdata } = parsePluginOutput(finished.stdout);
    const stderr = finished.stderr.trim();

    // OK, WARNING and CRITICAL are verdicts. Anything else is about the plugin, so its exit is told too.
    const isVerdict = exitCode !== undefined && exitCode <= 2 && summary !== "";
    const words = describeOutput(
      { stdout: summary || longText, stderr: exitCode === 0 && summary ? "" : stderr },
      excerpt,
    );
    return {
      status: exitCode === 0 ? "ok" : exitCode === 1 ? "degraded" : "failed",
      message: isVerdict ? words : `${describeExit(finished)}: ${words || "the plugin printed nothing"}`,
      value: summary,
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
