import * as v from "valibot";
import { parseStatus, runWithoutPid } from "../core/model/record.ts";
import { STATUSES, type Status } from "../core/model/result.ts";
import { openReporter } from "../engine/manage/report-job.ts";
import { number, parsed } from "../schema/fields.ts";
import { InputError } from "../text/errors.ts";
import { defineCommand, warnOf } from "./command.ts";
import { JOB_FLAGS } from "./job-flags.ts";

export const beat = defineCommand({
  name: "beat",
  args: "<service>",
  group: "Wrap jobs",
  summary: "record that a job has run",
  examples: ["heartbeat beat backup --max-age 26h", 'heartbeat beat sync --status failed --detail "no route to host"'],
  flags: {
    status: {
      usage: "--status <status>",
      help: "ok (default), degraded or failed",
      field: parsed(v.string(), readStatus),
      choices: STATUSES,
    },
    detail: { usage: "--detail <text>", help: "a message to record with the result", field: v.string() },
    exitCode: {
      usage: "--exit-code <code>",
      help: "the job's exit code; any but 0 is failed",
      field: number("", { max: 255, whole: true }),
    },
    start: { usage: "--start", help: "record that the job has started; a later beat records its end" },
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

function readStatus(word: string): Status {
  const status = parseStatus(word);
  if (!status) throw new InputError(`must be one of ${STATUSES.join(", ")}`);
  return status;
}
