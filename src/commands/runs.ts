import { DEFAULT_RUNS, listRuns } from "../engine/report/runs.ts";
import { terminalStyle } from "../output/style.ts";
import { renderRuns } from "../output/tasks.ts";
import { number } from "../schema/fields.ts";
import { print } from "../system/terminal.ts";
import { complain, defineCommand, printJson } from "./command.ts";

export const runs = defineCommand({
  name: "runs",
  args: "<name>",
  group: "Manage checks",
  summary: "show the latest runs of a check or a job",
  examples: ["heartbeat runs api", "heartbeat runs nightly-backup --limit 100 --json"],
  reports: true,
  flags: {
    limit: {
      usage: "--limit <count>",
      help: `at most this many (default: ${DEFAULT_RUNS})`,
      field: number("", { min: 1, whole: true }),
    },
  },

  async run({ args: [wanted = ""], flags: { limit = DEFAULT_RUNS }, paths, json }) {
    const { snapshot, runs, warning } = listRuns(paths, wanted, limit);
    if (warning) complain(warning);
    if (json) printJson({ task_id: wanted, runs });
    else print(runs.length === 0 ? "No runs yet." : await renderRuns(runs, snapshot.config.zone, terminalStyle()));
    return 0;
  },
});
