import { getCheck, toTask } from "../engine/report/tasks.ts";
import { terminalStyle } from "../output/style.ts";
import { renderTask } from "../output/tasks.ts";
import { print } from "../system/terminal.ts";
import { complain, defineCommand, printJson } from "./command.ts";

export const get = defineCommand({
  name: "get",
  args: "<name>",
  group: "Manage checks",
  summary: "show one check's keys and state",
  examples: ["heartbeat get api", "heartbeat get api --json"],
  reports: true,

  run({ args: [name = ""], paths, json }) {
    const found = getCheck(paths, name);
    const task = toTask(found);
    if (found.warning) complain(found.warning);
    for (const fault of found.snapshot.faults ?? []) complain(fault);
    if (json) printJson({ task });
    else print(renderTask(task, found.snapshot.now, terminalStyle()));
    return found.warning ? 2 : 0;
  },
});
