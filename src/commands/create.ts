import { createCheck } from "../engine/manage/checks.ts";
import { toChangedTask } from "../engine/report/tasks.ts";
import { describePace } from "../output/tasks.ts";
import { print } from "../system/terminal.ts";
import { InputError } from "../text/errors.ts";
import { CHECK_FLAGS, readChanges } from "./check-flags.ts";
import { complain, defineCommand, printJson } from "./command.ts";

export const create = defineCommand({
  name: "create",
  args: "<new-name>",
  group: "Manage checks",
  summary: "add a check, in a file of its own in heartbeat.d/",
  examples: [
    "heartbeat create api --type url-health --every 5m --set url=http://localhost:8080/health",
    "heartbeat create queue --type shell-command --set command='ls /var/spool/jobs | wc -l' --set condition='< 50'",
  ],
  reports: true,
  flags: { ...CHECK_FLAGS, disabled: { usage: "--disabled", help: "leave it turned off" } },

  run({ args: [name = ""], flags, paths, json }) {
    const keys = readChanges(flags);
    if ("name" in keys) throw new InputError("the name comes first, not with --set");
    const { snapshot, check } = createCheck(paths, { name, ...keys, ...(flags.disabled && { enabled: false }) });
    const { task, warning } = toChangedTask({ snapshot, check });
    for (const line of warning?.split("\n") ?? []) complain(`warning: ${line}`);
    if (json) printJson({ task, warning });
    else {
      print(`Created "${name}" in ${check.entry.source.path}`);
      print(task.enabled ? `It runs ${describePace(task)}; "heartbeat check" tries it now.` : "It is turned off.");
      if (snapshot.state.lastRun === undefined)
        print('Nothing has run here yet: "heartbeat install" schedules the runs.');
    }
    return 0;
  },
});
