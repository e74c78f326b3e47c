import { updateCheck } from "../engine/manage/checks.ts";
import { toChangedTask } from "../engine/report/tasks.ts";
import { terminalStyle } from "../output/style.ts";
import { renderTask } from "../output/tasks.ts";
import { print } from "../system/terminal.ts";
import { InputError } from "../text/errors.ts";
import { CHECK_FLAGS, readChanges } from "./check-flags.ts";
import { complain, defineCommand, printJson } from "./command.ts";
import { repeated, valued } from "./flags.ts";

export const update = defineCommand({
  name: "update",
  args: "<name>",
  group: "Manage checks",
  summary: "change or rename a check that was added with create",
  examples: ["heartbeat update api --every 1m --set fail_after=3", "heartbeat update api --name shop --unset timeout"],
  reports: true,
  flags: {
    name: valued("--name <new-name>", "rename it; its id, state and history stay"),
    ...CHECK_FLAGS,
    unset: repeated("--unset <key>", "remove a key, or an entry of a table such as headers.Accept"),
  },

  run({ args: [wanted = ""], flags, paths, json }) {
    const { name, unset } = flags;
    const found = updateCheck(paths, wanted, ({ check }) => {
      const changes = { ...readChanges(flags, check.entry.table, unset), ...(name && { name }) };
      if (Object.keys(changes).length === 0) throw new InputError("say what to change, such as --every 5m");
      return changes;
    });
    const { task, warning } = toChangedTask(found);
    for (const line of warning?.split("\n") ?? []) complain(`warning: ${line}`);
    if (json) printJson({ task, warning });
    else print(`Updated ${renderTask(task, found.snapshot.now, terminalStyle())}`);
    return 0;
  },
});
