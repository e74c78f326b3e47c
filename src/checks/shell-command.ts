import { type Conditions, lacksNumber, type Miss } from "../schema/condition.ts";
import { holding } from "../schema/content.ts";
import { conditions, optional, text } from "../schema/fields.ts";
import { describeEnding, describeExit, describeOutput, type Finished, loadExeca } from "../system/command.ts";
import { isTable, parseJson } from "../text/json.ts";
import { inBrackets } from "../text/text.ts";
import { SECOND } from "../time/duration.ts";
import { defineCheck, type ProbeContext } from "./check-type.ts";
import { type Ran, runCommand } from "./pipeline.ts";
import { judgeValue } from "./verdicts.ts";

export const shellCommand = defineCheck({
  type: "shell-command",
  summary: "A command succeeds, or its output meets a condition",
  pool: "local",
  timeout: 30 * SECOND,
  keys: {
    command: holding("shell", text("Run by /bin/sh. Its trimmed stdout is the value.")),
    condition: optional(conditions('A condition that the output must meet, such as "< 90" or "contains:active".')),
    warn_condition: optional(conditions("Like condition, but a value that does not meet it is degraded.")),
    message: optional(text("What to say when it fails. {value} stands for the value.")),
  },

  prepare: loadExeca,

  async probe({ command, message, ...wanted }, context) {
    const { excerpt } = context;
    const finished = await runCommand(command, context);
    const value = finished.stdout.trim();
    const stderr = finished.stderr.trim();
    const seen = { value, details: { exit_code: finished.exitCode ?? null, ...(stderr && { stderr }) } };

    const fault = findFault(finished, value, wanted, context);
    if (!fault) return { status: "ok", message: excerpt(value) || describeExit(finished), ...seen };
    const custom = message?.replaceAll("{value}", () => excerpt(value));
    const bad = { ...seen, status: fault.status, evidence: { stdout: value, stderr } };
    if (custom === undefined) return { ...bad, message: fault.text };
    // The user's words describe a bad value. Where there was no proper value, the cause must be told too.
    return { ...bad, message: custom + inBrackets(fault.expected ? describeStderr(finished, context) : fault.text) };
  },
});

interface CommandFault {
  status: Miss["status"];
  text: string;
  /** Whether this is the failure that the check was written to find. */
  expected: boolean;
}

function findFault(finished: Ran, value: string, wanted: Conditions, context: ProbeContext): CommandFault | undefined {
  const { excerpt } = context;
  const { exitCode, stageFault } = finished;
  const exit = describeEnding(finished, excerpt);
  const complaint = describeStderr(finished, context);
  if (stageFault)
    return { status: "failed", text: [stageFault, complaint].filter(Boolean).join("; "), expected: false };
  if (exitCode === undefined || isBreakdown(exitCode)) return { status: "failed", text: exit, expected: false };

  if (wanted.condition) {
    // Exit 1 without a word is how grep and pgrep say "none".
    if (value === "" && exitCode > (complaint ? 0 : 1)) return { status: "failed", text: exit, expected: false };
  } else {
    const text = exitCode === 0 ? reportedError(value, finished, context) : exit;
    if (text) return { status: "failed", text, expected: true };
  }
  const miss = judgeValue(value, wanted, context);
  if (!miss) return undefined;
  const text = [miss.message, complaint].filter(Boolean).join("; ");
  return { status: miss.status, text, expected: !lacksNumber(miss.condition, value) };
}

function reportedError(value: string, { stderr }: Finished, { excerpt }: ProbeContext): string | undefined {
  const report = parseJson(value);
  if (!isTable(report) || report.status !== "error") return undefined;
  const reason = [report.error, report.message, value].find((field) => typeof field === "string");
  return `it reports an error: ${describeOutput({ stdout: excerpt(`${reason}`), stderr }, excerpt)}`;
}

function describeStderr({ stderr }: Finished, { excerpt }: ProbeContext): string {
  const words = describeOutput({ stdout: "", stderr }, excerpt);
  return words && `stderr: ${words}`;
}

/**
 * How a shell says that it could not run a program, or that a signal ended one (128 and its number). SIGPIPE is no
 * breakdown: it is the usual end of whatever feeds `head`.
 */
function isBreakdown(exitCode: number): boolean {
  return exitCode === 126 || exitCode === 127 || (exitCode > 128 && exitCode < 160 && exitCode !== 141);
}
