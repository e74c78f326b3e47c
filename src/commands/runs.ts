import { DEFAULT_RUNS, runsLister } from "../engine/report/runs.ts";
import { terminalStyle } from "../output/style.ts";
import { renderRuns } from "../output/tasks.ts";
import { oneLine } from "../text/text.ts";
import { complain, defineCommand } from "./command.ts";
import { forEachName } from "./each-name.ts";
import { limitFlag } from "./flags.ts";

export const runs = defineCommand({
  name: "runs",
  args: "<name>",
  group: "Manage checks",
  summary: "show the latest runs of a check or a job",
  examples: ["heartbeat runs api", "heartbeat runs nightly-backup --limit 100 --json"],
  reports: true,
  flags: { limit: limitFlag(DEFAULT_RUNS) },

  run(invocation) {
    const listRuns = runsLister(invocation.paths);
    return forEachName(invocation, "services", (wanted, isOneOfMany) => {
      const { snapshot, runs, warning } = listRuns(wanted, invocation.flags.limit ?? DEFAULT_RUNS);
      if (warning) complain(warning);
      const { host } = snapshot.state.services.get(wanted)?.remote ?? {};
      const none = host ? `Its runs are kept on ${host}.` : "No runs yet.";
      const heading = isOneOfMany ? `${oneLine(wanted)}\n` : "";
      return {
        json: () => ({ task_id: wanted, runs }),
        text: async () =>
          heading + (runs.length === 0 ? none : await renderRuns(runs, snapshot.config.zone, terminalStyle())),
      };
    });
  },
});
