import { listTasks } from "../engine/report/tasks.ts";
import { terminalStyle } from "../output/style.ts";
import { renderTasks } from "../output/tasks.ts";
import { print } from "../system/terminal.ts";
import { complain, defineCommand, printJson } from "./command.ts";

export const list = defineCommand({
  name: "list",
  group: "Manage checks",
  summary: "list the checks, and when each runs",
  examples: ["heartbeat list", "heartbeat list --json"],
  reports: true,

  async run({ paths, json }) {
    const { snapshot, tasks, warning } = listTasks(paths);
    if (warning) complain(warning);
    for (const fault of snapshot.faults ?? []) complain(fault);
    if (json) printJson({ tasks });
    else if (tasks.length === 0) print('No checks yet. Add one with "heartbeat create".');
    else print(await renderTasks(tasks, snapshot.now, terminalStyle()));
    return warning ? 2 : 0;
  },
});
