import * as v from "valibot";
import { parseStatus, runWithoutPid } from "../core/model/record.ts";
import { STATUSES } from "../core/model/result.ts";
import { openReporter } from "../engine/manage/report-job.ts";
import { number, parsed, refuse } from "../schema/fields.ts";
import { InputError } from "../text/errors.ts";
import { defineCommand, warnOf } from "./command.ts";
import { JOB_FLAGS, valued } from "./flags.ts";

const STATUS = parsed(v.string(), (word) => parseStatus(word) ?? refuse(`must be one of ${STATUSES.join(", ")}`));

export const beat = defineCommand({
  name: "beat",
  args: "<service>",
  group: "Wrap jobs",
  summary: "record that a job has run",
  examples: ["heartbeat beat backup --max-age 26h", 'heartbeat beat sync --status failed --detail "no route to host"'],
  flags: {
    status: { ...valued("--status <status>", "ok (default), degraded or failed", STATUS), choices: STATUSES },
    detail: valued("--detail <text>", "a message to record with the result", v.string()),
    exitCode: valued(
      "--exit-code <code>",
      "the job's exit code; any but 0 is failed",
      number("", { max: 255, whole: true }),
    ),
    start: { usage: "--start", help: "record a start; the job fails if no other beat comes within its max_runtime" },
    ...JOB_FLAGS,
  },

  async run({ args: [name = ""], flags: { status, detail, exitCode, start, ...flags }, paths }) {
    if (start && (status ?? detail ?? exitCode) !== undefined)
      throw new InputError("--status, --detail and --exit-code are for the beat that ends the run, not for --start");
    const reporter = openReporter(paths, name, flags);
    const runner = runWithoutPid();
    if (start) await reporter.report({ type: "start", runner });
    else
      await reporter.report({
        type: "end",
        runner,
        status: status ?? (exitCode ? "failed" : "ok"),
        detail: detail ?? (exitCode ? `exit ${exitCode}` : ""),
        exitCode,
      });
    for (const warning of reporter.warnings) warnOf(warning);
    if (reporter.mistakes.length > 0) throw new InputError(reporter.mistakes.join("\n"));
    return 0;
  },
});
